//! Converts a reply to the form that `createClient` returns to its caller.

use std::sync::Arc;

use serde::Serialize;

use crate::backend::{Backend, Held, Replied};
use crate::json::parse_object;
use crate::repair::{Edit, Output};
use crate::reply::{Demand, Loss, NativeCall, Policy, ReadCall, Reading, Reply, Terms, ToolChoice, read};
use crate::rescue::Toolbox;
use crate::text::split_reasoning;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClientReply {
    /// The reply without its calls, which are in `calls`.
    pub reply: Reply,
    pub calls: Vec<ClientReplyCall>,
    pub terms: Terms,
    pub held: Held,
    /// The reply as it came, if calls were found in its text. The runner reads it again under its own policy.
    pub source: Option<Reply>,
    /// The text that the offsets in the calls' edits refer to.
    #[serde(skip)]
    pub edited_text: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClientReplyCall {
    pub tool: String,
    pub id: Option<String>,
    pub args: String,
    /// `args` is a JSON object that `JSON.parse` reads without loss. Otherwise the caller gets it as a string.
    pub is_sound: bool,
    pub edits: Vec<Edit>,
}

impl ClientReply {
    pub fn of(Replied { mut reply, terms, held, .. }: Replied, backend: Backend, tools: Arc<Toolbox>) -> Self {
        let reading = reading_of(&reply, &terms, tools);
        let text_calls = Vec::from_iter(reading.calls.iter().filter(|call| call.is_rescued));
        let is_text_sound = reading.is_rescued && text_calls.iter().all(|call| call.fault.is_none());
        let source = (is_text_sound || reading.is_mixed).then(|| reply.clone());
        let edited_text = if is_text_sound { reading.rescued_from(&reply).to_owned() } else { String::new() };
        // A faulty call stays in the text, so that Guardrails can say what is wrong with it. Any native calls are then
        // withheld, because a caller that saw only those would run part of a batch.
        let loss = reading.loss.or((reading.is_mixed && !is_text_sound).then_some(Loss::MalformedCall));

        let (is_cut, natives) = (reply.finish().is_interrupted(), std::mem::take(&mut reply.calls));
        let has_natives = !natives.is_empty();
        let natives = natives.into_iter().filter(|_| loss.is_none());
        let mut calls = Vec::from_iter(natives.map(|it| ClientReplyCall::native(it, is_cut)));
        if is_text_sound && loss.is_none() {
            calls.extend(text_calls.into_iter().map(ClientReplyCall::rescued));
            reply.content = reading.text.unwrap_or_default();
            if !has_natives {
                // The calls are complete, even if whitespace after them ran into the token limit.
                (reply.finish_reason, reply.reasoning) = (Some("tool_calls".to_owned()), String::new());
            }
            reply.reasoning = reading.reasoning.unwrap_or(reply.reasoning);
        } else {
            let (inline, content) = split_reasoning(&reply.content);
            let reasoning = if reply.reasoning.trim().is_empty() { inline } else { &reply.reasoning };
            (reply.content, reply.reasoning) = (content.to_owned(), reasoning.to_owned());
        }
        // Text that a local model writes before its calls is its reasoning.
        if !calls.is_empty() && reply.reasoning.is_empty() && backend != Backend::OpenAi {
            reply.reasoning = std::mem::take(&mut reply.content).trim().to_owned();
        }
        (reply.loss, reply.finish_reason) = (loss, reply.finish_name().map(str::to_owned));
        Self { reply, calls, terms, held, source, edited_text }
    }
}

/// Reads the reply only if the request asked for a text call or set `tool_choice`, if the reply is quoted in a server's
/// error, or if it has both text and native calls. Any other reply is passed on unread.
fn reading_of(reply: &Reply, terms: &Terms, tools: Arc<Toolbox>) -> Reading {
    let has_text_beside_calls = !reply.calls.is_empty() && !reply.content.trim().is_empty();
    if !terms.wants_text_call && terms.choice == ToolChoice::Auto && reply.quoted.is_none() && !has_text_beside_calls {
        return Reading { loss: reply.loss, ..Reading::default() };
    }
    let policy = Policy { output: Output::Text, ..Policy::default() };
    if terms.choice != ToolChoice::None {
        return read(reply, &Demand::for_call(tools, terms.clone()), &policy);
    }
    // `tool_choice` was `none`. Code that gets the reply later may not know that, so report any call as a loss.
    let if_allowed =
        read(reply, &Demand::for_call(tools, Terms { choice: ToolChoice::Auto, ..terms.clone() }), &policy);
    let loss = reply.loss.or((!if_allowed.is_bare_text()).then_some(Loss::IgnoredToolChoice));
    Reading { loss, ..Reading::default() }
}

impl ClientReplyCall {
    fn new(tool: String, id: Option<String>, args: String, edits: Vec<Edit>) -> Self {
        let is_sound = parse_object(&args).is_some_and(|tree| !tree.may_hide_loss());
        Self { tool, id, args, is_sound, edits }
    }

    fn rescued(call: &ReadCall) -> Self {
        Self::new(call.tool.clone(), call.id.clone(), call.args.clone(), call.edits.clone())
    }

    fn native(NativeCall { id, name, arguments, .. }: NativeCall, is_cut: bool) -> Self {
        let args = if arguments.trim().is_empty() && !is_cut { "{}".to_owned() } else { arguments };
        Self::new(name, id, args, Vec::new())
    }
}
