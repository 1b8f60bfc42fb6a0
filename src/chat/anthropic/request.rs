use std::collections::BTreeMap;

use crate::chat::message::inline_data;
use crate::chat::openai::{is_own_setting, text_part};
use crate::chat::{Chat, Message, Part, Role, ToolSpec, is_carrier};
use crate::json::{Lookup, Object, Raw, ToJson, Value, object};
use crate::reply::ToolChoice;

pub const DEFAULT_MAX_TOKENS: u64 = 4096;
const UNANSWERED: &str = "This call was not run.";

/// Builds a request's body, apart from `model` and `stream`. With `is_cached`, the system prompt and the tools are
/// marked for the prompt cache.
pub fn request(chat: &Chat, is_cached: bool) -> Result<Object, String> {
    let last = chat.tools.len().checked_sub(1);
    let tools = chat.tools.iter().enumerate().map(|(place, spec)| tool(spec, is_cached && Some(place) == last));
    // Anthropic enforces only schemas whose objects list all their keys, as strict ones do. Others go in the prompt.
    let is_strict = chat.setting("response_format").at("json_schema").at("strict").flag() == Some(true);
    let enforced =
        chat.grammar.as_deref().or(chat.json_format().flatten().filter(|_| is_strict).map(Value::json)).map(Raw);
    let asked = chat.json_format().filter(|_| enforced.is_none()).map(json_instruction);
    let is_serial = chat.setting("parallel_tool_calls").flag() == Some(false);

    // Thinking counts towards `max_tokens`, and rules out a forced call.
    let thinking = chat.setting("thinking").filter(|thinking| !thinking.at("type").is("disabled"));
    let default_max_tokens = DEFAULT_MAX_TOKENS.saturating_add(thinking.at("budget_tokens").count().unwrap_or(0));
    let choice = chat.tool_choice.as_ref().filter(|choice| thinking.is_none() || **choice == ToolChoice::None);
    let choice = choice.or(is_serial.then_some(&ToolChoice::Auto)).map(|choice| {
        let is_limited = is_serial && *choice != ToolChoice::None;
        tool_choice(choice).with("disable_parallel_tool_use", is_limited.then_some(true))
    });
    let request = object! {
        "max_tokens": chat.max_tokens().count().unwrap_or(default_max_tokens),
        "system": system(&chat.messages, asked, is_cached),
        "messages": turns(&chat.messages)?,
        "tools": last.map(|_| Vec::from_iter(tools)),
        "tool_choice": last.and(choice),
        "stop_sequences": chat.stop(),
        "output_config": enforced.map(|it| object! { "format": object! { "type": "json_schema", "schema": it } }),
    };
    Ok(chat.add_settings(request, |name| match name {
        "temperature" | "top_p" | "top_k" | "thinking" => chat.setting(name).is_some(),
        "system" | "stop_sequences" => false,
        "output_config" => enforced.is_none(),
        _ => !is_own_setting(name),
    }))
}

const CACHE_MARK: &str = r#"{"type":"ephemeral"}"#;

fn json_instruction<'t>(schema: Option<Value>) -> Part<'t> {
    let schema = schema.map(|schema| format!(" It has to satisfy this JSON Schema:\n{}", schema.compact()));
    Part::text(&format!("Reply with one JSON value and nothing else.{}", schema.unwrap_or_default()))
}

/// The system prompt: one string, or a list of blocks if any of it is marked for the cache.
fn system<'t>(messages: &[Message<'t>], last: Option<Part<'t>>, is_cached: bool) -> Option<Box<dyn ToJson + 't>> {
    let parts = messages.iter().filter(|it| it.role == Role::System).flat_map(|it| it.parts.clone()).chain(last);
    let all = Message::new(Role::System, parts.collect());
    let text = Some(all.text()).filter(|text| !text.is_blank())?;
    Some(match all.parts.iter().any(|part| matches!(part, Part::Text(_, Some(_)))) {
        true => Box::new(blocks(&all).ok()?),
        false if is_cached => Box::new(vec![text_part(&text).with("cache_control", Raw(CACHE_MARK))]),
        false => Box::new(text),
    })
}

pub fn tool(spec: &ToolSpec, is_cached: bool) -> Object {
    let untyped =
        object! { "type": spec.parameters.and_then(|schema| schema.get("type")).is_none().then_some("object") };
    let mark = spec.source.at("cache_control").map(Value::json).or(is_cached.then_some(CACHE_MARK));
    object! {
        "name": &spec.name,
        "description": spec.description,
        "input_schema": untyped.with_others(spec.parameters, &[]),
        "strict": spec.source.at("function").at("strict").flag().filter(|&is_strict| is_strict),
        "cache_control": mark.map(Raw),
    }
}

