//! A chat request as one backend needs it.

use std::sync::Arc;

use serde::Deserialize;

use super::{Backend, Config, HttpRequest, Known, prompt_mode};
use crate::chat::{Chat, ToolSpec, Wire, anthropic, merge_turns, ollama, openai};
use crate::json::{Lookup, Object, Raw, ToJson, Tree, Value, object};
use crate::reply::{Terms, ToolChoice};
use crate::rescue::Toolbox;

pub struct Question {
    /// In OpenAI's form, unless `relay` says otherwise.
    pub chat: Arc<Tree<'static>>,
    pub tools: Arc<Toolbox>,
    pub constraint: Option<Constraint>,
    pub is_streamed: bool,
    pub relay: Option<Relay>,
}

/// For a request that the proxy passes on from its own client.
#[derive(Clone, Copy, Debug)]
pub struct Relay {
    /// The client speaks the server's protocol. The request is then in that form, and the reply keeps its source.
    pub is_same_protocol: bool,
    /// No tool is hidden and no turn is merged.
    pub is_untouched: bool,
}

/// What a retry is held to, as far as the backend can.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Constraint {
    /// A call to one of these.
    Tools(Vec<String>),
    /// This JSON Schema, as text.
    Schema(String),
}

/// What the request, as it was sent, asks for.
#[derive(Clone, Debug, Default)]
pub(super) struct Expected {
    pub terms: Terms,
    pub has_tools: bool,
    pub is_constrained: bool,
    pub is_thinking_asked_for: bool,
    pub is_streamed: bool,
    pub max_tokens: Option<u64>,
}

pub(super) fn prepare(question: &Question, config: &Config, known: &Known) -> Result<(HttpRequest, Expected), String> {
    let &Question { is_streamed, relay, ref constraint, .. } = question;
    if relay.is_some_and(|it| it.is_same_protocol && (it.is_untouched || config.wire() == Wire::Anthropic)) {
        return Ok(prepare_verbatim(question.chat.root(), config, known, is_streamed));
    }
    let (backend, mut chat) = (config.backend, Chat::read(question.chat.root()));
    let may_adapt = !relay.is_some_and(|relay| relay.is_untouched);
    chat.is_relayed = relay.is_some();
    let choice = chat.tool_choice.clone().unwrap_or_default();
    let has_tools = !chat.tools.is_empty() && choice != ToolChoice::None;
    // A model cannot call what it is not shown.
    if may_adapt && (!backend.obeys_tool_choice() || config.is_prompt_mode) {
        chat.tools.retain(|tool| match &choice {
            ToolChoice::Named(name) => tool.name == *name,
            _ => has_tools,
        });
        chat.tool_choice.take_if(|choice| relay.is_none() && matches!(choice, ToolChoice::Named(_)));
    }
    let is_constrained = constraint.as_ref().is_some_and(|constraint| constrain(&mut chat, constraint, config));
    let wants_text_call = has_tools && (config.is_prompt_mode || chat.grammar.is_some());
    if config.is_prompt_mode {
        prompt_mode::rewrite(&mut chat);
    }
    if may_adapt && (backend.is_llama_cpp() || config.is_prompt_mode) {
        chat.messages = merge_turns(chat.messages);
    }
    if backend == Backend::Vllm {
        chat.tool_choice.get_or_insert(ToolChoice::Auto);
    }

    let (route, body) = body(&chat, config, known, is_streamed)?;
    let is_merged_already = |key: &str| config.wire() == Wire::Ollama && key == "options";
    let body = body.with("stream", is_streamed).overlaid(chat.extra(), |key| !is_merged_already(key));
    let request = config.request(route, Some(body.ok_or("It is nested too deeply.")?.to_json()));
    let is_thinking_asked_for = chat.setting("think").is_some_and(|think| think.flag() != Some(false));
    let terms = Terms { choice, wants_text_call, has_stop_strings: chat.stop().is_some() };
    let max_tokens = chat.max_tokens().count();
    Ok((request, Expected { terms, has_tools, is_constrained, is_thinking_asked_for, is_streamed, max_tokens }))
}

