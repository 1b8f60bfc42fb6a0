//! One pass over the text, from left to right. The outermost call owns its span.

use super::cursor::Cursor;
use super::dialects::{END_OF_TURN, OPENERS, OTHER_CLOSERS, QUOTATIONS};
use super::lead::Lead;
use super::piece::{Body, Piece, RawCall};
use super::readers::{self, Read, dsml_closer, is_code_tag, name_before};
use super::{Finish, Toolbox};
use crate::json::{Peek, Source, is_space};
use crate::repair::reasoning::{BLOCKS, HARMONY_END, MENTION_BYTES, is_mention, lone_closer_in};

/// The bytes that a marker can start with.
const NOTABLE: [bool; 256] = {
    let mut notable = [false; 256];
    let mut row = 0;
    while row < OPENERS.len() {
        notable[OPENERS[row].marker.as_bytes()[0] as usize] = true;
        row += 1;
    }
    notable["◁".as_bytes()[0] as usize] = true;
    notable
};

/// Up to this many held-back bytes, each chunk is looked at. Past it, only each further quarter.
const EAGER_BYTES: usize = 256;

/// It borrows no text, so the caller's buffer can grow between calls.
#[derive(Default)]
pub struct Scanner {
    pub(super) at: usize,
    /// Where the prose that is not yet among the pieces starts.
    prose_start: usize,
    pub(super) pieces: Vec<Piece>,
    reasoning: Option<Block>,
    enclosure: Enclosure,
    /// How long the text has to be before a reading that starved is worth another try.
    retry_at: usize,
    /// How many bytes have been scanned twice. Past the length of the text, none is again.
    rescanned: usize,
    pub(super) lead: Lead,
    /// Where an opener ends the text, if it is markup although no call was cut there.
    pub(super) dangling: Option<usize>,
    /// In reasoning too.
    pub(super) has_read_call: bool,
}

#[derive(Clone, Copy)]
struct Block {
    start: usize,
    first_piece: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Enclosure {
    #[default]
    None,
    /// A fence that may hold calls.
    DataFence,
    /// A fence that opened with a call, so its closer is markup.
    CallFence,
    CodeFence,
    /// A Harmony message with no recipient.
    Message,
}

impl Scanner {
    /// For text that is reasoning from its first byte.
    pub(super) fn in_reasoning() -> Self {
        Self { reasoning: Some(Block { start: 0, first_piece: 0 }), ..Self::default() }
    }

    /// Reads on in `text`, which is all that has arrived so far. The total work is linear, however it is split.
    pub fn advance(&mut self, text: &str, tools: &Toolbox) {
        if text.len() >= self.retry_at
            && self
                .scan(Cursor { source: Source { text, complete: false }, at: 0, tools, finish: Finish::Unknown })
                .is_err()
        {
            let held = text.len() - self.at;
            self.retry_at = text.len() + if held > EAGER_BYTES { held / 4 } else { 0 };
        }
    }

    pub(super) fn is_in_lead(&self) -> bool {
        self.lead.is_open(self.reasoning.is_some())
    }

    /// Adds the prose so far to the lead. A last word that may be a tool's name stays out, as a marker may follow.
    pub(super) fn extend_lead(&mut self, text: &str, tools: &Toolbox) {
        let word = name_before(text, self.at).max(self.prose_start);
        let is_followed = text[..self.at].ends_with(is_space) && text[self.at..].starts_with(char::is_alphanumeric);
        let is_held = !is_followed && tools.may_start_name(&text[word..self.at]);
        self.add_to_lead(text, if is_held { word } else { self.at });
    }

    pub(super) fn add_to_lead(&mut self, text: &str, end: usize) {
        if self.is_in_lead() {
            self.lead.add(text, self.prose_start..end);
        }
    }

    fn end_lead(&mut self, text: &str, end: usize) {
        self.add_to_lead(text, end);
        if self.is_in_lead() {
            self.lead.end = Some(end);
        }
    }

    /// Takes bytes that it was waiting on for prose.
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

    pub(super) fn into_pieces(mut self, text: &str, tools: &Toolbox, finish: Finish) -> Vec<Piece> {
        self.complete(text, tools, finish);
        self.pieces
    }

