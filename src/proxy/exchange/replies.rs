//! What follows from each of the model's replies: it is delivered, or asked for again, or given up on.

use std::collections::BTreeSet;

use super::{Exchange, Step, question};
use crate::backend::{Call, Constraint, Loss, Relayed};
use crate::chat::{Reply, ToolChoice, Undecodable, Wire, WireCall};
use crate::json::Lookup;
use crate::proxy::intake::parsed;
use crate::proxy::judge::{Faulty, Submission, Verdict, assign_ids};
use crate::proxy::outlet::{Gate, Thoughts};
use crate::proxy::revise::continued;
use crate::proxy::{Failure, Note, Protocol, Replay, Status};
use crate::repair::{Finish, Interruption};
use crate::rescue::Prose;

pub struct Fallback {
    text: String,
    finish_reason: Option<String>,
    /// How much of it has gone out, or would have in a stream.
    pub spoken: usize,
}

impl Exchange {
    pub(super) fn replied(&mut self, mut relayed: Relayed) -> Step {
        let is_observing = self.setup.settings.is_observing;
        if self.judge.demand.choice == ToolChoice::None && !is_observing {
            relayed.reply.calls.clear();
        }
        if !self.judge.demand.is_guarded() {
            let is_cut = relayed.text_finish().is_interrupted() && !is_observing;
            relayed.reply.calls.pop_if(|_| is_cut);
            return self.deliver(relayed.reply, 0);
        }
        // The error quotes the reply only from the call that failed.
        if relayed.rejection.is_some() && self.outlet().has_other_call(&relayed.reply.calls) {
            (relayed.reply.calls, relayed.loss) = (Vec::new(), Some(Loss::MalformedCall));
        }
        let prose = self.prose_of(&relayed);
        let id_stem = format!("{}r{}", self.id_stem(), self.report.backend_calls);
        let attempt = Submission { relayed: &relayed, prose: &prose, id_stem: &id_stem };
        let noted = self.report.notes.len();
        let verdict = self.judge.judge(&attempt, &mut self.report.notes);
        if !self.setup.settings.notes_content {
            self.report.notes.iter_mut().for_each(|note| note.detail = None);
        }
        let Relayed { mut reply, rejection, .. } = relayed;
        if is_observing {
            return match rejection {
                Some(fault) => self.fail(Failure::of(fault, false)),
                None => self.deliver(reply, 0),
            };
        }
        if self.report.notes.len() > noted {
            self.report.outcome = Status::Mended;
        }
        let thoughts = [reply.reasoning.as_str(), &prose.reasoning];
        reply.reasoning = Vec::from_iter(thoughts.into_iter().filter(|text| !text.is_empty())).join("\n\n");
        match verdict {
            Verdict::Accept { text, calls } => self.accept(Reply { content: text, calls, ..reply }),
            Verdict::Fault(fault) => self.retry(fault, prose, reply),
        }
    }

    fn prose_of(&mut self, relayed: &Relayed) -> Prose {
        // The error holds none of the text that was streamed before it.
        let streamed = relayed.rejection.as_ref().map(|_| self.outlet().written().to_owned());
        let text = streamed.as_ref().unwrap_or(&relayed.reply.content);
        match self.judge.reads_text && self.judge.demand.has_tools() {
            true => Prose::of(text, &self.judge.demand.tools, relayed.text_finish()),
            false => Prose::verbatim(text),
        }
    }

