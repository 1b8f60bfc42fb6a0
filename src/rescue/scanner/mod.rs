//! The scanner splits a text into prose, calls and reasoning, in one pass from left to right. It can resume as more
//! text arrives. Text inside a call belongs to that call, even if it looks like another.

mod batch;
mod closers;
mod elements;
mod mentions;
mod state;
mod tokens;

pub use state::Scanner;

use super::cursor::Cursor;
use super::dialects::{OPENERS, UNKNOWN};
use super::piece::{Body, Piece, RawCall};
use super::readers::{self, Read, remnant};
use super::{Finish, Toolbox};
use crate::json::{Peek, Source};
use crate::text::talk::QUESTION_MARKS;
use crate::text::{self, HARMONY_END, Mark, THINK_END, code_span, is_quoted_or_code, lone_closer_in, may_start_mark};
use closers::pass_closers;
use state::Block;

/// The bytes that a marker or a question mark can start with.
const NOTABLE: [bool; 256] = {
    let mut notable = [false; 256];
    notable[b';' as usize] = true;
    let mut mark = 0;
    while mark < QUESTION_MARKS.len() {
        notable[QUESTION_MARKS[mark].encode_utf8(&mut [0; 4]).as_bytes()[0] as usize] = true;
        mark += 1;
    }
    let mut row = 0;
    while row < OPENERS.len() {
        notable[OPENERS[row].marker.as_bytes()[0] as usize] = true;
        row += 1;
    }
    notable
};

/// While at most this many bytes are held back, every chunk triggers a new scan. Beyond that, the scanner waits until
/// the held text has grown by a quarter, which keeps the work linear.
const EAGER_BYTES: usize = 256;

impl Scanner {
    /// A scanner for text that is reasoning from its first byte.
    pub(super) fn in_reasoning() -> Self {
        let layout = text::Scanner::in_reasoning(THINK_END);
        Self { reasoning: Some(Block { start: 0, first_piece: 0 }), layout, ..Self::default() }
    }

    /// Continues scanning `text`, which is all that has arrived so far. The total work is linear, however it is split.
    pub fn advance(&mut self, text: &str, tools: &Toolbox) {
        let cursor = Cursor { source: Source { text, complete: false }, at: 0, tools, finish: Finish::Unknown };
        if text.len() >= self.retry_at && self.scan(cursor).is_err() {
            let held = text.len() - self.at;
            self.retry_at = text.len() + if held > EAGER_BYTES { held / 4 } else { 0 };
        }
    }

    /// Treats the next `bytes`, which were held back as a possible call, as prose.
    pub(super) fn skip(&mut self, bytes: usize) {
        (self.at, self.retry_at) = (self.at + bytes, 0);
    }

    pub(super) fn complete(&mut self, text: &str, tools: &Toolbox, finish: Finish) {
        let cursor = Cursor { source: Source { text, complete: true }, at: 0, tools, finish };
        self.scan(cursor).expect("complete text never starves");
        match self.reasoning {
            Some(_) => self.close_reasoning(text, text.len(), text.len()),
            None => self.end_prose(text, text.len()),
        }
    }

    fn scan(&mut self, cursor: Cursor) -> Peek<()> {
        let bytes = cursor.source.bytes();
        // Letters and apostrophes can start a marker, but most are inside a word, where they cannot.
        let is_notable = |at: usize| {
            (NOTABLE[usize::from(bytes[at])] || may_start_mark(bytes[at]))
                && !(at > 0
                    && (bytes[at].is_ascii_alphabetic() || bytes[at] == b'\'')
                    && bytes[at - 1].is_ascii_alphabetic())
        };
        loop {
            self.at += (self.at..bytes.len()).take_while(|&at| !is_notable(at)).count();
            if self.at == bytes.len() {
                return Ok(());
            }
            self.visit(cursor.moved_to(self.at))?;
        }
    }

