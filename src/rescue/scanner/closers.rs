//! The markup that follows a call.

use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{AFTER_CALL, END_OF_TURN, OPENERS};
use crate::rescue::readers::is_start_of_opener;
use crate::rescue::roles::Role;
use crate::text::tag::Style;

/// Where the closers after a call end, and whether the fence round it is among them.
pub(super) fn pass_closers(mut cursor: Cursor, is_in_fence: bool) -> Peek<(usize, bool)> {
    let mut closes_fence = false;
    loop {
        let mut next = cursor.after_blanks()?;
        let mut is_closer = !next.is_at_end()? && eat_closer(&mut next)?;
        if !is_closer && is_in_fence && !closes_fence && next.eat_fence_closer()? {
            (is_closer, closes_fence) = (true, true);
        }
        if !is_closer {
            return Ok((cursor.at, closes_fence));
        }
        cursor = next;
    }
}

fn eat_closer(cursor: &mut Cursor) -> Peek<bool> {
    if let Some(tag) = cursor.tag()?
        && tag.is_closing
        && (tag.is_wrapper() || matches!(tag.role, Role::Arguments | Role::Parameter | Role::Answer))
        // <|end_message|> may have reasoning to end.
        && !(tag.role == Role::Answer && tag.style == Style::Special && cursor.sees_any(END_OF_TURN)?)
    {
        cursor.at = tag.end;
        return Ok(true);
    }
    if cursor.is_cut_in_tag()? && is_start_of_closer(*cursor) {
        cursor.at = cursor.text().len();
        return Ok(true);
    }
    for closer in OPENERS.iter().filter_map(|opener| opener.closer) {
        if cursor.eat(closer)? {
            return Ok(true);
        }
    }
    Ok(cursor.eat_any(AFTER_CALL)? || cursor.eat_any(&["}", ";"])?)
}

/// `</tool_c` and `<|tool_call_e`. What may be the next call's opener is left for the readers.
fn is_start_of_closer(cursor: Cursor) -> bool {
    let start = cursor.rest();
    let last_word = start.trim_end_matches(['|', '｜']).rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_closing_word = !last_word.is_empty() && ["end", "suffix"].iter().any(|word| word.starts_with(last_word));
    let is_call_open = !cursor.text()[..cursor.at].trim_end().ends_with('>');
    let is_token = start.contains(['|', '｜']);
    (start != "[" && start != "]") && (!is_start_of_opener(cursor) || is_closing_word || (is_call_open && is_token))
}
