//! A workflow's run, held by the host until it ends. The other side is `js/runner/run.ts`.

use llmend::internals::reply::{self, Demand, Policy};
use llmend::internals::runner::{Outline, Run, Strategy, plan};
use wasm_bindgen::prelude::*;

use super::compiled::toolbox;
use super::guardrails::ReadRequest;
use super::{read_any, write};

#[wasm_bindgen]
pub struct WorkflowRun(Run);

#[wasm_bindgen]
impl WorkflowRun {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str, tools: String) -> Result<Self, JsValue> {
        Ok(Self(Run::new(read_any(settings)?, toolbox(tools)?)))
    }

    pub fn on(&mut self, event: &str) -> Result<String, JsValue> {
        Ok(write(&self.0.on(read_any(event)?)))
    }
}

/// Gives the reading and its finish reason to `generateObject`, which repairs the text itself, since only the
/// host can run its validator.
#[wasm_bindgen(js_name = readForData)]
pub fn read_for_data(request: &str) -> Result<String, JsValue> {
    let ReadRequest { reply, terms, policy, .. } = read_any(request)?;
    let demand = Demand { needs_call: false, ..Demand::for_call(toolbox("[]".to_owned())?, terms) };
    let reading = reply::read(&reply, &demand, &Policy { accepts_refusal: true, ..policy });
    Ok(write(&(&reading, demand.terms.finish_of_json(&reply))))
}

#[wasm_bindgen(js_name = planCompaction)]
pub fn plan_compaction(request: &str) -> Result<String, JsValue> {
    let (messages, strategy, tokens): (Vec<Outline>, Strategy, u64) = read_any(request)?;
    Ok(write(&plan(&messages, &strategy, tokens)))
}