    fn scan(&mut self, cursor: Cursor) -> Peek<()> {
        let bytes = cursor.source.bytes();
        // Most of the letters that start a marker are inside a word.
        let is_notable = |at: usize| {
            NOTABLE[usize::from(bytes[at])]
                && !(at > 0 && bytes[at].is_ascii_alphabetic() && bytes[at - 1].is_ascii_alphabetic())
        };
        loop {
            self.at += (self.at..bytes.len()).take_while(|&at| !is_notable(at)).count();
            if self.at == bytes.len() {
                return Ok(());
            }
            self.visit(cursor.moved_to(self.at))?;
        }
    }

    /// Like a step of the parser, it changes nothing until it has seen all that it needs.
    fn visit(&mut self, mut cursor: Cursor) -> Peek<()> {
        let start = cursor.at;
        let is_tag = cursor.sees_any(&["<", "[", "◁"])?;
        if is_tag && (self.reasoning_marker(cursor)? || self.other_token(cursor)?) {
            return Ok(());
        }
        let may_be_call = match self.enclosure {
            Enclosure::CodeFence => false,
            Enclosure::Message => cursor.sees_any(&["<|start|>", "<|channel|>"])?,
            Enclosure::DataFence | Enclosure::CallFence
                if cursor.sees("```")? && cursor.moved_to(start + 3).ends_line()? =>
            {
                false
            }
            _ => !is_quoted_or_code(cursor),
        };
        match if may_be_call { readers::read_at(cursor, self.prose_start)? } else { Read::Nothing } {
            Read::Calls(calls, end) => self.take_calls(cursor, calls, end)?,
            Read::Prose(end) => {
                if cursor.sees("```")? && !cursor.sees("```tool_code")? {
                    self.enclosure = Enclosure::DataFence;
                }
                self.at = self.swallowed_closer(cursor, end).unwrap_or(end);
            }
            Read::Message { end, is_reasoning } => {
                self.close_open_reasoning(cursor.text(), start);
                self.push(cursor.text(), start, end, Piece::Markup);
                self.enclosure = Enclosure::Message;
                self.reasoning = is_reasoning.then_some(Block { start: end, first_piece: self.pieces.len() });
            }
            Read::Dangling if self.is_cut_call(cursor) => {
                let end = cursor.text().len();
                self.push(cursor.text(), start, end, Piece::Call(RawCall::new("unknown", start..end, None, Body::Cut)));
            }
            Read::Dangling if self.dangling.is_none() && (cursor.starts_line() || self.has_read_call) => {
                self.end_lead(cursor.text(), start);
                self.dangling = Some(start);
            }
            _ if cursor.sees("`")? => self.backticks(cursor)?,
            _ => self.at = start + cursor.take_while(1, |_| true)?.len(),
        }
        Ok(())
    }

    /// Whether a marker that ends the text is the start of a call. Some models end a call with its opener.
    fn is_cut_call(&self, marker: Cursor) -> bool {
        let follows_call = || self.pieces.iter().any(|piece| matches!(piece, Piece::Call(_)));
        match marker.finish {
            Finish::Interrupted => true,
            Finish::Unknown => marker.starts_line() && !follows_call(),
            Finish::Stopped => false,
        }
    }

    fn end_prose(&mut self, text: &str, end: usize) {
        self.add_to_lead(text, end);
        if self.prose_start < end {
            self.pieces.push(Piece::Prose(self.prose_start..end));
        }
    }

    fn push(&mut self, text: &str, start: usize, end: usize, piece: Piece) {
        if matches!(piece, Piece::Call(_)) {
            self.end_lead(text, start);
            self.has_read_call = true;
        }
        self.end_prose(text, start);
        self.pieces.push(piece);
        (self.at, self.prose_start) = (end, end);
    }

