//! Reads batches of calls in Python's notation: in a list (`[note(text="hi")]`), with no brackets, or in a code fence.

use super::json_body::{TWO_SETS, has_stray_argument};
use super::literal::identifier;
use super::python_call::{QUOTES, call, ends_in_name, has_known_tool};
use super::{Context, Read, envelope};
use crate::json::{Peek, is_space};
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::dialects::Dialect;
use crate::rescue::piece::{Body, RawCall, add_calls};
use crate::text::talk::comment_disowns;
use crate::text::{list_marker, opens_reply};
use crate::words::is_among;

/// How many bytes of the rest of a line are examined.
const MAX_LINE: usize = 256;

/// Completes a batch, in which only the last call can be faulty. A malformed call is extended to the end of its markup.
fn finished(mut calls: Vec<RawCall>, context: Context, cursor: Cursor) -> Peek<Read> {
    let mut end = cursor.at;
    if let Some(faulty) = calls.last_mut()
        && let Body::Malformed(why) = &faulty.body
    {
        let context = Context { start: faulty.span.start, ..context };
        *faulty = context.unreadable_call(cursor, faulty.name.as_deref(), why)?;
        end = faulty.span.end;
    }
    calls[0].span.start = context.start;
    Ok(Read::Calls(calls, end))
}

fn cut_call(cursor: &mut Cursor, context: Context) -> RawCall {
    let start = std::mem::replace(&mut cursor.at, cursor.source.text.len());
    RawCall::new(context.dialect, start..cursor.at, None, Body::Cut)
}

/// Reads a list of calls, or calls without brackets after a marker.
pub fn read_calls(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let opener = cursor;
    let is_list = cursor.eat("[")?;
    let is_quoted = cursor.after_blanks()?.sees_any(&QUOTES)?;
    let (mut calls, mut end) = (Vec::<RawCall>::new(), cursor.at);
    let mut is_closed = false;
    while !is_closed && calls.last().is_none_or(RawCall::is_complete) {
        cursor.skip_blanks()?;
        let is_continued = calls.is_empty() || cursor.eat_any(&[",", ";"])?;
        cursor.skip_blanks()?;
        // A list of strings is data, unless its first string starts with a tool's name.
        if calls.is_empty() && is_quoted && !is_quoted_tool(cursor)? {
            return Ok(Read::Nothing);
        } else if let Some(call) = call(&mut cursor, context)? {
            add_calls(&mut calls, [call]);
        } else if calls.is_empty() {
            let is_cut = context.is_marked && is_list && ends_in_name(cursor)?;
            return Ok(if is_cut { Read::Dangling } else { Read::Nothing });
        } else if is_list && cursor.eat_any(&["]", "\\]"])? {
            is_closed = true;
        } else if ends_in_name(cursor)?
            && (is_continued || (!is_list && !cursor.is_at_end()? && context.awaits_closer(cursor)))
        {
            calls.push(cut_call(&mut cursor, context));
        } else if is_list && (is_continued || !cursor.ends_line()?) {
            let why = "the list of calls holds something that is no call".to_owned();
            calls.push(RawCall::new(context.dialect, cursor.at..cursor.at, None, Body::Malformed(why)));
        } else {
            break;
        }
        end = cursor.at;
    }
    let after = cursor.moved_to(end);
    if !context.is_marked && !is_meant_as_calls(&calls, opener, after)? {
        return Ok(Read::Prose(end));
    }
    finished(calls, context, after)
}

fn is_quoted_tool(mut cursor: Cursor) -> Peek<bool> {
    cursor.eat_any(&QUOTES)?;
    Ok(cursor.tools.find(&identifier(&mut cursor)?).is_some())
}

/// Whether an unmarked list is meant as calls. `[f(beta)](url)` is a link, and `[f(x=i) for i in y]` is a program.
fn is_meant_as_calls(calls: &[RawCall], opener: Cursor, after: Cursor) -> Peek<bool> {
    let has_keywords = opener.text()[opener.at..after.at].contains('=');
    let is_known = has_known_tool(calls, opener);
    if let [.., last] = calls
        && !last.is_complete()
    {
        let rest_of_line = { after }.take_while(MAX_NAME, |c| c != '\n')?;
        let is_comprehension = rest_of_line.split_once("for ").is_some_and(|(_, rest)| rest.contains(" in "));
        return Ok(is_known && (has_keywords || opener.starts_line()) && !is_comprehension);
    }
    let fills_line = opener.starts_line() && after.ends_line()?;
    Ok(!after.sees("(")? && (is_known || (fills_line && has_keywords)))
}