fn prepare_verbatim(request: Value, config: &Config, known: &Known, is_streamed: bool) -> (HttpRequest, Expected) {
    let body = object! { "model": known.model_for(config), "stream": is_streamed };
    let (route, body) = match config.wire() {
        Wire::Anthropic => {
            let limit = request.get("max_tokens").is_none().then_some(anthropic::DEFAULT_MAX_TOKENS);
            ("/v1/messages", body.with("max_tokens", limit))
        }
        _ => ("/v1/chat/completions", body.with("stream_options", is_streamed.then_some(Raw(openai::WITH_USAGE)))),
    };
    let body = body.with_others(Some(request), &["model", "stream", "stream_options"]);
    let has_any = |key| request.at(key).items().next().is_some();
    let terms = Terms { has_stop_strings: has_any("stop_sequences"), ..Terms::default() };
    let expected = Expected { terms, has_tools: has_any("tools"), is_streamed, ..Expected::default() };
    (config.request(route, Some(body.to_json())), expected)
}

fn body(chat: &Chat, config: &Config, known: &Known, is_streamed: bool) -> Result<(&'static str, Object), String> {
    let model = known.model_for(config);
    Ok(match config.wire() {
        Wire::Anthropic => ("/v1/messages", anthropic::request(chat, config.prompt_caching)?.with("model", model)),
        Wire::Ollama => {
            let name = model.map(|name| name.to_lowercase()).unwrap_or_default();
            let by_name =
                (!known.cannot_think && (name.contains("think") || name.contains("reason"))).then_some("true");
            let think = chat.setting("think").map(Value::json).or(by_name).map(Raw);
            ("/api/chat", ollama::request(chat, config.context_length)?.with("model", model).with("think", think))
        }
        Wire::OpenAi => {
            let is_unset = |name: &str| chat.setting(name).is_none();
            // Ollama does not know the newer name.
            let limit = chat.max_tokens().filter(|_| config.backend == Backend::Ollama && is_unset("max_tokens"));
            let body = openai::request(chat)
                .with("model", model)
                .with("max_tokens", limit)
                .with("repetition_penalty", chat.setting("repeat_penalty").filter(|_| config.backend == Backend::Vllm))
                .with("cache_prompt", (config.backend.is_llama_cpp() && is_unset("cache_prompt")).then_some(true))
                .with("stream_options", is_streamed.then_some(Raw(openai::WITH_USAGE)));
            ("/v1/chat/completions", body)
        }
    })
}

/// Returns whether this backend can hold the reply to the constraint.
fn constrain(chat: &mut Chat, constraint: &Constraint, config: &Config) -> bool {
    let backend = config.backend;
    let names = match constraint {
        Constraint::Tools(names) => names,
        Constraint::Schema(schema) => {
            chat.grammar = backend.has_grammars().then(|| schema.clone());
            return chat.grammar.is_some();
        }
    };
    let allowed = Vec::from_iter(chat.tools.iter().filter(|tool| names.contains(&tool.name)));
    match (allowed.as_slice(), backend.obeys_tool_choice()) {
        ([], _) => return false,
        (_, true) if config.is_prompt_mode || chat.tool_choice.as_ref().is_some_and(|it| *it != ToolChoice::Auto) => {
            return false;
        }
        ([only], true) => chat.tool_choice = Some(ToolChoice::Named(only.name.clone())),
        (_, true) => chat.tool_choice = Some(ToolChoice::Required),
        (_, false) => (chat.grammar, chat.tool_choice) = (Some(call_grammar(&allowed, config.is_prompt_mode)), None),
    }
    true
}

/// One call as JSON, under the keys that the model has been shown.
fn call_grammar(tools: &[&ToolSpec], is_prompt_mode: bool) -> String {
    let [name_key, arguments_key] = if is_prompt_mode { ["tool", "args"] } else { ["name", "arguments"] };
    let branch = |tool: &&ToolSpec| {
        // Nested here, a reference would point elsewhere. The validator still holds the call to the whole schema.
        let parameters = tool.parameters.map(Value::json).filter(|schema| !schema.contains("\"$ref\""));
        let properties = object! {}
            .with(name_key, object! { "const": &tool.name })
            .with(arguments_key, Raw(parameters.unwrap_or(r#"{"type":"object"}"#)));
        object! {
            "type": "object",
            "properties": properties,
            "required": vec![name_key, arguments_key],
            "additionalProperties": false,
        }
    };
    object! { "anyOf": Vec::from_iter(tools.iter().map(branch)) }.to_json()
}
