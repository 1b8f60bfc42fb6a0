//! A reply as `createClient` hands it to its caller.

use std::sync::Arc;

use serde::Serialize;

use crate::backend::{Backend, Replied};
use crate::json::parse_object;
use crate::repair::{Edit, Output};
use crate::reply::{Demand, NativeCall, Policy, Reading, Reply, Terms, ToolChoice, read};
use crate::rescue::Toolbox;
use crate::text::split_reasoning;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClientReply {
    /// Its calls are in `calls`.
    pub reply: Reply,
    pub calls: Vec<ClientReplyCall>,
    pub terms: Terms,
    /// If the calls were taken from text: the reply as it came, which the runner reads under its own policy.
    pub source: Option<Reply>,
    /// The text that the edits of the calls index.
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
    /// `args` is a JSON object that `JSON.parse` reads without loss. Otherwise it is handed on as text.
    pub is_sound: bool,
    pub edits: Vec<Edit>,
}

impl ClientReply {
    /// The reply is read only if the request made demands on it, or if a server's error quotes it.
    pub fn of(Replied { mut reply, terms, .. }: Replied, backend: Backend, tools: Arc<Toolbox>) -> Self {
        let mut reading = Reading { loss: reply.loss, ..Reading::default() };
        if terms.wants_text_call || terms.choice != ToolChoice::Auto || reply.quoted.is_some() {
            let policy = Policy { output: Output::Text, ..Policy::default() };
            reading = read(&reply, &Demand::for_call(tools, terms.clone()), &policy);
        }
        let (mut calls, mut source, mut edited_text) = (Vec::new(), None, String::new());
        // If a call in the text is faulty the text stays, for Guardrails to say what is wrong with it.
        if reading.is_rescued && reading.fault.is_none() {
            (edited_text, source) = (reading.rescued_from(&reply).to_owned(), Some(reply.clone()));
            calls.extend(reading.calls.into_iter().map(|it| ClientReplyCall::new(it.tool, it.id, it.args, it.edits)));
            (reply.content, reply.reasoning) =
                (reading.text.unwrap_or_default(), reading.reasoning.unwrap_or_default());
            // The calls are complete, even if whitespace after them ran into the token limit.
            reply.finish_reason = Some("tool_calls".to_owned());
        } else {
            let (is_cut, natives) = (reply.finish().is_interrupted(), std::mem::take(&mut reply.calls));
            calls.extend(
                natives.into_iter().filter(|_| reading.loss.is_none()).map(|it| ClientReplyCall::native(it, is_cut)),
            );
            let (inline, content) = split_reasoning(&reply.content);
            let reasoning = if reply.reasoning.trim().is_empty() { inline } else { &reply.reasoning };
            (reply.content, reply.reasoning) = (content.to_owned(), reasoning.to_owned());
        }
        // Text that a local model writes before its calls is its reasoning.
        if !calls.is_empty() && reply.reasoning.is_empty() && backend != Backend::OpenAi {
            reply.reasoning = std::mem::take(&mut reply.content).trim().to_owned();
        }
        (reply.loss, reply.finish_reason) = (reading.loss, reply.finish_name().map(str::to_owned));
        Self { reply, calls, terms, source, edited_text }
    }
}

impl ClientReplyCall {
    fn new(tool: String, id: Option<String>, args: String, edits: Vec<Edit>) -> Self {
        let is_sound = parse_object(&args).is_some_and(|tree| !tree.may_hide_loss());
        Self { tool, id, args, is_sound, edits }
    }

    fn native(NativeCall { id, name, arguments, .. }: NativeCall, is_cut: bool) -> Self {
        let args = if arguments.trim().is_empty() && !is_cut { "{}".to_owned() } else { arguments };
        Self::new(name, id, args, Vec::new())
    }
}
