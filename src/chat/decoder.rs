//! Decodes a response's body into a [`Reply`], however its bytes are split into chunks.

use std::num::NonZeroUsize;

use sse_core::{SseDecoder, SseEvent};

use super::draft::Draft;
use super::{Delta, anthropic, ollama, openai};
use crate::json::{Lookup, parse_strict};
use crate::reply::Reply;

/// The limit is this high because a stream spends some 200 bytes on each token.
pub const MAX_REPLY_BYTES: usize = 256 * 1024 * 1024;
/// How much of a body that cannot be decoded is kept for the error.
const KEPT_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    OpenAi,
    Ollama,
    Anthropic,
}

impl Wire {
    pub fn route(self) -> &'static str {
        match self {
            Self::OpenAi => "/v1/chat/completions",
            Self::Ollama => "/api/chat",
            Self::Anthropic => "/v1/messages",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecodable {
    /// The body, which is given here, is not a reply in the expected protocol.
    Foreign(String),
    /// The server sent this error object in place of a reply, or of the rest of one.
    Error(String),
    /// The stream stopped before its last event.
    Unfinished,
    TooLarge,
}

enum Framing {
    /// Only whitespace has arrived so far.
    Unknown,
    Whole,
    Lines,
    Events(SseDecoder),
}

pub struct Decoder {
    wire: Wire,
    is_streamed: bool,
    framing: Framing,
    /// Bytes that do not yet make a whole frame. For server-sent events, this keeps the body's first bytes instead, to
    /// report if no event ever comes.
    pending: Vec<u8>,
    received: usize,
    has_frame: bool,
    draft: Draft,
    failure: Option<Undecodable>,
}

impl Decoder {
    /// `keeps_source` keeps the server's own JSON, for a reply that will be passed on in the same protocol.
    pub fn new(wire: Wire, is_streamed: bool, keeps_source: bool) -> Self {
        let (framing, draft) = (Framing::Unknown, Draft::new(keeps_source));
        Self { wire, is_streamed, framing, pending: Vec::new(), received: 0, has_frame: false, draft, failure: None }
    }

    /// The reply's text so far.
    pub fn text(&self) -> &str {
        &self.draft.reply.content
    }

    /// Discards the text so far, to save memory. The finished reply will have only the text that comes after this.
    pub fn forget_text(&mut self) {
        self.draft.reply.content.clear();
    }

    /// Whether the outcome is settled, so that further bytes cannot change it.
    pub fn is_over(&self) -> bool {
        self.draft.is_over || self.failure.is_some()
    }

    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<Delta> {
        self.received += bytes.len();
        if self.received > MAX_REPLY_BYTES {
            self.failure.get_or_insert(Undecodable::TooLarge);
        }
        if matches!(self.framing, Framing::Unknown) {
            // The bytes of a byte order mark count as blanks.
            let start =
                bytes.iter().position(|byte| !byte.is_ascii_whitespace() && !"\u{feff}".as_bytes().contains(byte));
            bytes = &bytes[start.unwrap_or(bytes.len())..];
            self.framing = bytes.first().map_or(Framing::Unknown, |&first| self.framing_for(first));
        }
        if !self.is_over() {
            self.frames(bytes).iter().for_each(|frame| self.read(frame));
        }
        std::mem::take(&mut self.draft.deltas)
    }

    /// Picks the framing from the first byte, because some servers ignore `stream` and send a whole reply.
    fn framing_for(&self, first_byte: u8) -> Framing {
        match (self.is_streamed, self.wire, first_byte) {
            (true, Wire::Ollama, b'{') => Framing::Lines,
            (false, ..) | (_, Wire::Ollama, _) | (.., b'{') => Framing::Whole,
            _ => Framing::Events(SseDecoder::with_limit(NonZeroUsize::MAX)),
        }
    }

    fn frames(&mut self, mut bytes: &[u8]) -> Vec<String> {
        match &mut self.framing {
            Framing::Events(events) => {
                let room = if self.has_frame { 0 } else { KEPT_BYTES.saturating_sub(self.pending.len()) };
                self.pending.extend(bytes.iter().take(room));
                let data = |event| if let Ok(SseEvent::Message(message)) = event { Some(message.data) } else { None };
                std::iter::from_fn(|| events.next(&mut bytes)).filter_map(data).collect()
            }
            Framing::Lines if bytes.contains(&b'\n') => {
                let end = memchr::memrchr(b'\n', bytes).unwrap_or_default();
                self.pending.extend_from_slice(&bytes[..end]);
                let lines = std::mem::replace(&mut self.pending, bytes[end..].to_vec());
                String::from_utf8_lossy(&lines).lines().map(str::to_owned).collect()
            }
            _ => {
                self.pending.extend_from_slice(bytes);
                Vec::new()
            }
        }
    }

    fn read(&mut self, frame: &str) {
        let frame = frame.trim();
        if self.is_over() || frame.is_empty() {
            return;
        }
        self.has_frame = true;
        if frame == "[DONE]" {
            return self.draft.is_over = true;
        }
        let foreign = || Some(Undecodable::Foreign(frame.chars().take(KEPT_BYTES).collect()));
        let Ok(tree) = parse_strict(frame) else { return self.failure = foreign() };
        let (root, is_whole) = (tree.root(), matches!(self.framing, Framing::Whole));
        if root.at("error").is_some() || root.at("object").is("error") {
            return self.failure = Some(Undecodable::Error(frame.to_owned()));
        }
        // OpenRouter puts the error in a choice when the server behind it fails part way.
        if let Some(choice) = root.at("choices").items().find(|choice| choice.at("error").is_some()) {
            return self.failure = Some(Undecodable::Error(choice.json().to_owned()));
        }
        let is_understood = match (self.wire, is_whole) {
            (Wire::OpenAi, _) => openai::read(root, is_whole, &mut self.draft),
            // A server that imitates Ollama may answer in OpenAI's format on every route.
            (Wire::Ollama, true) if root.at("choices").is_some() => openai::read(root, true, &mut self.draft),
            (Wire::Ollama, _) => ollama::read(root, &mut self.draft),
            (Wire::Anthropic, true) => anthropic::read_whole(root, &mut self.draft),
            (Wire::Anthropic, false) => return anthropic::read_event(root, &mut self.draft),
        };
        match (is_whole, is_understood) {
            (true, true) => self.draft.is_over = true,
            (true, false) => self.failure = foreign(),
            // A gateway may add events of its own to a stream, so ignore those that are not understood.
            (false, _) => {}
        }
    }

    /// Call this when the body has ended. Returns the reply, and its last deltas.
    pub fn finish(mut self) -> Result<(Reply, Vec<Delta>), Undecodable> {
        let rest = String::from_utf8_lossy(&std::mem::take(&mut self.pending)).into_owned();
        match self.framing {
            // Ollama streams by default, and a gateway may have dropped `stream: false`.
            Framing::Whole if self.wire == Wire::Ollama && rest.contains("}\n{") => {
                self.framing = Framing::Lines;
                rest.lines().for_each(|line| self.read(line));
            }
            Framing::Whole => self.read(&rest),
            Framing::Lines if parse_strict(&rest).is_ok() => self.read(&rest),
            Framing::Events(_) if rest.starts_with('<') && !self.has_frame => return Err(Undecodable::Foreign(rest)),
            Framing::Unknown if !self.is_streamed => return Err(Undecodable::Foreign(rest)),
            _ => {}
        }
        // Some OpenAI-compatible servers never send `[DONE]`.
        let is_finished = self.draft.is_over || (self.wire == Wire::OpenAi && self.draft.reply.finish_reason.is_some());
        match self.failure {
            Some(failure) => Err(failure),
            None if is_finished => Ok(self.draft.finish()),
            None => Err(Undecodable::Unfinished),
        }
    }
}
