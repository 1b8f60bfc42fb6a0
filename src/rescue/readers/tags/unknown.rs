//! Recognises markup in no known form that names a declared tool. The tags could mean anything, so such a call is never
//! run. It is rejected, so that its whole batch is refused and the model retries.

use crate::json::{Peek, is_space};
use crate::rescue::Tool;
use crate::rescue::cursor::{Cursor, MAX_NAME, is_name_char};
use crate::rescue::dialects::END_OF_TURN;
use crate::rescue::readers::envelope_keys::NAME_KEYS;
use crate::rescue::readers::{Context, Read};
use crate::rescue::roles::{Markup, Role, role_of_start};
use crate::text::tag::{Style, split_words};
use crate::words::is_among;

const UNKNOWN_MARKUP: &str = "its tags are in no known form";

/// Attributes that say what a tag acts on.
const AIMING_KEYS: &str = "target at to op do action call invoke command cmd method fn func use run";

/// How many opening tags may come between the outermost one and the tool's name.
const MAX_DEPTH: usize = 2;
/// How many words after the name are searched for one of the tool's keys.
const WORDS_AHEAD: usize = 8;
/// How many bytes after the name are searched for the closer.
const BYTES_AHEAD: usize = 512;

pub fn read(marker: Cursor, tag: Markup, outer: Context) -> Peek<Read> {
    let is_log_level = tag.style == Style::Square && is_among(tag.name, "TRACE DEBUG INFO WARN WARNING ERROR");
    if tag.is_html() || is_log_level {
        return Ok(Read::Nothing);
    }
    let context = Context { wrapper: Some(tag.start), closer: None, ..outer };
    let body = marker.moved_to(tag.end);
    if let Some((name, end)) = wrapped_call(body, &tag, outer)? {
        return context.unreadable(body.moved_to(end), Some(name), UNKNOWN_MARKUP);
    }
    let is_in_sentence = tag.style != Style::Special && !marker.starts_line();
    match if is_in_sentence { None } else { named_tool(marker, tag)? } {
        Some(tool) if tag.is_empty => Ok(context.malformed(tag.end, Some(&tool.name), UNKNOWN_MARKUP)),
        Some(tool) => context.unreadable(body, Some(&tool.name), UNKNOWN_MARKUP),
        None => Ok(Read::Nothing),
    }
}

/// Recognises a tag that names a tool but has unreadable attributes: `<note text="a <b> c"/>` or
/// `<invoke name="note" pin>`.
pub fn read_damaged(mut cursor: Cursor, context: Context) -> Peek<Read> {
    if !cursor.eat("<")? {
        return Ok(Read::Nothing);
    }
    let name = cursor.take_while(MAX_NAME, |c| is_name_char(c) || c == ':')?;
    cursor.take_while(16, is_space)?;
    let key = cursor.name()?;
    if !cursor.eat("=")? {
        return Ok(Read::Nothing);
    }
    let tool = match cursor.tools.exact(name) {
        None if role_of_start(name).0 == Role::Call && cursor.eat_any(&["\"", "'"])? => {
            cursor.tools.exact(cursor.name()?)
        }
        // <input type="text" required> is HTML, even if a tool has that name.
        tool => tool.filter(|tool| tool.declares(key) && is_compound(name)),
    };
    match tool {
        Some(tool) => context.unreadable(cursor, Some(&tool.name), "its attributes cannot be read"),
        None => Ok(Read::Nothing),
    }
}

/// If the element holds nothing but a call to a declared tool, returns the tool's name and the end of the call.
fn wrapped_call<'a>(body: Cursor<'a>, tag: &Markup, outer: Context) -> Peek<Option<(&'a str, usize)>> {
    if tag.is_empty {
        return Ok(None);
    }
    let inside = body.after_blanks()?;
    // For `note(..)` and `note {..}`, the reader has to start at the bracket after the name.
    let mut mark = inside;
    let is_named = body.tools.exact(mark.name_of_tool()?).is_some();
    mark = if is_named { mark.after_blanks()? } else { inside };
    if !mark.sees_any(&["{", "[", "("])? {
        return Ok(None);
    }
    let Read::Calls(calls, end) = outer.read_inner(mark, inside.at)? else { return Ok(None) };
    let name = calls[0].name.as_deref().and_then(|name| body.tools.find(name)).map(|tool| &*tool.name);
    let after = body.moved_to(end).after_blanks()?;
    let is_closed = after.tag()?.is_some_and(|closer| closer.closes(tag)) && !after.sees_any(END_OF_TURN)?;
    Ok(name.filter(|_| is_closed).map(|name| (name, end)))
}

