//! `<function=note><parameter=text>`, `<invoke name="note"><parameter name="text">`, and DeepSeek's DSML.

use std::ops::Range;

use super::json_body::read_arguments;
use super::misclosed::{MISCLOSED, is_misclosed};
use super::tagged_value::{Tags, value_end};
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::dialects::Dialect;
use crate::rescue::piece::{Body, Parameter};
use crate::rescue::{Finish, Tool};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Section,
    Call,
    Parameter,
}

struct Tag {
    element: Element,
    is_closing: bool,
    name: Range<usize>,
    is_string: Option<bool>,
    end: usize,
}

enum Found {
    Tag(Tag),
    /// The text ends in what may be one.
    Cut,
    Nothing,
}

/// How far a call that cannot be read is searched for its closer, in bytes.
const LOOK_AHEAD: usize = 1024;
const BARS: [char; 3] = ['｜', '|', '‖'];

fn tag(mut cursor: Cursor) -> Peek<Found> {
    let not_a_tag = |cursor: Cursor| Ok(if cursor.is_at_end()? { Found::Cut } else { Found::Nothing });
    if !cursor.eat("<")? {
        return not_a_tag(cursor);
    }
    let is_closing = cursor.eat("/")?;
    if !cursor.take_while(8, |c| BARS.contains(&c))?.is_empty() {
        if cursor.name()? != "DSML" {
            return not_a_tag(cursor);
        }
        cursor.take_while(8, |c| BARS.contains(&c) || c == ' ')?;
    }
    let element = match cursor.take_while(32, |c| c.is_ascii_lowercase() || c == '_' || c == ':')? {
        "function" | "invoke" => Element::Call,
        "parameter" => Element::Parameter,
        "function_calls" | "tool_calls" | "calls" | "tool_call" | "seed:tool_call" | "minimax:tool_call" => {
            Element::Section
        }
        _ => return not_a_tag(cursor),
    };
    let (mut name, mut is_string) = (cursor.at..cursor.at, None);
    if !is_closing && element != Element::Section {
        cursor.skip_spaces()?;
        cursor.eat("name")?;
        if !cursor.eat("=")? {
            return if cursor.is_cut_in(&["name"])? { Ok(Found::Cut) } else { not_a_tag(cursor) };
        }
        name = attribute(&mut cursor)?;
        cursor.skip_spaces()?;
        if cursor.eat("string=")? {
            is_string = Some(&cursor.text()[attribute(&mut cursor)?] == "true");
        }
        if !cursor.text()[name.clone()].contains(char::is_alphanumeric) {
            return not_a_tag(cursor);
        }
    }
    // <parameter=pin=true</parameter>
    let is_closed = cursor.eat(">")? || (element == Element::Parameter && !is_closing && cursor.eat("=")?);
    let lacks_only_bracket = element == Element::Call && !is_closing && cursor.sees_any(&["{", "\n<"])?;
    if is_closed || lacks_only_bracket {
        return Ok(Found::Tag(Tag { element, is_closing, name, is_string, end: cursor.at }));
    }
    if cursor.is_cut_in(&["string="])? { Ok(Found::Cut) } else { not_a_tag(cursor) }
}

fn attribute(cursor: &mut Cursor) -> Peek<Range<usize>> {
    let is_quoted = cursor.eat_any(&["\"", "'"])?;
    let start = cursor.at;
    cursor.take_while(MAX_NAME, |c| !"\"'<>{\n".contains(c) && (is_quoted || (c != '=' && c != ' ')))?;
    let end = cursor.at;
    cursor.eat_any(&["\"", "'"])?;
    Ok(start..end)
}

fn tag_of(cursor: Cursor, element: Element, is_closing: bool) -> Peek<Option<Tag>> {
    Ok(match tag(cursor)? {
        Found::Tag(tag) if tag.element == element && tag.is_closing == is_closing => Some(tag),
        _ => None,
    })
}

/// The end of the closer of a section or a call, in any spelling of DSML's bars.
pub fn dsml_closer(cursor: Cursor) -> Peek<Option<usize>> {
    Ok(match tag(cursor)? {
        Found::Tag(tag) if tag.is_closing => Some(tag.end),
        _ => None,
    })
}

