//! Builds the HTTP request for a chat, in the form that the backend needs.

use std::sync::Arc;

use serde::Deserialize;

use super::constraint::grammar_for_patterns;
use super::need::{BINDING_BETA, thinking_with_binding};
use super::{Config, Constraint, HttpRequest, Known, Need, prompt_mode};
use crate::chat::{Chat, Message, Wire, anthropic, merge_turns, ollama, openai};
use crate::json::{Lookup, Object, Raw, ToJson, Tree, Value, object, parse_owned};
use crate::reply::{Terms, ToolChoice};
use crate::rescue::Toolbox;

const TOO_DEEP: &str = "It is nested too deeply.";

pub struct Question {
    /// The request, in OpenAI's format unless `relay` says that it is already in the server's.
    pub chat: Arc<Tree<'static>>,
    pub tools: Arc<Toolbox>,
    pub constraint: Option<Constraint>,
    pub is_streamed: bool,
    pub relay: Option<Relay>,
}

/// Extra settings for a request that the proxy passes on from its own client.
#[derive(Clone, Copy, Debug)]
pub struct Relay {
    /// The client speaks the server's protocol. The request is then already in that format, and the reply keeps the
    /// server's JSON as its `source`.
    pub is_same_protocol: bool,
    /// The request is only observed, so no tool is hidden and nothing is adapted to the server's needs.
    pub is_untouched: bool,
    pub replay: Replay,
}

/// How much of the reasoning in the history is sent back to the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Replay {
    #[default]
    None,
    KeepLast,
    Full,
}

/// What the request asked for as it was finally sent, which is needed to interpret the reply.
#[derive(Clone, Debug, Default)]
pub(super) struct Expected {
    pub terms: Terms,
    pub has_tools: bool,
    pub is_constrained: bool,
    /// The constraint is a schema for the reply's text.
    pub has_schema: bool,
    pub is_streamed: bool,
    pub max_tokens: Option<u64>,
}

pub(super) fn prepare(
    question: &Question,
    config: &Config,
    known: &Known,
    needs: &[Need],
) -> Result<(HttpRequest, Expected), String> {
    let (source, relay) = (question.chat.root(), question.relay);
    let is_verbatim =
        relay.is_some_and(|it| it.is_same_protocol && (it.is_untouched || config.wire() == Wire::Anthropic));
    let head = object! { "model": known.model_for(config), "stream": question.is_streamed };
    let (mut body, expected) = match is_verbatim {
        true => verbatim(head, source, config.wire(), question.is_streamed),
        false => adapted(head, question, config, needs)?,
    };
    let thinking = needs.contains(&Need::StaleThinkingDropped).then(|| thinking_with_binding(source)).flatten();
    if let Ok(Some(top)) = thinking.as_ref().map(|it| parse_owned(object! { "thinking": it }.to_json())).transpose() {
        body = body.overlaid(Some(top.root()), |_| true).ok_or(TOO_DEEP)?;
    }
    let mut request = config.request(config.wire().route(), Some(body.to_json()));
    if thinking.is_some() {
        request.list_in_header("anthropic-beta", BINDING_BETA);
    }
    Ok((request, expected))
}

fn verbatim(head: Object, request: Value, wire: Wire, is_streamed: bool) -> (Object, Expected) {
    let own = match wire {
        Wire::Anthropic => {
            object! { "max_tokens": request.get("max_tokens").is_none().then_some(anthropic::DEFAULT_MAX_TOKENS) }
        }
        _ => object! { "stream_options": is_streamed.then_some(Raw(openai::WITH_USAGE)) },
    };
    let has_any = |key| request.at(key).items().next().is_some();
    let terms = Terms { has_stop_strings: has_any("stop_sequences"), ..Terms::default() };
    let expected = Expected { terms, has_tools: has_any("tools"), is_streamed, ..Expected::default() };
    (head.and(&own).with_others(Some(request), &["model", "stream", "stream_options"]), expected)
}

