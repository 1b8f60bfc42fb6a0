//! Skips the closers that follow a call, and detects closers that reveal a call whose opener is missing.

use super::Scanner;
use crate::json::Peek;
use crate::rescue::Toolbox;
use crate::rescue::cursor::{Cursor, is_name_char};
use crate::rescue::dialects::{AFTER_CALL, END_OF_TURN, OPENERS, UNKNOWN};
use crate::rescue::piece::{Body, RawCall};
use crate::rescue::readers::is_start_of_opener;
use crate::rescue::roles::{Markup, Role};
use crate::text::tag::Style;

/// Returns where the closers after a call end, and whether they include the closer of the fence around it.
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
        // Leave <|end_message|> for the scanner, since it may also end a block of reasoning.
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

/// Whether the unfinished tag at the end of the text is a closer, such as `</tool_c` or `<|tool_call_e`. Anything that
/// may be the next call's opener is left for the readers.
fn is_start_of_closer(cursor: Cursor) -> bool {
    let start = cursor.rest();
    let last_word = start.trim_end_matches(['|', '｜']).rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_closing_word = !last_word.is_empty() && ["end", "suffix"].iter().any(|word| word.starts_with(last_word));
    let is_call_open = !cursor.text()[..cursor.at].trim_end().ends_with('>');
    let is_token = start.contains(['|', '｜']);
    (start != "[" && start != "]") && (!is_start_of_opener(cursor) || is_closing_word || (is_call_open && is_token))
}

impl Scanner {
    /// The faulty call that `tag` closes, if no reader found it because its opener is missing:
    /// `:note{pin:true}<tool_call|>`. Its span is only the closer, since a stream may already have shown the text
    /// before that.
    pub(super) fn lost_call(&mut self, cursor: Cursor, tag: &Markup) -> Peek<Option<RawCall>> {
        if !tag.is_call_marker() {
            return Ok(None);
        }
        let mut after = cursor.moved_to(tag.end);
        let has_word_after = tag.is_closing && after.eat(" ")? && !after.take_while(1, is_name_char)?.is_empty();
        let Some(start) = self.elements.note_marker(cursor, tag, self.prose_start) else { return Ok(None) };
        let follows_call = self.talk.batch.is_some_and(|batch| !batch.is_mention() && batch.end == start);
        let is_shown = self.is_in_message || self.layout.is_in_fence() || (has_word_after && !follows_call);
        if is_shown || !is_rest_of_call(cursor.text()[start..tag.start].trim(), follows_call, cursor.tools) {
            return Ok(None);
        }
        let why = "the text before a closing marker has no opening one".to_owned();
        Ok(Some(RawCall::new(UNKNOWN, tag.start..tag.end, None, Body::Malformed(why))))
    }
}

/// Whether the text before a call's closer looks like a part of a call, and not like a sentence.
fn is_rest_of_call(written: &str, follows_call: bool, tools: &Toolbox) -> bool {
    let ends_in_bracket = matches!(written.as_bytes().last(), Some(b'}' | b')' | b'>'));
    written.split(|c| !is_name_char(c)).enumerate().any(|(index, word)| match tools.exact(word) {
        Some(_) => ends_in_bracket || (follows_call && index == 0),
        None => ends_in_bracket && follows_call && tools.declares(word),
    })
}
