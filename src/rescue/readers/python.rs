//! Calls written as calls: `[note(text="hi")]`, a `tool_code` fence, and Gemma's `call:note{text:..}`.

use super::literal::{Notation, arguments};
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::piece::{Body, RawCall};

/// `name(arguments)`, or `None` if that does not stand here. The cursor ends where the reading did.
fn call(cursor: &mut Cursor, context: Context) -> Peek<Option<RawCall>> {
    let mut ahead = *cursor;
    let is_printed = ahead.tools.exact("print").is_none() && ahead.eat("print(")?;
    let written = ahead.name()?;
    let name = written.strip_suffix(".call").filter(|_| ahead.tools.exact(written).is_none()).unwrap_or(written);
    if ahead.peek()? != Some(b'(') || !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Ok(None);
    }
    let body = arguments(&mut ahead, Notation::Python)?;
    if is_printed && matches!(body, Body::Json(_)) {
        ahead.eat(")")?;
    }
    let start =
        std::mem::replace(&mut cursor.at, if matches!(body, Body::Cut) { ahead.text().len() } else { ahead.at });
    Ok(Some(RawCall::new(context.dialect, start..cursor.at, Some(name), body)))
}

/// Whether the text ends in a name.
fn ends_in_name(mut cursor: Cursor) -> Peek<bool> {
    cursor.eat("print(")?;
    cursor.name()?;
    cursor.is_at_end()
}

fn is_known(call: &RawCall, cursor: Cursor) -> bool {
    call.name.as_deref().is_some_and(|name| cursor.tools.find(name).is_some())
}

fn finished(mut calls: Vec<RawCall>, context: Context, end: usize) -> Read {
    calls[0].span.start = context.start;
    Read::Calls(calls, end)
}

/// A list of calls, or after a marker also one call a line.
pub fn read_calls(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let opener = cursor;
    let is_list = cursor.eat("[")?;
    let (mut calls, mut end) = (Vec::<RawCall>::new(), cursor.at);
    let mut is_closed = false;
    while !is_closed && calls.last().is_none_or(RawCall::is_complete) {
        cursor.skip_blanks()?;
        let is_continued = calls.is_empty() || cursor.eat_any(&[",", ";"])?;
        cursor.skip_blanks()?;
        if let Some(call) = call(&mut cursor, context)? {
            calls.push(call);
        } else if calls.is_empty() {
            let is_cut = context.is_marked && is_list && ends_in_name(cursor)?;
            return Ok(if is_cut { Read::Dangling } else { Read::Nothing });
        } else if is_list && cursor.eat("]")? {
            is_closed = true;
        } else if ends_in_name(cursor)?
            && (is_continued || (!is_list && !cursor.is_at_end()? && context.closer.is_some()))
        {
            calls.push(RawCall::new(context.dialect, cursor.at..cursor.text().len(), None, Body::Cut));
            cursor.at = cursor.text().len();
        } else if is_list && (is_continued || !cursor.ends_line()?) {
            let why = "the list of calls holds something that is no call".to_owned();
            calls.push(RawCall::new(context.dialect, cursor.at..cursor.at, None, Body::Malformed(why)));
        } else {
            break;
        }
        end = cursor.at;
    }
    if !context.is_marked && !is_meant_as_calls(&calls, opener, cursor.moved_to(end))? {
        return Ok(Read::Prose(end));
    }
    if let Some(faulty) = calls.last_mut()
        && let Body::Malformed(why) = &faulty.body
    {
        let context = Context { start: faulty.span.start, ..context };
        *faulty = context.unreadable_call(cursor, faulty.name.as_deref(), why)?;
        end = faulty.span.end;
    }
    Ok(finished(calls, context, end))
}

/// With no marker, `[f(beta)]` may be a link and `[f(x=i) for i in y]` is a program.
fn is_meant_as_calls(calls: &[RawCall], opener: Cursor, after: Cursor) -> Peek<bool> {
    let has_keywords = opener.text()[opener.at..after.at].contains('=');
    let has_known_tool = calls.iter().any(|call| is_known(call, opener));
    if !calls.iter().all(RawCall::is_complete) {
        let is_cut = matches!(calls[calls.len() - 1].body, Body::Cut);
        let is_comprehension = { after }.take_while(MAX_NAME, |c| c != '\n')?.contains("for ");
        return Ok(has_known_tool && (has_keywords || (is_cut && opener.starts_line())) && !is_comprehension);
    }
    let fills_line = opener.starts_line() && after.ends_line()?;
    Ok(!after.sees("(")?
        && (fills_line && (has_known_tool || has_keywords) || has_known_tool && (has_keywords || after.ends_line()?)))
}

/// The fence holds calls only if it holds nothing else.
pub fn read_program(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let mut calls = Vec::<RawCall>::new();
    let is_list = cursor.eat("[")?;
    let is_program = loop {
        cursor.take_while(usize::MAX, |c| c.is_whitespace() || c == ';' || (is_list && matches!(c, ',' | ']')))?;
        if cursor.sees("#")? {
            cursor.seek("\n")?;
        } else if let Some(call) = call(&mut cursor, context)? {
            let is_faulty = !call.is_complete();
            let is_other_code = is_faulty && !is_known(&call, cursor);
            calls.push(call);
            if is_faulty {
                break is_other_code && calls.len() == 1;
            }
        } else if cursor.sees("```")? || cursor.is_cut_in(&["```"])? {
            break calls.is_empty();
        } else if ends_in_name(cursor)? && !calls.is_empty() {
            calls.push(RawCall::new(context.dialect, cursor.at..cursor.text().len(), None, Body::Cut));
            break false;
        } else {
            break true;
        }
    };
    cursor.seek("```")?;
    cursor.eat("```")?;
    Ok(if is_program { Read::Prose(cursor.at) } else { finished(calls, context, cursor.at) })
}

pub fn read_delimited(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    if !cursor.eat("call:")? {
        return Ok(Read::Nothing);
    }
    let name = cursor.name()?;
    if name.is_empty() || !(context.is_marked || cursor.tools.find(name).is_some()) {
        return Ok(Read::Nothing);
    }
    if context.is_marked {
        cursor.skip_spaces()?;
    }
    let start = cursor.at;
    let body = match cursor.peek()? {
        Some(opener) if opener == b'{' || (opener == b'(' && context.is_marked) => {
            arguments(&mut cursor, Notation::Gemma)?
        }
        None if context.is_marked => Body::Cut,
        _ if cursor.sees_any(context.closer.as_slice())? => Body::Empty,
        _ => return Ok(Read::Nothing),
    };
    if !context.is_marked && cursor.text()[start..cursor.at].contains("<escape>") {
        context.dialect.name = "function-gemma";
    }
    match body {
        Body::Cut => Ok(context.cut(cursor, name)),
        Body::Malformed(why) => context.unreadable(cursor, Some(name), &why),
        body => Ok(context.one(cursor.at, name, body)),
    }
}
