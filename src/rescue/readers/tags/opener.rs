//! Decides from a tag's role what it starts: a section of calls, a call in a wrapper, or a call that lacks its opener.

use super::header::{self, Header};
use super::{tool_element, unknown};
use crate::json::Peek;
use crate::rescue::cursor::{Cursor, MAX_NAME, name_before};
use crate::rescue::dialects::Form;
use crate::rescue::piece::{RawCall, add_calls};
use crate::rescue::readers::{Context, Read, arrow, delimited, envelope, python};
use crate::rescue::roles::{Markup, Role, role_of_start};
use crate::text::tag::Style;

/// Reads whatever the tag at the cursor starts. No call starts before `floor`.
pub fn read(cursor: Cursor, floor: usize, mut context: Context) -> Peek<Read> {
    let Some(tag) = cursor.tag()? else { return broken_opener(cursor, floor, context) };
    if tag.is_closing {
        return Ok(Read::Nothing);
    }
    // <tool name="ping"/><tool name="pong"/>: the same tag straight after a call is a call too, whatever it names.
    let previous = last_tag_of_call(cursor, floor).filter(|_| context.nesting == 0);
    context.is_marked |= tag.role == Role::Call && previous == Some(tag.name);
    match tool_element::read(cursor, tag, context, previous)? {
        Read::Nothing => {}
        read => return Ok(read),
    }
    let body = cursor.moved_to(tag.end);
    match tag.role {
        Role::Call if tag.tool_name().is_some() => header::read_named(cursor, tag, context),
        Role::Section | Role::Call if !tag.is_empty => wrapper(cursor, floor, tag, context),
        Role::Answer if tag.style == Style::Angle => match context.read_inner(body.after_blanks()?, tag.end)? {
            calls @ Read::Calls(..) => Ok(calls),
            _ => Ok(Read::Nothing),
        },
        Role::Name => at_name(cursor, tag, context),
        Role::Id | Role::Separator | Role::Arguments | Role::Parameter | Role::Key => {
            after_name(cursor, floor, tag, context)
        }
        Role::Other | Role::Call => unknown::read(cursor, tag, context),
        _ => Ok(Read::Nothing),
    }
}

/// The name of the tag that ends the markup just before the cursor. `floor` is where the last markup ended.
fn last_tag_of_call(cursor: Cursor<'_>, floor: usize) -> Option<&str> {
    let before = cursor.text()[..cursor.at].trim_end();
    let is_adjacent = before.len() == floor && before.ends_with('>');
    let reach = if is_adjacent { 4 * MAX_NAME } else { 0 };
    let start = before.bytes().rev().take(reach).position(|byte| byte == b'<')?;
    Some(cursor.moved_to(floor - start - 1).tag().ok()??.name)
}

/// A bracket that starts no whole tag may still start an opener that is cut off or damaged.
fn broken_opener(cursor: Cursor, floor: usize, context: Context) -> Peek<Read> {
    if cursor.is_cut_in_tag()? && (context.is_marked || is_start_of_opener(cursor)) {
        return Ok(Read::Dangling);
    }
    if cursor.at == floor || cursor.starts_line() { unknown::read_damaged(cursor, context) } else { Ok(Read::Nothing) }
}

/// Whether the unfinished tag at the end of the text is long enough to show that it opens a call.
pub fn is_start_of_opener(cursor: Cursor) -> bool {
    let start = cursor.rest();
    let (role, is_sure) = role_of_start(start);
    matches!(role, Role::Section | Role::Call) && !start.contains('/') && (is_sure || start.contains([' ', '=']))
}

/// Reads a call that starts at its name, with no tag around it: `<tool_name>note</tool_name>`.
fn at_name(marker: Cursor, tag: Markup, context: Context) -> Peek<Read> {
    let read = named(marker, context)?;
    if !matches!(read, Read::Nothing) || !tag.is_sure || !marker.starts_line() {
        return Ok(read);
    }
    let mut after = marker.moved_to(tag.end).after_blanks()?;
    match marker.tools.exact(after.name_of_tool()?) {
        Some(tool) => context.unreadable(after, Some(&tool.name), NO_KNOWN_FORM),
        None => Ok(Read::Nothing),
    }
}

