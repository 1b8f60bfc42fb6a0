//! Recognises a remnant: text directly after a call that is clearly a second call without its markup. It is rejected,
//! because running the first call alone would do only half of what the model asked for.

use super::envelope_keys::{NAME_KEYS, is_usual};
use super::literal::identifier;
use super::python_call::QUOTES;
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::UNKNOWN;
use crate::rescue::piece::{Body, RawCall};

pub fn remnant(mut cursor: Cursor) -> Peek<Option<RawCall>> {
    cursor.take_while(16, |c| c.is_whitespace() || matches!(c, ',' | ';'))?;
    let start = cursor.at;
    let found = if cursor.eat("{")? { envelope(&mut cursor)? } else { named(&mut cursor)? };
    let Some((name, body)) = found else { return Ok(None) };
    cursor.take_while(usize::MAX, |c| c != '\n')?;
    Ok(Some(RawCall::new(UNKNOWN, start..cursor.at, name, body)))
}

type Found<'a> = Option<(Option<&'a str>, Body)>;

/// Recognises a tool's name followed by arguments: `note(text=`, `note("`, `note{"`, `note text=`, or `ping()` at the
/// end of a line.
fn named<'a>(cursor: &mut Cursor<'a>) -> Peek<Found<'a>> {
    // `["note", "text=hi"]`
    let is_listed = cursor.eat_any(&["[\"", "['"])?;
    // `[get_time]`
    let is_bracketed = !is_listed && cursor.eat("[")?;
    cursor.eat_any(&QUOTES[..2])?;
    let start = cursor.at;
    identifier(cursor)?;
    let name = &cursor.text()[start..cursor.at];
    let opens = |mut cursor: Cursor| match () {
        _ if is_listed => cursor.sees_any(&["\", \"", "', '"]),
        _ if is_bracketed => Ok(cursor.eat("]")? && cursor.after_blanks()?.is_at_end()?),
        _ => opens_arguments(cursor),
    };
    let is_call = cursor.tools.find(name).is_some() && opens(*cursor)?;
    Ok(is_call.then(|| (Some(name), Body::Malformed("it lacks the markers that the call before it has".to_owned()))))
}

fn opens_arguments(mut cursor: Cursor) -> Peek<bool> {
    if !cursor.eat("(")? {
        return Ok(cursor.sees_any(&["{\"", " {\"", ": {\""])?
            || (cursor.eat(" ")? && !cursor.name()?.is_empty() && cursor.sees("=")?));
    }
    if cursor.eat(")")? {
        return cursor.ends_line();
    }
    Ok(cursor.sees_any(&["\"", "'"])? || (!cursor.name()?.is_empty() && cursor.sees_any(&["=", " ="])?))
}

/// Recognises an envelope that is cut off or has no arguments object: `{"name": "no`, `{"name": "ping"}` or
/// `{"name": "note", "text":`.
fn envelope<'a>(cursor: &mut Cursor<'a>) -> Peek<Found<'a>> {
    let mut word = || {
        cursor.take_while(16, |c| c.is_whitespace() || "\"':,".contains(c))?;
        Ok((cursor.name()?, cursor.is_at_end()?))
    };
    let (first_key, _) = word()?;
    if !NAME_KEYS.contains(&first_key) {
        return Ok(None);
    }
    let ((name, is_cut), (key, _)) = (word()?, word()?);
    if is_cut && cursor.tools.may_start_name(name) {
        return Ok(Some((None, Body::Cut)));
    }
    let is_alone = key.is_empty() && cursor.sees("}")?;
    let is_argument = cursor.tools.find(name).is_some_and(|tool| is_alone || (!is_usual(key) && tool.declares(key)));
    Ok(is_argument.then(|| (Some(name), Body::Malformed("it has no arguments object".to_owned()))))
}
