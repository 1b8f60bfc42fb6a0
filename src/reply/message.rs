//! What a model sent, in no protocol's form.

use serde::{Deserialize, Serialize};

use crate::json::Object;
use crate::repair::Finish;

/// What a model sent. Set the fields that the server gave, and take the rest from `..Default::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Reply {
    /// Its text.
    pub content: String,
    /// The server's separate reasoning field.
    pub reasoning: String,
    /// Those that the server parsed.
    pub calls: Vec<NativeCall>,
    /// In OpenAI's words, such as `stop`, `length` or `tool_calls`.
    pub finish_reason: Option<String>,
    /// The model declined, and the server said so apart from the finish reason.
    pub is_refusal: bool,
    #[doc(hidden)]
    pub loss: Option<Loss>,
    /// If the server answered with an error for a call that it could not parse: what the error quotes of that call.
    #[doc(hidden)]
    pub quoted: Option<String>,
    #[serde(skip_deserializing)]
    #[doc(hidden)]
    pub usage: Option<Usage>,
    /// Anthropic's signed blocks, or carriers of what another server wants back, each as JSON.
    #[doc(hidden)]
    pub thinking_blocks: Vec<String>,
    /// If it is kept: the whole body, or of a stream what its first and last events said about the reply.
    #[serde(skip)]
    #[doc(hidden)]
    pub source: Option<Object>,
}

/// A call that came through a protocol's own field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct NativeCall {
    /// The id that its result has to repeat.
    pub id: Option<String>,
    /// The tool's name.
    pub name: String,
    /// As they came. They may be empty, cut off or no JSON at all.
    pub arguments: String,
    /// The host has the arguments as a value, which it can hand on as it is if nothing needs repair.
    #[doc(hidden)]
    pub is_held_by_host: bool,
    /// That value is circular or too deep, so `arguments` is empty.
    #[doc(hidden)]
    pub has_no_json_form: bool,
    /// Absent if the host's own schema refuses `arguments` as they are, or was not asked.
    #[doc(hidden)]
    pub own_schema: Option<OwnSchema>,
    /// Its other members, if the reply's source is kept.
    #[serde(skip)]
    #[doc(hidden)]
    pub extra: Object,
    /// Its tool is one of a set that Anthropic defines, such as the browser's, which no request describes.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_of_toolset: bool,
}

/// What the schema that the host checks a call against makes of its arguments as they are. It may have steps that
/// llmend cannot see, such as one that splits a string into a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum OwnSchema {
    /// It accepts them, and makes use of each part that a repair would change.
    Reads,
    /// It makes use of the values at `paths`, once the rest is repaired. `args` is the repair with those put back.
    ReadsPart { args: String, paths: Vec<String> },
    /// There is no way to ask it.
    Unknown,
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
    /// The whole prompt, whatever part of it was cached.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    #[serde(skip)]
    pub cached_tokens: u64,
    #[serde(skip)]
    pub reasoning_tokens: u64,
}

impl Reply {
    /// `finish_reason`, unless a refusal outweighs it.
    pub(crate) fn finish_name(&self) -> Option<&str> {
        if self.is_refusal { Some("refusal") } else { self.finish_reason.as_deref() }
    }

    pub(crate) fn finish(&self) -> Finish {
        self.finish_name().map_or(Finish::Unknown, Finish::named)
    }
}
