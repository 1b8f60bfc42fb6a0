//! What the proxy does with each reply from the model: deliver it, ask again, or give up.

use std::collections::BTreeSet;

use super::{Exchange, Fallback, Step, question};
use crate::backend::{BackendError, Call, Constraint, Replay, Replied};
use crate::chat::{Undecodable, Wire, is_carrier};
use crate::guardrails::{Guard, Rules};
use crate::json::{Lookup, Object};
use crate::proxy::intake::parsed;
use crate::proxy::outlet::{Gate, Thoughts};
use crate::proxy::revise::continued;
use crate::proxy::{Failure, Protocol, Status, follow_up, report, respond};
use crate::repair::{Finish, Interruption};
use crate::reply::{NativeCall, Note, Reading, Reply, ToolChoice, assign_ids, read};
use crate::rescue::Prose;

impl Exchange {
    pub(super) fn replied(&mut self, Replied { mut reply, terms, rejection, .. }: Replied) -> Step {
        let (is_observing, demand) = (self.setup.settings.is_observing, &mut self.intake.demand);
        demand.terms.wants_text_call = terms.wants_text_call;
        if demand.terms.choice == ToolChoice::None && !is_observing {
            self.report.notes.extend(reply.calls.drain(..).map(|_| Note::new("dropped", "forbidden-call", None)));
        }
        if demand.takes_anything() {
            let is_cut = reply.finish().is_interrupted() && !is_observing;
            self.report.notes.extend(reply.calls.pop_if(|_| is_cut).map(|_| Note::new("dropped", "cut-off", None)));
            return self.deliver(reply, 0);
        }
        let mut reading = self.read(&mut reply);
        let noted = self.report.notes.len();
        let calls = if reading.fault.is_none() { self.take_calls(&reply, &mut reading) } else { Vec::new() };
        let follow_up = self.count_fault(&reply, &mut reading, rejection.as_ref());
        if !self.setup.settings.notes_content {
            self.report.notes.iter_mut().for_each(|note| note.detail = None);
        }
        if is_observing {
            return match rejection {
                Some(error) => self.fail(Failure::of(error, false)),
                None => self.deliver(reply, 0),
            };
        }
        if self.report.notes.len() > noted {
            self.report.outcome = Status::Mended;
        }
        let Reading { fault, prose, json, .. } = reading;
        let thoughts = [reply.reasoning.as_str(), &prose.reasoning];
        reply.reasoning = Vec::from_iter(thoughts.into_iter().filter(|text| !text.is_empty())).join("\n\n");
        match fault {
            None => self.accept(Reply { content: json.map_or(prose.text, |json| json.text), calls, ..reply }),
            Some(fault) => self.retry(&fault.message, follow_up, prose, reply),
        }
    }

    fn read(&mut self, reply: &mut Reply) -> Reading {
        // The reply was rebuilt from a backend's error, which lacks the text that was streamed before it.
        let is_from_error = reply.quoted.is_some();
        if is_from_error {
            reply.content = self.outlet().written().to_owned();
        }
        let (demand, policy) = (&self.intake.demand, self.setup.settings.policy());
        let mut reading = demand.noting_unchecked(&mut self.report.notes, || read(reply, demand, &policy));
        if is_from_error && self.outlet().has_other_call(&reading.calls) {
            reading.lose_calls(reply);
        }
        reading
    }

    /// Returns the calls to deliver from a reading that has no fault. Calls to `respond` are turned into the reading's
    /// text, which gives it a fault after all if that text is not the JSON that was asked for.
    fn take_calls(&mut self, reply: &Reply, reading: &mut Reading) -> Vec<NativeCall> {
        let notes = &mut self.report.notes;
        notes.extend(reading.notes(Some(reply).filter(|_| self.setup.settings.notes_content)));
        notes.extend(
            reply.calls.iter().find(|call| call.is_of_toolset).map(|_| Note::new("unchecked", "toolset", None)),
        );
        let natives = reply.calls.iter().cloned().chain(std::iter::repeat(NativeCall::default()));
        let mut calls = Vec::from_iter(reading.calls.iter().cloned().zip(natives).map(|(call, native)| NativeCall {
            id: call.id,
            name: call.tool,
            arguments: call.args,
            ..native
        }));
        if self.intake.has_respond {
            calls.retain(|call| call.name != respond::RESPOND);
            respond::unwrap(reading, &self.intake.demand, &self.setup.settings.policy(), notes);
        }
        if !self.intake.demand.allows_parallel_calls && calls.len() > 1 {
            notes.extend(calls.drain(1..).map(|call| Note::new("dropped", "parallel-call", Some(&call.name))));
        }
        calls
    }

