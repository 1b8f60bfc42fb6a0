//! A call that is made for someone else's client: the request is theirs, and the reply goes back as the server gave it.

use super::body::{Expected, Prepared};
use super::{Answer, AnswerCall, Backend, Config, Fault, Loss};
use crate::chat::{Reply, ToolChoice, WireCall, anthropic};
use crate::json::{Lookup, ToJson, Value, object};
use crate::rescue::Finish;

#[derive(Clone, Copy, Debug)]
pub struct Relay {
    /// The client speaks the server's protocol. The request is then in that form, and the reply keeps its source.
    pub is_same_protocol: bool,
    /// No tool is hidden and no turn is merged.
    pub is_untouched: bool,
}

pub(super) fn prepare_messages(request: Value, config: &Config, is_streamed: bool) -> Prepared {
    let limit = request.get("max_tokens").is_none().then_some(anthropic::DEFAULT_MAX_TOKENS);
    let body = object! { "model": &config.model, "stream": is_streamed, "max_tokens": limit };
    let body = body.with_others(Some(request), &["model", "stream"]);
    let expected = Expected {
        choice: ToolChoice::Auto,
        has_tools: request.at("tools").items().next().is_some(),
        is_text_a_call: false,
        is_constrained: false,
        is_thinking_asked_for: false,
        is_streamed,
        may_stop_in_call: false,
    };
    Prepared { request: config.request("/v1/messages", Some(body.to_json())), expected }
}

/// What a relay gets in place of an [`Answer`]: nothing in it has been read as a call or as reasoning.
#[derive(Debug, Default)]
pub struct Relayed {
    pub reply: Reply,
    pub loss: Option<Loss>,
    /// The server's 500 for a call that it could not parse, from which the calls were rescued.
    pub rejection: Option<Fault>,
}

impl Relayed {
    pub(super) fn of(mut reply: Reply, config: &Config, expected: &Expected) -> Self {
        expected.mark_cut_call(&mut reply);
        let is_empty = reply.calls.is_empty() && reply.content.trim().is_empty();
        let is_cut_thought =
            !reply.reasoning.is_empty() && Finish::from(reply.finish_reason.clone()) == Finish::Interrupted;
        // Anthropic's models do end a turn with nothing, after a result that needs no comment.
        let is_swallowed = is_empty
            && !is_cut_thought
            && config.backend != Backend::Anthropic
            && expected.has_tools
            && reply.usage.is_some_and(|usage| usage.completion_tokens > 0);
        Self { reply, loss: is_swallowed.then_some(Loss::SwallowedCall), rejection: None }
    }

    pub(super) fn of_rejected_generation(answer: Answer, rejection: Fault) -> Self {
        let call = |call: AnswerCall| WireCall { name: call.tool, arguments: call.args, ..Default::default() };
        let reply = Reply { calls: answer.calls.into_iter().map(call).collect(), ..Reply::default() };
        Self { reply, loss: answer.loss, rejection: Some(rejection) }
    }
}
