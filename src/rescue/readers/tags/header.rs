//! Reads a call's header, which is everything from its opener to its arguments: the tool's name, perhaps an id, and the
//! tags around them. For example:
//!
//! `note[ARGS]`, `functions.note:0<|tool_call_argument_begin|>`, `<name>note</name><arguments>`, `<invoke name="note">`

use super::open_call::OpenCall;
use super::parameters::{self, from_attributes};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::Form;
use crate::rescue::piece::{Body, Parameter};
use crate::rescue::readers::json_body::{TWO_SETS, has_stray_tag, read_arguments};
use crate::rescue::readers::{Context, Read};
use crate::rescue::roles::{Markup, Role};
use crate::text::tag::Style;

/// How many words and tags a header may have.
const MAX_PARTS: usize = 16;
/// How many bytes are searched for the closer of a call that cannot be read.
const LOOK_AHEAD: usize = 1024;

#[derive(Default)]
pub struct Header<'a> {
    pub name: &'a str,
    pub id: Option<&'a str>,
    /// The tag that names the tool in an attribute or as its own name.
    pub opener: Option<Markup<'a>>,
    /// The arguments that were given as attributes of that tag.
    pub parameters: Vec<Parameter>,
    /// The name was in a place that is only used for names, so no later word or tag replaces it.
    pub is_settled: bool,
    /// A token or tag has announced that the arguments come next.
    pub is_separated: bool,
    /// The tag around the arguments, such as `<arguments>`.
    pub holder: Option<Markup<'a>>,
}

/// Whether `tag` belongs to a header, and starts no call of its own.
pub fn is_part(tag: &Markup) -> bool {
    matches!(tag.role, Role::Name | Role::Id | Role::Separator | Role::Arguments | Role::Parameter | Role::Type)
}

/// Reads a call whose opening tag names the tool: `<invoke name="note">` or `<function=note>`.
pub fn read_named(marker: Cursor, tag: Markup, mut context: Context) -> Peek<Read> {
    let span = tag.tool_name().unwrap_or_default();
    let (name, body) = (&marker.text()[span.clone()], marker.moved_to(tag.end));
    let tool = marker.tools.find(name);
    if !name.contains(char::is_alphanumeric) || (!context.is_marked && tool.is_none() && is_document_tag(&tag, body)?) {
        return Ok(Read::Nothing);
    }
    let id = tag.attribute(&["id", "call_id"]).filter(|_| !tool.is_some_and(|tool| tool.declares("id")));
    let parameters = from_attributes(&tag, tool).filter(|parameter| parameter.value != span).collect();
    let header = Header { name, id: id.map(|id| &marker.text()[id]), parameters, ..Header::opened_by(tag, name) };
    (context.wrapper, context.closer) = (Some(tag.start), None);
    if !tag.is_empty && !context.is_marked && !marker.starts_line() && body.after_blanks()?.is_cut_in_tag()? {
        return Ok(Read::Dangling);
    }
    match read(body, context, header)? {
        // Even with no wrapper, this is certainly a call if it names a tool, starts a line and has a closer.
        Read::Nothing
            if context.is_marked || (marker.starts_line() && tool.is_some() && is_closed_soon(body, &tag)?) =>
        {
            context.unreadable(body, Some(name), parameters::STRAY_TEXT)
        }
        read => Ok(read),
    }
}

/// Whether a tag that names no declared tool is ordinary XML, and not a call to a tool that does not exist.
fn is_document_tag(tag: &Markup, body: Cursor) -> Peek<bool> {
    if tag.style != Style::Angle || tag.is_sure || tag.has_word(&["invoke"]) {
        return Ok(false);
    }
    let child = body.after_blanks()?.tag()?;
    Ok(match () {
        // <function name="add"><returns>
        _ if tag.has_word(&["function"]) => child.is_some_and(|child| !child.is_closing && !child.is_sure),
        // <tool name="hammer"><price>
        _ if tag.has_word(&["tool", "call", "func", "fn"]) => child.is_none_or(|child| child.key().is_none()),
        // <action name="login"><param name="method">
        _ => true,
    })
}

