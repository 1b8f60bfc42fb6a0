//! One question to a server: the probes before it, the request itself, and those that have to be made again.
//!
//! The host sends [`Call::request`], then reports with `open`, `push` and `close`, until it is told [`Next::Done`].

use super::body::{Expected, prepare};
use super::loss::{mark_cut_call, mark_swallowed_call, rejected_reply};
use super::probe::Probe;
use super::{Backend, BackendError, Config, HttpRequest, Known, Question, Reason};
use crate::chat::{Decoder, Delta, Undecodable};
use crate::json::{Lookup, parse_strict};
use crate::reply::{Reply, Terms};

/// How much is read of an error, or of what a server says about itself.
const MAX_SIDE_BYTES: usize = 16 * 1024 * 1024;
const FIRST_WAIT_MS: u32 = 500;
const LONGEST_WAIT_MS: u32 = 60_000;

#[derive(Clone, Debug)]
pub enum Ending {
    Complete,
    TimedOut,
    /// With the host's code for the failure, if it has one.
    Failed(Option<String>),
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "it is returned once for each request, and never stored")]
pub enum Next {
    Send {
        wait_ms: u32,
    },
    /// `Ok(None)` if the call asked for the context window, which is now in [`Call::known`].
    Done(Result<Option<Replied>, BackendError>),
}

#[derive(Debug)]
pub struct Replied {
    pub reply: Reply,
    pub terms: Terms,
    /// The server's 500 for a call that it could not parse, which `reply` stands for.
    pub rejection: Option<BackendError>,
}

pub struct Call {
    config: Config,
    pub known: Known,
    /// Without one, the call asks for the context window.
    question: Option<Question>,
    probes: &'static [Probe],
    transport_retries: u32,
    trip: RoundTrip,
}

#[derive(Default)]
struct RoundTrip {
    request: Option<HttpRequest>,
    expected: Option<Expected>,
    status: Option<u16>,
    retry_after: Option<f64>,
    /// For a chat that was accepted. Any other body is gathered.
    decoder: Option<Decoder>,
    body: Vec<u8>,
}

impl Call {
    pub fn new(config: Config, mut known: Known, question: Option<Question>) -> Self {
        let probes = match &question {
            Some(question) => {
                Probe::before_chat(&config, &known, question.chat.root().at("tools").items().next().is_some())
            }
            None => {
                known.window = config.context_length;
                Probe::for_window(&config)
            }
        };
        Self { config, known, question, probes, transport_retries: 0, trip: RoundTrip::default() }
    }

    /// Makes the next request ready.
    pub fn start(&mut self) -> Next {
        self.send(0)
    }

    fn send(&mut self, wait_ms: u32) -> Next {
        let (request, expected) = match (self.probes.first(), &self.question) {
            (Some(probe), _) => (probe.request(&self.config), None),
            (None, None) => return Next::Done(Ok(None)),
            (None, Some(question)) => match prepare(question, &self.config, &self.known) {
                Ok((request, expected)) => (request, Some(expected)),
                Err(why) => return Next::Done(Err(self.config.unsendable(&why))),
            },
        };
        self.trip = RoundTrip { request: Some(request), expected, ..RoundTrip::default() };
        Next::Send { wait_ms }
    }

    /// Whether the request that is under way puts the question itself, and is no probe.
    pub fn is_asking(&self) -> bool {
        self.trip.expected.is_some()
    }

    /// From now on, a failure that may pass is tried again, up to `limit` times in all.
    pub fn allow_transport_retries(&mut self, limit: u32) {
        self.config.transport_retries = limit;
    }

    /// Once after each [`Next::Send`].
    pub fn request(&mut self) -> Option<HttpRequest> {
        self.trip.request.take()
    }

