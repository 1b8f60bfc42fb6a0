//! Some servers want a reply's reasoning or signatures sent back with its calls, in members that only their own
//! protocol has. A carrier packs those into a redacted thinking block, which clients keep in their history and return
//! unchanged.

use super::Verbatim;
use crate::json::{Lookup, Object, ToJson, Value, object, parse_object};

/// Carriers are stored in users' histories, so the format has a version.
const PREFIX: &str = "llmend.1:";

#[derive(Default)]
pub struct Carried {
    /// DeepSeek's `reasoning_content`.
    pub reasoning: Option<Verbatim<'static>>,
    /// OpenRouter's `reasoning_details`.
    pub details: Option<Verbatim<'static>>,
    /// Gemini's `extra_content`, one entry for each call.
    pub calls: Vec<Option<Verbatim<'static>>>,
}

impl Carried {
    /// Unpacks the carriers among a message's thinking blocks.
    pub(super) fn read(blocks: Option<Value>) -> Self {
        let contents =
            blocks.items().filter_map(|block| Some(block.at("data").string()?.strip_prefix(PREFIX)?.to_owned()));
        contents.fold(Self::default(), |earlier, json| {
            let Some(tree) = parse_object(&json) else { return earlier };
            let (root, copy) = (tree.root(), |value: Option<Value>| value.map(|it| Verbatim::made(&it)));
            let calls = Vec::from_iter(root.at("tool_calls").items().map(|call| copy(call.at("extra_content"))));
            Self {
                reasoning: copy(root.at("reasoning_content")).or(earlier.reasoning),
                details: copy(root.at("reasoning_details")).or(earlier.details),
                calls: if calls.is_empty() { earlier.calls } else { calls },
            }
        })
    }

    /// The carrier, as JSON. `None` if there is nothing to carry.
    pub fn into_block(self) -> Option<String> {
        let calls = Vec::from_iter(self.calls.iter().map(|extra| object! { "extra_content": extra }));
        let members = object! {
            "reasoning_content": self.reasoning,
            "reasoning_details": self.details,
            "tool_calls": self.calls.iter().any(Option::is_some).then_some(calls),
        };
        let data = |members: Object| format!("{PREFIX}{}", members.to_json());
        members.unless_empty().map(|it| object! { "type": "redacted_thinking", "data": data(it) }.to_json())
    }
}

/// Whether a thinking block, given as JSON, is one of llmend's carriers and not a real block from Anthropic.
pub fn is_carrier(block: &str) -> bool {
    parse_object(block).is_some_and(|tree| tree.root().at("data").string().is_some_and(|it| it.starts_with(PREFIX)))
}
