//! One message of a request, independent of any protocol. It borrows from the request, so a long history is cheap.

use std::borrow::Cow;

use super::carrier::Carried;
use super::openai::REASONING_FIELDS;
use super::pieces::{Escaped, Verbatim};
use crate::json::{Kind, Lookup, Value, parse_object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

impl Role {
    pub fn named(name: Option<Value>) -> Self {
        match name.string().as_deref() {
            Some("system" | "developer") => Self::System,
            Some("assistant") => Self::Assistant,
            Some("tool") => Self::Tool,
            _ => Self::User,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

#[derive(Clone)]
pub enum Part<'t> {
    /// A text, with its `cache_control` if it has one.
    Text(Escaped<'t>, Option<Value<'t>>),
    /// An image or anything else that is not text, as a content part in OpenAI's format.
    Other(Value<'t>),
}

impl Part<'_> {
    pub fn text(text: &str) -> Self {
        Self::Text(Escaped::new(text), None)
    }
}

#[derive(Clone)]
pub struct PastCall<'t> {
    pub id: Option<Verbatim<'t>>,
    pub name: Option<Value<'t>>,
    /// The member in which Gemini keeps the call's signature.
    pub extra_content: Option<Verbatim<'t>>,
    /// The name of the Anthropic-defined toolset that the tool belongs to, if any.
    pub toolset: Option<Value<'t>>,
    /// Either a string that holds JSON text, or the object itself.
    arguments: Option<Value<'t>>,
}

impl<'t> PastCall<'t> {
    /// The arguments as a JSON object, or `{}` if they are not one. Servers refuse a history with anything else.
    pub fn arguments(&self) -> Cow<'t, str> {
        let written = self.arguments.string().filter(|json| parse_object(json).is_some());
        written.unwrap_or_else(|| self.arguments.of_kind(Kind::Object).map_or("{}", Value::json).into())
    }
}

#[derive(Clone)]
pub struct Message<'t> {
    pub role: Role,
    pub parts: Vec<Part<'t>>,
    pub calls: Vec<PastCall<'t>>,
    /// For a tool result: the id of the call that it answers. `tool` is that call's tool.
    pub call_id: Option<Verbatim<'t>>,
    pub tool: Option<Value<'t>>,
    pub reasoning: Option<Verbatim<'t>>,
    /// Reasoning that is sent only to a server that needs it back.
    pub carried_reasoning: Option<Verbatim<'t>>,
    /// OpenRouter's signed reasoning.
    pub reasoning_details: Option<Verbatim<'t>>,
    /// Anthropic's signed blocks, which it wants back with the calls that followed them, and any carriers.
    pub thinking_blocks: Option<Value<'t>>,
    /// The message as the caller wrote it. It is cleared when the role or the parts are changed.
    pub source: Option<Value<'t>>,
    /// The calls, ids or reasoning differ from those in `source`, so it cannot be copied whole.
    pub is_edited: bool,
}

impl<'t> Message<'t> {
    pub fn new(role: Role, parts: Vec<Part<'t>>) -> Self {
        let (calls, call_id, tool, thinking_blocks, source, is_edited) = Default::default();
        let (reasoning, carried_reasoning, reasoning_details) = Default::default();
        Self {
            role,
            parts,
            calls,
            call_id,
            tool,
            reasoning,
            carried_reasoning,
            reasoning_details,
            thinking_blocks,
            source,
            is_edited,
        }
    }

    /// Reads a message in OpenAI's format. A tool result may also have Ollama's `tool_name`.
    pub fn read(source: Value<'t>) -> Self {
        let part = |part: Value<'t>| match Escaped::of(part.at("text").or(part.at("refusal"))) {
            Some(text) => Part::Text(text, part.at("cache_control")),
            None => Part::Other(part),
        };
        let content = source.at("content");
        let whole = Escaped::of(content).map(|text| Part::Text(text, source.at("cache_control")));
        let thinking_blocks = source.at("thinking_blocks");
        let carried = Carried::read(thinking_blocks);
        let mut carried_extras = carried.calls.into_iter();
        let call = |call: Value<'t>| PastCall {
            id: Verbatim::of(call.at("id")),
            name: call.at("function").at("name"),
            extra_content: Verbatim::of(call.at("extra_content")).or(carried_extras.next().flatten()),
            toolset: call.at("toolset_name"),
            arguments: call.at("function").at("arguments"),
        };
        Self {
            role: Role::named(source.at("role")),
            parts: whole.into_iter().chain(content.items().map(part)).collect(),
            calls: source.at("tool_calls").items().map(call).collect(),
            call_id: Verbatim::of(source.at("tool_call_id")),
            tool: source.at("name").or(source.at("tool_name")),
            reasoning: Verbatim::of(REASONING_FIELDS.iter().find_map(|field| source.at(field).of_kind(Kind::String))),
            carried_reasoning: carried.reasoning,
            reasoning_details: Verbatim::of(source.at("reasoning_details")).or(carried.details),
            thinking_blocks,
            source: Some(source),
            is_edited: thinking_blocks.is_some(),
        }
    }

    pub fn forget_reasoning(&mut self) {
        self.is_edited |= self.reasoning.take().is_some();
    }

    pub fn text(&self) -> Escaped<'t> {
        Escaped::joined(self.parts.iter().filter_map(|part| match part {
            Part::Text(text, _) => Some(text),
            Part::Other(_) => None,
        }))
    }

    pub fn other_parts(&self) -> impl Iterator<Item = Value<'t>> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text(..) => None,
            Part::Other(part) => Some(*part),
        })
    }
}

/// The media type and the base64 of a `data:` URL.
pub(super) fn inline_data(url: &str) -> Option<(&str, &str)> {
    url.strip_prefix("data:")?.split_once(";base64,")
}