/// Builds the body from a request in OpenAI's format, by adapting it to the server and converting it.
fn adapted(head: Object, question: &Question, config: &Config, needs: &[Need]) -> Result<(Object, Expected), String> {
    let &Question { is_streamed, relay, ref constraint, .. } = question;
    let mut chat = Chat::read(question.chat.root());
    let may_adapt = !relay.is_some_and(|relay| relay.is_untouched);
    chat.is_relayed = relay.is_some();
    let choice = chat.tool_choice.clone().unwrap_or_default();
    let has_tools = !chat.tools.is_empty() && choice != ToolChoice::None;
    // This server ignores `tool_choice`, so enforce it by hiding the tools that the model may not call.
    if may_adapt && (!config.profile().obeys_tool_choice || config.is_prompt_mode) {
        chat.tools.retain(|tool| match &choice {
            ToolChoice::Named(name) => tool.name == *name,
            _ => has_tools,
        });
        chat.tool_choice.take_if(|choice| relay.is_none() && matches!(choice, ToolChoice::Named(_)));
    }
    if let Some(relay) = relay.filter(|_| may_adapt && !needs.contains(&Need::ReasoningBack)) {
        replay(&mut chat.messages, relay.replay);
    }
    let is_constrained = constraint.as_ref().is_some_and(|constraint| constraint.apply(&mut chat, config));
    let wants_text_call = has_tools && (config.is_prompt_mode || chat.grammar.is_some());
    if config.is_prompt_mode {
        prompt_mode::rewrite(&mut chat);
        chat.messages = merge_turns(chat.messages);
    }
    needs.iter().for_each(|need| need.apply(&mut chat));
    let body = match config.wire() {
        Wire::Anthropic => anthropic::request(&chat, config.prompt_caching)?,
        Wire::Ollama => {
            chat.grammar = chat.grammar.take().or_else(|| grammar_for_patterns(&chat));
            ollama::request(&chat, config.context_length)?.with("think", think(&chat, config, needs).map(Raw))
        }
        Wire::OpenAi => {
            let asks_for_usage = is_streamed && !needs.contains(&Need::NoStreamOptions);
            openai::request(&chat).with("stream_options", asks_for_usage.then_some(Raw(openai::WITH_USAGE)))
        }
    };
    let is_merged_already = |key: &str| config.wire() == Wire::Ollama && key == "options";
    let body = body.and(&head).overlaid(chat.extra(), |key| !is_merged_already(key)).ok_or(TOO_DEEP)?;
    let terms = Terms { choice, wants_text_call, has_stop_strings: chat.stop().is_some() };
    let has_schema = is_constrained && matches!(constraint, Some(Constraint::Schema(_)));
    let max_tokens = chat.max_tokens().count();
    Ok((body, Expected { terms, has_tools, is_constrained, has_schema, is_streamed, max_tokens }))
}

fn replay(messages: &mut [Message], policy: Replay) {
    let kept = match policy {
        Replay::None => 0,
        Replay::KeepLast => 1,
        Replay::Full => return,
    };
    messages.iter_mut().rev().filter(|it| it.reasoning.is_some()).skip(kept).for_each(Message::forget_reasoning);
}

/// The value of Ollama's `think` member, as JSON. A value that the caller set is never dropped.
fn think<'t>(chat: &Chat<'t>, config: &Config, needs: &[Need]) -> Option<&'t str> {
    let name = config.model.as_deref().unwrap_or_default().to_lowercase();
    let by_name = (name.contains("think") || name.contains("reason")) && !needs.contains(&Need::NoThinking);
    let has_levels = !needs.contains(&Need::NoThinkingLevels);
    let by_effort =
        ollama::think_for_effort(chat).map(|level| if has_levels || level == "false" { level } else { "true" });
    chat.setting("think").map(Value::json).or(by_effort).or(by_name.then_some("true"))
}
