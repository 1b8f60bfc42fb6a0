//! A reply as `createClient` hands it to its caller.

use std::sync::Arc;

use serde::Serialize;

use crate::backend::{Backend, Replied};
use crate::json::parse_object;
use crate::repair::{Edit, Output};
use crate::reply::{Demand, Loss, NativeCall, Policy, Reading, Reply, Terms, ToolChoice, Usage, read};
use crate::rescue::Toolbox;
use crate::text::split_reasoning;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClientReply {
    pub content: String,
    pub reasoning: String,
    pub calls: Vec<ClientReplyCall>,
    pub finish_reason: Option<String>,
    pub usage: Option<Usage>,
    pub loss: Option<Loss>,
    pub thinking_blocks: Vec<String>,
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
    pub fn of(Replied { reply, terms, .. }: Replied, backend: Backend, tools: Arc<Toolbox>) -> Self {
        let mut reading = Reading { loss: reply.loss, ..Reading::default() };
        if terms.wants_text_call || terms.choice != ToolChoice::Auto || reply.quoted.is_some() {
            let policy = Policy { output: Output::Text, ..Policy::default() };
            reading = read(&reply, &Demand::for_call(tools, terms.clone()), &policy);
        }
        let (inline, content) = split_reasoning(&reply.content);
        let mut handed = Self {
            content: content.to_owned(),
            reasoning: if reply.reasoning.trim().is_empty() { inline } else { &reply.reasoning }.to_owned(),
            calls: Vec::new(),
            finish_reason: reply.finish_name().map(str::to_owned),
            usage: reply.usage,
            loss: reading.loss,
            thinking_blocks: reply.thinking_blocks.clone(),
            terms,
            source: None,
            edited_text: String::new(),
        };
        // If a call in the text is faulty the text stays, for Guardrails to say what is wrong with it.
        if reading.is_rescued && reading.fault.is_none() {
            handed.edited_text = reading.rescued_from(&reply).to_owned();
            let calls = reading.calls.into_iter().map(|it| ClientReplyCall::new(it.tool, it.id, it.args, it.edits));
            (handed.calls, handed.source) = (calls.collect(), Some(reply));
            (handed.content, handed.reasoning) =
                (reading.text.unwrap_or_default(), reading.reasoning.unwrap_or_default());
            // These were seen to end, even if blanks after them then used up the tokens.
            handed.finish_reason = Some("tool_calls".to_owned());
        } else if handed.loss.is_none() {
            let is_cut = reply.finish().is_interrupted();
            handed.calls = reply.calls.into_iter().map(|call| ClientReplyCall::native(call, is_cut)).collect();
        }
        // A local model thinks aloud before its calls.
        if !handed.calls.is_empty() && handed.reasoning.is_empty() && backend != Backend::OpenAi {
            handed.reasoning = std::mem::take(&mut handed.content).trim().to_owned();
        }
        handed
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