pub fn read(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    if let Some(section) = tag_of(cursor, Element::Section, false)? {
        context.is_marked = true;
        cursor = cursor.moved_to(section.end).after_blanks()?;
    }
    let opener = match tag(cursor)? {
        Found::Tag(tag) if tag.element == Element::Call && !tag.is_closing => tag,
        Found::Cut if context.is_marked || cursor.rest().len() > "<invoke".len() => return Ok(Read::Dangling),
        _ => return Ok(Read::Nothing),
    };
    let name = &cursor.text()[opener.name];
    let is_own_line = cursor.starts_line();
    // Without its wrapper a call is still surely one, if it names a tool, starts a line and is closed.
    let is_meant =
        |body: Cursor| -> Peek<bool> { Ok(is_own_line && body.tools.find(name).is_some() && is_closed_soon(body)?) };
    cursor = cursor.moved_to(opener.end).after_blanks()?;
    let or_unreadable = |read: Read| match read {
        Read::Nothing if context.is_marked || is_meant(cursor)? => {
            context.unreadable(cursor, Some(name), "it has text where a parameter belongs")
        }
        read => Ok(read),
    };
    if cursor.peek()? != Some(b'<') && !cursor.is_at_end()? {
        let dialect = Dialect { name: context.dialect.name_with_json, ..context.dialect };
        return or_unreadable(read_arguments(cursor, Context { dialect, ..context }, name)?.unwrap_or(Read::Nothing));
    }
    if matches!(tag(cursor)?, Found::Cut) && !context.is_marked && !is_own_line {
        return Ok(Read::Dangling);
    }
    or_unreadable(parameters(cursor, context, name)?)
}

/// Whether a call's closer is near. It looks only at slashes, since a text may hold thousands of openers.
fn is_closed_soon(cursor: Cursor) -> Peek<bool> {
    let rest = cursor.rest().as_bytes();
    let window = if cursor.source.byte(cursor.at + LOOK_AHEAD)?.is_some() { &rest[..LOOK_AHEAD] } else { rest };
    let is_closer = |tag: &[u8]| tag.starts_with(b"</function>") || tag.starts_with(b"</invoke>");
    Ok(memchr::memchr_iter(b'/', window).any(|slash| is_closer(&window[slash.saturating_sub(1)..])))
}

fn parameters(mut cursor: Cursor, context: Context, name: &str) -> Peek<Read> {
    let mut call =
        XmlCall { tool: cursor.tools.find(name), parameters: Vec::new(), is_framed: context.dialect.frames_values };
    loop {
        let opener = match tag(cursor)? {
            Found::Tag(tag) if tag.element == Element::Parameter && !tag.is_closing => tag,
            Found::Tag(tag) if tag.element == Element::Parameter => {
                cursor = cursor.moved_to(tag.end).after_blanks()?;
                continue;
            }
            Found::Tag(tag) if tag.is_closing => return Ok(context.one(tag.end, name, Body::Text(call.parameters))),
            // With no closer, only the end of the turn shows that no further parameter was to come.
            Found::Cut if cursor.finish == Finish::Stopped && cursor.is_at_end()? && !call.parameters.is_empty() => {
                return Ok(context.one(cursor.at, name, Body::Text(call.parameters)));
            }
            Found::Cut => return Ok(context.cut(cursor, name)),
            _ if call.parameters.last().is_some_and(|last| last.value.end < cursor.at) => {
                return Ok(context.one(cursor.at, name, Body::Text(call.parameters)));
            }
            _ if context.is_marked => {
                return context.unreadable(cursor, Some(name), "it has text where a parameter belongs");
            }
            _ => return Ok(Read::Nothing),
        };
        let key = &cursor.text()[opener.name.clone()];
        let value = opener.end..opener.end;
        call.parameters.push(Parameter { key: opener.name, value, is_string: opener.is_string });
        let Some((end, resume)) = value_end(cursor.moved_to(opener.end), &call)? else {
            return Ok(context.cut(cursor, name));
        };
        if is_misclosed("parameter", key, &cursor.text()[opener.end..end], resume > end, call.tool) {
            return context.unreadable(cursor.moved_to(end), Some(name), MISCLOSED);
        }
        // Where the closer is missing, the line break before the next tag is layout in every dialect.
        let value = unframe(cursor, opener.end..end, call.is_framed, call.is_framed || resume == end);
        call.parameters.last_mut().expect("it was just added").value = value;
        cursor = cursor.moved_to(resume).after_blanks()?;
    }
}

