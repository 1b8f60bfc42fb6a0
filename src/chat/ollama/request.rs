use crate::chat::message::inline_data;
use crate::chat::{Chat, Message, PastCall};
use crate::json::{Kind, Lookup, Object, Raw, Value, object};

const OPTIONS: [&str; 8] =
    ["temperature", "top_p", "top_k", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty", "seed"];

/// All but the model, `stream` and `think`. The error says what Ollama cannot be sent.
pub fn request(chat: &Chat, window: Option<u64>) -> Result<Object, String> {
    let options =
        object! { "num_ctx": window, "num_predict": chat.setting("max_tokens"), "stop": chat.setting("stop") };
    let options = chat.add_settings(options, |name| OPTIONS.contains(&name));
    Ok(object! {
        "messages": chat.messages.iter().map(message).collect::<Result<Vec<_>, _>>()?,
        "tools": (!chat.tools.is_empty()).then(|| Vec::from_iter(chat.tools.iter().map(|tool| tool.source))),
        "format": chat.grammar.as_deref().map(Raw),
        "options": options.with_members(chat.extra().at("options").of_kind(Kind::Object), |_| true).unless_empty(),
        // Otherwise a prompt that is too long loses its oldest turns, and nothing says so.
        "truncate": false,
    })
}

fn message(message: &Message) -> Result<Object, String> {
    let images = message.other_parts().map(image).collect::<Result<Vec<_>, _>>()?;
    Ok(object! {
        "role": message.role.name(),
        "content": message.text(),
        "images": (!images.is_empty()).then_some(images),
        "tool_calls": (!message.calls.is_empty()).then(|| Vec::from_iter(message.calls.iter().map(call))),
        "tool_name": message.tool.filter(|_| message.role == crate::chat::Role::Tool),
        "tool_call_id": message.call_id,
    })
}

fn image(part: Value) -> Result<String, String> {
    let url = part.at("image_url").at("url").string().unwrap_or_default();
    let (_, base64) = inline_data(&url).ok_or("Ollama takes only text, and images as base64 `data:` URLs.")?;
    Ok(base64.to_owned())
}

fn call(call: &PastCall) -> Object {
    object! { "id": call.id, "function": object! { "name": call.name, "arguments": Raw(&call.arguments()) } }
}