    /// Counts the reading's fault, if it has one. Returns the messages for a retry, unless the budget has run out.
    fn count_fault(
        &mut self,
        reply: &Reply,
        reading: &mut Reading,
        rejection: Option<&BackendError>,
    ) -> Option<Vec<Object>> {
        let fault = reading.fault.clone()?;
        let stem = format!("{}r{}", self.id_stem(), self.report.backend_calls);
        reading.calls.iter_mut().enumerate().for_each(|(index, call)| call.id = Some(format!("{stem}{index}")));
        let rules = Rules { limits: self.setup.settings.limits, skips_steering: true, ..Rules::default() };
        let check = Guard { rules: &rules, state: &mut self.state }.check(reading);
        let tool = reading.calls.iter().find(|call| call.fault.as_ref() == Some(&fault)).map(|call| &*call.tool);
        let note = Note::of_fault(if check.exhausted.is_some() { "gave-up" } else { "retried" }, &fault, tool);
        self.report.notes.push(note.quoting(&report::fault_detail(&fault, reply, rejection)));
        check.exhausted.is_none().then(|| follow_up::messages(reply, reading, check, &self.intake.demand))
    }

    /// Delivers a reply that has no fault. If the client already has text from an earlier reply, that text cannot be
    /// taken back. Calls are then added to it with no second lead-in, and an answer in prose is added below it.
    fn accept(&mut self, mut reply: Reply) -> Step {
        let spoken = if self.report.stream || !reply.calls.is_empty() { self.spoken() } else { 0 };
        match self.fallback.take().filter(|_| spoken > 0) {
            Some(fallback) if reply.calls.is_empty() => {
                let said = &fallback.text[..spoken];
                if !reply.content.starts_with(said) {
                    reply.content = format!("{said}\n\n{}", reply.content);
                }
            }
            Some(fallback) => reply.content = fallback.text[..spoken].to_owned(),
            None => {}
        }
        if !reply.calls.is_empty() {
            let opens_text = spoken == 0 && !self.outlet().has_sent_text();
            match self.replay() {
                Replay::KeepLast => {}
                Replay::Full if opens_text => {
                    let parts = [std::mem::take(&mut reply.reasoning), reply.content];
                    reply.content = Vec::from_iter(parts.into_iter().filter(|text| !text.is_empty())).join("\n\n");
                }
                _ => reply.reasoning.clear(),
            }
        }
        // The calls or the JSON passed their checks, so do not tell the client that the reply was cut off.
        if !reply.calls.is_empty()
            || (self.intake.demand.format.is_some() && reply.finish_reason.as_deref() == Some("length"))
        {
            reply.finish_reason = None;
        }
        self.deliver(reply, spoken)
    }

    fn retry(&mut self, problem: &str, follow_up: Option<Vec<Object>>, prose: Prose, reply: Reply) -> Step {
        let is_held = self.replay() == Replay::Full && !reply.reasoning.is_empty() && !self.outlet().has_sent_text();
        let speaks =
            self.spoken() == 0 && !is_held && self.intake.demand.takes_prose() && !prose.lead().trim().is_empty();
        if speaks && self.report.stream {
            self.outlet().complete_text(prose.lead());
        }
        if speaks || (self.fallback.is_none() && !prose.text.trim().is_empty()) {
            let (spoken, finish_reason) = (if speaks { prose.lead_len } else { 0 }, reply.finish_reason.clone());
            self.fallback = Some(Fallback { text: prose.as_written.unwrap_or(prose.text), finish_reason, spoken });
        }
        let Some(turns) = follow_up else { return self.give_up(problem, reply) };
        match parsed(&continued(self.intake.chat.root(), self.intake.is_messages, turns)) {
            Ok(chat) => self.intake.chat = chat,
            Err(failure) => return self.fail(failure),
        }
        let question = question(&self.setup, &self.intake, self.report.stream, self.constraint());
        self.call = Call::new(self.setup.config.clone(), self.call.known.clone(), Some(question));
        self.start()
    }

