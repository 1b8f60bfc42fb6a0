//! One model call: any probes that come before it, the chat request itself, and any retries of that request. A probe is
//! a request that asks the server about itself (see `probe.rs`).
//!
//! The host sends the HTTP request from [`Call::request`], and reports the response with `open`, `push` and `close`. It
//! repeats this until it gets [`Next::Done`].

use super::body::{Expected, prepare};
use super::loss::{mark_cut_call, mark_swallowed_call, rejected_reply};
use super::meaning::Meaning;
use super::profile::Probe;
use super::{Backend, BackendError, Config, Held, HttpRequest, Known, Need, Needs, Question, Reason};
use crate::chat::{Carried, Decoder, Delta, ServerError, Undecodable, Verbatim};
use crate::json::{Lookup, parse_strict};
use crate::reply::{Reply, Terms};

/// The most that is read of an error's body, or of the answer to a probe.
const MAX_SIDE_BYTES: usize = 16 * 1024 * 1024;
const FIRST_WAIT_MS: u32 = 500;
const LONGEST_WAIT_MS: u32 = 60_000;

#[derive(Clone, Debug)]
pub enum Ending {
    Complete,
    TimedOut,
    /// The connection failed. This holds the host's error code, such as `ECONNREFUSED`, if there is one.
    Failed(Option<String>),
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "it is returned once for each request, and never stored")]
pub enum Next {
    Send {
        wait_ms: u32,
    },
    /// The call is over. `Ok(None)` means that it only asked for the context window, which is now in [`Call::known`].
    Done(Result<Option<Replied>, BackendError>),
}

#[derive(Debug)]
pub struct Replied {
    pub reply: Reply,
    pub terms: Terms,
    pub held: Held,
    /// Set if the server answered with an error because it could not parse the model's output. `reply` was then rebuilt
    /// from that error.
    pub rejection: Option<BackendError>,
}

pub struct Call {
    config: Config,
    pub known: Known,
    /// The chat to send. If there is none, the call only asks for the context window.
    question: Option<Question>,
    probes: &'static [Probe],
    needs: Needs,
    transport_retries: u32,
    trip: RoundTrip,
}

