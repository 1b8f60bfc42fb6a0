//! Whether one reply can go to the client, and what the model is told if it cannot.

use std::collections::BTreeSet;

use super::demand::{Demand, RESPOND};
use super::{Note, Settings, format};
use crate::backend::{Loss, Policy, Received, Relayed};
use crate::chat::{Reply, ToolChoice, WireCall, openai};
use crate::guardrails::{
    Answer, EMPTY_REPLY, Guard, NativeCall, Nudge, NudgeKind, Response, Rules, State, Turn, TurnCall,
};
use crate::json::{Lookup, Object, Raw, object, parse_object};
use crate::repair::{Options, Output};
use crate::rescue::{Finish, NATIVE, Prose, Verdicts};

pub struct Judge {
    pub demand: Demand,
    /// Calls are looked for in the text.
    pub reads_text: bool,
    repairs: bool,
    rules: Rules,
    state: State,
}

pub enum Verdict {
    /// A call has an id only if the backend gave it one.
    Accept {
        text: String,
        calls: Vec<WireCall>,
    },
    Fault(Faulty),
}

pub struct Faulty {
    /// What is wrong, in the words of the nudge.
    pub problem: String,
    /// The faulty turn and the answers to it, in OpenAI's form. `None` once a budget has run out.
    pub follow_up: Option<Vec<Object>>,
}

/// One reply, and what is asked of it.
pub struct Submission<'a> {
    pub relayed: &'a Relayed,
    pub prose: &'a Prose,
    /// What the ids in a faulty turn start with.
    pub id_stem: &'a str,
}

impl Judge {
    pub fn new(demand: Demand, settings: &Settings, is_prompt_mode: bool) -> Self {
        let rules = Rules { limits: settings.limits, ..Rules::default() };
        let reads_text = is_prompt_mode || !settings.skips_rescue;
        Self { demand, reads_text, repairs: !settings.skips_repair, rules, state: State::default() }
    }

    pub fn judge(&mut self, attempt: &Submission, notes: &mut Vec<Note>) -> Verdict {
        let (reply, prose) = (&attempt.relayed.reply, attempt.prose);
        // Asking again would overrule the provider.
        let is_final = reply.finish().is_refusal() || reply.finish_reason.as_deref() == Some("pause_turn");
        if reply.calls.iter().any(|call| call.is_of_toolset) && !reply.finish().is_interrupted() {
            notes.push(Note::new("unchecked", "toolset", None));
            return Verdict::Accept { text: prose.text.clone(), calls: reply.calls.clone() };
        }
        if let Some(text) = self.demand.quotation(prose).filter(|_| reply.calls.is_empty()) {
            return Verdict::Accept { text: text.to_owned(), calls: Vec::new() };
        }
        let read = self.demand.has_tools().then(|| self.read(attempt));
        let (turn, fault) = read.filter(|(turn, _)| !self.demand.is_the_json(turn, &reply.content)).unwrap_or_default();
        match (fault, &self.demand.format) {
            (None, _) if !turn.calls.is_empty() => self.accept_calls(turn, attempt, notes),
            _ if is_final && reply.calls.is_empty() => Verdict::Accept { text: prose.text.clone(), calls: Vec::new() },
            (Some(reason), _) => self.refuse(turn, reason, attempt, notes),
            (None, None) => Verdict::Accept { text: prose.text.clone(), calls: Vec::new() },
            (None, Some(_)) => self.accept_json(&reply.content, reply.finish_reason.clone().into(), attempt, notes),
        }
    }

