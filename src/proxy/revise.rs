//! Edits to a request's JSON. What an edit does not name stays as the client wrote it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::respond::RESPOND_TOOL;
use crate::chat::{Message, ToolSpec, anthropic};
use crate::json::{Lookup, Object, Raw, ToJson, Value, object, parse_strict};

/// A choice of `allowed_tools` as the plain choice among those tools, which every backend knows.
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
    let items = list.items().map(|item| item.json().into()).chain(more.into_iter().map(Cow::Owned));
    format!("[{}]", Vec::<Cow<str>>::from_iter(items).join(","))
}
