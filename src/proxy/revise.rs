//! Edits to a request's JSON. Members that an edit does not touch stay exactly as the client wrote them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::respond::RESPOND_TOOL;
use crate::chat::{Message, ToolSpec, anthropic};
use crate::json::{Lookup, Object, Raw, ToJson, Value, object, parse_strict};

/// Rewrites a `tool_choice` of `allowed_tools` as a shorter `tools` list with a plain `tool_choice`, which every
/// backend understands. Returns `None` if the request does not use `allowed_tools`.
pub fn restricted(request: Value) -> Option<Object> {
    let allowed = request.at("tool_choice").at("allowed_tools")?;
    let names = BTreeSet::from_iter(allowed.at("tools").items().map(|tool| ToolSpec::read(tool).name));
    let tools = request.at("tools").items().filter(|&tool| names.contains(&ToolSpec::read(tool).name));
    let own = object! { "tools": Vec::from_iter(tools), "tool_choice": allowed.at("mode") };
    Some(own.with_others(Some(request), &["tools", "tool_choice"]))
}

pub fn with_respond(request: Value, is_messages: bool) -> Object {
    let tree = parse_strict(RESPOND_TOOL).expect("this is JSON");
    let respond = match is_messages {
        true => anthropic::tool(&ToolSpec::read(tree.root()), false).to_json(),
        false => RESPOND_TOOL.to_owned(),
    };
    object! { "tools": Raw(&extended(request.at("tools"), [respond])) }.with_others(Some(request), &["tools"])
}

/// Appends `turns` to the request's messages. They are given in OpenAI's format, and converted if `is_messages`.
pub fn continued(request: Value, is_messages: bool, turns: Vec<Object>) -> Object {
    let in_own_form = match parse_strict(&turns.to_json()) {
        Ok(tree) if is_messages => anthropic::turns(&Vec::from_iter(tree.root().children().map(Message::read))).ok(),
        _ => None,
    };
    let messages = extended(request.at("messages"), in_own_form.unwrap_or(turns).iter().map(Object::to_json));
    object! { "messages": Raw(&messages) }.with_others(Some(request), &["messages"])
}

fn extended(list: Option<Value>, more: impl IntoIterator<Item = String>) -> String {
    let items = list.items().map(|item| item.json().into()).chain(more.into_iter().map(Cow::Owned));
    format!("[{}]", Vec::<Cow<str>>::from_iter(items).join(","))
}