    /// With the name of the turn's fault, if it has one.
    fn read(&self, &Submission { relayed, prose, .. }: &Submission) -> (Turn, Option<&'static str>) {
        let needs_call = self.demand.needs_call;
        let policy = Policy {
            rescue_enabled: self.reads_text,
            repair_enabled: self.repairs,
            output: Output::Text,
            ..Policy::default()
        };
        let mut received = Received { response: response_of(relayed), loss: relayed.loss };
        if relayed.rejection.is_some() && !self.reads_text {
            (received.response.calls, received.loss) = (Vec::new(), Some(Loss::MalformedCall));
        }
        let mut turn = policy.read(&received, &self.demand.tools, Verdicts::default());
        let is_other_tool =
            |call: &TurnCall| matches!(&self.demand.choice, ToolChoice::Named(name) if call.tool != *name);
        let loss = match turn.is_bare_text {
            true => prose.has_call.then_some(Loss::MalformedCall),
            false => (turn.nudge.is_none() && turn.calls.iter().any(is_other_tool)).then_some(Loss::IgnoredToolChoice),
        };
        if loss.is_some() {
            received.loss = loss;
            turn = policy.read(&received, &self.demand.tools, Verdicts::default());
        }
        let fault = turn.nudge.as_ref().filter(|_| needs_call || !turn.is_bare_text).map(|nudge| match nudge.kind {
            _ if turn.is_bare_text => "bare-text",
            _ if loss == Some(Loss::IgnoredToolChoice) => "wrong-tool",
            NudgeKind::UnknownTool => "unknown-tool",
            _ if received.response.finish_reason.is_interrupted() => "cut-off",
            NudgeKind::ToolArgValidation => "invalid-arguments",
            _ => "unreadable-call",
        });
        (turn, fault)
    }

    fn accept_calls(&mut self, turn: Turn, attempt: &Submission, notes: &mut Vec<Note>) -> Verdict {
        let Relayed { reply, rejection, .. } = attempt.relayed;
        let mut calls = Vec::new();
        for (index, call) in turn.calls.into_iter().enumerate() {
            let native = reply.calls.get(index).filter(|_| !turn.is_rescued);
            let written = native.map_or(&reply.content, |native| &native.arguments);
            let dialect = if rejection.is_some() { "backend-error" } else { call.dialect };
            let rescued = (dialect != NATIVE).then(|| Note::new("rescued", dialect, Some(&call.tool)));
            let mended = rescued.into_iter().chain(Note::repaired(&call.edits, Some(&call.tool)));
            notes.extend(mended.map(|note| note.quoting(written)));
            let (id, extra) = native.map(|native| (native.id.clone(), native.extra.clone())).unwrap_or_default();
            calls.push(WireCall { id, name: call.tool, arguments: call.args, extra, is_of_toolset: false });
        }
        if attempt.prose.has_call && !turn.is_rescued {
            notes.push(Note::new("dropped", "text-call-beside-native", None).quoting(&reply.content));
        }
        let (said, mut calls): (Vec<_>, Vec<_>) =
            calls.into_iter().partition(|call| self.demand.has_respond && call.name == RESPOND);
        if !self.demand.allows_parallel_calls && calls.len() > 1 {
            notes.extend(calls.drain(1..).map(|call| Note::new("dropped", "parallel-call", Some(&call.name))));
        }
        if !calls.is_empty() {
            notes.extend(
                said.iter().map(|call| Note::new("dropped", "respond-beside-call", None).quoting(&call.arguments)),
            );
            return Verdict::Accept { text: attempt.prose.text.clone(), calls };
        }
        let message = |call: &WireCall| parse_object(&call.arguments)?.root().at("message").word();
        let mut texts = Vec::from_iter(said.iter().filter_map(message));
        if self.demand.format.is_some() {
            return self.accept_json(&texts.concat(), Finish::Stopped, attempt, notes);
        }
        texts.splice(..0, Some(attempt.prose.text.trim().to_owned()).filter(|text| !text.is_empty()));
        texts.dedup();
        Verdict::Accept { text: texts.join("\n\n"), calls }
    }

    fn accept_json(&mut self, text: &str, finish: Finish, attempt: &Submission, notes: &mut Vec<Note>) -> Verdict {
        let options =
            Options { output: Output::Text, finish_reason: self.demand.trusted(finish), ..Options::default() };
        match format::mend(text, self.demand.format.as_ref().expect("a format was asked for"), options) {
            Ok(format::Mended { json, note }) => {
                notes.extend(note.map(|note| note.quoting(text)));
                Verdict::Accept { text: json, calls: Vec::new() }
            }
            Err(prompt) => {
                let nudge = Some(Nudge::new(NudgeKind::Retry, prompt));
                self.refuse(
                    Turn { text: Some(text.to_owned()), nudge, ..Turn::default() },
                    INVALID_JSON,
                    attempt,
                    notes,
                )
            }
        }
    }

