//! The client's stream: what may go out as it arrives, and what has to wait for the reading of its reply.

use std::sync::Arc;

use crate::chat::openai::REASONING;
use crate::chat::{ApiError, Delta, Writer};
use crate::json::{parse_at, parse_object};
use crate::reply::{ReadCall, Reply};
use crate::rescue::{LiveProse, Toolbox};

/// What is let through of one reply before it has ended.
#[derive(Clone, Default)]
pub enum Gate {
    /// Nothing.
    #[default]
    Shut,
    /// Its text up to the first call to one of these tools.
    Prose(Arc<Toolbox>),
    /// Its text.
    Text,
}

/// When reasoning goes out. That depends on whether the reply has calls, which is known only at its end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Thoughts {
    #[default]
    Held,
    /// It goes out under the backend's own name for it.
    AsGiven,
    Live,
    /// It may go at the start of the message, so the text is held back until that is known.
    HoldingText,
}

pub struct Outlet {
    writer: Box<dyn Writer>,
    /// Both ends speak Messages, where thinking and server tools are blocks that stand between the blocks of text.
    has_blocks: bool,
    has_begun: bool,
    out: String,
    flow: Flow,
}

#[derive(Default)]
struct Flow {
    gate: Gate,
    thoughts: Thoughts,
    prose: LiveProse,
    /// How much of the backend's text has been looked at. The decoder has the only copy until the reply ends.
    seen: usize,
    /// All that text, once the reply has ended.
    written: String,
    /// All the arguments of its calls, one after another.
    arguments: String,
    /// How much has gone out of the text, and of the reasoning.
    text_sent: usize,
    reasoning_sent: usize,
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

    /// Opens the stream, or else shows that it is alive.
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

    /// Whether a whole call has come that is not among `calls`.
    pub fn has_other_call(&self, calls: &[ReadCall]) -> bool {
        parse_at(&self.flow.arguments, 0).filter(|first| !first.tree.root().is_cut()).is_some_and(|first| {
            !calls.iter().filter_map(|call| parse_object(&call.args)).any(|it| it.root().equals(first.tree.root()))
        })
    }

    pub fn has_sent_text(&self) -> bool {
        self.flow.text_sent > 0
    }

    /// For the deltas that come when the reply ends. `written` is its text before them.
    pub fn pass_last(&mut self, deltas: Vec<Delta>, mut written: String) {
        written.extend(deltas.iter().filter_map(|it| if let Delta::Text(text) = it { Some(&**text) } else { None }));
        self.pass(deltas, &written);
        self.flow.written = written;
    }

    /// `written` is all the text that has come, with that of `deltas`.
    pub fn pass(&mut self, deltas: Vec<Delta>, written: &str) {
        for delta in deltas {
            match (delta, &self.flow.gate) {
                (Delta::Text(text), _) => {
                    self.flow.seen += text.len();
                    self.pass_text(&written[..self.flow.seen]);
                }
                // Signed reasoning is of use only with the calls of its own reply, so it waits if that may be retried.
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

    /// All the text so far has gone out, and the decoder no longer has it.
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

    /// Sends what has not gone out of `text`, which is this reply's.
    pub fn complete_text(&mut self, text: &str) {
        self.begin();
        if let Some(rest) = text.get(self.flow.text_sent..).filter(|rest| !rest.is_empty()) {
            self.writer.text(rest, &mut self.out);
            self.flow.text_sent = text.len();
        }
    }

    /// `sent` is how much of the text went out with an earlier reply.
    pub fn end(&mut self, reply: &Reply, sent: usize) {
        self.begin();
        std::mem::take(&mut self.flow.held).iter().for_each(|json| self.writer.other(json, &mut self.out));
        self.flow.text_sent = self.flow.text_sent.max(sent);
        let text = &reply.content;
        // A text is not split in two by its reasoning.
        if self.has_sent_text() {
            self.complete_text(text);
        }
        if let Some(rest) = reply.reasoning.get(self.flow.reasoning_sent..).filter(|rest| !rest.is_empty()) {
            self.writer.reasoning(REASONING, rest, &mut self.out);
        }
        self.complete_text(text);
        self.writer.end(reply, &mut self.out);
    }

    /// Ends a stream that has begun. Before that, the host sends the error as an HTTP status.
    pub fn fail(&mut self, error: &ApiError) {
        if self.has_begun {
            self.writer.fail(error, &mut self.out);
        }
    }
}
