//! What a server answered, in no protocol's form.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::json::{Kind, Lookup, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WireCall {
    pub id: Option<String>,
    pub name: String,
    /// As they came. They may be empty, cut off or no JSON at all.
    pub arguments: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// The whole prompt, whatever part of it was cached.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

/// A piece of a reply that is still being written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", content = "content")]
pub enum Delta {
    #[serde(rename = "text_delta")]
    Text(String),
    #[serde(rename = "tool_call_delta")]
    Call(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub content: String,
    pub reasoning: String,
    pub calls: Vec<WireCall>,
    /// In OpenAI's words, such as `stop`, `length` or `tool_calls`.
    pub finish_reason: Option<String>,
    pub usage: Option<Usage>,
    /// Anthropic's signed blocks, each as JSON.
    pub thinking_blocks: Vec<String>,
}

/// A reply that is being read.
#[derive(Default)]
pub struct Draft {
    pub reply: Reply,
    pub deltas: Vec<Delta>,
    /// The protocol's last event has come.
    pub is_over: bool,
    /// Where in `reply.calls` the call with each of the stream's indices is.
    pub places: BTreeMap<u64, usize>,
    /// Where in `reply.reasoning` the thinking block that is open began.
    pub thinking_start: usize,
}

impl Draft {
    pub fn add_text(&mut self, text: Option<Value>) {
        if let Some(text) = text.word() {
            self.reply.content.push_str(&text);
            self.deltas.push(Delta::Text(text));
        }
    }

    pub fn add_reasoning(&mut self, text: Option<Value>) {
        self.reply.reasoning.push_str(&text.string().unwrap_or_default());
    }

    /// Returns its place.
    pub fn start_call(&mut self, index: Option<u64>, id: Option<String>) -> usize {
        let place = self.reply.calls.len();
        self.reply.calls.push(WireCall { id, ..WireCall::default() });
        self.places.extend(index.map(|index| (index, place)));
        place
    }

    /// `arguments` is a piece of JSON text in a string, or the value itself.
    pub fn add_arguments(&mut self, place: usize, arguments: Option<Value>) {
        let text = arguments.and_then(|it| if it.kind() == Kind::String { it.word() } else { Some(it.compact()) });
        if let Some(text) = text {
            self.reply.calls[place].arguments.push_str(&text);
            self.deltas.push(Delta::Call(text));
        }
    }

    /// Figures that are absent stay as they were.
    pub fn add_usage(&mut self, prompt: Option<u64>, completion: Option<u64>) {
        if prompt.or(completion).is_some() {
            let usage = self.reply.usage.get_or_insert_default();
            usage.prompt_tokens = prompt.unwrap_or(usage.prompt_tokens);
            usage.completion_tokens = completion.unwrap_or(usage.completion_tokens);
        }
    }
}