/// Whether the closer of `opener` comes within `LOOK_AHEAD` bytes. It looks only at the tag's own name, since a
/// text may hold thousands of openers.
pub fn is_closed_soon(cursor: Cursor, opener: &Markup) -> Peek<bool> {
    let rest = cursor.rest().as_bytes();
    let window = &rest[..rest.len().min(LOOK_AHEAD)];
    let is_closer = |at: usize| window[..at].ends_with(b"/") || opener.style != Style::Angle;
    let is_closed = memchr::memmem::find_iter(window, opener.name).any(is_closer);
    if is_closed || window.len() == LOOK_AHEAD { Ok(is_closed) } else { cursor.source.at_end(false) }
}

/// Reads `<tool_call>function=note>`, where the `<` before `function` is missing.
pub fn read_without_bracket(mut cursor: Cursor, context: Context) -> Peek<Read> {
    if !context.is_marked || !cursor.eat("function=")? {
        return Ok(Read::Nothing);
    }
    let header = Header { name: cursor.name()?, is_settled: true, ..Header::default() };
    if cursor.eat(">")? { read(cursor, context, header) } else { Ok(Read::Nothing) }
}

/// Reads the tags after a Harmony header that has already named the tool: `to=note<|message|>`.
pub fn read_announced<'a>(cursor: Cursor<'a>, context: Context, name: &'a str) -> Peek<Read> {
    let header = Header { name, is_settled: true, is_separated: true, ..Header::default() };
    read(cursor, Context { is_marked: true, ..context }, header)
}

/// Reads the rest of `header`, and then the arguments.
pub fn read<'a>(mut cursor: Cursor<'a>, context: Context, mut header: Header<'a>) -> Peek<Read> {
    if header.opener.is_some_and(|opener| opener.is_empty) {
        if has_stray_tag(cursor)? {
            return context.unreadable(cursor, Some(header.name), TWO_SETS);
        }
        let body = Body::Text(std::mem::take(&mut header.parameters));
        return Ok(header.with_id(context.in_form(Form::Tags, cursor).one(cursor.at, header.name, body)));
    }
    for _ in 0..MAX_PARTS {
        cursor.skip_blanks()?;
        let goes_on = match cursor.tag()? {
            Some(tag) if tag.is_wrapper() && !tag.is_closing && header.is_followed_by_call(cursor, &tag) => {
                return inner_call(cursor, context, &header);
            }
            Some(tag) => header.take_tag(&mut cursor, tag)?,
            None => header.take_word(&mut cursor)?,
        };
        if !goes_on {
            break;
        }
    }
    let read = arguments(cursor, context, &mut header)?;
    Ok(header.with_id(read))
}

impl<'a> Header<'a> {
    pub fn opened_by(tag: Markup<'a>, name: &'a str) -> Self {
        Self { name, opener: Some(tag), is_settled: true, ..Self::default() }
    }

    fn declares(&self, cursor: Cursor, key: &str) -> bool {
        !self.name.is_empty() && cursor.tools.find(self.name).is_some_and(|tool| tool.declares(key))
    }

    /// Whether `tag` opens a whole call where the arguments were announced.
    fn is_followed_by_call(&self, cursor: Cursor, tag: &Markup) -> bool {
        let is_of_call = tag.is_sure || tag.tool_name().is_some();
        self.opener.is_none() && self.is_separated && is_of_call && !self.declares(cursor, tag.name)
    }