/// Reads `note[ARGS]{..}` or `note<arg_key>`, where the server has dropped the token before the name.
fn after_name(marker: Cursor, floor: usize, tag: Markup, context: Context) -> Peek<Read> {
    let start = marker.moved_to(name_before(marker.text(), marker.at).max(floor));
    let is_token = tag.is_sure && tag.key().is_none() && (tag.style != Style::Angle || tag.role == Role::Key);
    let follows_tool = tag.is_sure && start.starts_line() && marker.tools.find({ start }.name()?).is_some();
    if !is_token && !follows_tool {
        return Ok(Read::Nothing);
    }
    header::read(start, Context { start: context.start.min(start.at), ..context }, Header::default())
}

/// Reads a tag that holds calls but names no tool itself, such as `<tool_call>` or `<tool_calls>`.
fn wrapper(marker: Cursor, floor: usize, tag: Markup, outer: Context) -> Peek<Read> {
    let body = marker.moved_to(tag.end).after_blanks()?;
    let is_marked = outer.is_marked || tag.is_sure || starts_with_call(body)?;
    let mut context = Context { is_marked, wrapper: Some(tag.start), closer: None, ..outer };
    if is_marked && body.is_at_end()? {
        return Ok(Read::Dangling);
    }
    // A name before the token belongs to the call: <|message_model|>note<|content_invoke_tool_json|>{"name": "note", ..
    if tag.style == Style::Special && marker.at > floor {
        let start = name_before(marker.text(), marker.at).max(floor);
        let is_label = marker.tools.exact(&marker.text()[start..marker.at]).is_some();
        context.start = if is_label && marker.moved_to(start).starts_line() { start } else { context.start };
    }
    match read_body(body, context)? {
        Read::Nothing if is_marked => unread_block(marker, body, context),
        Read::Nothing if tag.role == Role::Call => unknown::read(marker, tag, outer),
        read if tag.role == Role::Section && is_marked => rest_of_section(read, body, context),
        // <tools><tool name="ping"/></tools> only lists the available tools.
        Read::Calls(calls, _) if tag.role == Role::Section && lists_tools(body, &calls[0])? => Ok(Read::Nothing),
        read => Ok(read),
    }
}

/// Whether the section's first entry only names a tool, as in a list of the available tools.
fn lists_tools(body: Cursor, first: &RawCall) -> Peek<bool> {
    let is_entry = body.tag()?.is_some_and(|tag| !tag.is_sure && !tag.has_word(&["invoke", "call"]));
    Ok(is_entry && !first.has_arguments())
}

/// Whether the body starts like `note(` or `note {`. Then even a vague tag such as `<action>` wraps a call.
fn starts_with_call(mut body: Cursor) -> Peek<bool> {
    body.eat("print(")?;
    let name = body.name()?;
    Ok(!name.is_empty() && body.tools.find(name).is_some() && (body.sees("(")? || body.after_blanks()?.sees("{")?))
}

/// Reads the inside of a call's wrapper, by trying each form that it may have.
pub fn read_body(body: Cursor, context: Context) -> Peek<Read> {
    let readers: &[fn(Cursor, Context) -> Peek<Read>] = match body.tag()? {
        Some(tag) if header::is_part(&tag) => &[named],
        Some(_) => &[nested, named],
        None => &[arrow::read, envelopes, marked_code, nested, named, header::read_without_bracket],
    };
    for reader in readers {
        match reader(body, context)? {
            Read::Nothing => {}
            read => return Ok(read),
        }
    }
    Ok(Read::Nothing)
}