    fn refuse(&mut self, mut turn: Turn, reason: &str, attempt: &Submission, notes: &mut Vec<Note>) -> Verdict {
        let reply = &attempt.relayed.reply;
        for (index, call) in turn.calls.iter_mut().enumerate() {
            call.id = Some(format!("{}{index}", attempt.id_stem));
        }
        let problem = turn.nudge.as_ref().map(|nudge| nudge.content.clone()).unwrap_or_default();
        let check = Guard { rules: &self.rules, state: &mut self.state }.check(&mut turn);
        let faulty =
            turn.calls.iter().find(|call| call.fault.is_some() && self.demand.tools.exact(&call.tool).is_some());
        let note = Note::new(
            if check.exhausted.is_some() { "gave-up" } else { "retried" },
            reason,
            faulty.map(|it| &*it.tool),
        );
        notes.push(note.quoting(format!("{problem} {}", reply.content).trim_end()));

        let hint = match &self.demand.choice {
            _ if reason == INVALID_JSON || check.nudge.is_some_and(|it| it.kind == NudgeKind::ToolArgValidation) => "",
            ToolChoice::Named(name) => &format!(" Call {name}."),
            _ if self.demand.needs_call => "",
            // The nudges are written for a loop that only a call can end.
            _ => " If no tool fits, answer without one.",
        };
        let answers = check.answers.into_iter().map(|answer| match answer {
            Answer::User { content } => object! { "role": "user", "content": content + hint },
            Answer::Tool { id, content } => object! { "role": "tool", "tool_call_id": id, "content": content + hint },
        });
        let follow_up =
            check.exhausted.is_none().then(|| [assistant_turn(&turn, reply)].into_iter().chain(answers).collect());
        Verdict::Fault(Faulty { problem, follow_up })
    }
}

const INVALID_JSON: &str = "invalid-json";

fn response_of(relayed: &Relayed) -> Response {
    let reply = &relayed.reply;
    let call = |call: &WireCall| NativeCall {
        tool: call.name.clone(),
        arguments: Some(call.arguments.clone()),
        ..NativeCall::default()
    };
    Response {
        text: reply.content.clone(),
        reasoning: Some(reply.reasoning.clone()),
        calls: reply.calls.iter().map(call).collect(),
        finish_reason: relayed.text_finish(),
        ..Response::default()
    }
}

fn assistant_turn(turn: &Turn, reply: &Reply) -> Object {
    let call = |(index, call): (usize, &TurnCall)| {
        let own = openai::tool_call(&call.id, &call.tool, &call.args);
        own.and(&reply.calls.get(index).map(|native| native.extra.clone()).unwrap_or_default())
    };
    let text = turn.text.as_deref().unwrap_or(&reply.content);
    let signed = Vec::from_iter(reply.thinking_blocks.iter().map(|block| Raw(block)));
    object! {
        "role": "assistant",
        "content": if text.trim().is_empty() && turn.calls.is_empty() { EMPTY_REPLY } else { text },
        "tool_calls": (!turn.calls.is_empty()).then(|| Vec::from_iter(turn.calls.iter().enumerate().map(call))),
        "thinking_blocks": (!signed.is_empty()).then_some(signed),
    }
}

/// Gives an id to each call whose own is missing or `taken`. Servers repeat theirs from one reply to the next.
pub fn assign_ids(calls: &mut [WireCall], mut taken: BTreeSet<String>, stem: &str) {
    for (index, call) in calls.iter_mut().enumerate() {
        call.id = call.id.take().filter(|id| taken.insert(id.clone())).or_else(|| Some(format!("{stem}{index}")));
    }
}
