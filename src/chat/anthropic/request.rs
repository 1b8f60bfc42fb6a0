use std::collections::BTreeSet;

use crate::chat::message::inline_data;
use crate::chat::{Chat, Escaped, Message, Part, Role, ToolChoice, ToolSpec};
use crate::json::{Lookup, Object, Raw, ToJson, Value, object};

const DEFAULT_MAX_TOKENS: u64 = 4096;
const UNANSWERED: &str = "This call was not run.";

/// All but the model and `stream`. With `is_cached`, the system prompt and the tools are marked for the prompt cache.
pub fn request(chat: &Chat, is_cached: bool) -> Result<Object, String> {
    let cache_mark = |is_last: bool| (is_cached && is_last).then(|| object! { "type": "ephemeral" });
    let texts = Vec::from_iter(chat.messages.iter().filter(|it| it.role == Role::System).map(Message::text));
    let system = Some(Escaped::joined(&texts)).filter(|text| !text.is_blank()).map(|text| -> Box<dyn ToJson> {
        match cache_mark(true) {
            Some(mark) => Box::new(vec![object! { "type": "text", "text": text, "cache_control": mark }]),
            None => Box::new(text),
        }
    });
    let last = chat.tools.len().checked_sub(1);
    let tools =
        chat.tools.iter().enumerate().map(|(it, spec)| tool(spec).with("cache_control", cache_mark(Some(it) == last)));

    // Thinking counts towards `max_tokens`, and rules out a forced call.
    let thinking = chat.setting("thinking").filter(|thinking| !thinking.at("type").is("disabled"));
    let default_max_tokens = DEFAULT_MAX_TOKENS.saturating_add(thinking.at("budget_tokens").count().unwrap_or(0));
    let choice = chat.tool_choice.as_ref().filter(|choice| thinking.is_none() || **choice == ToolChoice::None);
    let request = object! {
        "max_tokens": chat.setting("max_tokens").count().unwrap_or(default_max_tokens),
        "system": system,
        "messages": turns(&chat.messages)?,
        "tools": last.map(|_| Vec::from_iter(tools)),
        "tool_choice": last.and(choice).map(tool_choice),
        "stop_sequences": chat.setting("stop"),
    };
    Ok(chat.add_settings(request, |name| matches!(name, "temperature" | "top_p" | "top_k" | "thinking")))
}

fn tool(spec: &ToolSpec) -> Object {
    let schema = Raw(spec.parameters.map_or(r#"{"type":"object"}"#, Value::json));
    object! { "name": &spec.name, "description": spec.description, "input_schema": schema }
}

fn tool_choice(choice: &ToolChoice) -> Object {
    match choice {
        ToolChoice::Auto => object! { "type": "auto" },
        ToolChoice::None => object! { "type": "none" },
        ToolChoice::Required => object! { "type": "any" },
        ToolChoice::Named(name) => object! { "type": "tool", "name": name },
    }
}

/// Turns alternate, and the one after a call starts with a result for it.
fn turns(messages: &[Message]) -> Result<Vec<Object>, String> {
    let mut turns: Vec<(Role, Vec<Object>)> = Vec::new();
    let mut add = |role: Role, blocks: Vec<Object>| match turns.last_mut() {
        Some((last, all)) if *last == role => all.extend(blocks),
        _ if blocks.is_empty() => {}
        _ => turns.push((role, blocks)),
    };
    let mut unanswered = BTreeSet::new();
    let error_result = |id: &str| {
        object! { "type": "tool_result", "tool_use_id": Raw(id), "content": UNANSWERED, "is_error": true }
    };
    for message in messages.iter().filter(|message| message.role != Role::System) {
        if message.role == Role::Tool && message.call_id.is_some_and(|id| unanswered.remove(id.json())) {
            add(Role::User, vec![result(message)?]);
            continue;
        }
        add(Role::User, std::mem::take(&mut unanswered).into_iter().map(error_result).collect());
        unanswered.extend(message.calls.iter().filter_map(|call| call.id).map(Value::json));
        add(if message.role == Role::Assistant { Role::Assistant } else { Role::User }, blocks(message)?);
    }
    add(Role::User, unanswered.into_iter().map(error_result).collect());
    Ok(turns.into_iter().map(|(role, blocks)| object! { "role": role.name(), "content": blocks }).collect())
}

fn result(message: &Message) -> Result<Object, String> {
    let result = object! { "type": "tool_result", "tool_use_id": message.call_id };
    Ok(match message.other_parts().next() {
        None => result.with("content", message.text()),
        Some(_) => result.with("content", blocks(message)?),
    })
}

fn blocks(message: &Message) -> Result<Vec<Object>, String> {
    let copy = |block| Object::default().with_members(Some(block), |_| true);
    let mut blocks = Vec::from_iter(message.thinking_blocks.items().map(copy));
    for part in &message.parts {
        match part {
            // Anthropic refuses a block of blanks.
            Part::Text(text) if text.is_blank() => {}
            Part::Text(text) => blocks.push(object! { "type": "text", "text": text }),
            Part::Other(part) => blocks.push(image(*part)?),
        }
    }
    blocks.extend(message.calls.iter().map(|call| {
        object! { "type": "tool_use", "id": call.id, "name": call.name, "input": Raw(&call.arguments()) }
    }));
    Ok(blocks)
}

fn image(part: Value) -> Result<Object, String> {
    let url = part.at("image_url").at("url").string().ok_or("Only text and image parts can be sent to Anthropic.")?;
    let source = match inline_data(&url) {
        Some((media_type, data)) => object! { "type": "base64", "media_type": media_type, "data": data },
        None => object! { "type": "url", "url": &*url },
    };
    Ok(object! { "type": "image", "source": source })
}
