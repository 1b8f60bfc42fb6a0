//! A reply as `createClient` hands it to its caller.

use std::sync::Arc;

use serde::Serialize;

use crate::backend::{Backend, Replied};
use crate::json::parse_object;
use crate::repair::{Edit, Output};
use crate::reply::{Demand, Loss, NativeCall, Policy, Reading, Terms, ToolChoice, Usage, read};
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
    /// These two are for whoever reads the reply next.
    pub quoted: Option<String>,
    pub terms: Terms,
    /// How many sound calls the server's error quotes.
    pub quoted_calls: usize,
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
    /// Calls that the request asked to have in the text are taken from it, unless the caller `will_read` the reply
    /// under a policy of its own.
    pub fn of(
        Replied { mut reply, terms, .. }: Replied,
        backend: Backend,
        tools: Arc<Toolbox>,
        will_read: bool,
    ) -> Self {
        let is_demanding = terms.wants_text_call || terms.choice != ToolChoice::Auto;
        let mut reading = Reading { loss: reply.loss, ..Reading::default() };
        if reply.quoted.is_some() || (is_demanding && !will_read) {
            let policy = Policy { output: Output::Text, ..Policy::default() };
            reading = read(&reply, &Demand::for_call(tools, terms.clone()), &policy);
        }
        let quoted_calls = reply.quoted.as_ref().map_or(0, |_| reading.calls.len());
        let (inline, content) = split_reasoning(&reply.content);
        let mut handed = Self {
            content: content.to_owned(),
            reasoning: if reply.reasoning.trim().is_empty() { inline } else { &reply.reasoning }.to_owned(),
            calls: Vec::new(),
            finish_reason: reply.finish_name().map(str::to_owned),
            usage: reply.usage,
            loss: if will_read { reply.loss } else { reading.loss },
            thinking_blocks: std::mem::take(&mut reply.thinking_blocks),
            quoted: reply.quoted.clone(),
            terms,
            quoted_calls,
            edited_text: String::new(),
        };
        // If a call in the text is faulty the text stays, for Guardrails to say what is wrong with it.
        if reading.is_rescued && reading.fault.is_none() && !will_read {
            handed.edited_text = reading.rescued_from(&reply).to_owned();
            handed.take_calls(reading);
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

    fn take_calls(&mut self, Reading { calls, text, reasoning, .. }: Reading) {
        self.calls = calls.into_iter().map(|it| ClientReplyCall::new(it.tool, it.id, it.args, it.edits)).collect();
        (self.content, self.reasoning) = (text.unwrap_or_default(), reasoning.unwrap_or_default());
        self.quoted = None;
        // These were seen to end, even if blanks after them then used up the tokens.
        self.finish_reason = Some("tool_calls".to_owned());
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