    /// `retry_after` is in seconds.
    pub fn open(&mut self, status: u16, retry_after: Option<f64>) {
        let trip = &mut self.trip;
        (trip.status, trip.retry_after) = (Some(status), retry_after);
        if let Some(question) = self.question.as_ref().filter(|_| trip.expected.is_some() && is_success(status)) {
            let keeps_source = question.relay.is_some_and(|relay| relay.is_same_protocol);
            trip.decoder = Some(Decoder::new(self.config.wire(), question.is_streamed, keeps_source));
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<Delta> {
        let Some(decoder) = &mut self.trip.decoder else {
            self.trip.body.extend_from_slice(bytes);
            return Vec::new();
        };
        decoder.push(bytes)
    }

    /// The rest of the body need not be read.
    pub fn has_enough(&self) -> bool {
        self.trip.decoder.as_ref().map_or(self.trip.body.len() > MAX_SIDE_BYTES, Decoder::is_over)
    }

    /// Returns the last deltas too.
    pub fn close(&mut self, ending: Ending) -> (Next, Vec<Delta>) {
        let RoundTrip { expected, status, retry_after, decoder, body, .. } = std::mem::take(&mut self.trip);
        let body = String::from_utf8_lossy(&body);
        let next = match (ending, status, decoder, expected) {
            (Ending::TimedOut, ..) => Next::Done(Err(self.config.timed_out())),
            (Ending::Failed(code), None, ..) => self.retry_or_fail(self.config.unreachable(code.as_deref()), None),
            (_, None, ..) => Next::Done(Err(self.config.unreachable(None))),
            (ending, Some(status), Some(decoder), Some(expected)) => {
                return self.decoded(decoder, status, &ending, &expected);
            }
            (_, Some(status), _, Some(expected)) => self.refused(status, &body, retry_after, &expected),
            (_, Some(status), _, None) => self.probed(status, &body),
        };
        (next, Vec::new())
    }

    fn probed(&mut self, status: u16, body: &str) -> Next {
        let (probe, tree) = (self.probes[0], parse_strict(body).ok().filter(|_| is_success(status)));
        self.probes = &self.probes[1..];
        if let Some(tree) = &tree {
            if probe == Probe::Props && tree.root().at("role").is("router") && self.config.model.is_some() {
                self.probes = &[Probe::RoutedProps];
                return self.send(0);
            }
            probe.learn(tree.root(), &self.config, &mut self.known);
        }
        let takes_tools = self.known.takes_tools;
        // A router's next request may be for another model.
        self.known.takes_tools &= probe != Probe::RoutedProps;
        let error = match (probe, &self.question, tree) {
            (_, None, Some(_)) if self.known.window.is_some() => return Next::Done(Ok(None)),
            (Probe::Props | Probe::RoutedProps, Some(_), Some(_)) if !takes_tools => {
                self.config.no_tool_support(400, "")
            }
            (.., Some(_)) => return self.send(0),
            // Behind a gateway there may be no such route. If anything is wrong, the chat will show it.
            (Probe::Props, Some(_), None) => {
                self.known.takes_tools = status == 404;
                return self.send(0);
            }
            (Probe::RoutedProps, Some(_), None) => return self.send(0),
            _ if is_success(status) => self.config.undecodable(status, &Undecodable::Foreign(body.to_owned())),
            _ => self.config.refusal(status, body),
        };
        Next::Done(Err(error))
    }

    fn decoded(&mut self, decoder: Decoder, status: u16, ending: &Ending, expected: &Expected) -> (Next, Vec<Delta>) {
        let (mut reply, deltas) = match decoder.finish() {
            Ok(decoded) => decoded,
            Err(why) => {
                let why = match why {
                    Undecodable::Foreign(_) if matches!(ending, Ending::Failed(_)) => Undecodable::Unfinished,
                    why => why,
                };
                let error = self.config.undecodable(status, &why);
                let rejected =
                    if let Undecodable::Error(body) = &why { self.rejected(&error, body, expected) } else { None };
                return (Next::Done(rejected.ok_or(error).map(Some)), Vec::new());
            }
        };
        // An Ollama that ignores `truncate` cuts the prompt to exactly its window.
        let window = self.known.window.or(self.config.context_length);
        let may_cut = matches!(self.config.backend, Backend::Ollama | Backend::OpenAi);
        let question = self.question.as_ref().expect("only a question's reply is decoded");
        mark_cut_call(&mut reply, expected, self.config.wire(), &question.tools);
        mark_swallowed_call(&mut reply, expected, self.config.backend, question.relay.is_some());
        let result = match reply.usage {
            Some(usage) if may_cut && Some(usage.prompt_tokens) == window => Err(self.config.overflow(400, window, "")),
            _ => Ok(Some(Replied { reply, terms: expected.terms.clone(), rejection: None })),
        };
        (Next::Done(result), deltas)
    }

    fn refused(&mut self, status: u16, body: &str, retry_after: Option<f64>, expected: &Expected) -> Next {
        let error = self.config.refusal(status, body);
        if let Some(rejected) = self.rejected(&error, body, expected) {
            return Next::Done(Ok(Some(rejected)));
        }
        match (error.reason, &mut self.question) {
            (Reason::NoThinkingSupport, _) if !expected.is_thinking_asked_for && !self.known.cannot_think => {
                self.known.cannot_think = true;
            }
            // Servers differ in the schemas and choices that they can enforce, and the retry is of use without.
            (Reason::BadRequest | Reason::ServerError, Some(question)) if expected.is_constrained => {
                question.constraint = None;
            }
            _ if matches!(status, 408 | 409 | 429 | 500..) => return self.retry_or_fail(error, retry_after),
            _ => return Next::Done(Err(error)),
        }
        self.send(0)
    }

    /// `body` is as it came, since an error's copy has the key taken out, which may stand in the call too.
    fn rejected(&self, error: &BackendError, body: &str, expected: &Expected) -> Option<Replied> {
        let reply = rejected_reply(body, self.config.backend).filter(|_| error.status == 500 && expected.has_tools)?;
        Some(Replied { reply, terms: expected.terms.clone(), rejection: Some(error.clone()) })
    }

    fn retry_or_fail(&mut self, error: BackendError, retry_after: Option<f64>) -> Next {
        let backing_off = FIRST_WAIT_MS << self.transport_retries.min(4);
        let wait_ms = retry_after.map_or(backing_off, |seconds| (seconds * 1000.0) as u32);
        if self.transport_retries >= self.config.transport_retries || wait_ms > LONGEST_WAIT_MS {
            return Next::Done(Err(error));
        }
        self.transport_retries += 1;
        self.send(wait_ms)
    }
}

fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}
