//! The messages that are added to the conversation before a retry, in OpenAI's format.

use crate::chat::openai;
use crate::guardrails::{Check, FollowUp, NudgeKind};
use crate::json::{Object, Raw, object};
use crate::reply::{Demand, FaultKind, ReadCall, Reading, Reply, ToolChoice};

/// The model's faulty turn, followed by the nudge: a user message, or a tool result for each call in that turn.
pub fn messages(reply: &Reply, reading: &Reading, check: Check, demand: &Demand) -> Vec<Object> {
    let is_about_content = reading.fault.as_ref().is_some_and(|fault| fault.kind == FaultKind::InvalidJson)
        || check.nudge.is_some_and(|nudge| nudge.kind == NudgeKind::ToolArgValidation);
    let hint = match &demand.terms.choice {
        _ if is_about_content => "",
        ToolChoice::Named(name) => &format!(" Call {name}."),
        _ if demand.needs_call => "",
        // The nudges assume that a call is required. Here plain text is a valid answer too, so say so.
        _ => " If no tool fits, answer without one.",
    };
    let follow_ups = check.follow_ups.into_iter().map(|follow_up| match follow_up {
        FollowUp::User { content } => object! { "role": "user", "content": content + hint },
        FollowUp::Tool { id, content } => object! { "role": "tool", "tool_call_id": id, "content": content + hint },
    });
    [assistant_turn(reply, reading)].into_iter().chain(follow_ups).collect()
}

fn assistant_turn(reply: &Reply, reading: &Reading) -> Object {
    let call = |(index, call): (usize, &ReadCall)| {
        let own = openai::tool_call(&call.id, &call.tool, &call.args);
        own.and(&reply.calls.get(index).map(|native| native.extra.clone()).unwrap_or_default())
    };
    let signed = Vec::from_iter(reply.thinking_blocks.iter().map(|block| Raw(block)));
    object! {
        "role": "assistant",
        "content": reading.text_for_history(reply),
        "tool_calls": (!reading.calls.is_empty()).then(|| Vec::from_iter(reading.calls.iter().enumerate().map(call))),
        "thinking_blocks": (!signed.is_empty()).then_some(signed),
    }
}