/// `value` without the one line break at each end that is not its own. `opener` is at its opening tag.
fn unframe(opener: Cursor, value: Range<usize>, at_start: bool, at_end: bool) -> Range<usize> {
    let before = &opener.text()[..opener.at];
    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
    let whole = &opener.text()[value.clone()];
    // Blanks on the line of the opener are no part of a value that starts below it.
    let below = whole.trim_start_matches([' ', '\t']);
    let line_break = ["\r\n", "\r"].into_iter().find(|it| below.starts_with(it)).unwrap_or("\n");
    let rest = below.strip_prefix(line_break).filter(|_| at_start).unwrap_or(whole);
    let unindented = rest.strip_suffix(indent).unwrap_or(rest);
    let kept = unindented.strip_suffix(line_break).or(unindented.strip_suffix('\n')).filter(|_| at_end).unwrap_or(rest);
    value.end - rest.len()..value.end - rest.len() + kept.len()
}

struct XmlCall<'a> {
    tool: Option<&'a Tool>,
    parameters: Vec<Parameter>,
    /// Each value stands on lines of its own.
    is_framed: bool,
}

impl XmlCall<'_> {
    /// Whether the next parameter tag is a closer that the call does not go on after, as in a quoted example.
    fn is_closed_as_data(&self, mut cursor: Cursor) -> Peek<bool> {
        while cursor.seek("<")? {
            if let Found::Tag(Tag { element: Element::Parameter, is_closing, .. }) = tag(cursor)? {
                return Ok(is_closing && self.closes_value(cursor)?.is_none());
            }
            cursor.at += 1;
        }
        Ok(false)
    }
}

impl Tags for XmlCall<'_> {
    fn closes_value(&self, cursor: Cursor) -> Peek<Option<usize>> {
        let Some(closer) = tag_of(cursor, Element::Parameter, true)? else { return Ok(None) };
        let next = cursor.moved_to(closer.end).after_blanks()?;
        let goes_on = match tag(next)? {
            Found::Tag(tag) => {
                tag.is_closing != (tag.element == Element::Parameter)
                    || (tag.element == Element::Section && next.starts_line())
            }
            Found::Cut => true,
            Found::Nothing => next.ends_turn()?,
        };
        Ok(goes_on.then_some(closer.end))
    }

    fn opens_parameter(&self, cursor: Cursor, value_start: usize) -> Peek<bool> {
        let Some(opener) = tag_of(cursor, Element::Parameter, false)? else { return Ok(false) };
        let text = cursor.text();
        let key = &text[opener.name];
        let starts_line = text[value_start..cursor.at].trim_end_matches([' ', '\t']).ends_with('\n');
        let is_framed = self.is_framed && text[value_start..].starts_with(['\n', '\r']);
        let tool = self.tool.filter(|tool| tool.declares_any());
        let is_expected = tool.is_some_and(|tool| {
            tool.declares(key) && !self.parameters.iter().any(|earlier| text[earlier.key.clone()] == *key)
        });
        let has_own_line = starts_line && (tool.is_none() || cursor.moved_to(opener.end).sees_any(&["\n", "\r"])?);
        Ok((has_own_line || (is_expected && (starts_line || !is_framed)))
            && !self.is_closed_as_data(cursor.moved_to(opener.end))?)
    }

    fn opens_call(&self, cursor: Cursor) -> Peek<bool> {
        let Some(opener) = tag_of(cursor, Element::Call, false)? else { return Ok(false) };
        Ok(match tag(cursor.moved_to(opener.end).after_blanks()?)? {
            Found::Tag(next) => next.element == if next.is_closing { Element::Call } else { Element::Parameter },
            _ => false,
        })
    }

    fn closes_call(&self, cursor: Cursor) -> Peek<Option<usize>> {
        Ok(tag_of(cursor, Element::Call, true)?.map(|closer| closer.end))
    }
}