    /// Whether `tag` is a part of the header. If so, the cursor moves past it and any word that it holds.
    fn take_tag(&mut self, cursor: &mut Cursor<'a>, tag: Markup<'a>) -> Peek<bool> {
        let is_token = matches!(tag.style, Style::Special | Style::Square);
        let mut after = cursor.moved_to(tag.end).after_blanks()?;
        // Once the tool is known, <name> and <input> may be its keys.
        if self.holder.is_some_and(|_| !is_token) || (!is_token && !tag.is_closing && self.declares(*cursor, tag.name))
        {
            return Ok(false);
        }
        match tag.role {
            Role::Name | Role::Id | Role::Type if tag.is_closing => {}
            // <name>note</parameter> and <tool>note</tool><arguments>
            Role::Parameter | Role::Call if tag.is_closing && self.opener.is_none() && !self.name.is_empty() => {
                let opens_arguments = |next: Markup| {
                    let is_any_child = !tag.is_sure && !next.is_closing && !next.is_wrapper();
                    is_any_child
                        || next.opens(Role::Arguments)
                        || next.key().is_some()
                        || self.declares(after, next.name)
                };
                if !after.tag()?.is_some_and(opens_arguments) && (tag.is_sure || !after.sees("{")?) {
                    return Ok(false);
                }
            }
            _ if tag.is_closing => return Ok(false),
            Role::Name if !self.is_settled => {
                // <|tool_call:begin|>a1b2<|tool_call:name|>note
                self.id = self.id.or(Some(self.name).filter(|word| !word.is_empty()));
                (self.name, self.is_settled) = (after.name()?, true);
            }
            Role::Id if tag.is_sure || self.name.is_empty() => self.id = Some(after.name()?),
            Role::Type if self.name.is_empty() && after.eat("function")? => {}
            Role::Separator => {
                // DeepSeek V3 writes "function" before the separator and the name after it. V3.1 puts the name first.
                if self.name == "function" && !after.sees("{")? {
                    self.name = "";
                }
                self.is_separated = true;
            }
            Role::Arguments if tag.key().is_none() => (self.is_separated, self.holder) = (true, Some(tag)),
            Role::Parameter if is_token && tag.key().is_none() => self.is_separated = true,
            // <|plamo:constrain|>json<|plamo:msg|>
            Role::Other if tag.style == Style::Special && self.holder.is_some() => drop(after.eat("json")?),
            _ => return Ok(false),
        }
        *cursor = after;
        Ok(true)
    }

    /// Whether the tool's name comes next as a bare word. If so, the cursor moves past it.
    fn take_word(&mut self, cursor: &mut Cursor<'a>) -> Peek<bool> {
        if !self.name.is_empty() || self.holder.is_some() {
            return Ok(false);
        }
        let start = cursor.at;
        self.name = cursor.name()?;
        // Kimi: functions.note:0
        if cursor.eat(":")? {
            cursor.take_while(8, |c| c.is_ascii_digit())?;
            self.id = Some(&cursor.text()[start..cursor.at]);
        }
        // In <tool_call>notetext</arg_key> the key's opener is lost, so the name has run into the key.
        if cursor.tag()?.is_some_and(|tag| tag.role == Role::Key && tag.is_closing) {
            let mut starts = (1..self.name.len() + 1).filter_map(|len| self.name.get(..len));
            self.name = starts.rfind(|start| cursor.tools.exact(start).is_some()).unwrap_or(self.name);
            cursor.at = start + self.name.len();
        }
        Ok(!self.name.is_empty())
    }

    fn with_id(&self, mut read: Read) -> Read {
        if let Read::Calls(calls, _) = &mut read {
            calls[0].id = self.id.map(str::to_owned);
        }
        read
    }
}

/// Reads a whole call after a header that only announced it: `to=note<|message|><invoke name="note">`.
fn inner_call(cursor: Cursor, context: Context, header: &Header) -> Peek<Read> {
    let mut read = context.read_inner(cursor, cursor.at)?;
    let tool_of = |name: &str| cursor.tools.find(name).map(|tool| &tool.name);
    if let (Read::Calls(calls, _), Some(announced)) = (&mut read, tool_of(header.name))
        && calls[0].is_complete()
        && calls[0].name.as_deref().and_then(tool_of) != Some(announced)
    {
        calls[0].body = Body::Malformed("it names two tools".to_owned());
    }
    Ok(read)
}

/// Reads the arguments, as JSON or in tags, if the header is enough to show that this is a call.
fn arguments<'a>(cursor: Cursor<'a>, context: Context, header: &mut Header<'a>) -> Peek<Read> {
    let (name, is_announced) = (header.name, header.is_separated && context.is_marked);
    let is_known = !name.is_empty() && cursor.tools.find(name).is_some();
    let is_call = is_announced || is_known || header.opener.is_some();
    // Plain tags such as <name> and <function> count as a call only if they name a declared tool.
    let has_tokens = header.holder.map_or(header.is_separated, |holder| holder.style != Style::Angle);
    let may_be_call = is_call || context.is_marked || has_tokens || cursor.tag()?.is_some_and(is_sure_key);
    let has_place_for_name = is_announced && has_tokens;
    if (name.is_empty() && !has_place_for_name) || !may_be_call {
        return Ok(Read::Nothing);
    }
    if cursor.is_cut_in_tag()? && header.opener.is_none() {
        return Ok(match () {
            _ if is_call && (context.is_marked || header.is_separated) => context.cut(cursor, name),
            _ if context.is_marked => Read::Dangling,
            _ => Read::Nothing,
        });
    }
    let json =
        if cursor.is_at_end()? { None } else { read_arguments(cursor, context.in_form(Form::Json, cursor), name)? };
    if let Some(read) = json {
        return checked_json(read, cursor, context, header);
    }
    match tagged_arguments(cursor, context, header)? {
        Read::Nothing if is_announced => context.unreadable(cursor, Some(name), "its arguments are not a JSON object"),
        read => Ok(read),
    }
}

