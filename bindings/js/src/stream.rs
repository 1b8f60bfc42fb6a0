//! A stream of model output, held by the host. The other side is `js/stream/feed.ts`.

use llmend::internals::repair::Stream;
use llmend::{Finish, Interruption};
use wasm_bindgen::prelude::*;

use super::{compiled, read};

#[wasm_bindgen]
pub struct LiveRepair(Stream);

#[wasm_bindgen]
impl LiveRepair {
    #[wasm_bindgen(constructor)]
    pub fn new(schema: Option<String>, is_guide: bool, options: &str) -> Result<Self, JsValue> {
        Ok(Self(Stream::new(compiled::schema(schema, is_guide)?, read(options)?)))
    }

    /// `shown` is plain text that the host has appended itself.
    pub fn push(&mut self, shown: Option<String>, chunk: &str) -> Option<String> {
        self.0.push(shown.as_deref().unwrap_or_default(), chunk)
    }
}

/// What a server's finish reason means.
#[wasm_bindgen(js_name = finishKind, unchecked_return_type = r#""unknown" | "stopped" | "limit" | "refusal" | "failure""#)]
pub fn finish_kind(reason: &str) -> String {
    let kind = match Finish::named(reason) {
        Finish::Unknown => "unknown",
        Finish::Stopped => "stopped",
        Finish::Interrupted(Interruption::Limit) => "limit",
        Finish::Interrupted(Interruption::Refusal) => "refusal",
        Finish::Interrupted(Interruption::Failure) => "failure",
    };
    kind.to_owned()
}
