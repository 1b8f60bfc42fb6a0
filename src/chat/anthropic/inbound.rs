//! Converts a client's request from Anthropic's Messages API to OpenAI's format.

use crate::chat::history::{Content, History};
use crate::chat::{Converted, Escaped, Role, is_carrier, openai};
use crate::json::{Kind, Lookup, Object, ToJson, Value, object};
use crate::words::is_among;

/// The members that are converted. Neither these nor the `ANTHROPIC_ONLY` ones are copied as they are.
const REWRITTEN: &str = "messages system tools tool_choice stop_sequences output_config output_format";
const ANTHROPIC_ONLY: &str =
    "thinking cache_control metadata service_tier context_management container mcp_servers inference_geo";

/// The types of the tools that Anthropic runs itself, without their dates.
const SERVER_TOOLS: [&str; 5] = ["web_search", "web_fetch", "code_execution", "tool_search", "advisor"];

pub fn as_chat(request: Value) -> Result<Converted, String> {
    let mut history = History::default();
    let system = Vec::from_iter(contents(request.at("system"))?.into_iter().filter_map(without_billing_line));
    if !system.is_empty() {
        history.say(Role::System, system);
    }
    request.at("messages").items().try_for_each(|message| add_message(message, &mut history))?;
    // The others are Anthropic's built-in tools, which no other backend knows.
    let is_callers = |tool: &Value| tool.at("type").is_none() || tool.at("input_schema").is_some();
    let (tools, dropped): (Vec<_>, Vec<_>) = request.at("tools").items().partition(is_callers);
    let chat = settings(request, tools, request.at("tool_choice")).with("messages", history.into_messages());
    let mut dropped = Vec::from_iter(dropped.into_iter().filter_map(|tool| tool.at("type").word()));
    dropped.extend(request.at("mcp_servers").items().next().map(|_| "mcp_servers".to_owned()));
    Ok(Converted { chat, dropped })
}

/// Removes the billing line that Claude Code puts at the start of its system prompt. Part of it changes with each
/// request, which would stop a server from ever reusing its prompt cache.
fn without_billing_line(content: Content) -> Option<Content> {
    match content {
        Content::Text(text) if text.starts_with("x-anthropic-billing-header:") => {
            text.after_first_line().map(Content::Text)
        }
        other => Some(other),
    }
}

/// Converts everything but the messages. It is used to check the reply when the request itself is not converted.
pub fn settings_as_chat(request: Value) -> Object {
    let is_servers = |tool: &Value| {
        let kind = tool.at("type").word().unwrap_or_default();
        tool.at("name").is_none() || SERVER_TOOLS.iter().any(|family| kind.starts_with(family))
    };
    let (servers, clients): (Vec<_>, Vec<_>) = request.at("tools").items().partition(is_servers);
    // A server tool can satisfy `tool_choice` without appearing among the reply's calls, so do not enforce such a
    // choice.
    let choice = request.at("tool_choice");
    let may_pick = |tool: &Value| choice.at("type").is("any") || tool.at("name").word() == choice.at("name").word();
    settings(request, clients, choice.filter(|it| it.at("type").is("none") || !servers.iter().any(may_pick)))
}

fn settings(request: Value, tools: Vec<Value>, choice: Option<Value>) -> Object {
    let tool = |tool: Value| {
        let function = object! {
            "name": tool.at("name"),
            "description": tool.at("description"),
            "parameters": tool.at("input_schema"),
            "strict": tool.at("strict"),
        };
        object! { "type": "function", "function": function }
    };
    let format = request.at("output_config").at("format").or(request.at("output_format")).at("schema").map(|schema| {
        object! { "type": "json_schema", "json_schema": object! { "name": "reply", "schema": schema } }
    });
    let own = object! {
        "tools": (!tools.is_empty()).then(|| Vec::from_iter(tools.into_iter().map(tool))),
        "tool_choice": choice.map(tool_choice),
        "parallel_tool_calls": choice.at("disable_parallel_tool_use").flag().map(|is_disabled| !is_disabled),
        "stop": request.at("stop_sequences"),
        "response_format": format,
    };
    // If two members have the same key, the later one wins.
    object! {}.with_members(Some(request), |key| !is_among(key, REWRITTEN) && !is_among(key, ANTHROPIC_ONLY)).and(&own)
}

fn tool_choice(choice: Value) -> Box<dyn ToJson> {
    match choice.at("type").string().as_deref() {
        Some("any") => Box::new("required"),
        Some("none") => Box::new("none"),
        Some("tool") => Box::new(openai::named_choice(choice.at("name"))),
        _ => Box::new("auto"),
    }
}

fn add_message<'t>(message: Value<'t>, history: &mut History<'t>) -> Result<(), String> {
    // Many chat templates refuse a system message that is not the first, so a later one becomes a user message.
    let role = if message.at("role").is("assistant") { Role::Assistant } else { Role::User };
    let body = message.at("content");
    let (mut said, mut calls) = (contents(body.of_kind(Kind::String))?, Vec::new());
    for block in body.items() {
        match block.at("type").string().as_deref() {
            Some("tool_use") => calls.push(block),
            Some("tool_result") => history.result(block.at("tool_use_id"), result(block)?),
            Some("redacted_thinking") if is_carrier(block.json()) => history.carry(block),
            Some("thinking" | "redacted_thinking") => history.think(block.at("thinking")),
            _ => said.push(content(block)?),
        }
    }
    if !said.is_empty() {
        history.say(role, said);
    }
    for call in calls {
        history.call(call.at("id"), call.at("name"), call.at("input").map_or("{}".to_owned(), Value::compact));
    }
    Ok(())
}

/// Converts a tool result. OpenAI's format has no `is_error` flag, so the text has to say that it is an error.
fn result(block: Value) -> Result<Vec<Content>, String> {
    let mut result = contents(block.at("content"))?;
    let text = block.at("content").string().or_else(|| block.at("content").items().next().at("text").string());
    let says_so = || {
        text.and_then(|text| Some(text.split_whitespace().next()?.to_lowercase()))
            .is_some_and(|word| word.contains("error"))
    };
    if block.at("is_error").flag() == Some(true) && !says_so() {
        result.insert(0, Content::Text(Escaped::new("Error:")));
    }
    Ok(result)
}

/// Converts content that is either a string or a list of blocks.
fn contents(source: Option<Value>) -> Result<Vec<Content>, String> {
    let text = Escaped::of(source).map(Content::Text);
    text.into_iter().map(Ok).chain(source.items().map(content)).collect()
}

fn content(block: Value) -> Result<Content, String> {
    let source = block.at("source");
    let inline = || {
        let (media_type, data) = source.at("media_type").string().zip(source.at("data").string())?;
        Some(format!("data:{media_type};base64,{data}"))
    };
    Ok(match block.at("type").string().as_deref() {
        Some("text") => Content::text(block.at("text")),
        Some("image") => {
            let url = source.at("url").word().or_else(inline);
            Content::image(url.ok_or("An image has to be base64 or a URL: the backend has no stored files.")?, None)
        }
        Some("document") if source.at("type").is("text") => Content::text(source.at("data")),
        Some("document") if !source.at("type").is("content") => {
            let data = inline().ok_or("A document has to be base64 or text: the backend cannot fetch one.")?;
            Content::file(data, block.at("title").word().unwrap_or("document.pdf".to_owned()))
        }
        // Other blocks, such as search results, are passed on as JSON text, which a model can read.
        _ => Content::Text(Escaped::new(&block.compact())),
    })
}
