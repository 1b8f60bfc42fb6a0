//! One request, through as many model calls as it takes.
//!
//! The host sends [`Exchange::request`] and reports with `open`, `push` and `close`, until it is told [`Step::Done`].
//! After each of them it passes on what [`Exchange::take`] gives: events of a stream, or at the end a whole body.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Deserialize;

use super::intake::{Intake, Json, model_for, parsed, read_body};
use super::judge::{Attempt, Fault, Judge, Verdict, assign_ids};
use super::outlet::{Gate, Outlet, Thoughts};
use super::revise::continued;
use super::{Failure, Protocol, Replay, Report, Settings, Status};
use crate::backend::{Call, Config, Constraint, Ending, HttpRequest, Known, Next, Outcome, Question, Relay, Relayed};
use crate::chat::{Envelope, Reply, ToolChoice, Wire, WireCall};
use crate::json::Lookup;
use crate::rescue::{Finish, Prose};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub protocol: Protocol,
    pub settings: Settings,
    pub config: Config,
    pub known: Known,
    pub envelope: Envelope,
}

#[derive(Debug)]
pub enum Step {
    /// A probe need not wait for its turn at the model.
    Send { is_probe: bool },
    /// With a failure, the output is an error event if a stream had begun, and otherwise there is none.
    Done(Option<Failure>),
}

pub struct Exchange {
    setup: Setup,
    original: Json,
    /// With the faulty turns so far.
    chat: Json,
    is_messages: bool,
    judge: Judge,
    call: Call,
    /// From the first model call on, since the model's name may have to be asked for.
    outlet: Option<Outlet>,
    /// The first prose of a faulty reply.
    first_prose: Option<String>,
    /// That prose has gone out, or would have in a stream.
    has_spoken: bool,
    pub report: Report,
}

impl Exchange {
    pub fn new(mut setup: Setup, body: Vec<u8>) -> Result<Self, Failure> {
        let original = Rc::new(read_body(body, setup.protocol)?);
        setup.config.model = model_for(original.root(), &setup.config, &setup.settings)?;
        let Setup { protocol, settings, config, known, .. } = &setup;
        let stream = original.root().at("stream").flag() == Some(true);
        let mut report = Report { stream, model: config.model.clone(), ..Report::default() };
        let Intake { chat, is_messages, demand } =
            Intake::of(&original, *protocol, config, settings, &mut report.notes)?;
        let judge = Judge::new(demand, settings, config.is_prompt_mode);
        let call = Call::new(config.clone(), known.clone(), Some(question(&setup, &chat, &judge, stream, None)));
        let (outlet, first_prose) = (None, None);
        Ok(Self { setup, original, chat, is_messages, judge, call, outlet, first_prose, has_spoken: false, report })
    }

    pub fn known(&self) -> &Known {
        &self.call.known
    }

    pub fn start(&mut self) -> Step {
        let next = self.call.start();
        self.follow(next, false)
    }

    /// Once after each [`Step::Send`].
    pub fn request(&mut self) -> Option<HttpRequest> {
        self.report.backend_calls += u32::from(self.call.is_asking());
        self.call.request()
    }

    /// Until a stream has begun, a refusal by the backend keeps its status.
    pub fn open(&mut self, status: u16) {
        self.call.open(status, None);
        if self.report.stream && self.call.is_asking() && (200..300).contains(&status) {
            self.outlet().begin();
        }
    }

