//! Tokens that start no call: the end of a turn, the tokens round an answer, and the tags of the prose itself.

use super::Scanner;
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{AMBIGUOUS_ENDS, END_OF_TURN};
use crate::rescue::piece::Piece;
use crate::rescue::roles::{Markup, Role};
use crate::text::quotation_end;
use crate::text::tag::Style;

impl Scanner {
    /// Whether it has dealt with what stands at the cursor.
    pub(super) fn other_token(&mut self, cursor: Cursor) -> Peek<bool> {
        let (text, start) = (cursor.text(), cursor.at);
        if !cursor.sees_any(&["<", "["])? {
            if self.is_in_message && starts_message(cursor)? {
                self.leave_message(text, start);
            }
            return Ok(false);
        }
        if let Some(end) = end_of_turn(cursor)? {
            if self.is_in_message {
                self.leave_message(text, start);
            }
            self.push(text, start, end, Piece::Markup);
            return Ok(true);
        }
        if let Some(end) = quotation_end(cursor.source, start)? {
            self.at = self.swallowed_closer(cursor, end).unwrap_or(end);
            return Ok(true);
        }
        let Some(tag) = cursor.tag()?.filter(|_| !self.layout.is_in_code()) else { return Ok(false) };
        if frames_answer(cursor, &tag)? {
            self.push(text, start, tag.end, Piece::Markup);
            return Ok(true);
        }
        self.elements.note(cursor, &tag)?;
        Ok(false)
    }
}

/// Muse may write `to=note<|message|>` without ending the message before it.
fn starts_message(mut cursor: Cursor) -> Peek<bool> {
    Ok(cursor.eat("to=")? && !cursor.name()?.is_empty() && cursor.sees("<|message|>")?)
}

fn end_of_turn(mut cursor: Cursor) -> Peek<Option<usize>> {
    let start = cursor.at;
    if !cursor.eat_any(END_OF_TURN)? {
        return Ok(None);
    }
    let is_ambiguous = AMBIGUOUS_ENDS.contains(&&cursor.text()[start..cursor.at]);
    Ok((!is_ambiguous || cursor.after_blanks()?.is_at_end()?).then_some(cursor.at))
}

/// `<|START_RESPONSE|>` and `<|open|>response<|sep|>`, unless a sentence talks about them.
fn frames_answer(cursor: Cursor, tag: &Markup) -> Peek<bool> {
    // Harmony's reader takes its own <|message|>.
    let is_token = tag.style == Style::Spelt || (cursor.sees("<|")? && tag.name != "message");
    let is_in_sentence = || {
        Ok(cursor.text()[..tag.start].ends_with([' ', '"'])
            && cursor.moved_to(tag.end).sees_any(&[" ", "\"", ",", "."])?)
    };
    Ok(tag.role == Role::Answer && is_token && !is_in_sentence()?)
}
