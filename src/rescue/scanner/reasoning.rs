//! Where reasoning starts and ends. A call in it never runs, unless the reasoning ends with it.

use super::{Block, Scanner};
use crate::json::is_space;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Piece;
use crate::text::{HARMONY_END, lone_closer_in};

impl Scanner {
    pub(super) fn open_reasoning(&mut self, text: &str, start: usize, end: usize) {
        self.push(text, start, end, Piece::Markup);
        self.lead.end = self.lead.end.or(self.lead.span.as_ref().map(|_| start));
        self.reasoning = Some(Block { start: end, first_piece: self.pieces.len() });
    }

    /// The end of a Harmony message, or the start of one, closes whatever was open.
    pub(super) fn leave_message(&mut self, text: &str, at: usize) {
        if self.reasoning.is_some() {
            self.close_reasoning(text, at, at);
        }
        (self.layout, self.is_in_message, self.is_in_call_fence) = Default::default();
    }

    /// With no block open, the opener was in the prompt, and all since the last block is reasoning.
    pub(super) fn close_reasoning(&mut self, text: &str, end: usize, resume: usize) {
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
        if !final_calls.iter().all(|call| call.is_complete() && call.dialect.has_markup) {
            final_calls.clear();
        }
        self.prose_start = end;
        (self.is_in_message, self.is_in_call_fence) = (false, false);
        self.push(text, end, resume, Piece::Reasoning { span: start..end, final_calls });
    }

    /// In reasoning, a draft that was never finished runs over the closer. Gives the closer's place.
    pub(super) fn swallowed_closer(&mut self, from: Cursor, end: usize) -> Option<usize> {
        let text = from.text();
        let closer = match self.is_in_message {
            true => text[from.at..end].find(HARMONY_END).map(|offset| from.at + offset),
            false => lone_closer_in(text, from.at..end).map(|closer| closer.start),
        };
        // Counted against the text up to here, so that the answer does not depend on how much more has arrived.
        let closer =
            closer.filter(|&closer| self.reasoning.is_some() && closer > from.at && self.rescanned <= 2 * end)?;
        self.rescanned += end - closer;
        Some(closer)
    }
}