    fn reasoning_marker(&mut self, cursor: Cursor) -> Peek<bool> {
        let start = cursor.at;
        let is_marker = |marker: &str| {
            let mut after = cursor;
            Ok(after.eat(marker)?
                && after
                    .source
                    .byte(after.at + MENTION_BYTES - 1)
                    .map(|_| !is_mention(after.text(), start..after.at))?)
        };
        for (opener, closer) in BLOCKS.into_iter().filter(|(_, closer)| *closer != HARMONY_END) {
            if self.reasoning.is_none() && self.enclosure == Enclosure::None && is_marker(opener)? {
                self.push(cursor.text(), start, start + opener.len(), Piece::Markup);
                self.lead.end = self.lead.end.or(self.lead.span.as_ref().map(|_| start));
                self.reasoning = Some(Block { start: self.at, first_piece: self.pieces.len() });
                return Ok(true);
            }
            // A fence that reasoning left open does not hide its end, but one in the answer may quote it.
            let is_quoted = match self.enclosure {
                _ if self.reasoning.is_some() => false,
                Enclosure::None => false,
                Enclosure::DataFence | Enclosure::CallFence => !cursor.starts_line(),
                Enclosure::CodeFence | Enclosure::Message => true,
            };
            if !is_quoted && (is_marker(closer)? || (self.reasoning.is_some() && cursor.sees(closer)?)) {
                self.close_reasoning(cursor.text(), start, start + closer.len());
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn other_token(&mut self, mut cursor: Cursor) -> Peek<bool> {
        let start = cursor.at;
        // In an answer, </s> is HTML unless it ends the text.
        if cursor.eat_any(END_OF_TURN)?
            && (&cursor.text()[start..cursor.at] != "</s>" || cursor.after_blanks()?.is_at_end()?)
        {
            if self.enclosure == Enclosure::Message {
                self.close_open_reasoning(cursor.text(), start);
                self.enclosure = Enclosure::None;
            }
            self.push(cursor.text(), start, cursor.at, Piece::Markup);
            return Ok(true);
        }
        cursor.at = start;
        for (opener, closer) in QUOTATIONS {
            if cursor.sees(opener)?
                && (cursor.starts_line()
                    || cursor.moved_to(start + opener.len()).after_blanks()?.sees_any(&["{", "["])?)
            {
                cursor.seek(closer)?;
                self.at = self.swallowed_closer(cursor.moved_to(start), cursor.at).unwrap_or(cursor.at);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn close_open_reasoning(&mut self, text: &str, at: usize) {
        if self.reasoning.is_some() {
            self.close_reasoning(text, at, at);
        }
    }

    /// With no block open, the opener was in the prompt, and all since the last block is reasoning.
    fn close_reasoning(&mut self, text: &str, end: usize, resume: usize) {
        self.end_prose(text, end);
        let Block { start, first_piece } = self.reasoning.take().unwrap_or_else(|| {
            let last = self.pieces.iter().enumerate().rev().find_map(|(index, piece)| match piece {
                Piece::Reasoning { span, .. } => Some((index + 1, span.end)),
                _ => None,
            });
            let (first_piece, after) = last.unwrap_or((0, 0));
            Block {
                start: lone_closer_in(text, after..end)
                    .filter(|closer| closer.start == after)
                    .map_or(after, |closer| closer.end),
                first_piece,
            }
        });
        let mut final_calls = Vec::new();
        for piece in self.pieces.drain(first_piece..) {
            match piece {
                Piece::Call(call) => final_calls.push(call),
                Piece::Prose(span) if !text[span.clone()].chars().all(is_space) => final_calls.clear(),
                _ => {}
            }
        }
        // Plain JSON in reasoning is a thought. A call that is faulty there is not one that was made.
        if !final_calls.iter().all(|call| call.is_complete() && is_native(call, text)) {
            final_calls.clear();
        }
        self.prose_start = end;
        self.enclosure = Enclosure::None;
        self.push(text, end, resume, Piece::Reasoning { span: start..end, final_calls });
    }

    /// In reasoning, a draft that was never finished runs over the closer. Gives the closer's place.
    fn swallowed_closer(&mut self, from: Cursor, end: usize) -> Option<usize> {
        let text = from.text();
        let closer = match self.enclosure {
            Enclosure::Message => text[from.at..end].find(HARMONY_END).map(|offset| from.at + offset),
            _ => lone_closer_in(text, from.at..end).map(|closer| closer.start),
        };
        // Counted against the text up to here, so that the answer does not depend on how much more has arrived.
        let closer =
            closer.filter(|&closer| self.reasoning.is_some() && closer > from.at && self.rescanned <= 2 * end)?;
        self.rescanned += end - closer;
        Some(closer)
    }

    fn take_calls(&mut self, opener: Cursor, calls: Vec<RawCall>, end: usize) -> Peek<()> {
        let text = opener.text();
        let start = calls[0].span.start;
        let opens_fence = opener.sees("```")? && !opener.sees("```tool_code")?;
        let is_in_fence = opens_fence || self.enclosure == Enclosure::CallFence;
        let (mut resume, closes_fence) = pass_closers(opener.moved_to(end), is_in_fence)?;
        // What follows a ReAct action is the model's invention.
        if calls[0].dialect == "react" && self.reasoning.is_none() {
            let rest = start..opener.source.at_end(text.len())?;
            resume = lone_closer_in(text, resume..rest.end).map_or(rest.end, |closer| closer.start);
        }
        let stands_alone = |closer: std::ops::Range<usize>| {
            text[..closer.start].ends_with('\n') && text[closer.end..].starts_with('\n')
        };
        let is_draft =
            !calls.iter().all(RawCall::is_complete) || lone_closer_in(text, start..end).is_some_and(stands_alone);
        if is_draft && let Some(closer) = self.swallowed_closer(opener, end) {
            self.at = closer;
            return Ok(());
        }
        // A stream has not held back a word that is no tool's name.
        if start < opener.at && !opener.tools.may_start_name(&text[start..opener.at]) {
            self.add_to_lead(text, opener.at);
        }
        for call in calls {
            self.push(text, call.span.start.max(self.prose_start).min(resume), resume, Piece::Call(call));
        }
        self.enclosure = match self.enclosure {
            _ if is_in_fence && !closes_fence => Enclosure::CallFence,
            Enclosure::DataFence => Enclosure::DataFence,
            _ => Enclosure::None,
        };
        Ok(())
    }

    /// A fence, or a code span. A span within a sentence is quoted, whatever it holds.
    fn backticks(&mut self, mut cursor: Cursor) -> Peek<()> {
        let opener = cursor;
        if let Some(tag) = cursor.fence()? {
            if self.enclosure == Enclosure::CallFence {
                self.push(cursor.text(), opener.at, cursor.at, Piece::Markup);
            }
            self.enclosure = match self.enclosure {
                Enclosure::None if opener.starts_line() || !tag.is_empty() => {
                    if is_code_tag(tag) {
                        Enclosure::CodeFence
                    } else {
                        Enclosure::DataFence
                    }
                }
                Enclosure::CodeFence if !opener.starts_line() && !cursor.ends_line()? => Enclosure::CodeFence,
                Enclosure::Message => Enclosure::Message,
                _ => Enclosure::None,
            };
            self.at = cursor.at;
            return Ok(());
        }
        let marks = cursor.take_while(2, |c| c == '`')?;
        let inside = cursor.at;
        cursor.take_while(usize::MAX, |c| c != '`' && c != '\n')?;
        let is_span = cursor.eat(marks)? && !(opener.starts_line() && cursor.ends_line()?);
        self.at = if is_span { cursor.at } else { inside };
        Ok(())
    }
}

fn is_native(call: &RawCall, text: &str) -> bool {
    let is_bare_list = call.dialect == "pythonic" && text[call.span.clone()].starts_with('[');
    !matches!(call.dialect, "json-bare" | "json-fenced" | "react") && !is_bare_list
}

/// `"<tool_call>`, `x = {` and `f({` are quoted, or are code.
fn is_quoted_or_code(cursor: Cursor) -> bool {
    let before = &cursor.text()[..cursor.at];
    let is_bracket = cursor.rest().starts_with(['{', '[']) && !cursor.rest().starts_with("[T");
    let opens_quote = before
        .strip_suffix(['"', '\''])
        .is_some_and(|earlier| earlier.is_empty() || earlier.ends_with([' ', '(', '=', '\n']));
    (opens_quote && cursor.at > 1) || (is_bracket && before.trim_end_matches(' ').ends_with(['=', '(']))
}

/// Where the closers after a call end, and whether the fence round it is among them.
fn pass_closers(mut cursor: Cursor, is_in_fence: bool) -> Peek<(usize, bool)> {
    let mut closes_fence = false;
    loop {
        let mut next = cursor.after_blanks()?;
        let mut is_closer = next.eat_any(OTHER_CLOSERS)? || next.eat_any(&["}", ";"])?;
        for closer in OPENERS.iter().filter_map(|opener| opener.closer) {
            is_closer = is_closer || next.eat(closer)?;
        }
        if !is_closer && let Some(end) = dsml_closer(next)? {
            (is_closer, next.at) = (true, end);
        }
        if !is_closer && is_in_fence && !closes_fence && next.eat("```")? {
            (is_closer, closes_fence) = (true, true);
        }
        if !is_closer {
            return Ok((cursor.at, closes_fence));
        }
        cursor = next;
    }
}