/// Reads an envelope or a list of envelopes, which may be in a fence.
fn envelopes(body: Cursor, context: Context) -> Peek<Read> {
    let mut inside = body;
    inside.fence()?;
    match inside.after_blanks()?.peek()? {
        Some(b'{') => envelope::read(body, context.in_form(Form::Envelope, body), b'{'),
        Some(b'[') => envelope::read(body, context.in_form(Form::List, body), b'['),
        _ => Ok(Read::Nothing),
    }
}

/// Reads another opener inside this one, such as that of a call in a section.
fn nested(body: Cursor, context: Context) -> Peek<Read> {
    context.in_form(Form::Envelope, body).read_inner(body, body.at)
}

/// Reads a tool's name and then its arguments.
fn named(body: Cursor, context: Context) -> Peek<Read> {
    header::read(body, context, Header::default())
}

/// Reads marked calls in Python's notation, which may be in a fence, or in Gemma's.
fn marked_code(body: Cursor, context: Context) -> Peek<Read> {
    if !context.is_marked {
        return Ok(Read::Nothing);
    }
    if body.sees_any(&["```", "~~~"])? {
        return match python::read_fence(body, context.in_form(Form::Python, body))? {
            Read::Prose(_) => Ok(Read::Nothing),
            read => Ok(read),
        };
    }
    if body.sees_any(&["call:", ":"])? {
        return delimited::read(body, context.in_form(Form::Delimited, body));
    }
    python::read_calls(body, context.in_form(Form::Python, body))
}

/// Reads the calls after the first in a section. There, any tag with attributes counts as a call, even one that would
/// not count on its own.
fn rest_of_section(first: Read, cursor: Cursor, section: Context) -> Peek<Read> {
    let Read::Calls(mut calls, mut end) = first else { return Ok(first) };
    while calls.last().is_some_and(|call| call.is_complete()) {
        let mut next = cursor.moved_to(end).after_blanks()?;
        let is_inner = |tag: &Markup| tag.is_closing && tag.role != Role::Section && tag.role != Role::Other;
        while let Some(closer) = next.tag()?.filter(is_inner) {
            next = next.moved_to(closer.end).after_blanks()?;
        }
        let is_sibling = |tag: &Markup| {
            let has_attributes = tag.attributes().next().is_some();
            !tag.is_closing && has_attributes && matches!(tag.role, Role::Call | Role::Other)
        };
        if !next.tag()?.is_some_and(|tag| is_sibling(&tag)) {
            break;
        }
        let context = Context { start: next.at, ..section };
        let read = match read(next, next.at, context)? {
            read @ Read::Calls(..) => read,
            _ => context.unreadable(next, None, NO_KNOWN_FORM)?,
        };
        if let Read::Calls(more, more_end) = read {
            add_calls(&mut calls, more);
            end = more_end;
        }
    }
    Ok(Read::Calls(calls, end))
}

pub const NO_KNOWN_FORM: &str = "what stands between its markers is no call in any known form";

/// Handles a marker whose body no reader could read. It is still a faulty call if it is a block of its own, or starts
/// with a tool's name. A marker in the middle of a sentence is prose.
pub fn unread_block(marker: Cursor, body: Cursor, context: Context) -> Peek<Read> {
    let name = Some({ body }.name()?).filter(|name| !name.is_empty() && body.tools.find(name).is_some());
    if !marker.starts_line() && name.is_none() {
        return Ok(Read::Nothing);
    }
    if let Some(closer) = context.closer_before_next_opener(marker, body)? {
        if matches!(body.text()[body.at..closer.at].trim_end(), "" | "[]") {
            return Ok(Read::Nothing);
        }
        return context.unreadable(closer, name, NO_KNOWN_FORM);
    }
    // The text ends too soon after the marker to tell what the call was.
    let is_stub = body.rest().len() < MAX_NAME && !body.rest().trim_end().contains(' ');
    match () {
        _ if !marker.starts_line() => Ok(Read::Nothing),
        _ if is_stub => body.source.at_end(Read::Dangling),
        _ if name.is_some() => context.unreadable(body, name, NO_KNOWN_FORM),
        _ => Ok(Read::Nothing),
    }
}
