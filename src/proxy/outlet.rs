//! Writes the response to the client. In a stream, some parts of a reply can be forwarded as they arrive. The rest is
//! held back until the whole reply has been checked, because a faulty reply is retried.

use std::sync::Arc;

use crate::chat::openai::REASONING;
use crate::chat::{ApiError, Delta, Writer};
use crate::json::{parse_at, parse_object};
use crate::reply::{ReadCall, Reply};
use crate::rescue::{LiveProse, Toolbox};

/// How much of a reply's text may be streamed to the client before the reply has ended.
#[derive(Clone, Default)]
pub enum Gate {
    /// Nothing is streamed, not even reasoning.
    #[default]
    Shut,
    /// Text is streamed up to the first call that is written in it. The toolbox is needed to recognise a call.
    Prose(Arc<Toolbox>),
    /// All text is streamed.
    Text,
}

/// How the model's reasoning is streamed. What the client should finally get depends on whether the reply has calls,
/// which is known only at its end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Thoughts {
    /// Reasoning is held back until the reply ends.
    #[default]
    Held,
    /// Reasoning is streamed at once, in the same field that the backend used.
    AsGiven,
    /// Reasoning is streamed at once, in the proxy's standard field.
    Live,
    /// Reasoning may have to go at the start of the message's text, so text that follows it is held back too.
    HoldingText,
}

pub struct Outlet {
    writer: Box<dyn Writer>,
    /// The client and the backend both speak Anthropic's Messages API, where blocks of thinking and of server tools can
    /// come between blocks of text. Their order has to be kept.
    has_blocks: bool,
    has_begun: bool,
    out: String,
    flow: Flow,
}

/// The streaming state of one reply. It is reset for each retry.
#[derive(Default)]
struct Flow {
    gate: Gate,
    thoughts: Thoughts,
    prose: LiveProse,
    /// How many bytes of the reply's text have been processed. The decoder holds the text itself until the reply ends.
    seen: usize,
    /// The reply's whole text, once the reply has ended.
    written: String,
    /// The arguments of all the reply's native calls, concatenated.
    arguments: String,
    /// How many bytes of the text, and of the reasoning, the client has been sent.
    text_sent: usize,
    reasoning_sent: usize,
    /// Blocks other than text, as JSON, that are sent only if this reply is the one delivered.
    held: Vec<String>,
}