    /// Forces the retry to be a tool call, but only if prose would be a fault.
    fn constraint(&self) -> Option<Constraint> {
        let names = match &self.intake.demand.terms.choice {
            ToolChoice::Named(name) => vec![name.clone()],
            _ => self.intake.demand.tools.names().into_iter().map(str::to_owned).collect(),
        };
        self.intake.demand.needs_call.then_some(Constraint::Tools(names))
    }

    fn give_up(&mut self, problem: &str, last: Reply) -> Step {
        self.report.outcome = Status::Exhausted;
        let demand = &self.intake.demand;
        match self.fallback.take().filter(|_| demand.terms.choice == ToolChoice::Auto && demand.format.is_none()) {
            Some(fallback) => self.fall_back(fallback, last),
            None => self.fail(Failure::exhausted(self.report.backend_calls, problem)),
        }
    }

    fn fall_back(&mut self, Fallback { text, finish_reason, spoken }: Fallback, last: Reply) -> Step {
        self.outlet().await_reply(Gate::Shut, Thoughts::Held);
        self.deliver(Reply { content: text, finish_reason, usage: last.usage, ..Reply::default() }, spoken)
    }

    /// `sent` is how many bytes of the text the client already got from an earlier reply.
    fn deliver(&mut self, mut reply: Reply, sent: usize) -> Step {
        // Only Chat Completions has a finish reason for a backend that failed part way. Other clients get an error.
        if reply.finish() == Finish::Interrupted(Interruption::Failure) && self.setup.protocol != Protocol::Chat {
            return self.fail(Failure::of(self.setup.config.undecodable(200, &Undecodable::Unfinished), false));
        }
        self.name_calls(&mut reply);
        let finish = match reply.finish_reason.take() {
            Some(reason) if matches!(&*reason, "incomplete" | "model_length") => "length".to_owned(),
            Some(reason) if Finish::named(&reason).is_interrupted() => reason,
            _ if !reply.calls.is_empty() => "tool_calls".to_owned(),
            Some(reason) if reason == "function_call" => reason,
            _ => "stop".to_owned(),
        };
        reply.finish_reason = Some(finish);
        let declared = reply.calls.iter().filter(|call| self.intake.demand.tools.exact(&call.name).is_some());
        self.report.tool_calls = declared.map(|call| call.name.clone()).collect();
        (self.report.finish_reason, self.report.usage) = (reply.finish_reason.clone(), reply.usage);
        match self.report.stream {
            true => self.outlet().end(&reply, sent),
            false => self.outlet().whole(&reply),
        }
        Step::Done(None)
    }

    fn id_stem(&self) -> String {
        let prefix = if self.setup.protocol == Protocol::Messages { "toolu_" } else { "call_" };
        format!("{prefix}{}", self.setup.envelope.nonce)
    }

    /// Gives each call a unique id. The backend's ids are replaced if only one of the backend and the client speaks
    /// Anthropic's protocol, since the two providers' ids have different forms.
    fn name_calls(&self, reply: &mut Reply) {
        let calls = &mut reply.calls;
        if calls.is_empty() {
            return;
        }
        let speaks_messages = self.setup.config.wire() == Wire::Anthropic;
        // A signature on the reasoning may refer to a call by its id, so those ids have to stay.
        let is_signed = reply.thinking_blocks.iter().any(|block| is_carrier(block));
        if !is_signed && speaks_messages != (self.setup.protocol == Protocol::Messages) {
            calls.iter_mut().for_each(|call| call.id = None);
        }
        let messages = self.intake.chat.root().at("messages").items().filter(|_| !self.setup.settings.is_observing);
        let past = messages.flat_map(|message| message.at("tool_calls").items().chain(message.at("content").items()));
        let taken = BTreeSet::from_iter(past.filter_map(|call| call.at("id").word()));
        assign_ids(calls.iter_mut().map(|call| &mut call.id), taken, |index| format!("{}{index}", self.id_stem()));
    }
}
