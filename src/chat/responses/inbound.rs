//! Converts a client's request from the Responses API to Chat Completions.

use std::collections::BTreeMap;

use super::tools::{self, Address, INPUT};
use crate::chat::history::{Content, History};
use crate::chat::{Converted, Escaped, Role, openai};
use crate::json::{Kind, Lookup, Raw, ToJson, Value, object, parse_owned};
use crate::words::is_among;

/// The members that are converted. Neither these nor the `RESPONSES_ONLY` ones are copied as they are.
const REWRITTEN: &str = "input instructions tools tool_choice max_output_tokens text reasoning";
const RESPONSES_ONLY: &str = "background client_metadata context_management conversation include max_tool_calls \
    metadata previous_response_id prompt store top_logprobs truncation";
const STATELESS: &str = "is not supported, because the proxy is stateless and stores no conversations. \
    Send the whole conversation in `input`, with `store: false`.";
const UNKNOWN_ITEM: &str = "An `item_reference` names an item that the proxy does not have. It is stateless but \
    for its latest items, which a restart loses. Send the items themselves, with `store: false`.";

type FlatNames = BTreeMap<Address, String>;

pub fn as_chat(request: Value) -> Result<Converted, String> {
    let is_set = |name: &&str| request.at(name).is_some_and(|value| value.kind() != Kind::False);
    if let Some(name) = ["previous_response_id", "conversation", "prompt", "background"].into_iter().find(is_set) {
        return Err(format!("`{name}` {STATELESS}"));
    }
    let (tools, mut dropped) = tools::read(request);
    let names = FlatNames::from_iter(tools.iter().map(|tool| (tool.address.clone(), tool.flat_name.clone())));
    let mut history = History::default();
    for (role, name) in [(Role::System, "instructions"), (Role::User, "input")] {
        if let Some(text) = Escaped::of(request.at(name)).filter(|text| role == Role::User || !text.is_empty()) {
            history.say(role, vec![Content::Text(text)]);
        }
    }
    for item in request.at("input").items() {
        dropped.extend(add_item(item, &names, &mut history)?);
    }
    let chat = object! {
        "tools": (!tools.is_empty()).then(|| Vec::from_iter(tools.iter().map(tools::Tool::as_function))),
        "tool_choice": request.at("tool_choice").map(|choice| tool_choice(choice, &names)),
        "max_tokens": request.at("max_output_tokens"),
        "response_format": response_format(request.at("text").at("format")),
        "reasoning_effort": request.at("reasoning").at("effort"),
        "verbosity": request.at("text").at("verbosity"),
    };
    let rest =
        object! {}.with_members(Some(request), |key| !is_among(key, REWRITTEN) && !is_among(key, RESPONSES_ONLY));
    // If two members have the same key, the later one wins.
    Ok(Converted { chat: rest.and(&chat).with("messages", history.into_messages()), dropped })
}

fn flat_name(source: Value, names: &FlatNames) -> String {
    let address = Address::of(source);
    names.get(&address).cloned().unwrap_or(address.name)
}

fn tool_choice<'t>(choice: Value<'t>, names: &FlatNames) -> Box<dyn ToJson + 't> {
    let named = |tool: Value| openai::named_choice(flat_name(tool, names));
    match choice.at("tools") {
        Some(tools) => {
            let allowed = object! { "mode": choice.at("mode"), "tools": Vec::from_iter(tools.items().map(named)) };
            Box::new(object! { "type": "allowed_tools", "allowed_tools": allowed })
        }
        None if choice.at("name").is_some() => Box::new(named(choice)),
        None => Box::new(choice),
    }
}

fn response_format(format: Option<Value>) -> Option<impl ToJson> {
    let kind = format.at("type").filter(|kind| !kind.is("text"))?;
    let schema = kind.is("json_schema").then(|| object! {}.with_others(format, &["type"]));
    Some(object! { "type": kind, "json_schema": schema })
}

/// Adds one item of `input` to the history. If it cannot be converted, returns its type instead.
fn add_item<'t>(item: Value<'t>, names: &FlatNames, history: &mut History<'t>) -> Result<Option<String>, String> {
    let (kind, call_id) = (item.at("type").word(), item.at("call_id"));
    match kind.as_deref() {
        None | Some("message") if item.at("role").is_some() => {
            // Codex adds developer messages between turns, where many chat templates refuse a system message.
            let is_aside = item.at("role").is("developer") && history.has_begun();
            let role = if is_aside { Role::User } else { Role::named(item.at("role")) };
            history.say(role, contents(item.at("content"))?);
        }
        Some("function_call") => {
            let arguments = item.at("arguments").filter(|it| !it.is("")).map_or(r#""{}""#, Value::json);
            history.call(call_id, flat_name(item, names), Raw(arguments));
        }
        Some("custom_tool_call") => {
            history.call(call_id, flat_name(item, names), object! {}.with(INPUT, item.at("input")).to_json());
        }
        Some("function_call_output" | "custom_tool_call_output") => {
            history.result(call_id, contents(item.at("output"))?);
        }
        Some("reasoning") => {
            let parts = item.at("content").filter(|parts| !parts.is_empty()).or(item.at("summary"));
            parts.items().for_each(|part| history.think(part.at("text")));
            // llmend puts JSON here. Content that OpenAI really encrypted is of no use to another server, and is
            // dropped.
            if let Some(blocks) = item.at("encrypted_content").word().and_then(|json| parse_owned(json).ok()) {
                blocks.root().items().for_each(|block| history.carry(block));
            }
        }
        // `tools::read` has already collected these tools.
        Some("additional_tools") => {}
        Some("item_reference") => return Err(UNKNOWN_ITEM.to_owned()),
        None | Some("message") => return Err("Each item of `input` needs a `type`, and a message a `role`.".to_owned()),
        Some(_) => return Ok(kind),
    }
    Ok(None)
}

/// Converts content that is either a string or a list of parts.
fn contents(source: Option<Value>) -> Result<Vec<Content>, String> {
    let other = source.filter(|source| !matches!(source.kind(), Kind::String | Kind::Array));
    let text = Escaped::of(source).or(other.map(|json| Escaped::new(json.json()))).map(Content::Text);
    text.into_iter().map(Ok).chain(source.items().map(content)).collect()
}

fn content(part: Value) -> Result<Content, String> {
    match (part.at("text").or(part.at("refusal")), part.at("image_url"), part.at("file_data")) {
        (Some(text), ..) => Ok(Content::text(Some(text))),
        (_, Some(url), _) => Ok(Content::image(url, part.at("detail"))),
        (.., Some(data)) => Ok(Content::file(data, part.at("filename"))),
        _ => Err("A part of a message has to be text, an `image_url` or `file_data`: the backend has no stored files."
            .to_owned()),
    }
}
