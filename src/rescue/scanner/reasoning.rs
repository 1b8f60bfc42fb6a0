//! Where reasoning starts and ends. A call in it is a rehearsal, unless the reasoning ends with it.

use super::{Block, Enclosure, Scanner};
use crate::json::{Peek, is_space};
use crate::repair::reasoning::{
    BLOCKS, HARMONY_END, MENTION_BYTES, ends_inside, is_mention, lone_closer_in, opens_with,
};
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Piece;

impl Scanner {
    pub(super) fn reasoning_marker(&mut self, cursor: Cursor) -> Peek<bool> {
        let start = cursor.at;
        let is_marker = |marker: &str| {
            let end = start + marker.len();
            Ok(sees_marker(cursor, marker)?
                && cursor.source.byte(end + MENTION_BYTES - 1).map(|_| !is_mention(cursor.text(), start..end))?)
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
            if !is_quoted && (is_marker(closer)? || (self.reasoning.is_some() && sees_marker(cursor, closer)?)) {
                self.close_reasoning(cursor.text(), start, start + closer.len());
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn close_open_reasoning(&mut self, text: &str, at: usize) {
        if self.reasoning.is_some() {
            self.close_reasoning(text, at, at);
        }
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
        self.enclosure = Enclosure::None;
        self.push(text, end, resume, Piece::Reasoning { span: start..end, final_calls });
    }

    /// In reasoning, a draft that was never finished runs over the closer. Gives the closer's place.
    pub(super) fn swallowed_closer(&mut self, from: Cursor, end: usize) -> Option<usize> {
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
}

fn sees_marker(cursor: Cursor, marker: &str) -> Peek<bool> {
    let rest = cursor.rest().as_bytes();
    if ends_inside(rest, marker) { cursor.source.at_end(false) } else { Ok(opens_with(rest, marker)) }
}
