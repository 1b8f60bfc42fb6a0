//! Validates the body of a client's request, and converts it to the request that the backend will be sent.

use std::sync::Arc;

use super::limits::check_limits;
use super::respond::{RESPOND, RESPOND_TOOL};
use super::revise::{restricted, with_respond};
use super::{Failure, Protocol, Settings};
use crate::backend::{Backend, Config};
use crate::chat::{Chat, Converted, ToolSpec, Wire, anthropic, demand_of, responses};
use crate::json::{
    Kind, Lookup, Object, Problem, SyntaxError, ToJson, Tree, Value, line_and_column, parse_owned, parse_strict,
};
use crate::reply::{Demand, Note, ToolChoice};

pub type Json = Arc<Tree<'static>>;

/// A client's request, ready for the model call.
pub struct Intake {
    /// The request to send: in Anthropic's format if `is_messages`, and otherwise in OpenAI's.
    pub chat: Json,
    /// The client and the backend both speak Anthropic's Messages API, so the request is not converted.
    pub is_messages: bool,
    pub demand: Demand,
    /// The proxy added its own `respond` tool to `demand`. False if the client declared a tool of that name.
    pub has_respond: bool,
}

/// Parses a request body, and checks the members that the proxy itself reads.
pub fn read_body(bytes: Vec<u8>, protocol: Protocol) -> Result<Tree<'static>, Failure> {
    let mut text = String::from_utf8(bytes).map_err(|_| Failure::bad_request("The body is not UTF-8."))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    let tree = match parse_owned(text) {
        Ok(tree) if tree.root().kind() == Kind::Object => tree,
        Ok(_) => return Err(Failure::bad_request("The body has to be a JSON object.")),
        Err((error, _)) if error.problem == Problem::TooDeep => {
            return Err(Failure::bad_request(format!("The body's {}.", error.problem)));
        }
        Err((error, text)) => {
            let (line, column) = line_and_column(&text, error.at);
            return Err(Failure::bad_request(format!("The body is not valid JSON, at line {line}, column {column}.")));
        }
    };
    let root = tree.root();
    let is_objects = |list: Value| list.kind() == Kind::Array && list.children().all(|it| it.kind() == Kind::Object);
    let rules = [
        match protocol {
            Protocol::Responses => (
                root.at("input").is_none_or(|input| input.kind() == Kind::String || is_objects(input)),
                "`input` has to be a string or a list of items.",
            ),
            _ => (root.at("messages").is_some_and(is_objects), "`messages` has to be a list of objects."),
        },
        (root.at("tools").is_none_or(is_objects), "`tools` has to be a list of objects."),
        (root.at("model").is_none_or(|model| model.kind() == Kind::String), "`model` has to be a string."),
        (root.at("stream").is_none_or(|stream| stream.flag().is_some()), "`stream` has to be true or false."),
    ];
    match rules.into_iter().find(|(holds, _)| !holds) {
        Some((_, rule)) => Err(Failure::bad_request(rule)),
        None => check_limits(root).map(|()| tree),
    }
}

/// Replaces each `item_reference` in a Responses API body with the stored item that `recall` finds for its id. Returns
/// `None` if the body should go on unchanged. That includes an invalid body, which is refused later.
pub fn with_references_resolved(body: Vec<u8>, recall: impl Fn(&str) -> Option<String>) -> Option<String> {
    memchr::memmem::find(&body, b"item_reference")?;
    let request = read_body(body, Protocol::Responses).ok()?;
    Some(responses::with_items_recalled(request.root(), recall)?.to_json())
}

/// Chooses between the request's model and the configured one. For vLLM the request's is always ignored: `None` then
/// means the first model that the server lists.
pub fn model_for(request: Value, config: &Config, settings: &Settings) -> Result<Option<String>, Failure> {
    let (asked, configured) = (request.at("model").word(), config.model.clone());
    match config.backend {
        Backend::Vllm => Ok(configured),
        _ => match if settings.pins_model { configured.or(asked) } else { asked.or(configured) } {
            None if config.profile().needs_model => {
                Err(Failure::bad_request("The request has no `model`, and the proxy has no `--model` to fall back on."))
            }
            model => Ok(model),
        },
    }
}

pub fn parsed(request: &Object) -> Result<Json, Failure> {
    let too_deep = |(error, _): (SyntaxError, _)| {
        Failure::bad_request(format!("In the backend's protocol, the request's {}.", error.problem))
    };
    parse_owned(request.to_json()).map(Arc::new).map_err(too_deep)
}

impl Intake {
    pub fn of(
        request: &Json,
        protocol: Protocol,
        config: &Config,
        settings: &Settings,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Failure> {
        let is_messages = protocol == Protocol::Messages && config.wire() == Wire::Anthropic;
        let mut converted = |converted: Result<Converted, String>| {
            let Converted { chat, mut dropped } = converted.map_err(Failure::bad_request)?;
            dropped.sort();
            dropped.dedup();
            notes.extend(dropped.iter().map(|kind| Note::new("dropped", "hosted-tool", Some(kind))));
            parsed(&chat)
        };
        let neutral = match protocol {
            Protocol::Chat => Arc::clone(request),
            Protocol::Messages if is_messages => parsed(&anthropic::settings_as_chat(request.root()))?,
            Protocol::Messages => converted(anthropic::as_chat(request.root()))?,
            Protocol::Responses => converted(responses::as_chat(request.root()))?,
        };
        if neutral.root().at("n").count() > Some(1) && !protocol.is_spoken_on(config.wire()) {
            return Err(Failure::bad_request("`n` has to be 1 unless the backend speaks Chat Completions too."));
        }
        let plain = restricted(neutral.root()).map_or(Ok(neutral.clone()), |it| parsed(&it))?;
        let (demand, has_respond) = demand_under(settings, plain.root())?;
        let is_as_written = is_messages || (settings.is_observing && protocol.is_spoken_on(config.wire()));
        let chat = if is_as_written { Arc::clone(request) } else { plain };
        let adds_respond = has_respond && !settings.is_observing;
        let chat = if adds_respond { parsed(&with_respond(chat.root(), is_messages))? } else { chat };
        Ok(Self { chat, is_messages, demand, has_respond })
    }
}

/// Works out what the reply has to be, from the request and the operator's settings. The flag is true if the `respond`
/// tool was added.
fn demand_under(settings: &Settings, request: Value) -> Result<(Demand, bool), Failure> {
    let respond = settings.injects_respond.then(|| parse_strict(RESPOND_TOOL).expect("this is JSON"));
    let mut chat = Chat::read_settings(request);
    let is_free = !chat.tools.is_empty() && chat.tool_choice.as_ref().is_none_or(|it| *it == ToolChoice::Auto);
    let respond = respond.as_ref().filter(|_| is_free && chat.tools.iter().all(|tool| tool.name != RESPOND));
    chat.tools.extend(respond.map(|respond| ToolSpec::read(respond.root())));
    let mut demand = demand_of(&chat).map_err(Failure::bad_request)?;
    // These two settings make plain text a fault, unless the request asked for JSON, which arrives as text.
    demand.needs_call |= is_free && (settings.injects_respond || settings.retries_bare_text) && demand.format.is_none();
    if request.at("n").count() > Some(1) && !demand.takes_anything() && !settings.is_observing {
        return Err(Failure::bad_request("`n` has to be 1 in a request with tools or a JSON format."));
    }
    Ok((demand, respond.is_some()))
}
