//! What a marker stands in: fences, code spans and quotes, in which it may be only text.

use super::Scanner;
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{OPENERS, OTHER_CLOSERS};
use crate::rescue::piece::Piece;
use crate::rescue::readers::{dsml_closer, is_code_tag};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Enclosure {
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
    /// A fence, or a code span. A span within a sentence is quoted, whatever it holds.
    pub(super) fn backticks(&mut self, mut cursor: Cursor) -> Peek<()> {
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
        let is_span = match cursor.eat(marks)? {
            true => !(opener.starts_line() && cursor.ends_line()?),
            // The text was cut inside it.
            false => cursor.is_at_end()? && !opener.starts_line() && cursor.finish.is_interrupted(),
        };
        self.at = if is_span { cursor.at } else { inside };
        Ok(())
    }
}

/// `"<tool_call>`, `x = {` and `f({` are quoted, or are code.
pub(super) fn is_quoted_or_code(cursor: Cursor) -> bool {
    let before = &cursor.text()[..cursor.at];
    let is_bracket = cursor.rest().starts_with(['{', '[']) && !cursor.rest().starts_with("[T");
    let opens_quote = before
        .strip_suffix(['"', '\''])
        .is_some_and(|earlier| earlier.is_empty() || earlier.ends_with([' ', '(', '=', '\n']));
    (opens_quote && cursor.at > 1) || (is_bracket && before.trim_end_matches(' ').ends_with(['=', '(']))
}

/// Where the closers after a call end, and whether the fence round it is among them.
pub(super) fn pass_closers(mut cursor: Cursor, is_in_fence: bool) -> Peek<(usize, bool)> {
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
