//! The bindings for the AI SDK middleware. The other side is `js/ai-sdk/review.ts`.

use llmend::internals::json::parse_strict;
use llmend::internals::middleware::{FittingAnswer, Reviewer};
use llmend::internals::repair::{Draft, Piece};
use llmend::internals::reply::Reply;
use llmend::internals::rescue::LiveProse;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{read, type_error, write};

/// `request` is in OpenAI's form.
fn reviewer(request: &str, policy: &str) -> Result<Reviewer, JsValue> {
    let request = parse_strict(request).map_err(|error| type_error(&format!("a schema: {}", error.problem)))?;
    Reviewer::new(request.root(), read(policy)?).map_err(type_error)
}

#[derive(Deserialize)]
struct ReviewRequest {
    reply: Reply,
    answers: Vec<FittingAnswer>,
}

#[wasm_bindgen(js_name = reviewReply)]
pub fn review_reply(request: &str, policy: &str, reply_and_answers: &str) -> Result<String, JsValue> {
    let ReviewRequest { reply, answers } = read(reply_and_answers)?;
    Ok(write(&reviewer(request, policy)?.review(&reply, answers)))
}

/// Decides how much of a streamed reply's text is safe to send before the reply ends.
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
    pub fn new(request: &str, policy: &str) -> Result<Self, JsValue> {
        Ok(Self { reviewer: reviewer(request, policy)?, prose: LiveProse::default(), text: String::new(), settled: 0 })
    }

    /// Adds a chunk, and returns how many more UTF-16 code units may be sent.
    pub fn push(&mut self, chunk: &str) -> usize {
        self.text.push_str(chunk);
        let before = std::mem::replace(&mut self.settled, self.reviewer.settled(&self.text, &mut self.prose));
        self.text[before..self.settled].encode_utf16().count()
    }
}

/// Repairs a streamed JSON reply as it arrives.
#[wasm_bindgen]
pub struct JsonDraft {
    draft: Draft,
    text: String,
}

#[wasm_bindgen]
impl JsonDraft {
    #[wasm_bindgen(constructor)]
    pub fn new(request: &str, policy: &str) -> Result<Self, JsValue> {
        let draft = reviewer(request, policy)?.draft().ok_or_else(|| type_error("The request asks for no JSON."))?;
        Ok(Self { draft, text: String::new() })
    }

    /// Adds a chunk. Returns how many more UTF-16 code units may be sent unchanged, or else the repaired text to send.
    #[wasm_bindgen(unchecked_return_type = "number | string")]
    pub fn push(&mut self, chunk: &str) -> JsValue {
        self.text.push_str(chunk);
        match self.draft.advance(&self.text).unwrap_or(Piece::AsWritten("")) {
            Piece::AsWritten(text) => (text.encode_utf16().count() as u32).into(),
            Piece::Repaired(text) => text.into(),
        }
    }

    pub fn rest(&self, whole: &str) -> Option<String> {
        self.draft.rest(whole)
    }
}
