//! One message of a request, in no protocol's form. It borrows from the request, so a long history is cheap.

use std::borrow::Cow;

use super::openai::REASONING_FIELDS;
use crate::json::{Kind, Lookup, ToJson, Value, parse_object, quoted};

/// Text as it stands between the quotes of a JSON string. It can be joined and written without being decoded.
#[derive(Clone, Debug, Default)]
pub struct Escaped<'t>(Cow<'t, str>);

impl<'t> Escaped<'t> {
    pub fn of(value: Option<Value<'t>>) -> Option<Self> {
        let json = value.of_kind(Kind::String)?.json();
        Some(Self(json[1..json.len() - 1].into()))
    }

    pub fn new(text: &str) -> Self {
        let json = quoted(text);
        Self(json[1..json.len() - 1].to_owned().into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Has nothing but spaces and the escapes of line breaks and tabs.
    pub fn is_blank(&self) -> bool {
        let mut rest = self.0.trim_start();
        while let Some(after) = ["\\n", "\\r", "\\t"].iter().find_map(|escape| rest.strip_prefix(escape)) {
            rest = after.trim_start();
        }
        rest.is_empty()
    }

    /// With a blank line between them.
    pub fn joined<'a>(texts: impl IntoIterator<Item = &'a Self>) -> Self
    where
        't: 'a,
    {
        Self::joined_by("\\n\\n", texts)
    }

    /// `separator` is escaped already.
    pub fn joined_by<'a>(separator: &str, texts: impl IntoIterator<Item = &'a Self>) -> Self
    where
        't: 'a,
    {
        texts.into_iter().filter(|text| !text.is_empty()).fold(Self::default(), |mut all, text| {
            match all.is_empty() {
                true => all = text.clone(),
                false => all.0.to_mut().extend([separator, &text.0]),
            }
            all
        })
    }
}

impl ToJson for Escaped<'_> {
    fn write(&self, out: &mut String) {
        out.extend(["\"", &self.0, "\""]);
    }
}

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
    /// With its `cache_control`.
    Text(Escaped<'t>, Option<Value<'t>>),
    /// An image or anything else, as OpenAI's part.
    Other(Value<'t>),
}

impl Part<'_> {
    pub fn text(text: &str) -> Self {
        Self::Text(Escaped::new(text), None)
    }
}

#[derive(Clone)]
pub struct PastCall<'t> {
    pub id: Option<Value<'t>>,
    pub name: Option<Value<'t>>,
    /// JSON text in a string, or the object itself.
    arguments: Option<Value<'t>>,
}

impl<'t> PastCall<'t> {
    /// A JSON object. Servers refuse a history with anything else.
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
    /// For a result: the call that it answers, and that call's tool.
    pub call_id: Option<Value<'t>>,
    pub tool: Option<Value<'t>>,
    pub reasoning: Option<Value<'t>>,
    /// Anthropic's signed blocks, which it wants back with the calls that followed them.
    pub thinking_blocks: Option<Value<'t>>,
    /// The caller's own JSON, as long as nothing here differs from it.
    pub source: Option<Value<'t>>,
}

impl<'t> Message<'t> {
    pub fn new(role: Role, parts: Vec<Part<'t>>) -> Self {
        let (call_id, tool, reasoning, thinking_blocks, source) = Default::default();
        Self { role, parts, calls: Vec::new(), call_id, tool, reasoning, thinking_blocks, source }
    }

    /// From OpenAI's form. A result may have Ollama's `tool_name`.
    pub fn read(source: Value<'t>) -> Self {
        let part = |part: Value<'t>| match Escaped::of(part.at("text").or(part.at("refusal"))) {
            Some(text) => Part::Text(text, part.at("cache_control")),
            None => Part::Other(part),
        };
        let content = source.at("content");
        let whole = Escaped::of(content).map(|text| Part::Text(text, source.at("cache_control")));
        let call = |call: Value<'t>| {
            let function = call.at("function");
            PastCall { id: call.at("id"), name: function.at("name"), arguments: function.at("arguments") }
        };
        Self {
            role: Role::named(source.at("role")),
            parts: whole.into_iter().chain(content.items().map(part)).collect(),
            calls: source.at("tool_calls").items().map(call).collect(),
            call_id: source.at("tool_call_id"),
            tool: source.at("name").or(source.at("tool_name")),
            reasoning: REASONING_FIELDS.iter().find_map(|field| source.at(field).of_kind(Kind::String)),
            thinking_blocks: source.at("thinking_blocks"),
            source: Some(source),
        }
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

/// Joins neighbours of one role, for templates that need turns to alternate. Nothing moves past a call or a result.
pub fn merge_turns(messages: Vec<Message>) -> Vec<Message> {
    let mut merged: Vec<Message> = Vec::with_capacity(messages.len());
    for message in messages {
        match merged.last_mut() {
            Some(last) if last.role == message.role && last.role != Role::Tool && last.calls.is_empty() => {
                last.parts.extend(message.parts);
                last.reasoning = message.reasoning.or(last.reasoning);
                (last.calls, last.thinking_blocks, last.source) = (message.calls, message.thinking_blocks, None);
            }
            _ => merged.push(message),
        }
    }
    merged
}

/// The media type and the base64 of a `data:` URL.
pub(super) fn inline_data(url: &str) -> Option<(&str, &str)> {
    url.strip_prefix("data:")?.split_once(";base64,")
}