/// Reads arguments in tags, if the header and the first of those tags show that this is a call.
fn tagged_arguments<'a>(cursor: Cursor<'a>, context: Context, header: &mut Header<'a>) -> Peek<Read> {
    let first = cursor.tag()?;
    let is_paired = header.opener.is_none() && first.is_none_or(|tag| tag.is_closing || tag.role == Role::Key);
    let head = cursor.moved_to(first.map_or(cursor.at, |tag| tag.end));
    let context = context.in_form(if is_paired { Form::Pairs } else { Form::Tags }, head);
    let call = OpenCall {
        name: header.name,
        tool: cursor.tools.find(header.name),
        opener: header.opener.or(context.wrapper_tag(cursor).filter(|tag| tag.role == Role::Call)),
        parameters: std::mem::take(&mut header.parameters),
        is_framed: context.dialect.frames_values,
    };
    let is_named_in_call =
        header.is_settled && (call.opener.is_some() || first.is_some_and(|tag| tag.is_sure && call.is_ended_by(&tag)));
    let is_meant = context.is_marked || is_named_in_call || header.is_separated;
    // <tool>ping</tool> may only be naming a tool, and not calling it.
    if !is_meant && !first.is_some_and(|tag| !tag.is_closing && tag.is_sure) {
        return Ok(Read::Nothing);
    }
    // "<tool_call> comes <b>first</b>" calls no tool named "comes".
    let is_any_word = call.tool.is_none() && !header.is_settled && !header.is_separated;
    if is_any_word && first.is_some_and(|tag| !tag.is_closing && !tag.is_sure) {
        return Ok(Read::Nothing);
    }
    // A <description> shows that this is a tool's definition, and not a call.
    if !context.is_marked && first.is_some_and(|tag| tag.name == "description" && !call.declares(tag.name)) {
        return Ok(Read::Prose(cursor.at));
    }
    parameters::read(cursor, context, call, is_meant)
}

fn is_sure_key(tag: Markup) -> bool {
    tag.opens(Role::Key) && tag.is_sure
}

/// Refuses a call that has another argument outside its JSON: `<arguments>{..}</arguments><dry_run>true</dry_run>`.
fn checked_json(mut read: Read, cursor: Cursor, context: Context, header: &Header) -> Peek<Read> {
    let Read::Calls(calls, end) = &mut read else { return Ok(read) };
    let mut after = cursor.moved_to(*end).after_blanks()?;
    if let Some(closer) = after.tag()?.filter(|tag| header.holder.is_some_and(|holder| tag.closes(&holder))) {
        after = after.moved_to(closer.end).after_blanks()?;
    }
    let is_argument = |tag: Markup| {
        let starts_call = tag.is_wrapper() || tag.role == Role::Name || cursor.tools.exact(tag.name).is_some();
        let is_inside =
            tag.style == Style::Angle && context.wrapper_tag(cursor).is_some_and(|it| it.style == tag.style);
        !tag.is_closing && (header.declares(cursor, tag.name) || (is_inside && header.holder.is_some() && !starts_call))
    };
    if calls[0].is_complete() && (!header.parameters.is_empty() || after.tag()?.is_some_and(is_argument)) {
        return context.unreadable(after, Some(header.name), TWO_SETS);
    }
    // The scanner skips the closers of wrappers by itself, but one such as </note> has to be consumed here.
    if let Some(closer) =
        after.tag()?.filter(|tag| header.opener.is_some_and(|opener| tag.closes(&opener) && !opener.is_wrapper()))
    {
        *end = closer.end;
    }
    Ok(read)
}
