//! A model's reply, independent of any protocol.

use serde::{Deserialize, Serialize};

use crate::json::Object;
use crate::repair::Finish;

/// What a model sent. Set the fields that the server gave, and take the rest from `..Default::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Reply {
    /// The reply's text.
    pub content: String,
    /// The server's separate reasoning field.
    pub reasoning: String,
    /// The tool calls that the server parsed.
    pub calls: Vec<NativeCall>,
    /// Why the reply ended, in OpenAI's terms, such as `stop`, `length` or `tool_calls`.
    pub finish_reason: Option<String>,
    /// The model declined, and the server reported that in a field other than the finish reason.
    pub is_refusal: bool,
    #[doc(hidden)]
    pub loss: Option<Loss>,
    /// If the server answered with an error because it could not parse a call: the model's text that the error quotes.
    #[doc(hidden)]
    pub quoted: Option<String>,
    #[serde(skip_deserializing)]
    #[doc(hidden)]
    pub usage: Option<Usage>,
    /// Blocks of JSON that have to be sent back with this turn: Anthropic's signed thinking, or another server's
    /// equivalent wrapped in a carrier (see `chat/carrier.rs`).
    #[doc(hidden)]
    pub thinking_blocks: Vec<String>,
    /// The server's own JSON, if the caller asked to keep it: the whole body, or for a stream, the members of its first
    /// and last events that describe the reply.
    #[serde(skip)]
    #[doc(hidden)]
    pub source: Option<Object>,
}

/// A call that came through a protocol's own field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct NativeCall {
    /// The call's id, which its result has to repeat.
    pub id: Option<String>,
    /// The tool's name.
    pub name: String,
    /// The arguments as they came. They may be empty, cut off or not JSON at all.
    pub arguments: String,
    /// The host already has the arguments as a parsed value, which it can use unchanged if nothing needs repair.
    #[doc(hidden)]
    pub is_held_by_host: bool,
    /// The host's value is circular or too deep to write as JSON, so `arguments` is empty.
    #[doc(hidden)]
    pub has_no_json_form: bool,
    /// The call's other JSON members, if the reply's `source` is kept.
    #[serde(skip)]
    #[doc(hidden)]
    pub extra: Object,
    /// The tool belongs to a set that Anthropic defines, such as its browser tools, so the request has no schema for
    /// it.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_of_toolset: bool,
}

/// What a server lost or ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Loss {
    /// The model wrote tokens, and the reply is empty. Ollama drops a call that it cannot parse.
    SwallowedCall,
    /// The server answered 500 for a call that it could not parse.
    MalformedCall,
    IgnoredToolChoice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Usage {
    /// The tokens of the whole prompt, including any that were cached.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    #[serde(skip)]
    pub cached_tokens: u64,
    #[serde(skip)]
    pub reasoning_tokens: u64,
}

impl Reply {
    /// `finish_reason`, or `refusal` if the model declined.
    pub(crate) fn finish_name(&self) -> Option<&str> {
        if self.is_refusal { Some("refusal") } else { self.finish_reason.as_deref() }
    }

    pub(crate) fn finish(&self) -> Finish {
        self.finish_name().map_or(Finish::Unknown, Finish::named)
    }
}
