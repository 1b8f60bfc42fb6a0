//! Reads envelopes, which are JSON that names its tool (`{"name": "note", "arguments": {"text": "hi"}}`), alone or
//! inside a list or a wrapper object.

use super::collector::{Collected, collect};
use super::envelope_keys::{ARGUMENT_KEYS, ID_KEYS, NAME_KEYS, NOISE_KEYS, WRAPPER_KEYS};
use super::json_body::{self, TWO_SETS, has_stray_argument, may_hide_cut, read_arguments};
use super::{Context, Read};
use crate::json::{Fix, Kind, Peek};
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::dialects::HERMES;
use crate::rescue::piece::{Body, RawCall, add_calls};

/// Reads the value that opens with `bracket`, and any envelopes that follow it directly.
pub fn read(mut cursor: Cursor, mut context: Context, bracket: u8) -> Peek<Read> {
    let is_fenced = cursor.fence()?.is_some_and(|fence| fence.holds_data());
    cursor.skip_blanks()?;
    if cursor.peek()? != Some(bracket) || !opens_data(cursor, context)? {
        return Ok(Read::Nothing);
    }
    let (mut calls, mut end) = (Vec::new(), cursor.at);
    loop {
        match read_value(cursor, context)? {
            Read::Calls(more, more_end) => {
                add_calls(&mut calls, more);
                end = more_end;
            }
            other if calls.is_empty() => return Ok(other),
            // An envelope with extra keys would be data on its own. Straight after a call, it may be the next call.
            Read::Prose(more_end) if mentions_envelope_keys(&cursor.text()[cursor.at..more_end]) => {
                calls.push(context.call(more_end, None, Body::Malformed("it has keys that no call has".to_owned())));
                end = more_end;
            }
            _ => break,
        }
        cursor = cursor.moved_to(end);
        if let (true, Some(last)) = (has_stray_argument(cursor)?, calls.last_mut()) {
            last.body = Body::Malformed(TWO_SETS.to_owned());
        }
        cursor.take_while(usize::MAX, |c| c.is_whitespace() || matches!(c, ';' | ',' | '}'))?;
        if cursor.sees_any(&["...", "…"])? && (context.is_marked || cursor.text()[end..cursor.at].contains(',')) {
            calls.push(RawCall::new(context.dialect, cursor.at..cursor.at, None, left_out()));
        }
        if cursor.peek()? != Some(b'{') || !opens_data(cursor, context)? {
            break;
        }
        context.start = cursor.at;
    }
    if is_fenced && cursor.eat_fence_closer()? {
        end = cursor.at;
    }
    Ok(Read::Calls(calls, end))
}

/// Whether the start of a long JSON value may still turn out to be an envelope, because its first key is one that can
/// come before the name, as in `{"arguments": {..`.
pub fn may_name_its_tool_later(start: &str) -> bool {
    let after_brace = start.split_once('{').map_or("", |(_, rest)| rest);
    let key = after_brace.split(':').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
    ARGUMENT_KEYS.contains(&key)
        || WRAPPER_KEYS.contains(&key)
        || (NOISE_KEYS.contains(&key) && !matches!(key, "type" | "index"))
}

fn left_out() -> Body {
    Body::Malformed("an ellipsis stands for something that was left out".to_owned())
}

/// Braces are common in prose and code, so parsing starts only where a quote or an envelope's key follows.
fn opens_data(mut cursor: Cursor, context: Context) -> Peek<bool> {
    // Several brackets may come first, as in [{{
    for _ in 0..3 {
        cursor.eat_any(&["{", "[", "("])?;
        cursor.take_while(MAX_NAME, char::is_whitespace)?;
    }
    if context.is_marked && cursor.is_at_end()? {
        return Ok(true);
    }
    let is_object = cursor.text()[..cursor.at].trim_end().ends_with('{');
    if cursor.sees_any(&["\"", "'", "“", "\\\"", "//", "/*"])? {
        return Ok(is_object || !context.is_marked);
    }
    let key = cursor.name()?;
    let is_known =
        [&NAME_KEYS[..], &ARGUMENT_KEYS, &WRAPPER_KEYS, &ID_KEYS, &["type"]].iter().any(|keys| keys.contains(&key));
    Ok(is_object && (context.is_marked || is_known))
}

/// Reads `{"name="note", "arguments": {..}}`, where the model has mixed up JSON with the `name="note"` of a tag.
fn read_with_attribute(mut cursor: Cursor, context: Context) -> Peek<Option<Read>> {
    if !context.is_marked || !cursor.eat_any(&["{\"name=\"", "{\"function=\""])? {
        return Ok(None);
    }
    let name = cursor.name()?;
    if !cursor.eat("\",")? || !cursor.after_blanks()?.sees("\"arguments\":")? {
        return Ok(None);
    }
    let read = read_arguments(cursor.moved_to(cursor.after_blanks()?.at + "\"arguments\":".len()), context, name)?;
    let Some(Read::Calls(_, end)) = read else { return Ok(None) };
    Ok(if cursor.moved_to(end).after_blanks()?.sees("}")? { read } else { None })
}

fn read_value(cursor: Cursor, mut context: Context) -> Peek<Read> {
    if let Some(read) = read_with_attribute(cursor, context)? {
        return Ok(read);
    }
    let parsed = match json_body::parse(cursor)? {
        Ok(parsed) => parsed,
        Err(failure) if context.is_marked || mentions_envelope_keys(&cursor.text()[cursor.at..failure.reach]) => {
            return context.unreadable(cursor.moved_to(failure.reach), None, &failure.why());
        }
        Err(failure) => return Ok(Read::Prose(failure.reach.max(cursor.at + 1))),
    };
    let end = parsed.span.end;
    if !context.is_marked && cursor.moved_to(end).after_blanks()?.sees("</tool_call>")? {
        (context.is_marked, context.dialect) = (true, HERMES);
    }
    let root = parsed.tree.root();
    let Collected { mut calls, is_excused } = collect(&parsed, cursor, context);
    if calls.is_empty() && (is_excused || !context.is_marked || (root.is_empty() && parsed.fixes.is_empty())) {
        return Ok(Read::Prose(end));
    }
    let is_cut = parsed.has_fix(Fix::CutMember) || parsed.has_fix(Fix::CutString) || may_hide_cut(&parsed, cursor)?;
    let fault = match calls.iter().all(RawCall::is_complete) {
        true if is_cut || (calls.is_empty() && root.is_cut()) => Some(Body::Cut),
        true if parsed.has_fix(Fix::Ellipsis) => Some(left_out()),
        true if calls.is_empty() => Some(Body::Malformed("it names no tool".to_owned())),
        _ => None,
    };
    match (fault, &mut calls[..]) {
        (Some(fault), [only]) if root.kind() == Kind::Object => only.body = fault,
        (Some(fault), _) => calls.push(context.call(end, None, fault)),
        (None, _) => {}
    }
    calls[0].span.start = context.start;
    Ok(Read::Calls(calls, end))
}

fn mentions_envelope_keys(text: &str) -> bool {
    let is_key = |key: &&str| {
        text.match_indices(key).any(|(at, _)| text[at + key.len()..].trim_start_matches(['"', '\'']).starts_with(':'))
    };
    NAME_KEYS.iter().any(is_key) && ARGUMENT_KEYS.iter().any(is_key)
}
