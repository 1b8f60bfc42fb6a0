//! The protocol's names and small shapes, which requests and replies share.

use crate::json::{Object, ToJson, object};
use crate::words::is_among;

/// The `stream_options` without which a stream has no usage.
pub const WITH_USAGE: &str = r#"{"include_usage":true}"#;
/// The field in which llmend writes reasoning.
pub const REASONING: &str = "reasoning_content";
/// The fields in which servers write reasoning.
pub const REASONING_FIELDS: [&str; 3] = [REASONING, "reasoning", "reasoning_text"];

/// `arguments` is JSON text, which is written as a string.
pub fn tool_call(id: impl ToJson, name: impl ToJson, arguments: impl ToJson) -> Object {
    object! { "id": id, "type": "function", "function": object! { "name": name, "arguments": arguments } }
}

/// A text part. Anthropic's text block has the same form.
pub fn text_part(text: impl ToJson) -> Object {
    object! { "type": "text", "text": text }
}

pub fn named_choice(name: impl ToJson) -> Object {
    object! { "type": "function", "function": object! { "name": name } }
}

/// Whether a request's member is known to belong to this protocol, or to a server that imitates it. For another
/// protocol, such a member is translated or dropped, whereas an unknown member is passed on.
pub fn is_own_setting(name: &str) -> bool {
    const OPENAI: &str = "audio frequency_penalty function_call functions logit_bias logprobs max_completion_tokens \
        max_tokens metadata modalities n parallel_tool_calls prediction presence_penalty prompt_cache_key \
        prompt_cache_retention reasoning_effort response_format safety_identifier seed service_tier stop store \
        temperature top_logprobs top_p user verbosity web_search_options";
    const IMITATORS: &str = "cache_prompt chat_template_kwargs guided_json id_slot json_schema min_p repeat_penalty \
        structured_outputs think thinking top_k";
    is_among(name, OPENAI) || is_among(name, IMITATORS)
}
