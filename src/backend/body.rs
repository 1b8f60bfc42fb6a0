//! A chat request as one backend needs it.

use serde::Deserialize;

use super::{Backend, Config, HttpRequest, Known, Question, prompt_mode, relay};
use crate::chat::{Chat, Reply, ToolChoice, ToolSpec, Wire, anthropic, merge_turns, ollama, openai};
use crate::json::{Lookup, Object, Raw, ToJson, Value, object};
use crate::rescue::{Tool, Toolbox};

/// What a retry is held to, as far as the backend can.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Constraint {
    /// A call to one of these.
    Tools(Vec<String>),
    /// This JSON Schema, as text.
    Schema(String),
}

pub(super) struct Prepared {
    pub request: HttpRequest,
    pub expected: Expected,
}

/// How the reply is to be read.
#[derive(Clone, Debug)]
pub(super) struct Expected {
    pub choice: ToolChoice,
    pub has_tools: bool,
    /// The request asked for calls in the text.
    pub is_text_a_call: bool,
    pub is_constrained: bool,
    pub is_thinking_asked_for: bool,
    pub is_streamed: bool,
    /// A stop string may end the reply inside a call, and the finish reason will not say so.
    pub may_stop_in_call: bool,
    pub max_tokens: Option<u64>,
}

impl Expected {
    /// Corrects the finish reason of a reply whose last call was cut, where the server does not say so.
    pub fn mark_cut_call(&self, reply: &mut Reply, wire: Wire, tools: &Toolbox) {
        let Some(last) = reply.calls.last().filter(|_| wire == Wire::OpenAi) else { return };
        let may_be_cut = self.may_stop_in_call || (self.is_streamed && reply.finish_reason.is_none());
        // A call with no arguments yet looks like one that needs none.
        let lacks_arguments =
            last.arguments.trim().is_empty() && tools.exact(&last.name).is_none_or(Tool::declares_any);
        // vLLM reports `tool_calls` even for a call that met the token limit.
        if self.max_tokens.is_some() && reply.usage.map(|usage| usage.completion_tokens) == self.max_tokens {
            reply.finish_reason = Some("length".to_owned());
        } else if may_be_cut && lacks_arguments {
            reply.finish_reason = Some("incomplete".to_owned());
        }
    }
}

pub(super) fn prepare(question: &Question, config: &Config, known: &Known) -> Result<Prepared, String> {
    let &Question { is_streamed, relay, ref constraint, .. } = question;
    if relay.is_some_and(|it| it.is_same_protocol && (it.is_untouched || config.wire() == Wire::Anthropic)) {
        return Ok(relay::prepare_verbatim(question.chat.root(), config, known, is_streamed));
    }
    let (backend, mut chat) = (config.backend, Chat::read(question.chat.root()));
    let may_adapt = !relay.is_some_and(|relay| relay.is_untouched);
    chat.is_relayed = relay.is_some();
    let choice = chat.tool_choice.clone().unwrap_or(ToolChoice::Auto);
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
    let is_text_a_call = has_tools && (config.is_prompt_mode || chat.grammar.is_some() || choice != ToolChoice::Auto);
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
    let may_stop_in_call = chat.stop().is_some() && config.wire() == Wire::OpenAi;
    let expected = Expected {
        choice,
        has_tools,
        is_text_a_call,
        is_constrained,
        is_thinking_asked_for,
        is_streamed,
        may_stop_in_call,
        max_tokens: chat.max_tokens().count(),
    };
    Ok(Prepared { request, expected })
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
