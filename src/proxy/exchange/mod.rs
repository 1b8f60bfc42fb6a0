//! The state machine for one request to the proxy, through as many model calls as it takes.
//!
//! The host sends the HTTP request from [`Exchange::request`], and reports the response with `open`, `push` and
//! `close`. It repeats this until it gets [`Step::Done`]. After each of those calls, it sends the client whatever
//! [`Exchange::take`] returns: the next events of a stream, or a whole body at the end.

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

/// How many times the OpenAI and Anthropic SDKs retry after a status such as 429.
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
    /// Send the next request after `wait_ms`. A probe only asks the backend about itself, so it can skip the queue.
    Send { is_probe: bool, wait_ms: u32 },
    /// The exchange is over. After a failure, the output is an error event if a stream had begun, and otherwise empty.
    Done(Option<Failure>),
}

pub struct Exchange {
    setup: Setup,
    original: Json,
    /// The request for the backend. Each faulty reply and its follow-ups are appended to its `chat`.
    intake: Intake,
    /// The Guardrails state, which counts the faults so far.
    state: State,
    call: Call,
    /// Created at the first model call, because it needs the model's name, which a probe may have to find first.
    outlet: Option<Outlet>,
    /// The prose of an earlier faulty reply, which becomes the answer if no retry does better.
    fallback: Option<Fallback>,
    pub report: Report,
}

struct Fallback {
    text: String,
    finish_reason: Option<String>,
    /// How many bytes of `text` were streamed to the client, or would have been if the request were a stream.
    spoken: usize,
}

impl Exchange {
    pub fn new(mut setup: Setup, body: Vec<u8>) -> Result<Self, Failure> {
        let original = Arc::new(read_body(body, setup.protocol)?);
        setup.config.model = model_for(original.root(), &setup.config, &setup.settings)?;
        // In observe mode, a Chat Completions request must reach Ollama unconverted, so use Ollama's OpenAI route. A
        // managed Ollama is the exception, because only the native route accepts its context length.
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

    /// After the exchange is done: the items that the host should store by id, because a later request may refer to
    /// them.
    pub fn stored_items(&self) -> Vec<(String, String)> {
        self.outlet.as_ref().map(Outlet::stored_items).unwrap_or_default()
    }

    pub fn start(&mut self) -> Step {
        let next = self.call.start();
        self.follow(next, false)
    }

    /// The HTTP request to send. Call this once after each [`Step::Send`].
    pub fn request(&mut self) -> Option<HttpRequest> {
        self.report.backend_calls += u32::from(self.call.is_asking());
        self.call.request()
    }

    /// Reports the status of the backend's response. The client's stream begins only on a 2xx, so that until then an
    /// error can be passed on with its own status. `retry_after` is in seconds.
    pub fn open(&mut self, status: u16, retry_after: Option<f64>) {
        self.call.open(status, retry_after);
        if self.report.stream && self.call.is_asking() && (200..300).contains(&status) {
            self.outlet().begin();
        }
    }

    /// Reports the next bytes of the backend's response. Returns true if the rest of the body need not be read.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let deltas = self.call.push(bytes);
        if let Some(outlet) = self.outlet.as_mut().filter(|_| self.report.stream) {
            outlet.pass(deltas, self.call.text());
            // With no tools and no JSON format, text that was sent is never needed again, so free it. The Responses API
            // is the exception, because its last events repeat the whole text.
            if self.intake.demand.takes_anything() && self.setup.protocol != Protocol::Responses {
                self.call.forget_text();
                outlet.forget_text();
            }
        }
        self.call.has_enough()
    }

    pub fn close(&mut self, ending: Ending) -> Step {
        let was_probe = !self.call.is_asking();
        // An SDK retries on an HTTP status, but never on an error event. Once the client has had its 200, the proxy has
        // to make those retries itself.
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

    /// Opens the client's stream, or sends a keep-alive. Only for a streamed request whose model call is ready to send.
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

    /// Decides how much of the next reply may be streamed before it has been checked.
    fn gate(&self) -> (Gate, Thoughts) {
        if self.intake.demand.takes_anything() || self.setup.settings.is_observing {
            return (Gate::Text, Thoughts::AsGiven);
        }
        let gate = match self.setup.settings.skips_rescue {
            _ if self.spoken() > 0 || !self.intake.demand.takes_prose() => Gate::Shut,
            // In prompt mode, calls arrive as text even when rescue is off.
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

    /// How reasoning is returned to the client when the reply has calls.
    fn replay(&self) -> Replay {
        match self.setup.settings.replay {
            // When both sides speak Anthropic's Messages API, thinking is passed on in its own blocks.
            _ if self.intake.is_messages => Replay::None,
            // This backend wants the reasoning sent back, so the client has to get it in a field of its own.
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