impl Outlet {
    pub fn new(writer: Box<dyn Writer>, has_blocks: bool) -> Self {
        Self { writer, has_blocks, has_begun: false, out: String::new(), flow: Flow::default() }
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.out)
    }

    pub fn stored_items(&self) -> Vec<(String, String)> {
        self.writer.stored_items()
    }

    pub fn whole(&mut self, reply: &Reply) {
        self.out = self.writer.whole(reply);
    }

    /// Opens the stream, or sends a keep-alive if it is already open.
    pub fn beat(&mut self) {
        match std::mem::replace(&mut self.has_begun, true) {
            true => self.writer.keep_alive(&mut self.out),
            false => self.writer.begin(&mut self.out),
        }
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub fn begin(&mut self) {
        if !self.has_begun {
            self.beat();
        }
    }

    pub fn await_reply(&mut self, gate: Gate, thoughts: Thoughts) {
        self.flow = Flow { gate, thoughts, ..Flow::default() };
    }

    pub fn written(&self) -> &str {
        &self.flow.written
    }

    /// Whether the first native call that the backend streamed is complete, and has arguments that none of `calls` has.
    pub fn has_other_call(&self, calls: &[ReadCall]) -> bool {
        parse_at(&self.flow.arguments, 0).filter(|first| !first.tree.root().is_cut()).is_some_and(|first| {
            !calls.iter().filter_map(|call| parse_object(&call.args)).any(|it| it.root().equals(first.tree.root()))
        })
    }

    pub fn has_sent_text(&self) -> bool {
        self.flow.text_sent > 0
    }

    /// Like `pass`, for the deltas that come when the reply ends. Here `written` is the text before those deltas.
    pub fn pass_last(&mut self, deltas: Vec<Delta>, mut written: String) {
        written.extend(deltas.iter().filter_map(|it| if let Delta::Text(text) = it { Some(&**text) } else { None }));
        self.pass(deltas, &written);
        self.flow.written = written;
    }

    /// Forwards whatever part of `deltas` may be streamed. `written` is the reply's text so far, including theirs.
    pub fn pass(&mut self, deltas: Vec<Delta>, written: &str) {
        for delta in deltas {
            match (delta, &self.flow.gate) {
                (Delta::Text(text), _) => {
                    self.flow.seen += text.len();
                    self.pass_text(&written[..self.flow.seen]);
                }
                // Signed reasoning is only valid with the calls of its own reply. If the reply may be retried, skip the
                // pieces, and hold the finished block (`Signed`) until the end.
                (Delta::SignedPiece(json), _) if self.flow.thoughts == Thoughts::AsGiven => {
                    self.pass_other(&json, written)
                }
                (Delta::SignedPiece(_), _) => {}
                (Delta::Signed(_), _) if self.flow.thoughts == Thoughts::AsGiven => {}
                (Delta::Other(json), Gate::Shut) | (Delta::Signed(json), _) => self.flow.held.push(json),
                (Delta::Other(json), _) => self.pass_other(&json, written),
                (Delta::Call(piece), _) => self.flow.arguments.push_str(&piece),
                (Delta::Reasoning(..), Gate::Shut) => {}
                (Delta::Reasoning(field, text), _) => self.pass_reasoning(field, &text),
            }
        }
    }

    /// Resets the offsets into the text, after the decoder has discarded text that was all sent.
    pub fn forget_text(&mut self) {
        (self.flow.seen, self.flow.text_sent) = (0, 0);
    }

    fn pass_other(&mut self, json: &str, written: &str) {
        if self.has_blocks {
            let seen = &written[..self.flow.seen];
            self.flow.prose.flush(seen);
            self.pass_text(seen);
        }
        self.writer.other(json, &mut self.out);
    }

    fn pass_reasoning(&mut self, field: &str, text: &str) {
        match self.flow.thoughts {
            Thoughts::AsGiven | Thoughts::Live => {
                let field = if self.flow.thoughts == Thoughts::Live { REASONING } else { field };
                self.writer.reasoning(field, text, &mut self.out);
                self.flow.reasoning_sent += text.len();
            }
            Thoughts::HoldingText if !self.has_sent_text() => self.flow.gate = Gate::Shut,
            _ => {}
        }
    }

    fn pass_text(&mut self, written: &str) {
        let flow = &mut self.flow;
        let shown = match &flow.gate {
            Gate::Shut => return,
            Gate::Prose(tools) => flow.prose.advance(written, tools),
            Gate::Text => written,
        };
        let fresh = shown[flow.text_sent..].to_owned();
        if fresh.is_empty() {
            return;
        }
        if flow.text_sent == 0 && flow.reasoning_sent == 0 {
            let inline = flow.prose.reasoning(written);
            if !inline.is_empty() {
                self.pass_reasoning(REASONING, &inline);
            }
        }
        if !matches!(self.flow.gate, Gate::Shut) {
            self.writer.text(&fresh, &mut self.out);
            self.flow.text_sent += fresh.len();
        }
    }

    /// Sends the part of `text`, the current reply's text, that the client does not have yet.
    pub fn complete_text(&mut self, text: &str) {
        self.begin();
        if let Some(rest) = text.get(self.flow.text_sent..).filter(|rest| !rest.is_empty()) {
            self.writer.text(rest, &mut self.out);
            self.flow.text_sent = text.len();
        }
    }

    /// Sends the rest of `reply`, and ends the stream. `sent` is how many bytes of its text the client already got from
    /// an earlier reply that was retried.
    pub fn end(&mut self, reply: &Reply, sent: usize) {
        self.begin();
        std::mem::take(&mut self.flow.held).iter().for_each(|json| self.writer.other(json, &mut self.out));
        self.flow.text_sent = self.flow.text_sent.max(sent);
        let text = &reply.content;
        // If the text has started, finish it first, so that the reasoning does not split it in two.
        if self.has_sent_text() {
            self.complete_text(text);
        }
        if let Some(rest) = reply.reasoning.get(self.flow.reasoning_sent..).filter(|rest| !rest.is_empty()) {
            self.writer.reasoning(REASONING, rest, &mut self.out);
        }
        self.complete_text(text);
        self.writer.end(reply, &mut self.out);
    }

    /// Ends the stream with an error event. If no stream has begun, the host sends an HTTP error instead.
    pub fn fail(&mut self, error: &ApiError) {
        if self.has_begun {
            self.writer.fail(error, &mut self.out);
        }
    }
}
