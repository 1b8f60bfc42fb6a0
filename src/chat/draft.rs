//! Accumulates a reply while it is being decoded, whatever the protocol.

use std::collections::BTreeMap;

use serde::Serialize;

use super::openai::{Details, details_choice};
use super::{Carried, Verbatim};
use crate::json::{Kind, LoneSurrogate, Lookup, Object, Value, unescape, without_cut_escape};
use crate::reply::{NativeCall, Reply};

/// A piece of a reply that is still being written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", content = "content")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Delta {
    #[serde(rename = "text_delta")]
    Text(String),
    #[serde(rename = "tool_call_delta")]
    Call(String),
    /// A piece of reasoning, with the name of its field in OpenAI's protocol.
    #[serde(skip)]
    Reasoning(&'static str, String),
    /// A choice or an event, as JSON, that only has a meaning in the server's own protocol, and is passed on as it is.
    #[serde(skip)]
    Other(String),
    /// A piece of signed reasoning, which is passed on in the same way.
    #[serde(skip)]
    SignedPiece(String),
    /// All the pieces of signed reasoning joined together, at the end of the reply.
    #[serde(skip)]
    Signed(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Channel {
    Text,
    Reasoning(&'static str),
    Arguments(usize),
}

#[derive(Default)]
pub struct Draft {
    pub reply: Reply,
    pub deltas: Vec<Delta>,
    /// The protocol's last event has come.
    pub is_over: bool,
    /// Maps the index that the stream gives each call to its position in `reply.calls`.
    pub places: BTreeMap<u64, usize>,
    /// The offset in `reply.reasoning` at which the open thinking block began.
    pub thinking_start: usize,
    /// The index of the open content block, if that block is being passed on unchanged.
    pub passed_block: Option<u64>,
    pub details: Details,
    /// Gemini's `extra_content` for each call, keyed by the call's position.
    pub extra_contents: BTreeMap<usize, Verbatim<'static>>,
    /// For each channel whose last piece ended in half a surrogate pair: that half's escape, waiting for the other.
    halves: BTreeMap<Channel, String>,
}

impl Draft {
    pub fn new(keeps_source: bool) -> Self {
        Self { reply: Reply { source: keeps_source.then(Object::default), ..Reply::default() }, ..Self::default() }
    }

    pub fn keeps_source(&self) -> bool {
        self.reply.source.is_some()
    }

    /// Copies the wanted members of `frame` into the reply's `source`, replacing any earlier ones with the same keys.
    pub fn keep(&mut self, frame: Value, is_wanted: impl Fn(&str) -> bool) {
        if let Some(source) = &mut self.reply.source {
            *source = match std::mem::take(source).unless_empty() {
                Some(earlier) => earlier.overlaid(Some(frame), is_wanted).unwrap_or_default(),
                None => Object::default().with_members(Some(frame), is_wanted),
            };
        }
    }

    pub fn add_text(&mut self, text: Option<Value>) {
        self.add_piece(Channel::Text, text);
    }

    pub fn add_reasoning(&mut self, field: &'static str, text: Option<Value>) {
        self.add_piece(Channel::Reasoning(field), text);
    }

    /// Appends a streamed piece. A server written in JavaScript may split a surrogate pair between two pieces.
    fn add_piece(&mut self, channel: Channel, piece: Option<Value>) {
        let Some(json) = piece.of_kind(Kind::String).map(Value::json) else { return };
        let mut escaped = self.halves.remove(&channel).unwrap_or_default();
        escaped.push_str(&json[1..json.len() - 1]);
        let half = escaped.split_off(without_cut_escape(&escaped).len());
        self.halves.extend((!half.is_empty()).then_some((channel, half)));
        self.add(channel, unescape(&escaped, LoneSurrogate::Replace).into_owned());
    }

    fn add(&mut self, channel: Channel, text: String) {
        if text.is_empty() {
            return;
        }
        let (all, delta) = match channel {
            Channel::Text => (&mut self.reply.content, Delta::Text(text.clone())),
            Channel::Reasoning(field) => (&mut self.reply.reasoning, Delta::Reasoning(field, text.clone())),
            Channel::Arguments(place) => (&mut self.reply.calls[place].arguments, Delta::Call(text.clone())),
        };
        // Grow by an eighth. Doubling could leave half of the buffer unused in each of a proxy's open streams.
        if all.capacity() - all.len() < text.len() {
            all.reserve_exact(text.len() + all.len() / 8 + 64);
        }
        all.push_str(&text);
        self.deltas.push(delta);
    }

    pub fn finish(mut self) -> (Reply, Vec<Delta>) {
        for (channel, half) in std::mem::take(&mut self.halves) {
            self.add(channel, unescape(&half, LoneSurrogate::Replace).into_owned());
        }
        let details = self.details.to_list();
        self.deltas
            .extend(details.as_ref().filter(|_| self.keeps_source()).map(|list| Delta::Signed(details_choice(list))));
        let calls = (0..self.reply.calls.len()).map(|place| self.extra_contents.remove(&place)).collect();
        self.reply.thinking_blocks.extend(Carried { details, calls, reasoning: None }.into_block());
        (self.reply, self.deltas)
    }

    /// Adds an empty call, and returns its position in `reply.calls`.
    pub fn start_call(&mut self, index: Option<u64>, id: Option<String>) -> usize {
        let place = self.reply.calls.len();
        self.reply.calls.push(NativeCall { id, ..NativeCall::default() });
        self.places.extend(index.map(|index| (index, place)));
        place
    }

    /// `arguments` is either a string that holds a piece of JSON text, or the whole value itself.
    pub fn add_arguments(&mut self, place: usize, arguments: Option<Value>) {
        match arguments {
            Some(value) if value.kind() != Kind::String => self.add(Channel::Arguments(place), value.compact()),
            piece => self.add_piece(Channel::Arguments(place), piece),
        }
    }

    pub fn add_usage_details(&mut self, cached: Option<u64>, reasoning: Option<u64>) {
        if let Some(usage) = &mut self.reply.usage {
            usage.cached_tokens = cached.unwrap_or(usage.cached_tokens);
            usage.reasoning_tokens = reasoning.unwrap_or(usage.reasoning_tokens);
        }
    }

    /// Updates the token counts. A count that is `None` keeps its earlier value.
    pub fn add_usage(&mut self, prompt: Option<u64>, completion: Option<u64>) {
        if prompt.or(completion).is_some() {
            let usage = self.reply.usage.get_or_insert_default();
            usage.prompt_tokens = prompt.unwrap_or(usage.prompt_tokens);
            usage.completion_tokens = completion.unwrap_or(usage.completion_tokens);
        }
    }
}
