use std::collections::BTreeMap;

use super::schema;
use crate::chat::message::inline_data;
use crate::chat::openai::is_own_setting;
use crate::chat::{Chat, Message, PastCall, Role, ToolSpec};
use crate::json::{Lookup, Object, Raw, Value, object};

const OPTIONS: [&str; 8] =
    ["temperature", "top_p", "top_k", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty", "seed"];

/// Builds a request's body, apart from `model`, `stream` and `think`. The error says what Ollama cannot be sent.
pub fn request(chat: &Chat, window: Option<u64>) -> Result<Object, String> {
    let options = object! { "num_ctx": window, "num_predict": chat.max_tokens(), "stop": chat.stop() };
    let asked_format = chat.json_format().map(|schema| schema.map_or("\"json\"", Value::json));
    let format = chat.grammar.as_deref().or(asked_format).or(chat.setting("format").map(Value::json)).map(padded);
    let more_options = chat.extra().at("options").or(chat.setting("options"));
    let options = chat.add_settings(options, |name| OPTIONS.contains(&name));
    let calls = chat.messages.iter().flat_map(|message| &message.calls);
    let tools_by_call = calls.filter_map(|call| Some((call.id.as_ref()?.json(), call.name?))).collect();
    let request = object! {
        "messages": chat.messages.iter().map(|it| message(it, &tools_by_call)).collect::<Result<Vec<_>, _>>()?,
        "tools": (!chat.tools.is_empty()).then(|| Vec::from_iter(chat.tools.iter().map(tool))),
        "format": format.as_deref().map(Raw),
        "logprobs": chat.setting("logprobs"),
        "top_logprobs": chat.setting("top_logprobs"),
        "options": options.overlaid(more_options, |_| true).and_then(Object::unless_empty),
        // Otherwise Ollama silently drops the oldest turns of a prompt that is too long.
        "truncate": false,
    };
    let is_unknown =
        |name: &str| !is_own_setting(name) && !matches!(name, "format" | "options" | "truncate" | "reasoning");
    Ok(chat.add_settings(request, is_unknown))
}

/// Pads a schema with spaces, to make Ollama allocate a larger buffer for its grammar. That buffer is four times the
/// schema's size, between 32 KB and 1 MB. A schema of 5 KB can overflow it, and the truncated grammar then crashes the
/// model's process.
fn padded(schema: &str) -> String {
    const SMALL_BYTES: usize = 1 << 10;
    const ENOUGH_BYTES: usize = 256 << 10;
    let blanks = if schema.len() > SMALL_BYTES { ENOUGH_BYTES.saturating_sub(schema.len()) } else { 0 };
    schema.replacen('{', &format!("{{{}", " ".repeat(blanks)), 1)
}

/// Translates OpenAI's reasoning effort into Ollama's `think`, as JSON.
pub fn think_for_effort(chat: &Chat) -> Option<&'static str> {
    match &*chat.setting("reasoning").at("effort").or(chat.setting("reasoning_effort")).string()? {
        "none" => Some("false"),
        "minimal" | "low" => Some(r#""low""#),
        "medium" => Some(r#""medium""#),
        _ => Some(r#""high""#),
    }
}

fn tool(spec: &ToolSpec) -> Object {
    let parameters = spec.parameters.map(schema::shown);
    let function = object! { "name": &spec.name, "description": spec.description, "parameters": parameters };
    object! { "type": "function", "function": function }
}

fn message<'t>(message: &Message<'t>, tools_by_call: &BTreeMap<&str, Value<'t>>) -> Result<Object, String> {
    let tool = message.tool.or_else(|| tools_by_call.get(message.call_id.as_ref()?.json()).copied());
    let images = message.other_parts().map(image).collect::<Result<Vec<_>, _>>()?;
    Ok(object! {
        "role": message.role.name(),
        "content": message.text(),
        "thinking": &message.reasoning,
        "images": (!images.is_empty()).then_some(images),
        "tool_calls": (!message.calls.is_empty()).then(|| Vec::from_iter(message.calls.iter().map(call))),
        "tool_name": tool.filter(|_| message.role == Role::Tool),
        "tool_call_id": &message.call_id,
    })
}

/// The base64 data of an image, or of audio, which Ollama also takes in `images`.
fn image(part: Value) -> Result<String, String> {
    if let Some(base64) = part.at("input_audio").at("data").word() {
        return Ok(base64);
    }
    let url = part.at("image_url").at("url").or(part.at("image_url")).string().unwrap_or_default();
    let (_, base64) = inline_data(&url).ok_or("Ollama takes only text, audio, and images as base64 `data:` URLs.")?;
    Ok(base64.to_owned())
}

fn call(call: &PastCall) -> Object {
    object! { "id": &call.id, "function": object! { "name": call.name, "arguments": Raw(&call.arguments()) } }
}
