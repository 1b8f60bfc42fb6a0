//! What a reply comes to: its calls, its text and its reasoning, and what the server lost without saying so.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Backend;
use super::body::Expected;
use crate::chat::{Reply, ToolChoice, Usage, WireCall, error_text};
use crate::json::parse_object;
use crate::repair::Output;
use crate::rescue::{Finish, Rescue, RescueOptions, Toolbox, rescue};
use crate::text::split_reasoning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The model wrote tokens, and the reply is empty. Ollama drops a call that it cannot parse.
    SwallowedCall,
    /// The server answered 500 for a call that it could not parse, and the error held none that could be rescued.
    MalformedCall,
    IgnoredToolChoice,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AnswerCall {
    pub tool: String,
    pub id: Option<String>,
    pub args: String,
    /// `args` is a JSON object that `JSON.parse` reads without loss. Otherwise it goes on to the validator as text.
    pub is_sound: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub content: String,
    pub reasoning: Option<String>,
    pub calls: Vec<AnswerCall>,
    pub finish_reason: Option<String>,
    pub usage: Option<Usage>,
    pub loss: Option<Loss>,
    pub thinking_blocks: Vec<String>,
    /// The calls were rescued from an error's text.
    pub is_from_error: bool,
}

const PARSE_FAILURE: &str = "Failed to parse input";
/// How the parsers of Ollama and of later llama.cpp give up. They quote no whole call, if they quote at all.
const GIVING_UP: [&str; 6] = [
    "The model produced output that does not match",
    "error parsing tool call",
    "XML syntax error",
    "failed to parse JSON",
    "failed to parse XML",
    "expected element type",
];
const CALL_MARKERS: [&str; 2] = ["<tool_call", "<function="];

impl Answer {
    pub(super) fn of(reply: Reply, backend: Backend, expected: &Expected, tools: &Toolbox) -> Self {
        let finish = reply.finish();
        let Reply { content, reasoning, calls, finish_reason, usage, thinking_blocks, is_refusal, .. } = reply;
        let (inline, content) = split_reasoning(&content);
        let mut answer = Self {
            content: content.to_owned(),
            reasoning: [reasoning.as_str(), inline].into_iter().find(|it| !it.trim().is_empty()).map(str::to_owned),
            calls: calls.into_iter().map(|call| AnswerCall::native(call, finish.is_interrupted())).collect(),
            finish_reason: if is_refusal { Some("refusal".to_owned()) } else { finish_reason },
            usage,
            thinking_blocks,
            ..Self::default()
        };
        if answer.calls.is_empty() && expected.is_text_a_call && !finish.is_refusal() {
            answer.take_calls(&answer.read(&answer.content, tools));
        }
        answer.loss = answer.find_loss(backend, expected);
        if answer.loss.is_some() {
            answer.calls.clear();
        }
        // A local model thinks aloud before its calls.
        if !answer.calls.is_empty() && answer.reasoning.is_none() && backend != Backend::OpenAi {
            let beside_calls = std::mem::take(&mut answer.content);
            answer.reasoning = Some(beside_calls.trim().to_owned()).filter(|text| !text.is_empty());
        }
        answer
    }

    /// `None` unless `body` is a server's error for a call that it could not parse. Only calls are taken from it.
    pub(super) fn of_rejected_generation(body: &str, backend: Backend, tools: &Toolbox) -> Option<Self> {
        let (text, _) = error_text(body);
        if GIVING_UP.iter().any(|words| text.starts_with(words)) {
            return Some(Self { loss: Some(Loss::MalformedCall), is_from_error: true, ..Self::default() });
        }
        let is_rejection = match backend {
            Backend::LlamaServer | Backend::Llamafile => {
                CALL_MARKERS.iter().chain([&PARSE_FAILURE]).any(|it| text.contains(it))
            }
            // It may be llama.cpp. But another server's error may quote the prompt, and so a call that has run.
            Backend::OpenAi => text.starts_with(PARSE_FAILURE),
            _ => false,
        };
        if !is_rejection {
            return None;
        }
        // What follows the error's own words is the start of the model's line.
        let generation = text.strip_prefix(PARSE_FAILURE).and_then(|rest| rest.split_once(": "));
        let mut answer = Self::default();
        answer.take_calls(&answer.read(generation.map_or(&text, |(_, generation)| generation), tools));
        let mut seen = BTreeSet::new();
        answer.calls.retain(|call| seen.insert((call.tool.clone(), call.args.clone())));
        let loss = answer.calls.is_empty().then_some(Loss::MalformedCall);
        Some(Self { content: String::new(), reasoning: None, loss, is_from_error: true, ..answer })
    }

    fn read(&self, text: &str, tools: &Toolbox) -> Rescue {
        let finish_reason = self.finish_reason.clone().into();
        let reasoning = self.reasoning.clone();
        rescue(
            text,
            tools,
            &RescueOptions { finish_reason, reasoning, output: Output::Text, omit_edits: true, ..Default::default() },
        )
    }

    /// If any call is faulty the text stays, for the validator to say what is wrong with it.
    fn take_calls(&mut self, found: &Rescue) {
        let calls = found.calls().into_iter();
        self.calls = calls.map(|call| AnswerCall::new(call.tool.clone(), call.id.clone(), call.args.clone())).collect();
        if !self.calls.is_empty() {
            // These were seen to end, even if blanks after them then used up the tokens.
            self.finish_reason = Some("tool_calls".to_owned());
            (self.content, self.reasoning) = (found.content.clone(), found.reasoning.clone());
        }
    }

    fn find_loss(&self, backend: Backend, expected: &Expected) -> Option<Loss> {
        let is_empty = self.calls.is_empty()
            && self.content.trim().is_empty()
            && (self.reasoning.is_none() || backend == Backend::Ollama);
        let is_declined = Finish::from(self.finish_reason.clone()).is_refusal();
        if is_empty && !is_declined && expected.has_tools && self.usage.is_some_and(|usage| usage.completion_tokens > 0)
        {
            return Some(Loss::SwallowedCall);
        }
        let is_obeyed = match &expected.choice {
            ToolChoice::Auto => true,
            ToolChoice::None => self.calls.is_empty(),
            _ if self.calls.is_empty() => !expected.has_tools,
            ToolChoice::Required => true,
            ToolChoice::Named(name) => self.calls.iter().all(|call| call.tool == *name),
        };
        (!is_obeyed).then_some(Loss::IgnoredToolChoice)
    }
}

impl AnswerCall {
    fn new(tool: String, id: Option<String>, args: String) -> Self {
        let is_sound = parse_object(&args).is_some_and(|tree| !tree.may_hide_loss());
        Self { tool, id, args, is_sound }
    }

    fn native(WireCall { id, name, arguments, .. }: WireCall, is_cut: bool) -> Self {
        Self::new(name, id, if arguments.trim().is_empty() && !is_cut { "{}".to_owned() } else { arguments })
    }
}
