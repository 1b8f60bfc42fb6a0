//! A model call, held by the host until it ends. The other side is `js/client/drive.ts`.

use std::sync::Arc;

use js_sys::{Function, Promise};
use llmend::internals::backend::{Backend, BackendError, Call, Config, Constraint, Known, Next, Question};
use llmend::internals::chat::Delta;
use llmend::internals::json::parse_owned;
use llmend::internals::rescue::Toolbox;
use llmend::internals::runner::ClientReply;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use super::compiled::toolbox;
use super::offsets::Utf16Offsets;
use super::{decode, http, read_any, type_error, write};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Setup {
    config: Config,
    known: Known,
    constraint: Option<Constraint>,
    is_streamed: bool,
}

#[derive(Serialize)]
#[serde(tag = "next", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
enum Instruction<'a> {
    Send { wait_ms: u32 },
    Read {},
    Close {},
    Done { reply: Option<Box<ClientReply>>, error: Option<BackendError>, known: &'a Known },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "ClientStep"))]
struct Step<'a> {
    #[serde(flatten)]
    instruction: Instruction<'a>,
    deltas: Vec<Delta>,
}

#[wasm_bindgen]
pub struct ClientCall {
    call: Call,
    backend: Backend,
    tools: Arc<Toolbox>,
    is_streamed: bool,
}

#[wasm_bindgen]
impl ClientCall {
    /// Prepares a chat request. Without `chat`, the call asks for the context window instead.
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str, tools: String, chat: Option<Vec<u8>>) -> Result<Self, JsValue> {
        let Setup { config, known, constraint, is_streamed } = read_any(setup)?;
        let unreadable = |_| type_error("`messages` or `tools` are nested more than 512 deep");
        let chat = chat.map(|chat| parse_owned(decode(chat))).transpose().map_err(unreadable)?;
        let tools = toolbox(tools)?;
        let question =
            chat.map(|chat| Question { chat: chat.into(), tools: tools.clone(), constraint, is_streamed, relay: None });
        Ok(Self { backend: config.backend, call: Call::new(config, known, question), tools, is_streamed })
    }

    pub fn start(&mut self) -> String {
        let next = self.call.start();
        self.after(next, Vec::new())
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Response>")]
    pub fn send(&mut self, signal: AbortSignal, fetch: Option<Function>) -> Promise {
        http::send(self.call.request().expect("the host sends once when told to"), signal, fetch)
    }

    pub fn open(&mut self, status: u16, retry_after: Option<f64>) {
        self.call.open(status, retry_after);
    }

    pub fn push(&mut self, bytes: &[u8]) -> String {
        let deltas = self.call.push(bytes);
        self.step(if self.call.has_enough() { Instruction::Close {} } else { Instruction::Read {} }, deltas)
    }

    pub fn close(&mut self, ending: &str, code: Option<String>) -> String {
        let (next, deltas) = self.call.close(http::ending(ending, code));
        self.after(next, deltas)
    }

    fn after(&self, next: Next, deltas: Vec<Delta>) -> String {
        let known = &self.call.known;
        let instruction = match next {
            Next::Send { wait_ms } => Instruction::Send { wait_ms },
            Next::Done(Ok(replied)) => {
                let mut reply = replied.map(|it| ClientReply::of(it, self.backend, self.tools.clone()));
                if let Some(ClientReply { calls, edited_text, .. }) = &mut reply {
                    let mut offsets = Utf16Offsets::new(edited_text);
                    calls.iter_mut().for_each(|call| offsets.convert_edits(&mut call.edits));
                }
                Instruction::Done { reply: reply.map(Box::new), error: None, known }
            }
            Next::Done(Err(error)) => Instruction::Done { reply: None, error: Some(error), known },
        };
        self.step(instruction, deltas)
    }

    fn step(&self, instruction: Instruction, mut deltas: Vec<Delta>) -> String {
        deltas.retain(|delta| self.is_streamed && matches!(delta, Delta::Text(_) | Delta::Call(_)));
        write(&Step { instruction, deltas })
    }
}
