//! Reads two envelopes that are not JSON, which models sometimes write inside a call's wrapper:
//! `{tool => "note", args => { --text "hi" }}` and `{"name="note", "arguments": {..}}`.

use super::json_body::{TWO_SETS, parse, read_arguments};
use super::{Context, Read};
use crate::json::{Peek, parse_strict};
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::Form;
use crate::rescue::piece::{Body, Parameter};

pub fn read(cursor: Cursor, context: Context) -> Peek<Read> {
    if !context.is_marked {
        return Ok(Read::Nothing);
    }
    if let Some((name, after)) = name_between(cursor, &["{", "\"name=\""], &["\"", ",", "\"arguments\"", ":"])? {
        return Ok(read_arguments(after, context.in_form(Form::Envelope, cursor), name)?.unwrap_or(Read::Nothing));
    }
    match name_between(cursor, &["{", "tool", "=>", "\""], &["\"", ",", "args", "=>", "{"])? {
        Some((name, after)) => options(after, context.in_form(Form::Arrows, cursor), name),
        None => Ok(Read::Nothing),
    }
}

/// Matches the parts in `before`, a name, and the parts in `after`. Returns the name, and a cursor past the last part.
fn name_between<'a>(mut cursor: Cursor<'a>, before: &[&str], after: &[&str]) -> Peek<Option<(&'a str, Cursor<'a>)>> {
    if !eat_all(&mut cursor, before)? {
        return Ok(None);
    }
    let name = cursor.name()?;
    Ok(eat_all(&mut cursor, after)?.then_some((name, cursor)))
}

fn eat_all(cursor: &mut Cursor, parts: &[&str]) -> Peek<bool> {
    for part in parts {
        cursor.skip_blanks()?;
        if !cursor.eat(part)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Reads `--key "value"` pairs up to the closing brace. This form has no published grammar, so each value has to be
/// valid JSON.
fn options(mut cursor: Cursor, context: Context, name: &str) -> Peek<Read> {
    let mut parameters = Vec::new();
    loop {
        cursor.take_while(usize::MAX, |c| c.is_whitespace() || c == ',')?;
        if cursor.eat("}")? {
            if has_further_key(cursor)? {
                return context.unreadable(cursor, Some(name), TWO_SETS);
            }
            return Ok(context.one(cursor.at, name, Body::Text(parameters)));
        }
        let key_start = cursor.at + "--".len();
        let has_key = cursor.eat("--")? && !cursor.name()?.is_empty();
        let key = key_start..cursor.at;
        cursor.skip_spaces()?;
        let value_start = cursor.at;
        if !has_key || !pass_value(&mut cursor)? {
            return context.unreadable(cursor, Some(name), "an option is not a key and a JSON value");
        }
        parameters.push(Parameter { is_string: Some(false), ..Parameter::new(key, value_start..cursor.at) });
    }
}

/// Whether another argument follows the brace that ends the arguments: `, pin => true` or `--pin true`.
fn has_further_key(mut cursor: Cursor) -> Peek<bool> {
    cursor.take_while(16, |c| c.is_whitespace() || c == ',')?;
    Ok(cursor.sees("--")? || (!cursor.name()?.is_empty() && cursor.after_blanks()?.sees("=>")?))
}

/// Moves past one value, and returns whether it is valid JSON. Strings are scanned here, because the tolerant parser
/// would read the next option as more of the string.
fn pass_value(cursor: &mut Cursor) -> Peek<bool> {
    let start = cursor.at;
    if cursor.sees_any(&["{", "["])? {
        let parsed = parse(*cursor)?.ok().filter(|value| value.fixes.is_empty());
        return Ok(parsed.map(|value| cursor.at = value.span.end).is_some());
    }
    if cursor.eat("\"")? {
        loop {
            cursor.take_while(usize::MAX, |c| c != '"' && c != '\\')?;
            if cursor.take_while(1, |_| true)? != "\\" {
                break;
            }
            cursor.take_while(1, |_| true)?;
        }
    } else {
        cursor.name()?;
    }
    Ok(parse_strict(&cursor.text()[start..cursor.at]).is_ok())
}