    /// Returns whether the rest of the body need not be read.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let deltas = self.call.push(bytes);
        if self.report.stream && !deltas.is_empty() {
            self.outlet().pass(deltas);
        }
        self.call.has_enough()
    }

    pub fn close(&mut self, ending: Ending) -> Step {
        let was_probe = !self.call.is_asking();
        let (next, deltas) = self.call.close(ending);
        if self.report.stream && !deltas.is_empty() {
            self.outlet().pass(deltas);
        }
        self.follow(next, was_probe)
    }

    /// For a stream, once a model call is ready: begins it, or else keeps it alive.
    pub fn beat(&mut self) {
        self.outlet().beat();
    }

    pub fn take(&mut self) -> String {
        self.outlet.as_mut().map(Outlet::take).unwrap_or_default()
    }

    fn fail(&mut self, failure: Failure) -> Step {
        if let Some(outlet) = self.outlet.as_mut().filter(|outlet| outlet.has_begun()) {
            outlet.fail(&failure.error);
        }
        if self.report.outcome != Status::Exhausted {
            self.report.outcome = Status::Failed;
        }
        Step::Done(Some(failure))
    }

    fn outlet(&mut self) -> &mut Outlet {
        self.outlet.get_or_insert_with(|| {
            self.report.model = self.report.model.take().or(self.call.known.model.clone());
            let envelope =
                Envelope { model: self.report.model.clone().unwrap_or_default(), ..self.setup.envelope.clone() };
            Outlet::new(self.setup.protocol.writer(envelope, self.original.root()))
        })
    }

    fn is_guarded(&self) -> bool {
        self.judge.demand.is_guarded() && !self.setup.settings.is_observing
    }

    /// Once text has gone out, only calls can be added to it.
    fn needs_call(&self) -> bool {
        self.judge.demand.needs_call || (self.has_spoken && self.report.stream)
    }

    fn follow(&mut self, next: Next, was_probe: bool) -> Step {
        match next {
            Next::Send { .. } if !self.call.is_asking() => Step::Send { is_probe: true },
            Next::Send { .. } => {
                let (gate, thoughts) = self.gate();
                self.outlet().await_reply(gate, thoughts);
                Step::Send { is_probe: false }
            }
            Next::Done(Ok(Outcome::Relayed(relayed))) => self.replied(relayed),
            Next::Done(Ok(_)) => unreachable!("the question was relayed"),
            Next::Done(Err(fault)) => self.fail(Failure::of(fault, was_probe)),
        }
    }

    fn gate(&self) -> (Gate, Thoughts) {
        let gate = match self.judge.reads_text {
            _ if !self.is_guarded() => return (Gate::Text, Thoughts::AsGiven),
            _ if self.has_spoken || !self.judge.demand.takes_prose() => Gate::Shut,
            true => Gate::Prose(Rc::clone(&self.judge.demand.tools)),
            false => Gate::Text,
        };
        let thoughts = match self.replay() {
            Replay::None => Thoughts::Held,
            Replay::KeepLast => Thoughts::Live,
            Replay::Full => Thoughts::HoldingText,
        };
        (gate, thoughts)
    }

    /// Between two ends that speak Messages, thinking travels in its own blocks.
    fn replay(&self) -> Replay {
        if self.is_messages { Replay::None } else { self.setup.settings.replay }
    }

    fn replied(&mut self, mut relayed: Relayed) -> Step {
        let is_observing = self.setup.settings.is_observing;
        if self.judge.demand.choice == ToolChoice::None && !is_observing {
            relayed.reply.calls.clear();
        }
        if !self.judge.demand.is_guarded() {
            return self.deliver(relayed.reply, false);
        }
        let prose = self.prose_of(&relayed);
        let id_stem = format!("{}r{}", self.id_stem(), self.report.backend_calls);
        let attempt = Attempt { relayed: &relayed, prose: &prose, needs_call: self.needs_call(), id_stem: &id_stem };
        let noted = self.report.notes.len();
        let verdict = self.judge.judge(&attempt, &mut self.report.notes);
        if !self.setup.settings.notes_content {
            self.report.notes.iter_mut().for_each(|note| note.detail = None);
        }
        let Relayed { mut reply, rejection, .. } = relayed;
        if is_observing {
            return match rejection {
                Some(fault) => self.fail(Failure::of(fault, false)),
                None => self.deliver(reply, false),
            };
        }
        if self.report.notes.len() > noted {
            self.report.outcome = Status::Mended;
        }
        let thoughts = [reply.reasoning.as_str(), &prose.reasoning];
        reply.reasoning = Vec::from_iter(thoughts.into_iter().filter(|text| !text.is_empty())).join("\n\n");
        match verdict {
            Verdict::Accept { text, calls } => self.accept(Reply { content: text, calls, ..reply }),
            Verdict::Fault(fault) => self.retry(fault, prose.lead(), reply),
        }
    }

    fn prose_of(&mut self, Relayed { reply, rejection, .. }: &Relayed) -> Prose {
        // The error holds none of the text that was streamed before it.
        let streamed = rejection.as_ref().map(|_| self.outlet().written().to_owned());
        let text = streamed.as_ref().unwrap_or(&reply.content);
        match self.judge.reads_text {
            true if self.judge.demand.has_tools() => {
                Prose::of(text, &self.judge.demand.tools, reply.finish_reason.clone().into())
            }
            _ => Prose::verbatim(text),
        }
    }

    fn accept(&mut self, mut reply: Reply) -> Step {
        let is_retry_of_speech = self.has_spoken && (self.report.stream || !reply.calls.is_empty());
        if is_retry_of_speech {
            reply.content = self.first_prose.take().unwrap_or_default();
        }
        if !reply.calls.is_empty() {
            let opens_text = !is_retry_of_speech && !self.outlet().has_sent_text();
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
        self.deliver(reply, is_retry_of_speech)
    }

    fn retry(&mut self, Fault { problem, follow_up }: Fault, prose: &str, reply: Reply) -> Step {
        let has_sent = self.outlet().has_sent_text();
        let is_held = self.replay() == Replay::Full && !reply.reasoning.is_empty() && !has_sent;
        let is_real = !prose.trim().is_empty();
        if is_real && !self.has_spoken && !is_held && self.judge.demand.takes_prose() {
            (self.first_prose, self.has_spoken) = (Some(prose.to_owned()), true);
            if self.report.stream {
                self.outlet().complete_text(prose);
            }
        } else if is_real {
            self.first_prose.get_or_insert_with(|| prose.to_owned());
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
        match self.first_prose.take().filter(|_| demand.choice == ToolChoice::Auto && demand.format.is_none()) {
            Some(content) => {
                let Reply { finish_reason, usage, .. } = last;
                self.outlet().await_reply(Gate::Shut, Thoughts::Held);
                self.deliver(Reply { content, finish_reason, usage, ..Reply::default() }, self.has_spoken)
            }
            None => self.fail(Failure::exhausted(self.report.backend_calls, problem)),
        }
    }

    fn deliver(&mut self, mut reply: Reply, is_text_sent: bool) -> Step {
        self.name_calls(&mut reply.calls);
        let finish = match reply.finish_reason.take() {
            Some(reason) if reason == "incomplete" => "length".to_owned(),
            Some(reason) if Finish::from(Some(reason.clone())) == Finish::Interrupted => reason,
            _ if !reply.calls.is_empty() => "tool_calls".to_owned(),
            Some(reason) if reason == "function_call" => reason,
            _ => "stop".to_owned(),
        };
        reply.finish_reason = Some(finish);
        let declared = reply.calls.iter().filter(|call| self.judge.demand.tools.exact(&call.name).is_some());
        self.report.tool_calls = declared.map(|call| call.name.clone()).collect();
        (self.report.finish_reason, self.report.usage) = (reply.finish_reason.clone(), reply.usage);
        match self.report.stream {
            true => self.outlet().end(&reply, is_text_sent),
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

fn question(setup: &Setup, chat: &Json, judge: &Judge, is_streamed: bool, constraint: Option<Constraint>) -> Question {
    let is_same_protocol = setup.protocol.is_spoken_on(setup.config.wire());
    let relay = Some(Relay { is_same_protocol, is_untouched: setup.settings.is_observing });
    Question { chat: Rc::clone(chat), tools: Rc::clone(&judge.demand.tools), constraint, is_streamed, relay }
}
