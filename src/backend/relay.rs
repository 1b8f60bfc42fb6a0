//! A call that is made for someone else's client: the request is theirs, and the reply goes back as the server gave it.

use super::body::{Expected, Prepared};
use super::{Answer, AnswerCall, Backend, Config, Fault, Known, Loss};
use crate::chat::{Reply, ToolChoice, Wire, WireCall, anthropic, openai};
use crate::json::{Lookup, Raw, ToJson, Value, object};
use crate::repair::{Finish, Interruption};

#[derive(Clone, Copy, Debug)]
pub struct Relay {
    /// The client speaks the server's protocol. The request is then in that form, and the reply keeps its source.
    pub is_same_protocol: bool,
    /// No tool is hidden and no turn is merged.
    pub is_untouched: bool,
}

pub(super) fn prepare_verbatim(request: Value, config: &Config, known: &Known, is_streamed: bool) -> Prepared {
    let body = object! { "model": known.model_for(config), "stream": is_streamed };
    let (route, body) = match config.wire() {
        Wire::Anthropic => {
            let limit = request.get("max_tokens").is_none().then_some(anthropic::DEFAULT_MAX_TOKENS);
            ("/v1/messages", body.with("max_tokens", limit))
        }
        _ => ("/v1/chat/completions", body.with("stream_options", is_streamed.then_some(Raw(openai::WITH_USAGE)))),
    };
    let body = body.with_others(Some(request), &["model", "stream", "stream_options"]);
    let expected = Expected {
        choice: ToolChoice::Auto,
        has_tools: request.at("tools").items().next().is_some(),
        is_text_a_call: false,
        is_constrained: false,
        is_thinking_asked_for: false,
        is_streamed,
        may_stop_in_call: request.at("stop_sequences").items().next().is_some(),
        max_tokens: None,
    };
    Prepared { request: config.request(route, Some(body.to_json())), expected }
}

/// What a relay gets in place of an [`Answer`]: nothing in it has been read as a call or as reasoning.
#[derive(Debug, Default)]
pub struct Relayed {
    pub reply: Reply,
    pub loss: Option<Loss>,
    /// The server's 500 for a call that it could not parse, from which the calls were rescued.
    pub rejection: Option<Fault>,
    may_have_met_stop: bool,
}

impl Relayed {
    pub(super) fn of(reply: Reply, config: &Config, expected: &Expected) -> Self {
        // Only Ollama is known to do it, but a generic server may be Ollama. Other models do end a turn with nothing.
        let may_swallow = match config.backend {
            Backend::Ollama => reply.reasoning.is_empty() || !reply.finish().is_interrupted(),
            backend => backend == Backend::OpenAi && reply.reasoning.is_empty(),
        };
        let is_empty = reply.calls.is_empty() && reply.content.trim().is_empty();
        let has_written = reply.usage.is_some_and(|usage| usage.completion_tokens > 0);
        let loss = (may_swallow && is_empty && has_written && expected.has_tools).then_some(Loss::SwallowedCall);
        Self { reply, loss, rejection: None, may_have_met_stop: expected.may_stop_in_call }
    }

    /// How far the text can be trusted to have ended where the model meant it to.
    pub fn text_finish(&self) -> Finish {
        match self.reply.finish() {
            finish if finish.is_interrupted() => finish,
            _ if self.may_have_met_stop && self.reply.calls.is_empty() => Finish::Interrupted(Interruption::Limit),
            finish => finish,
        }
    }

    pub(super) fn of_rejected_generation(answer: Answer, rejection: Fault) -> Self {
        let call = |call: AnswerCall| WireCall { name: call.tool, arguments: call.args, ..Default::default() };
        let reply = Reply { calls: answer.calls.into_iter().map(call).collect(), ..Reply::default() };
        Self { reply, loss: answer.loss, rejection: Some(rejection), may_have_met_stop: false }
    }
}
