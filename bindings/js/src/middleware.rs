//! The other side is `js/ai-sdk/review.ts`.

use llmend::internals::json::parse_strict;
use llmend::internals::middleware::Reviewer;
use llmend::internals::reply::Policy;
use llmend::internals::rescue::LiveProse;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{read, type_error, write};

#[derive(Deserialize)]
struct Setup {
    /// JSON, in OpenAI's form.
    request: String,
    policy: Policy,
}

fn reviewer(setup: &str) -> Result<Reviewer, JsValue> {
    let Setup { request, policy } = read(setup)?;
    let request = parse_strict(&request).map_err(|error| type_error(&format!("a schema: {}", error.problem)))?;
    Reviewer::new(request.root(), policy).map_err(type_error)
}

#[wasm_bindgen(js_name = reviewReply)]
pub fn review_reply(setup: &str, reply: &str) -> Result<String, JsValue> {
    Ok(write(&reviewer(setup)?.review(&read(reply)?)))
}

/// Follows the text of a streamed reply.
#[wasm_bindgen]
pub struct TextGate {
    reviewer: Reviewer,
    prose: LiveProse,
    text: String,
    settled: usize,
}

#[wasm_bindgen]
impl TextGate {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str) -> Result<Self, JsValue> {
        Ok(Self { reviewer: reviewer(setup)?, prose: LiveProse::default(), text: String::new(), settled: 0 })
    }

    /// How many more UTF-16 code units may go out.
    pub fn push(&mut self, chunk: &str) -> usize {
        self.text.push_str(chunk);
        let before = std::mem::replace(&mut self.settled, self.reviewer.settled(&self.text, &mut self.prose));
        self.text[before..self.settled].encode_utf16().count()
    }
}
