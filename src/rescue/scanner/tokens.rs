//! Handles tokens that do not start a call: the start and end of a turn, the tokens around an answer or next to a call,
//! and ordinary tags in the prose.

use super::Scanner;
use super::elements::is_closed_nearby;
use crate::json::{Peek, is_space};
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{AMBIGUOUS_ENDS, END_OF_TURN, PLAIN_START_TOKENS};
use crate::rescue::piece::Piece;
use crate::rescue::roles::{Markup, Role};
use crate::text::quotation_end;
use crate::text::tag::Style;

impl Scanner {
    /// Handles such a token at the cursor. Returns whether it was consumed.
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
        if let Some(end) = self.stray_token(cursor, &tag)? {
            self.push(text, start, end, Piece::Markup);
            return Ok(true);
        }
        if let Some(call) = self.lost_call(cursor, &tag)? {
            self.push(text, start, tag.end, Piece::Call(call));
            return Ok(true);
        }
        self.elements.note(cursor, &tag)?;
        Ok(false)
    }

    /// The end of a special token that can be dropped: the header of the model's own turn, or any token next to a call.
    fn stray_token(&self, cursor: Cursor, tag: &Markup) -> Peek<Option<usize>> {
        let is_token = tag.style == Style::Special || cursor.sees_any(PLAIN_START_TOKENS)?;
        // Harmony's reader handles its own headers.
        if !is_token || self.is_in_message || cursor.sees_any(&["<|start|>", "<|channel|>", "<|message|>"])? {
            return Ok(None);
        }
        let header_end = end_of_turn_header(cursor, tag)?;
        if header_end.is_none() && (tag.role != Role::Other || names_tool(cursor, tag)) {
            return Ok(None);
        }
        let end = header_end.unwrap_or(tag.end);
        let follows_markup = cursor.text()[self.prose_start..tag.start].chars().rev().all(is_space);
        let next = cursor.moved_to(end).after_blanks()?;
        let follows_call = follows_markup && self.talk.batch.is_some_and(|batch| !batch.is_mention());
        let is_stray = match next.tag()? {
            _ if follows_markup && header_end.is_some() => true,
            Some(next_tag) if next_tag.opens_call() => {
                !cursor.text()[..tag.start].ends_with(' ') && !is_closed_nearby(tag, next)?
            }
            // A token with a word or a plain tag after it may open a call in unknown markup, which has to be rejected.
            Some(next_tag) => follows_call && next_tag.style == Style::Special,
            None => follows_call && next.is_at_end()?,
        };
        Ok(is_stray.then_some(end))
    }
}

/// Whether the tag names a declared tool, and so attempts a call: `<<note text="hi">>` or `<|zap to="note"|>`.
fn names_tool(cursor: Cursor, tag: &Markup) -> bool {
    let mut names = tag.attributes().map(|attribute| &cursor.text()[attribute.value]).chain([tag.local_name()]);
    names.any(|name| cursor.tools.exact(name).is_some())
}

/// The end of a header for the model's own turn: `<|im_start|>assistant`,
/// `<|start_header_id|>assistant<|end_header_id|>` or `<｜Assistant｜>`.
fn end_of_turn_header(cursor: Cursor, tag: &Markup) -> Peek<Option<usize>> {
    let mut after = cursor.moved_to(tag.end);
    if tag.is_closing || !matches!(tag.role, Role::Other | Role::Answer) {
        return Ok(None);
    }
    if !after.eat_any(&["assistant", "model"])? {
        return Ok((tag.has_word(&["assistant"]) && !is_in_sentence(cursor, tag.end)?).then_some(tag.end));
    }
    Ok(match after.tag()? {
        Some(closer) if closer.style == Style::Special && matches!(closer.role, Role::Other | Role::Separator) => {
            Some(closer.end)
        }
        Some(_) => Some(after.at),
        None => after.ends_line()?.then_some(after.at),
    })
}

/// Whether the token from the cursor to `end` is used as a word in a sentence, and so is only being talked about.
fn is_in_sentence(cursor: Cursor, end: usize) -> Peek<bool> {
    let follows_word = matches!(cursor.text().as_bytes()[..cursor.at].last(), Some(b' ' | b'"'));
    Ok(follows_word && cursor.moved_to(end).sees_any(&[" ", "\"", ",", "."])?)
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
    let may_be_text = is_ambiguous || is_in_sentence(cursor.moved_to(start), cursor.at)?;
    Ok((!may_be_text || cursor.after_blanks()?.is_at_end()?).then_some(cursor.at))
}

/// Whether the tag is a token around the answer, such as `<|START_RESPONSE|>` or `<|open|>response<|sep|>`, and is not
/// just being talked about.
fn frames_answer(cursor: Cursor, tag: &Markup) -> Peek<bool> {
    // Harmony's reader handles its own <|message|>.
    let is_token = tag.style == Style::Spelt || (cursor.sees("<|")? && tag.name != "message");
    Ok(tag.role == Role::Answer && is_token && !is_in_sentence(cursor, tag.end)?)
}