/// The tool that the tag names in an attribute or as the first word inside it, if its arguments follow.
fn named_tool<'a>(mut cursor: Cursor<'a>, mut tag: Markup<'a>) -> Peek<Option<&'a Tool>> {
    let (text, tools, outermost) = (cursor.text(), cursor.tools, tag);
    // <|op:note|>text=hi
    if let Some(tool) = tools.exact(tag.local_name()).filter(|_| tag.style == Style::Special)
        && has_key_soon(cursor.moved_to(tag.end), tool)?
    {
        return Ok(Some(tool));
    }
    for _ in 0..=MAX_DEPTH {
        for attribute in tag.attributes() {
            let Some(tool) = tools.exact(&text[attribute.value.clone()]) else { continue };
            let is_empty =
                tag.is_empty || cursor.moved_to(tag.end).after_blanks()?.tag()?.is_some_and(|it| it.closes(&tag));
            let is_named_as_tool =
                matches!(attribute.key, "tool" | "function" | "tool_name") || tag.style != Style::Angle;
            // <field name="title"/> is ordinary XML, but a document would not have name="get_time".
            let takes_nothing =
                is_empty && tool.name.contains(['_', '.']) && (attribute.key == "name" || !tool.declares_any());
            // <testcase name="get_time"> only mentions the tool, whereas <zap target="get_time"> tries to call it.
            let is_target = is_compound(&tool.name) && !is_empty && is_among(attribute.key, AIMING_KEYS);
            if is_named_as_tool
                || takes_nothing
                || is_target
                || has_key_soon(cursor.moved_to(attribute.value.end), tool)?
            {
                return Ok(Some(tool));
            }
        }
        if tag.is_empty {
            break;
        }
        cursor = cursor.moved_to(tag.end).after_blanks()?;
        match cursor.tag()? {
            Some(inner)
                if !inner.is_closing && !inner.is_html() && !inner.is_wrapper() && inner.role != Role::Answer =>
            {
                tag = inner
            }
            Some(_) => break,
            None => {
                let first = tool_in_first_word(cursor, &outermost)?;
                return if first.is_some() { Ok(first) } else { tool_in_closed_element(cursor, &tag) };
            }
        }
    }
    Ok(None)
}

/// The tool named by the first word inside the tags, if what follows that word looks like a call.
fn tool_in_first_word<'a>(mut cursor: Cursor<'a>, outermost: &Markup) -> Peek<Option<&'a Tool>> {
    let Some(tool) = cursor.tools.exact(cursor.name_of_tool()?) else { return Ok(None) };
    let is_sentence = starts_sentence(cursor)?;
    let is_in_tokens = outermost.style == Style::Special && cursor.sees("<")? && !cursor.sees_any(END_OF_TURN)?;
    // After a token that has no closer, such as <|im_start|>, leave `note(..)` and `note {..}` to their own readers.
    if outermost.style != Style::Angle && is_before_brackets(cursor)? {
        return Ok(None);
    }
    Ok((is_in_tokens || cursor.sees("()")? || (!is_sentence && has_key_soon(cursor, tool)?)).then_some(tool))
}

/// The tool named at the start of an element that has a closer. The closer is extra evidence, so this also accepts a
/// label before the name, or values with no keys: `<zap>tool: note, text: hi</zap>` and
/// `<|zap|>save_note ~ hi<|/zap|>`.
fn tool_in_closed_element<'a>(mut cursor: Cursor<'a>, opener: &Markup) -> Peek<Option<&'a Tool>> {
    let Some(tool) = labelled_tool(&mut cursor)? else { return Ok(None) };
    let (mut next, mut closer) = (cursor.after_blanks()?, cursor);
    closer.take_while(BYTES_AHEAD, |c| !cursor.text()[opener.start..].starts_with(c))?;
    if !closer.tag()?.is_some_and(|tag| tag.closes(opener)) || closer.sees_any(END_OF_TURN)? {
        return Ok(None);
    }
    let has_values = next.sees_any(&["|", "~"])?
        || (opener.style != Style::Angle && is_compound(&tool.name) && !next.name()?.starts_with(char::is_lowercase));
    Ok((has_values || (!starts_sentence(cursor)? && has_key_soon(cursor, tool)?)).then_some(tool))
}

/// Consumes any punctuation, an optional label such as `tool:` or `"do":`, and the name of a tool.
fn labelled_tool<'a>(cursor: &mut Cursor<'a>) -> Peek<Option<&'a Tool>> {
    let is_mark = |c: char| !is_name_char(c) && c != '<';
    cursor.take_while(8, is_mark)?;
    let mut label = *cursor;
    if let Some(tool) = cursor.tools.exact(cursor.name_of_tool()?) {
        return Ok(Some(tool));
    }
    let word = label.name()?;
    // JSON with a usual key for the name, such as "tool", is left to the envelope reader.
    let is_key = label.sees_any(&[":", "="])? || (label.sees("\":")? && !NAME_KEYS.contains(&word));
    if !is_key && !is_among(word, "call tool function invoke") {
        return Ok(None);
    }
    label.take_while(8, is_mark)?;
    *cursor = label;
    Ok(cursor.tools.exact(cursor.name_of_tool()?))
}

/// Whether a name has several words, like `get_time` or `getTime`, and so cannot be an ordinary word of prose.
fn is_compound(name: &str) -> bool {
    split_words(name).nth(1).is_some()
}

fn is_before_brackets(cursor: Cursor) -> Peek<bool> {
    cursor.after_blanks()?.sees_any(&["(", "{"])
}

/// Whether the tool's name is followed by a word that is not written as a key, as in "search the query log".
fn starts_sentence(mut cursor: Cursor) -> Peek<bool> {
    cursor.skip_spaces()?;
    Ok(!cursor.name()?.is_empty() && !cursor.sees_any(&["=", ":"])?)
}

/// Whether one of the next few words is a key of `tool`, and is written as a key.
fn has_key_soon(mut cursor: Cursor, tool: &Tool) -> Peek<bool> {
    if !tool.declares_any() {
        return Ok(false);
    }
    for _ in 0..WORDS_AHEAD {
        cursor.take_while(32, |c| !c.is_alphanumeric())?;
        let word = cursor.name()?;
        if !word.is_empty()
            && tool.declares(word)
            && word != "name"
            && cursor.sees_any(&[">", "<", "\"", "'", "=", ":", " ="])?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
