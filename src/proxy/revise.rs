//! Edits to a request's JSON. What an edit does not name stays as the client wrote it.

use std::borrow::Cow;

use super::respond::RESPOND_TOOL;
use super::{Replay, Settings};
use crate::backend::{Backend, Config};
use crate::chat::openai::REASONING_FIELDS;
use crate::chat::{Message, ToolSpec, anthropic};
use crate::json::{Lookup, Object, Raw, ToJson, Value, object, parse_strict};

/// A choice of `allowed_tools` as the plain choice among those tools, which every backend knows.
pub fn restricted(request: Value) -> Option<Object> {
    let allowed = request.at("tool_choice").at("allowed_tools")?;
    let names = Vec::from_iter(allowed.at("tools").items().map(|tool| ToolSpec::read(tool).name));
    let tools = request.at("tools").items().filter(|&tool| names.contains(&ToolSpec::read(tool).name));
    let own = object! { "tools": Vec::from_iter(tools), "tool_choice": allowed.at("mode") };
    Some(own.with_others(Some(request), &["tools", "tool_choice"]))
}

/// With `respond` and without the reasoning that is not to be replayed. `None` if that changes nothing.
pub fn revised(
    request: Value,
    is_messages: bool,
    has_respond: bool,
    settings: &Settings,
    config: &Config,
) -> Option<Object> {
    let messages = replayed(request.at("messages"), settings.replay, config.backend);
    let tools = has_respond.then(|| {
        let tree = parse_strict(RESPOND_TOOL).expect("this is JSON");
        let respond = if is_messages {
            anthropic::tool(&ToolSpec::read(tree.root()), false).to_json()
        } else {
            RESPOND_TOOL.to_owned()
        };
        extended(request.at("tools"), [respond])
    });
    let is_kept = |key: &str| (key != "messages" || messages.is_none()) && (key != "tools" || tools.is_none());
    let changed = object! { "messages": messages.as_deref().map(Raw), "tools": tools.as_deref().map(Raw) };
    Some(changed.unless_empty()?.with_members(Some(request), is_kept))
}

/// `turns` are messages in OpenAI's form.
pub fn continued(request: Value, is_messages: bool, turns: Vec<Object>) -> Object {
    let in_own_form = match parse_strict(&turns.to_json()) {
        Ok(tree) if is_messages => anthropic::turns(&Vec::from_iter(tree.root().children().map(Message::read))).ok(),
        _ => None,
    };
    let messages = extended(request.at("messages"), in_own_form.unwrap_or(turns).iter().map(Object::to_json));
    object! { "messages": Raw(&messages) }.with_others(Some(request), &["messages"])
}

fn extended(list: Option<Value>, more: impl IntoIterator<Item = String>) -> String {
    list_of(list.items().map(|item| item.json().into()).chain(more.into_iter().map(Cow::Owned)))
}

fn list_of<'a>(items: impl Iterator<Item = Cow<'a, str>>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

fn reasoning_of(message: Value) -> Option<Value> {
    REASONING_FIELDS.iter().find_map(|field| message.at(field)).filter(|_| message.at("role").is("assistant"))
}

fn replayed(messages: Option<Value>, replay: Replay, backend: Backend) -> Option<String> {
    let last = messages.items().filter(|&message| reasoning_of(message).is_some()).last()?;
    Some(list_of(messages.items().map(|message| {
        let Some(reasoning) = reasoning_of(message) else { return message.json().into() };
        let is_kept = replay == Replay::Full || (replay == Replay::KeepLast && message.id() == last.id());
        let without = || Object::default().with_others(Some(message), &REASONING_FIELDS);
        match backend {
            _ if !is_kept => without().to_json().into(),
            // Ollama reads reasoning under this name alone.
            Backend::Ollama => without().with("reasoning", reasoning).to_json().into(),
            _ => message.json().into(),
        }
    })))
}