fn tool_choice(choice: &ToolChoice) -> Object {
    match choice {
        ToolChoice::Auto => object! { "type": "auto" },
        ToolChoice::None => object! { "type": "none" },
        ToolChoice::Required => object! { "type": "any" },
        ToolChoice::Named(name) => object! { "type": "tool", "name": name },
    }
}

/// Converts messages to Anthropic's turns, whose roles have to alternate. The turn after a call has to start with its
/// result, so a call that has none is given an error result.
pub fn turns(messages: &[Message]) -> Result<Vec<Object>, String> {
    let mut turns: Vec<(Role, Vec<Object>)> = Vec::new();
    let mut add = |role: Role, blocks: Vec<Object>| match turns.last_mut() {
        Some((last, all)) if *last == role => all.extend(blocks),
        _ if blocks.is_empty() => {}
        _ => turns.push((role, blocks)),
    };
    // The calls that have no result yet: each one's toolset, keyed by its id.
    let mut unanswered = BTreeMap::new();
    let error_result = |(id, toolset)| result_for(id, toolset).with("content", UNANSWERED).with("is_error", true);
    for message in messages.iter().filter(|message| message.role != Role::System) {
        let id = message.call_id.as_ref().filter(|_| message.role == Role::Tool);
        if let Some((id, toolset)) = id.and_then(|id| unanswered.remove_entry(id.json())) {
            add(Role::User, vec![result(result_for(id, toolset), message)?]);
            continue;
        }
        add(Role::User, std::mem::take(&mut unanswered).into_iter().map(error_result).collect());
        unanswered.extend(message.calls.iter().filter_map(|call| Some((call.id.as_ref()?.json(), call.toolset))));
        add(if message.role == Role::Assistant { Role::Assistant } else { Role::User }, blocks(message)?);
    }
    add(Role::User, unanswered.into_iter().map(error_result).collect());
    Ok(turns.into_iter().map(|(role, blocks)| object! { "role": role.name(), "content": blocks }).collect())
}

/// Respells an id, given as JSON, in the characters that Anthropic accepts. Other servers make ids such as
/// `functions.search:0`.
fn acceptable_id(json: &str) -> String {
    json.trim_matches('"').replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn result_for(id: &str, toolset: Option<Value>) -> Object {
    object! { "type": "tool_result", "tool_use_id": acceptable_id(id), "toolset_name": toolset }
}

fn result(result: Object, message: &Message) -> Result<Object, String> {
    Ok(match message.other_parts().next() {
        None => {
            let mark =
                message.parts.iter().rev().find_map(|part| if let Part::Text(_, mark) = part { *mark } else { None });
            result.with("content", message.text()).with("cache_control", mark)
        }
        Some(_) => result.with("content", blocks(message)?),
    })
}

fn blocks(message: &Message) -> Result<Vec<Object>, String> {
    let copy = |block| Object::default().with_members(Some(block), |_| true);
    let mut blocks = Vec::from_iter(message.thinking_blocks.items().filter(|it| !is_carrier(it.json())).map(copy));
    for part in &message.parts {
        match part {
            // Anthropic refuses a text block that is only whitespace.
            Part::Text(text, _) if text.is_blank() => {}
            Part::Text(text, mark) => blocks.push(text_part(text).with("cache_control", mark)),
            Part::Other(part) => blocks.push(attachment(*part)?.with("cache_control", part.at("cache_control"))),
        }
    }
    for call in &message.calls {
        let id = call.id.as_ref().map(|id| acceptable_id(id.json()));
        let block = object! { "type": "tool_use", "id": id, "name": call.name, "input": Raw(&call.arguments()) };
        blocks.push(block.with("toolset_name", call.toolset));
    }
    Ok(blocks)
}

fn attachment(part: Value) -> Result<Object, String> {
    let file = part.at("file").at("file_data");
    let url = part.at("image_url").at("url").or(file).string();
    let url = url.ok_or("Only text, image and inline file parts can be sent to Anthropic.")?;
    let source = match inline_data(&url) {
        Some((media_type, data)) => object! { "type": "base64", "media_type": media_type, "data": data },
        None => object! { "type": "url", "url": &*url },
    };
    Ok(object! { "type": if file.is_some() { "document" } else { "image" }, "source": source })
}