    /// Once text has gone out, only calls can be added to it.
    fn accept(&mut self, mut reply: Reply) -> Step {
        let spoken = if self.report.stream || !reply.calls.is_empty() { self.spoken() } else { 0 };
        match self.fallback.take().filter(|_| spoken > 0) {
            Some(fallback) if reply.calls.is_empty() => {
                self.report.notes.push(Note::new("dropped", "text-of-retry", None));
                return self.fall_back(fallback, reply);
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
        // Whatever ended the reply, these were seen to be whole.
        if !reply.calls.is_empty()
            || (self.judge.demand.format.is_some() && reply.finish_reason.as_deref() == Some("length"))
        {
            reply.finish_reason = None;
        }
        self.deliver(reply, spoken)
    }

    fn retry(&mut self, Faulty { problem, follow_up }: Faulty, prose: Prose, reply: Reply) -> Step {
        let is_held = self.replay() == Replay::Full && !reply.reasoning.is_empty() && !self.outlet().has_sent_text();
        let speaks =
            self.spoken() == 0 && !is_held && self.judge.demand.takes_prose() && !prose.lead().trim().is_empty();
        if speaks && self.report.stream {
            self.outlet().complete_text(prose.lead());
        }
        if speaks || (self.fallback.is_none() && !prose.text.trim().is_empty()) {
            let (spoken, finish_reason) = (if speaks { prose.lead_len } else { 0 }, reply.finish_reason.clone());
            self.fallback = Some(Fallback { text: prose.as_written.unwrap_or(prose.text), finish_reason, spoken });
        }
        let Some(turns) = follow_up else { return self.give_up(&problem, reply) };
        match parsed(&continued(self.chat.root(), self.is_messages, turns)) {
            Ok(chat) => self.chat = chat,
            Err(failure) => return self.fail(failure),
        }
        let question = question(&self.setup, &self.chat, &self.judge, self.report.stream, self.constraint());
        self.call = Call::new(self.setup.config.clone(), self.call.known.clone(), Some(question));
        self.start()
    }

    /// Where prose would do, the model stays free to think better of its call. A grammar's call comes as text.
    fn constraint(&self) -> Option<Constraint> {
        let names = match &self.judge.demand.choice {
            ToolChoice::Named(name) => vec![name.clone()],
            _ => self.judge.demand.tools.names().into_iter().map(str::to_owned).collect(),
        };
        (self.judge.demand.needs_call && self.judge.reads_text).then_some(Constraint::Tools(names))
    }

    fn give_up(&mut self, problem: &str, last: Reply) -> Step {
        self.report.outcome = Status::Exhausted;
        let demand = &self.judge.demand;
        match self.fallback.take().filter(|_| demand.choice == ToolChoice::Auto && demand.format.is_none()) {
            Some(fallback) => self.fall_back(fallback, last),
            None => self.fail(Failure::exhausted(self.report.backend_calls, problem)),
        }
    }

    fn fall_back(&mut self, Fallback { text, finish_reason, spoken }: Fallback, last: Reply) -> Step {
        self.outlet().await_reply(Gate::Shut, Thoughts::Held);
        self.deliver(Reply { content: text, finish_reason, usage: last.usage, ..Reply::default() }, spoken)
    }

    /// `sent` is how much of the text went out with an earlier reply.
    fn deliver(&mut self, mut reply: Reply, sent: usize) -> Step {
        // The other protocols have no word for it.
        if reply.finish() == Finish::Interrupted(Interruption::Failure) && self.setup.protocol != Protocol::Chat {
            return self.fail(Failure::of(self.setup.config.undecodable(200, &Undecodable::Unfinished), false));
        }
        self.name_calls(&mut reply.calls);
        let finish = match reply.finish_reason.take() {
            Some(reason) if matches!(&*reason, "incomplete" | "model_length") => "length".to_owned(),
            Some(reason) if Finish::named(&reason).is_interrupted() => reason,
            _ if !reply.calls.is_empty() => "tool_calls".to_owned(),
            Some(reason) if reason == "function_call" => reason,
            _ => "stop".to_owned(),
        };
        reply.finish_reason = Some(finish);
        let declared = reply.calls.iter().filter(|call| self.judge.demand.tools.exact(&call.name).is_some());
        self.report.tool_calls = declared.map(|call| call.name.clone()).collect();
        (self.report.finish_reason, self.report.usage) = (reply.finish_reason.clone(), reply.usage);
        match self.report.stream {
            true => self.outlet().end(&reply, sent),
            false => self.outlet().whole(&reply),
        }
        Step::Done(None)
    }

    fn id_stem(&self) -> String {
        format!("{}{}", self.setup.protocol.call_id_prefix(), self.setup.envelope.nonce)
    }

    /// An id from one provider's protocol is no id in the other's.
    fn name_calls(&self, calls: &mut [WireCall]) {
        if calls.is_empty() {
            return;
        }
        let speaks_messages = self.setup.config.wire() == Wire::Anthropic;
        if speaks_messages != (self.setup.protocol == Protocol::Messages) {
            calls.iter_mut().for_each(|call| call.id = None);
        }
        let messages = self.chat.root().at("messages").items().filter(|_| !self.setup.settings.is_observing);
        let past = messages.flat_map(|message| message.at("tool_calls").items().chain(message.at("content").items()));
        assign_ids(calls, BTreeSet::from_iter(past.filter_map(|call| call.at("id").word())), &self.id_stem());
    }
}