#[derive(Default)]
struct RoundTrip {
    request: Option<HttpRequest>,
    expected: Option<Expected>,
    status: Option<u16>,
    retry_after: Option<f64>,
    /// Decodes the response to a chat that the server accepted. Any other response is collected in `body`.
    decoder: Option<Decoder>,
    /// Part of the reply has already been passed to the caller, so the request cannot be retried.
    has_deltas: bool,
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
        let needs = Needs::new(known.needs_of(&config));
        Self { config, known, question, probes, needs, transport_retries: 0, trip: RoundTrip::default() }
    }

    /// Prepares the first request.
    pub fn start(&mut self) -> Next {
        self.send(0)
    }

    fn send(&mut self, wait_ms: u32) -> Next {
        let (request, expected) = match (self.probes.first(), &self.question) {
            (Some(probe), _) => (probe.request(&self.config), None),
            (None, None) => return Next::Done(Ok(None)),
            (None, Some(question)) => match self.prepare(question, &self.needs) {
                Ok((request, expected)) => (request, Some(expected)),
                Err(why) => return Next::Done(Err(self.config.unsendable(&why))),
            },
        };
        self.trip = RoundTrip { request: Some(request), expected, ..RoundTrip::default() };
        Next::Send { wait_ms }
    }

    fn prepare(&self, question: &Question, needs: &Needs) -> Result<(HttpRequest, Expected), String> {
        let is_untouched = question.relay.is_some_and(|relay| relay.is_untouched);
        prepare(question, &self.config, &self.known, if is_untouched { &[] } else { &needs.met })
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    /// Whether the current request is the chat itself, and not a probe.
    pub fn is_asking(&self) -> bool {
        self.trip.expected.is_some()
    }

    /// From now on, retries a temporary failure such as a 429, up to `limit` times in all.
    pub fn allow_transport_retries(&mut self, limit: u32) {
        self.config.transport_retries = limit;
    }

    /// The HTTP request to send. Call this once after each [`Next::Send`].
    pub fn request(&mut self) -> Option<HttpRequest> {
        self.trip.request.take()
    }

    /// Reports the response's status. `retry_after` is in seconds.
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
        let deltas = decoder.push(bytes);
        self.trip.has_deltas |= !deltas.is_empty();
        deltas
    }

    /// The text of the current reply so far.
    pub fn text(&self) -> &str {
        self.trip.decoder.as_ref().map_or("", Decoder::text)
    }

    pub fn forget_text(&mut self) {
        self.trip.decoder.iter_mut().for_each(Decoder::forget_text);
    }

    /// Whether the host can stop reading the body.
    pub fn has_enough(&self) -> bool {
        self.trip.decoder.as_ref().map_or(self.trip.body.len() > MAX_SIDE_BYTES, Decoder::is_over)
    }

    /// Reports the end of the response. Returns what to do next, and the reply's last deltas.
    pub fn close(&mut self, ending: Ending) -> (Next, Vec<Delta>) {
        let RoundTrip { expected, status, retry_after, decoder, has_deltas, body, .. } = std::mem::take(&mut self.trip);
        let body = String::from_utf8_lossy(&body);
        let next = match (ending, status, decoder, expected) {
            (Ending::TimedOut, ..) => Next::Done(Err(self.config.timed_out())),
            (Ending::Failed(code), None, ..) => self.retry_or_fail(self.config.unreachable(code.as_deref()), None),
            (_, None, ..) => Next::Done(Err(self.config.unreachable(None))),
            (ending, Some(status), Some(decoder), Some(expected)) => match decoder.finish() {
                Ok((reply, deltas)) => return (Next::Done(self.replied(reply, &expected).map(Some)), deltas),
                Err(ref why @ Undecodable::Error(ref body)) => {
                    let error = self.config.undecodable(status, why);
                    let next = self.recover(error.status, body, &expected, !has_deltas);
                    let next = next.or_else(|| (!has_deltas).then(|| self.unconstrain(&error, &expected))?);
                    next.unwrap_or(Next::Done(Err(error)))
                }
                Err(Undecodable::Foreign(_)) if matches!(ending, Ending::Failed(_)) => {
                    Next::Done(Err(self.config.undecodable(status, &Undecodable::Unfinished)))
                }
                Err(why) => Next::Done(Err(self.config.undecodable(status, &why))),
            },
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
        // A router serves several models, so what holds for this one is not remembered for the next request.
        self.known.takes_tools &= probe != Probe::RoutedProps;
        let error = match (probe, &self.question, tree) {
            (_, None, Some(_)) if self.known.window.is_some() => return Next::Done(Ok(None)),
            (Probe::Props | Probe::RoutedProps, Some(_), Some(_)) if !takes_tools => {
                self.config.no_tool_support(400, "")
            }
            (.., Some(_)) => return self.send(0),
            // A gateway may not have the `/props` route. Go on: if anything is wrong, the chat request will show it.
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

    fn replied(&mut self, mut reply: Reply, expected: &Expected) -> Result<Replied, BackendError> {
        self.remember_needs();
        // An Ollama that ignores `truncate: false` silently cuts the prompt to exactly its window.
        let window = self.known.window.or(self.config.context_length);
        let may_cut = matches!(self.config.backend, Backend::Ollama | Backend::OpenAi);
        if may_cut && reply.usage.is_some_and(|usage| Some(usage.prompt_tokens) == window) {
            return Err(self.config.overflow(400, window, ""));
        }
        let Question { tools, relay, .. } = self.question.as_ref().expect("only a question's reply is decoded");
        mark_cut_call(&mut reply, expected, self.config.wire(), tools);
        mark_swallowed_call(&mut reply, expected, self.config.backend, relay.is_some());
        // A server may want the reasoning sent back in the next request. llmend's own client always keeps it just in
        // case, whereas the proxy adds it to a reply only once the server is known to want it.
        let may_be_needed = relay.is_none() && self.config.backend == Backend::OpenAi && expected.has_tools;
        if !reply.reasoning.is_empty() && (may_be_needed || self.needs.has(Need::ReasoningBack)) {
            let reasoning = Some(Verbatim::made(&reply.reasoning));
            reply.thinking_blocks.extend(Carried { reasoning, ..Carried::default() }.into_block());
        }
        let held = if expected.has_schema { Held::of(&reply) } else { Held::No };
        Ok(Replied { reply, terms: expected.terms.clone(), held, rejection: None })
    }

    fn refused(&mut self, status: u16, body: &str, retry_after: Option<f64>, expected: &Expected) -> Next {
        if let Some(next) = self.recover(status, body, expected, true) {
            return next;
        }
        let error = self.config.refusal(status, body);
        match self.unconstrain(&error, expected) {
            Some(next) => next,
            None if matches!(status, 408 | 409 | 429 | 500..) => self.retry_or_fail(error, retry_after),
            None => Next::Done(Err(error)),
        }
    }

    /// Resends the request without its constraint, if that may have caused `error`. Servers differ in the schemas and
    /// tool choices that they can enforce, and the request is still useful without one.
    fn unconstrain(&mut self, error: &BackendError, expected: &Expected) -> Option<Next> {
        let may_be_cause = expected.is_constrained && matches!(error.reason, Reason::BadRequest | Reason::ServerError);
        self.question.as_mut().filter(|_| may_be_cause)?.constraint = None;
        Some(self.send(0))
    }

    /// Recovers from an error that contains the model's reply, or that says how the request has to change.
    fn recover(&mut self, status: u16, body: &str, expected: &Expected, may_resend: bool) -> Option<Next> {
        let error = ServerError::read(body);
        let meanings = self.config.profile().meanings_of(&error);
        if let Some(reply) = rejected_reply(error, status, *meanings.first()?, expected) {
            self.remember_needs();
            let rejection = Some(self.config.refusal(status, body));
            return Some(Next::Done(Ok(Some(Replied {
                reply,
                terms: expected.terms.clone(),
                held: Held::No,
                rejection,
            }))));
        }
        let asked = meanings.into_iter().filter_map(|it| if let Meaning::Needs(need) = it { Some(need) } else { None });
        self.adapt(self.needs.with(asked).filter(|_| may_resend)?)
    }

    /// Sends the request again, adapted to `needs`, unless that would leave it unchanged.
    fn adapt(&mut self, needs: Needs) -> Option<Next> {
        let question = self.question.as_ref()?;
        let (refused, _) = self.prepare(question, &self.needs).ok()?;
        let (request, expected) = self.prepare(question, &needs).ok().filter(|(request, _)| *request != refused)?;
        self.needs = needs;
        self.trip = RoundTrip { request: Some(request), expected: Some(expected), ..RoundTrip::default() };
        Some(Next::Send { wait_ms: 0 })
    }

    /// Remembers the needs that errors revealed. This waits until an adapted request has succeeded, because an error
    /// may only have matched a wording by quoting the prompt.
    fn remember_needs(&mut self) {
        if !self.needs.learnt.is_empty() {
            self.known.remember(&self.config, &self.needs.met);
        }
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