    /// Handles whatever starts at the cursor. It changes no state until it has seen all the text that it needs, so it
    /// can be run again after starving.
    fn visit(&mut self, mut cursor: Cursor) -> Peek<()> {
        let (text, start) = (cursor.text(), cursor.at);
        // Work on a copy: a fence or reasoning mark counts only if it turns out not to be part of a call.
        let mut beyond = self.layout;
        // Harmony's reader handles its own headers, and inside a Harmony answer no other reasoning starts or ends.
        let mark = if cursor.sees("<|channel|>")? { None } else { beyond.take(cursor.source, start)? };
        if mark.is_none() {
            self.layout = beyond;
        }
        let may_be_call = match mark {
            Some((Mark::OpensReasoning, end)) if !self.is_in_message => {
                self.open_reasoning(text, start, end);
                self.layout = beyond;
                return Ok(());
            }
            Some((Mark::ClosesReasoning, end)) if !self.is_in_message || self.reasoning.is_some() => {
                self.close_reasoning(text, start, end);
                self.layout = beyond;
                return Ok(());
            }
            None if self.other_token(cursor)? => return Ok(()),
            _ if self.is_in_message => cursor.sees_any(&["<|start|>", "<|channel|>"])?,
            Some((Mark::ClosesFence | Mark::Decoration, _)) => false,
            _ => !self.layout.is_in_code() && !is_quoted_or_code(text, start),
        };
        let opens_fence = matches!(mark, Some((Mark::OpensFence, _)));
        match if may_be_call { readers::read_at(cursor, self.prose_start)? } else { Read::Nothing } {
            Read::Calls(calls, end) => {
                // Some readers consume the whole fence, with its closer.
                let stays_open = opens_fence && !text[..end].ends_with(['`', '~']);
                self.take_calls(cursor, calls, end, stays_open.then_some(beyond))?;
            }
            Read::Prose(end) => {
                if opens_fence {
                    (self.layout, self.is_in_call_fence) = (beyond, false);
                }
                self.at = self.swallowed_closer(cursor, end).unwrap_or(end).max(start + 1);
            }
            Read::Message { end, is_reasoning } => {
                self.leave_message(text, start);
                self.push(text, start, end, Piece::Markup);
                self.is_in_message = true;
                if is_reasoning {
                    self.layout = text::Scanner::in_reasoning(HARMONY_END);
                    self.reasoning = Some(Block { start: end, first_piece: self.pieces.len() });
                }
            }
            Read::Dangling if self.is_cut_call(cursor) => {
                let end = text.len();
                self.push(text, start, end, Piece::Call(RawCall::new(UNKNOWN, start..end, None, Body::Cut)));
            }
            Read::Dangling if self.dangling.is_none() && (cursor.starts_line() || self.has_read_call) => {
                self.end_lead(text, start);
                self.dangling = Some(start);
            }
            _ => match mark {
                Some((Mark::ClosesFence, end)) if self.is_in_call_fence => {
                    self.push(text, start, end, Piece::Markup);
                    (self.layout, self.is_in_call_fence) = (beyond, false);
                }
                Some((Mark::OpensFence | Mark::ClosesFence, end)) => {
                    (self.at, self.layout, self.is_in_call_fence) = (end, beyond, false);
                    self.talk.fence_end = if beyond.is_in_fence() { self.talk.fence_end } else { end };
                }
                Some((Mark::Decoration, end)) => self.at = end,
                _ if cursor.sees("`")? => self.at = pass_backticks(cursor)?,
                _ => {
                    self.heed_prose(cursor)?;
                    self.at = start + cursor.take_while(1, |_| true)?.len();
                }
            },
        }
        Ok(())
    }

    /// Whether a marker at the very end of the text starts a call that was cut off. It need not, because some models
    /// end a call by repeating its opener.
    fn is_cut_call(&self, marker: Cursor) -> bool {
        let follows_call = || self.pieces.iter().any(|piece| matches!(piece, Piece::Call(_)));
        match marker.finish {
            Finish::Interrupted(_) => true,
            Finish::Unknown => marker.starts_line() && !follows_call(),
            Finish::Stopped => false,
        }
    }

    /// Adds the calls that a reader found, unless they are only mentioned. If their markup starts with a fence that is
    /// still open, `fenced` is the layout inside that fence.
    fn take_calls(
        &mut self,
        opener: Cursor,
        mut calls: Vec<RawCall>,
        end: usize,
        fenced: Option<text::Scanner>,
    ) -> Peek<()> {
        let text = opener.text();
        let start = calls[0].span.start;
        if let Some(closer) = self.elements.end_of_enclosing(&calls, opener.moved_to(end))? {
            self.at = closer;
            return Ok(());
        }
        let is_in_fence = fenced.is_some() || self.is_in_call_fence;
        let (mut resume, closes_fence) = pass_closers(opener.moved_to(end), is_in_fence)?;
        if !closes_fence && let Some(lost) = remnant(opener.moved_to(resume))? {
            resume = lost.span.end;
            calls.push(lost);
        }
        let batch = self.weigh(opener, &calls, resume, is_in_fence || self.layout.is_in_fence())?;
        if calls[0].dialect.ends_reply && !batch.is_mention() && self.reasoning.is_none() {
            let text_end = opener.source.at_end(text.len())?;
            resume = lone_closer_in(text, resume..text_end).map_or(text_end, |closer| closer.start);
        }
        let stands_alone = |closer: std::ops::Range<usize>| {
            text[..closer.start].ends_with('\n') && text[closer.end..].starts_with('\n')
        };
        let is_draft =
            || !calls.iter().all(RawCall::is_complete) || lone_closer_in(text, start..end).is_some_and(stands_alone);
        if self.reasoning.is_some()
            && is_draft()
            && let Some(closer) = self.swallowed_closer(opener, end)
        {
            self.at = closer;
            return Ok(());
        }
        let calls = self.admit(batch, calls);
        if !calls.is_empty() {
            // The word before the marker names no tool, so a stream has already shown it. Keep it in the lead.
            if start < opener.at && !opener.tools.may_start_name(&text[start..opener.at]) {
                self.add_to_lead(text, opener.at);
            }
            for call in calls {
                self.push(text, call.span.start.max(self.prose_start).min(resume), resume, Piece::Call(call));
            }
            (self.is_in_call_fence, self.is_in_message) = (is_in_fence && !closes_fence, false);
        }
        (self.at, self.layout) = (resume, fenced.unwrap_or(self.layout));
        if closes_fence {
            self.layout.leave_fence();
        }
        Ok(())
    }
}

/// Where the scan continues after backticks that are not a fence. A code span inside a sentence is skipped, whatever it
/// holds, since it is only quoted.
fn pass_backticks(cursor: Cursor) -> Peek<usize> {
    let (end, is_closed) = code_span(cursor.source, cursor.at)?;
    let is_quoted = match is_closed {
        true => !(cursor.starts_line() && cursor.moved_to(end).ends_line()?),
        false => cursor.moved_to(end).is_at_end()? && !cursor.starts_line() && cursor.finish.is_interrupted(),
    };
    Ok(if is_quoted { end } else { cursor.at + 1 + usize::from(cursor.sees("``")?) })
}