/// Reads calls with no brackets around them, separated by commas, semicolons or line breaks. The cursor is at the first
/// name or quote.
pub fn read_bare(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let first = cursor;
    if let Some(read) = read_quoted_list(first, context)? {
        return Ok(read);
    } else if !may_open_bare_calls(first)? {
        return Ok(Read::Nothing);
    }
    let mut calls = Vec::<RawCall>::new();
    while calls.last().is_none_or(RawCall::is_complete) {
        let mut next = cursor;
        let is_continued = !calls.is_empty() && pass_separator(&mut next)?;
        if let Some(call) = call(&mut next, context)? {
            add_calls(&mut calls, [call]);
        } else if is_continued && !next.is_at_end()? && ends_in_name(next)? && next.tools.may_start_name(next.rest()) {
            calls.push(cut_call(&mut next, context));
        } else {
            break;
        }
        cursor = next;
    }
    let Some(last) = calls.last() else { return Ok(Read::Nothing) };
    let is_sentence = || Ok(!{ cursor }.take_while(MAX_LINE, |c| c != '\n')?.trim_end().ends_with([')', ']', ',']));
    let is_faulty_alone = calls.len() == 1 && matches!(last.body, Body::Malformed(_));
    if !has_known_tool(&calls, first) || (is_faulty_alone && is_sentence()?) {
        return Ok(Read::Prose(cursor.at));
    }
    if last.is_complete() && has_stray_argument(cursor)? {
        calls.last_mut().expect("there is a last call").body = Body::Malformed(TWO_SETS.to_owned());
    }
    if calls.iter().all(RawCall::is_complete)
        && cursor.sees_any(&[";", ",", "]"])?
        && cursor.moved_to(cursor.at + 1).ends_line()?
    {
        cursor.at += 1;
    }
    finished(calls, context, cursor)
}

/// Whether the quote at the cursor may open a real call. Quotation marks only do at the start of the reply, and
/// backticks at the start of a line. Elsewhere the call is only being quoted.
fn opens_quoted_calls(cursor: Cursor) -> Peek<bool> {
    Ok(if cursor.sees("`")? { cursor.starts_line() } else { opens_reply(cursor.text(), cursor.at) })
}

/// Reads a list of calls inside quotes: `"[note(text='hi')]"`.
fn read_quoted_list(quote: Cursor, context: Context) -> Peek<Option<Read>> {
    let mut list = quote;
    if !list.eat_any(&QUOTES)? || !opens_quoted_calls(quote)? || !list.sees("[")? {
        return Ok(None);
    }
    let context =
        Context { dialect: Dialect { name: "pythonic", looks_like_code: false, ..context.dialect }, ..context };
    let Read::Calls(calls, end) = read_calls(list, context)? else { return Ok(None) };
    let mut after = list.moved_to(end);
    after.eat(&quote.text()[quote.at..list.at])?;
    Ok(Some(Read::Calls(calls, after.at)))
}

/// Moves past whatever separates one call from the next, and returns whether there was anything.
fn pass_separator(cursor: &mut Cursor) -> Peek<bool> {
    let start = cursor.at;
    cursor.skip_spaces()?;
    cursor.eat_any(&[",", ";"])?;
    cursor.skip_spaces()?;
    if cursor.sees("#")? {
        cursor.take_while(MAX_LINE, |c| c != '\n')?;
    }
    cursor.skip_blanks()?;
    cursor.eat_any(&["and then ", "and ", "then "])?;
    cursor.at = list_marker(cursor.source, cursor.at)?;
    Ok(cursor.at > start)
}

/// Parentheses are common in prose and code, so this rules out most of them before any argument is read.
fn may_open_bare_calls(mut cursor: Cursor) -> Peek<bool> {
    let (text, start) = (cursor.text(), cursor.at);
    if cursor.sees_any(&QUOTES)? {
        return Ok(opens_quoted_calls(cursor)? && is_quoted_tool(cursor)?);
    }
    let before = text[..start].trim_end_matches([' ', '\t']);
    let name = identifier(&mut cursor)?;
    if name.is_empty() || before.ends_with(['=', '(', '[', '{', '\'', '"']) || !cursor.eat("(")? {
        return Ok(false);
    }
    let (is_known, is_first) = (cursor.tools.find(&name).is_some(), cursor.moved_to(start).starts_line());
    // An unknown name counts at the start of a line. It may open a batch, whose other calls must not run without it.
    if !is_known && !is_first {
        return Ok(false);
    }
    cursor.take_while(MAX_NAME, is_space)?;
    let is_literal = cursor.peek()?.is_none_or(|next| !next.is_ascii_alphabetic() && next != b'_');
    if is_known && (cursor.sees(")")? || (is_literal && (is_first || before.ends_with(':')))) {
        return Ok(true);
    }
    identifier(&mut cursor)?;
    cursor.skip_spaces()?;
    let has_keyword =
        cursor.sees("=")? || (is_known && is_first && (cursor.sees_any(&[":", ",", ")"])? || cursor.is_at_end()?));
    Ok(has_keyword && (is_known || cursor.take_while(4 * MAX_LINE, |c| c != '\n')?.contains(')')))
}

