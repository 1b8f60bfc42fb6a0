//! The pieces that the scanner has found so far, and the methods that add to them. A call in reasoning never runs,
//! unless the reasoning ends with it.

use std::ops::Range;

use super::batch::Talk;
use super::elements::Elements;
use crate::json::is_space;
use crate::rescue::Toolbox;
use crate::rescue::cursor::{Cursor, name_before};
use crate::rescue::lead::Lead;
use crate::rescue::piece::{MAX_CALLS, Piece, RawCall};
use crate::text::talk::MentionReason;
use crate::text::{self, HARMONY_END, lone_closer_in};

/// The scanner's state. It does not borrow the text, so the caller's buffer can grow between calls.
#[derive(Default)]
pub struct Scanner {
    pub(in crate::rescue) at: usize,
    /// Where the prose that is not yet among the pieces starts.
    pub(super) prose_start: usize,
    pub(in crate::rescue) pieces: Vec<Piece>,
    /// How many of the pieces are calls. It stops at one past the limit.
    pub(super) call_count: usize,
    pub(super) reasoning: Option<Block>,
    pub(super) layout: text::Scanner,
    pub(super) elements: Elements,
    /// The open fence started with a call, so its closer is markup.
    pub(super) is_in_call_fence: bool,
    /// The scanner is inside a Harmony message that is not addressed to a tool.
    pub(super) is_in_message: bool,
    /// How long the text has to be before a scan that starved is worth another try.
    pub(super) retry_at: usize,
    /// How many bytes have been scanned twice. Rescanning stops once this passes twice the text so far.
    pub(super) rescanned: usize,
    pub(in crate::rescue) lead: Lead,
    /// Where an opener ends the text, if it is to be dropped as markup and not reported as a call that was cut off.
    pub(in crate::rescue) dangling: Option<usize>,
    /// A call has been read, even if it was inside reasoning.
    pub(in crate::rescue) has_read_call: bool,
    pub(super) talk: Talk,
    /// Mentions that the model may have meant as calls.
    pub(in crate::rescue) unclear: Vec<RawCall>,
    /// Where calls were read and then turned into prose, and why.
    pub(in crate::rescue) demoted: Vec<(Range<usize>, MentionReason)>,
}

pub struct Block {
    pub(super) start: usize,
    pub(super) first_piece: usize,
}

impl Scanner {
    pub(in crate::rescue) fn is_in_lead(&self) -> bool {
        self.lead.is_open(self.reasoning.is_some())
    }

    /// Adds the prose so far to the lead. A last word that may be a tool's name stays out, as a marker may follow.
    pub(in crate::rescue) fn extend_lead(&mut self, text: &str, tools: &Toolbox) {
        let word = name_before(text, self.at).max(self.prose_start);
        let is_followed = text[..self.at].ends_with(is_space) && text[self.at..].starts_with(char::is_alphanumeric);
        let is_held = !is_followed && tools.may_start_name(&text[word..self.at]);
        self.add_to_lead(text, if is_held { word } else { self.at });
    }

    pub(in crate::rescue) fn add_to_lead(&mut self, text: &str, end: usize) {
        if self.is_in_lead() {
            self.lead.add(text, self.prose_start..end);
        }
    }

    pub(super) fn end_lead(&mut self, text: &str, end: usize) {
        self.add_to_lead(text, end);
        if self.is_in_lead() {
            self.lead.end = Some(end);
        }
    }

    pub(super) fn end_prose(&mut self, text: &str, end: usize) {
        self.add_to_lead(text, end);
        if self.prose_start < end {
            self.pieces.push(Piece::Prose(self.prose_start..end));
        }
    }

    pub(super) fn push(&mut self, text: &str, start: usize, end: usize, piece: Piece) {
        let is_call = matches!(piece, Piece::Call(_));
        if is_call {
            self.end_lead(text, start);
            (self.has_read_call, self.talk.calls_read) = (true, self.talk.calls_read + 1);
        }
        self.end_prose(text, start);
        if !is_call || self.call_count <= MAX_CALLS {
            self.call_count += usize::from(is_call);
            self.pieces.push(piece);
        }
        (self.at, self.prose_start) = (end, end);
    }

    pub(super) fn open_reasoning(&mut self, text: &str, start: usize, end: usize) {
        self.talk = Talk::default();
        self.push(text, start, end, Piece::Markup);
        self.lead.end = self.lead.end.or(self.lead.span.as_ref().map(|_| start));
        self.reasoning = Some(Block { start: end, first_piece: self.pieces.len() });
    }

    /// The end of a Harmony message, or the start of one, closes whatever was open.
    pub(super) fn leave_message(&mut self, text: &str, at: usize) {
        self.talk = Talk::default();
        if self.reasoning.is_some() {
            self.close_reasoning(text, at, at);
        }
        (self.layout, self.is_in_message, self.is_in_call_fence) = Default::default();
    }

    /// Ends a block of reasoning. If none is open, its opener was in the prompt, so everything since the last block was
    /// reasoning.
    pub(super) fn close_reasoning(&mut self, text: &str, end: usize, resume: usize) {
        self.talk = Talk::default();
        self.end_prose(text, end);
        let Block { start, first_piece } = self.reasoning.take().unwrap_or_else(|| {
            let last = self.pieces.iter().enumerate().rev().find_map(|(index, piece)| match piece {
                Piece::Reasoning { span, .. } => Some((index + 1, span.end)),
                _ => None,
            });
            let (first_piece, after) = last.unwrap_or((0, 0));
            let last_closer = lone_closer_in(text, after..end).filter(|closer| closer.start == after);
            Block { start: last_closer.map_or(after, |closer| closer.end), first_piece }
        });
        self.unclear.truncate(self.unclear.partition_point(|call| call.span.start < start));
        let (mut final_calls, has_lost_calls) = (Vec::new(), self.call_count > MAX_CALLS);
        for piece in self.pieces.drain(first_piece..) {
            match piece {
                Piece::Call(call) => {
                    self.call_count -= 1;
                    final_calls.push(call);
                }
                Piece::Prose(span) if !text[span.clone()].chars().all(is_space) => final_calls.clear(),
                _ => {}
            }
        }
        // In reasoning, plain JSON or a broken call is only a draft, so none of these calls may run.
        if has_lost_calls || !final_calls.iter().all(|call| call.is_complete() && call.dialect.has_markup) {
            final_calls.clear();
        }
        self.prose_start = end;
        (self.is_in_message, self.is_in_call_fence) = (false, false);
        self.push(text, end, resume, Piece::Reasoning { span: start..end, final_calls });
    }

    /// The offset of a `</think>` or similar closer, if an unfinished call inside reasoning was read past it.
    pub(super) fn swallowed_closer(&mut self, from: Cursor, end: usize) -> Option<usize> {
        let text = from.text();
        let closer = match self.is_in_message {
            true => text[from.at..end].find(HARMONY_END).map(|offset| from.at + offset),
            false => lone_closer_in(text, from.at..end).map(|closer| closer.start),
        };
        // The limit depends only on the text up to here, so that the result is the same however it was split.
        let closer =
            closer.filter(|&closer| self.reasoning.is_some() && closer > from.at && self.rescanned <= 2 * end)?;
        self.rescanned += end - closer;
        Some(closer)
    }
}
