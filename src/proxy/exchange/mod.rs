//! One request, through as many model calls as it takes.
//!
//! The host sends [`Exchange::request`] and reports with `open`, `push` and `close`, until it is told [`Step::Done`].
//! After each of them it passes on what [`Exchange::take`] gives: events of a stream, or at the end a whole body.

mod replies;

use std::sync::Arc;

use serde::Deserialize;

use super::intake::{Intake, Json, model_for, read_body};
use super::outlet::{Gate, Outlet, Thoughts};
use super::{Failure, Protocol, Report, Settings, Status};
use crate::backend::{Call, Config, Constraint, Ending, HttpRequest, Known, Need, Next, Question, Relay, Replay};
use crate::chat::{Envelope, Wire};
use crate::guardrails::State;
use crate::json::Lookup;
use crate::reply::Note;

/// How often the OpenAI and Anthropic SDKs try again after a status such as 429.
const SDK_RETRIES: u32 = 2;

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
    /// A probe need not wait in the queue.
    Send { is_probe: bool, wait_ms: u32 },
    /// With a failure, the output is an error event if a stream had begun, and otherwise there is none.
    Done(Option<Failure>),
}

pub struct Exchange {
    setup: Setup,
    original: Json,
    /// Each faulty reply and its follow-ups are added to its `chat`.
    intake: Intake,
    /// The faults so far.
    state: State,
    call: Call,
    /// From the first model call on, since the model's name may have to be asked for.
    outlet: Option<Outlet>,
    /// The first prose of a faulty reply, which is the answer if no better one comes.
    fallback: Option<Fallback>,
    pub report: Report,
}

struct Fallback {
    text: String,
    finish_reason: Option<String>,
    /// How much of it has gone out, or would have in a stream.
    spoken: usize,
}

impl Exchange {
    pub fn new(mut setup: Setup, body: Vec<u8>) -> Result<Self, Failure> {
        let original = Arc::new(read_body(body, setup.protocol)?);
        setup.config.model = model_for(original.root(), &setup.config, &setup.settings)?;
        // An observed Chat request has to reach Ollama unconverted, so it goes to the OpenAI route. A managed Ollama is the
        // exception, since only the native route takes the window that it is given.
        setup.config.uses_openai_route = setup.settings.is_observing
            && (setup.config.wire(), setup.config.context_length, setup.protocol)
                == (Wire::Ollama, None, Protocol::Chat);
        let Setup { protocol, settings, config, known, .. } = &setup;
        let stream = original.root().at("stream").flag() == Some(true);
        let mut report = Report { stream, model: config.model.clone(), ..Report::default() };
        let intake = Intake::of(&original, *protocol, config, settings, &mut report.notes)?;
        let call = Call::new(config.clone(), known.clone(), Some(question(&setup, &intake, stream, None)));
        Ok(Self { setup, original, intake, state: State::default(), call, outlet: None, fallback: None, report })
    }

    pub fn known(&self) -> &Known {
        &self.call.known
    }

    /// Once it is done: what the host is to keep, by id, since a later request may refer to it.
    pub fn stored_items(&self) -> Vec<(String, String)> {
        self.outlet.as_ref().map(Outlet::stored_items).unwrap_or_default()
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

    /// Until a stream has begun, a refusal by the backend keeps its status. `retry_after` is in seconds.
    pub fn open(&mut self, status: u16, retry_after: Option<f64>) {
        self.call.open(status, retry_after);
        if self.report.stream && self.call.is_asking() && (200..300).contains(&status) {
            self.outlet().begin();
        }
    }

    /// Returns whether the rest of the body need not be read.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let deltas = self.call.push(bytes);
        if let Some(outlet) = self.outlet.as_mut().filter(|_| self.report.stream) {
            outlet.pass(deltas, self.call.text());
            // With no tools and no format, text that has gone out is not needed again, except that Responses repeats it.
            if self.intake.demand.takes_anything() && self.setup.protocol != Protocol::Responses {
                self.call.forget_text();
                outlet.forget_text();
            }
        }
        self.call.has_enough()
    }

    pub fn close(&mut self, ending: Ending) -> Step {
        let was_probe = !self.call.is_asking();
        // An SDK retries by the status, and never after an error event. Once it has had a 200, that falls to the proxy.
        if self.outlet.as_ref().is_some_and(Outlet::has_begun) {
            self.call.allow_transport_retries(SDK_RETRIES);
        }
        let written = self.report.stream.then(|| self.call.text().to_owned());
        let (next, deltas) = self.call.close(ending);
        if let Some((outlet, written)) = self.outlet.as_mut().zip(written) {
            outlet.pass_last(deltas, written);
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
        if let Some(outlet) = &mut self.outlet {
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
            Outlet::new(self.setup.protocol.writer(envelope, self.original.root()), self.intake.is_messages)
        })
    }

    fn spoken(&self) -> usize {
        self.fallback.as_ref().map_or(0, |fallback| fallback.spoken)
    }

    fn follow(&mut self, next: Next, was_probe: bool) -> Step {
        if matches!(next, Next::Done(_)) {
            self.report.notes.extend(self.call.needs().learnt.iter().map(|need| Note::naming("adapted", need)));
        }
        match next {
            Next::Send { wait_ms } if !self.call.is_asking() => Step::Send { is_probe: true, wait_ms },
            Next::Send { wait_ms } => {
                let (gate, thoughts) = self.gate();
                self.outlet().await_reply(gate, thoughts);
                Step::Send { is_probe: false, wait_ms }
            }
            Next::Done(Ok(replied)) => self.replied(replied.expect("a chat has a reply")),
            Next::Done(Err(error)) => self.fail(Failure::of(error, was_probe)),
        }
    }

    fn gate(&self) -> (Gate, Thoughts) {
        if self.intake.demand.takes_anything() || self.setup.settings.is_observing {
            return (Gate::Text, Thoughts::AsGiven);
        }
        let gate = match self.setup.settings.skips_rescue {
            _ if self.spoken() > 0 || !self.intake.demand.takes_prose() => Gate::Shut,
            // The text may be the call that the prompt asked for.
            true if self.setup.config.is_prompt_mode => Gate::Shut,
            false => Gate::Prose(self.intake.demand.tools.clone()),
            true => Gate::Text,
        };
        let thoughts = match self.replay() {
            Replay::None => Thoughts::Held,
            Replay::KeepLast => Thoughts::Live,
            Replay::Full => Thoughts::HoldingText,
        };
        (gate, thoughts)
    }

    /// How reasoning is returned beside calls.
    fn replay(&self) -> Replay {
        match self.setup.settings.replay {
            // Between two ends that speak Messages, thinking travels in its own blocks.
            _ if self.intake.is_messages => Replay::None,
            // The client has to have it in its own member, to send it back.
            _ if self.call.needs().has(Need::ReasoningBack) => Replay::KeepLast,
            policy => policy,
        }
    }
}

fn question(setup: &Setup, intake: &Intake, is_streamed: bool, constraint: Option<Constraint>) -> Question {
    let is_same_protocol = setup.protocol.is_spoken_on(setup.config.wire());
    let relay =
        Some(Relay { is_same_protocol, is_untouched: setup.settings.is_observing, replay: setup.settings.replay });
    Question { chat: Arc::clone(&intake.chat), tools: intake.demand.tools.clone(), constraint, is_streamed, relay }
}
