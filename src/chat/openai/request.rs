use super::{REASONING, REASONING_FIELDS, named_choice, text_part, tool_call};
use crate::chat::{Chat, Message, Part, PastCall};
use crate::json::{Object, Raw, ToJson, object};
use crate::reply::ToolChoice;

/// The members of an edited message that are not copied from its source.
const EDITED: [&str; 4] = ["tool_calls", "tool_call_id", "reasoning_details", "thinking_blocks"];

/// Builds a request's body, apart from the model and the streaming fields.
pub fn request(chat: &Chat) -> Object {
    let has_tools = !chat.tools.is_empty();
    let grammar = chat.grammar.as_deref().map(|schema| {
        let named =
            object! { "name": "reply", "strict": chat.is_grammar_strict.then_some(true), "schema": Raw(schema) };
        object! { "type": "json_schema", "json_schema": named }
    });
    let request = object! {
        "messages": Vec::from_iter(chat.messages.iter().map(message)),
        "tools": has_tools.then(|| Vec::from_iter(chat.tools.iter().map(|tool| tool.source))),
        "tool_choice": chat.tool_choice.as_ref().filter(|_| has_tools).map(tool_choice),
        "response_format": grammar,
    };
    chat.add_settings(request, |name| match name {
        "think" | "thinking" => chat.is_relayed,
        "response_format" => chat.grammar.is_none(),
        "parallel_tool_calls" => has_tools,
        _ => true,
    })
}

fn tool_choice(choice: &ToolChoice) -> Box<dyn ToJson> {
    match choice {
        ToolChoice::Auto => Box::new("auto"),
        ToolChoice::None => Box::new("none"),
        ToolChoice::Required => Box::new("required"),
        ToolChoice::Named(name) => Box::new(named_choice(name)),
    }
}

fn message<'t>(message: &Message<'t>) -> Box<dyn ToJson + 't> {
    let unedited = match message.source {
        Some(source) if !message.is_edited => return Box::new(source),
        Some(source) => {
            object! {}.with_members(Some(source), |key| !EDITED.contains(&key) && !REASONING_FIELDS.contains(&key))
        }
        None => object! { "role": message.role.name(), "content": content(message) },
    };
    let edited = object! {
        "tool_calls": (!message.calls.is_empty()).then(|| Vec::from_iter(message.calls.iter().map(call))),
        "tool_call_id": &message.call_id,
        "reasoning_details": &message.reasoning_details,
    };
    Box::new(unedited.and(&edited).with(REASONING, &message.reasoning))
}

fn content<'t>(message: &Message<'t>) -> Box<dyn ToJson + 't> {
    let part = |part: &Part<'t>| -> Box<dyn ToJson + 't> {
        match part {
            Part::Text(text, _) => Box::new(text_part(text)),
            Part::Other(source) => Box::new(*source),
        }
    };
    match message.other_parts().next() {
        None => Box::new(message.text()),
        Some(_) => Box::new(Vec::from_iter(message.parts.iter().map(part))),
    }
}

fn call(call: &PastCall) -> Object {
    tool_call(&call.id, call.name, &*call.arguments()).with("extra_content", &call.extra_content)
}