/// Reads a Python or data fence, which counts as calls only if it holds nothing else. The cursor is at its opening
/// marks.
pub fn read_fence(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    let is_first = opens_reply(cursor.text(), cursor.at);
    let Some(fence) = cursor.fence()? else { return Ok(Read::Nothing) };
    let may_hold_calls = fence.holds_data() || is_among(&fence.tag.to_ascii_lowercase(), "python py python3");
    // When the calls are the whole reply, models put any language on the fence.
    let is_whole_reply = is_first && cursor.after_blanks()?.sees("[")?;
    if !may_hold_calls && !is_whole_reply {
        return Ok(Read::Nothing);
    }
    cursor.skip_blanks()?;
    let first = cursor;
    // A program would not have a bare list or object as a statement.
    context.dialect.looks_like_code = !cursor.sees_any(&["[", "{"])?;
    let is_json = may_hold_calls && (cursor.sees("{")? || (cursor.eat("[")? && cursor.after_blanks()?.sees("{")?));
    let (calls, mut after) = match is_json {
        true => match envelope::read(first, context, first.source.bytes()[first.at])? {
            Read::Calls(calls, end) => (calls, first.moved_to(end)),
            other => return Ok(other),
        },
        false => statements(first, context)?,
    };
    if calls.is_empty() {
        return Ok(Read::Nothing);
    }
    let end = after.at;
    after.skip_blanks()?;
    let is_whole = after.sees_any(&["```", "~~~"])? || after.is_cut_in(&["```"])?;
    // In a Python fence, a call that cannot be read is probably ordinary code with variables as its arguments.
    let is_attempt = match calls.iter().all(RawCall::is_complete) {
        true => is_whole,
        false => fence.holds_data() || context.is_marked || calls.iter().any(|call| matches!(call.body, Body::Cut)),
    };
    if !is_attempt || !(context.is_marked || has_known_tool(&calls, first)) {
        return Ok(Read::Prose(end));
    }
    to_end_of_fence(calls, context, after)
}

/// Reads Gemma's `tool_code` fence, which holds calls unless it is a longer program. The cursor is after its tag.
pub fn read_program(cursor: Cursor, context: Context) -> Peek<Read> {
    let (calls, mut after) = statements(cursor, context)?;
    let is_program = match &calls[..] {
        [] => true,
        [only] if !only.is_complete() => !has_known_tool(&calls, cursor),
        [.., last] => last.is_complete() && !after.sees("```")? && !after.is_cut_in(&["```"])?,
    };
    if is_program {
        after.seek("```")?;
        return Ok(Read::Prose(after.at));
    }
    to_end_of_fence(calls, context, after)
}

fn to_end_of_fence(mut calls: Vec<RawCall>, context: Context, mut cursor: Cursor) -> Peek<Read> {
    if !cursor.sees("~~~")? {
        cursor.seek("```")?;
    }
    cursor.eat_fence_closer()?;
    calls[0].span.start = context.start;
    Ok(Read::Calls(calls, cursor.at))
}

/// Reads the calls at the start of a program. The returned cursor is at the first statement that is not a call.
fn statements(mut cursor: Cursor, context: Context) -> Peek<(Vec<RawCall>, Cursor)> {
    let mut calls = Vec::<RawCall>::new();
    while calls.last().is_none_or(RawCall::is_complete) {
        cursor.take_while(usize::MAX, |c| c.is_whitespace() || ";,[]".contains(c))?;
        if cursor.sees("#")? {
            if comment_disowns(cursor.take_while(usize::MAX, |c| c != '\n')?) {
                return Ok((Vec::new(), cursor));
            }
        } else if cursor.sees("``")? || cursor.is_cut_in(&["```"])? {
            break;
        } else if let Some(call) = call(&mut cursor, context)? {
            add_calls(&mut calls, [call]);
        } else if !calls.is_empty() && ends_in_name(cursor)? {
            calls.push(cut_call(&mut cursor, context));
        } else {
            break;
        }
    }
    Ok((calls, cursor))
}
