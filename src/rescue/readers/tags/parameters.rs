//! Reads arguments that are written as text between tags, in any of three forms:
//!
//! - `<parameter name="text">hi</parameter>`
//! - `<arg_key>text</arg_key><arg_value>hi</arg_value>`
//! - `<text>hi</text>`

use std::ops::Range;

use super::misclosed::{MISCLOSED, has_unpaired_tag, is_misclosed};
use super::open_call::{OpenCall, lacks_key_opener};
use super::value::{Ending, Value, unframe};
use crate::json::Peek;
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::piece::{Body, Parameter};
use crate::rescue::readers::json_body::{TWO_SETS, has_stray_tag};
use crate::rescue::readers::{Context, Read};
use crate::rescue::roles::{Markup, Role};
use crate::rescue::{Finish, Tool};
use crate::text::tag::Style;
use crate::words::is_among;

pub const STRAY_TEXT: &str = "it has text where a parameter belongs";
const NO_VALUE: &str = "a key has no value";

enum Step {
    /// The call continues at this offset.
    Next(usize),
    End(usize),
    Cut,
    Fault(usize, &'static str),
    Stray,
}

/// The arguments among the attributes of a call's tag. `id`, `type` and the like count only if the tool declares them.
pub fn from_attributes<'a>(tag: &Markup<'a>, tool: Option<&'a Tool>) -> impl Iterator<Item = Parameter> + use<'a> {
    let is_argument =
        move |key: &str| !is_among(key, "id call_id index type") || tool.is_some_and(|it| it.declares(key));
    tag.attributes().filter(move |attribute| is_argument(attribute.key)).map(|attribute| {
        Parameter::new(attribute.key_start..attribute.key_start + attribute.key.len(), attribute.value)
    })
}

/// Reads to the end of the call. Unless the text `is_meant` as a call, a fault in the first parameter makes it prose.
pub fn read<'a>(mut cursor: Cursor<'a>, context: Context, mut call: OpenCall<'a>, is_meant: bool) -> Peek<Read> {
    let (name, start) = (call.name, cursor.at);
    loop {
        let has_begun = cursor.at > start;
        return match call.step(cursor, has_begun)? {
            Step::Next(next) => {
                cursor = cursor.moved_to(next).after_blanks()?;
                continue;
            }
            Step::End(end) if has_stray_tag(cursor.moved_to(end))? => {
                context.unreadable(cursor.moved_to(end), Some(name), TWO_SETS)
            }
            Step::End(end) => Ok(context.one(end, name, Body::Text(call.parameters))),
            Step::Cut => Ok(context.cut(cursor, name)),
            Step::Fault(at, why) if has_begun || is_meant => context.unreadable(cursor.moved_to(at), Some(name), why),
            Step::Stray if has_begun => context.unreadable(cursor, Some(name), STRAY_TEXT),
            Step::Fault(..) | Step::Stray => Ok(Read::Nothing),
        };
    }
}

impl<'a> OpenCall<'a> {
    fn step(&mut self, cursor: Cursor<'a>, has_begun: bool) -> Peek<Step> {
        let Some(tag) = cursor.tag()? else {
            return Ok(match () {
                // The call has no closer, so only a normal stop shows that no more parameters were coming.
                _ if has_begun && cursor.is_at_end()? && cursor.finish == Finish::Stopped => Step::End(cursor.at),
                _ if cursor.is_cut_in_tag()? => Step::Cut,
                _ if lacks_key_opener(cursor)? => self.pair(cursor)?,
                _ if has_begun && cursor.ends_turn()? => Step::End(cursor.at),
                _ => Step::Stray,
            });
        };
        let is_own_key = !tag.has_closing_mark && tag.key().is_none() && self.declares(tag.local_name());
        Ok(match tag.role {
            _ if is_own_key => self.element(cursor, tag)?,
            Role::Parameter if tag.is_closing => Step::Next(tag.end),
            Role::Arguments if tag.is_closing => self.after_arguments(cursor.moved_to(tag.end))?,
            _ if self.is_ended_by(&tag) => Step::End(tag.end),
            _ if cursor.ends_turn()? || (has_begun && self.is_followed_by(&tag, cursor)) => Step::End(cursor.at),
            _ if tag.has_closing_mark => Step::Stray,
            Role::Parameter if tag.key().is_some() => self.named(cursor, tag)?,
            Role::Parameter if tag.is_empty || tag.attributes().next().is_some() => Step::Stray,
            // <parameter><name>text</name><value>hi</value></parameter>
            Role::Parameter => self.pair(cursor.moved_to(tag.end).after_blanks()?)?,
            Role::Key if tag.is_sure || self.tool.is_some_and(Tool::declares_any) => self.pair(cursor)?,
            _ if tag.is_sure || tag.attributes().next().is_some() || tag.style == Style::Square => Step::Stray,
            _ => self.element(cursor, tag)?,
        })
    }

    /// Decides what follows `</arguments>`: the call ends there, unless another argument comes after it.
    fn after_arguments(&self, cursor: Cursor) -> Peek<Step> {
        let next = cursor.after_blanks()?.tag()?;
        Ok(match next {
            Some(tag) if self.is_ended_by(&tag) => Step::End(tag.end),
            Some(tag) if !tag.is_closing && (self.declares(tag.name) || tag.key().is_some()) => Step::Next(cursor.at),
            Some(tag) if self.opener.is_some() && tag.opens(Role::Other) && tag.style == Style::Angle => Step::Stray,
            _ => Step::End(cursor.at),
        })
    }

    /// Reads `<parameter name="text">hi</parameter>`.
    fn named(&mut self, cursor: Cursor<'a>, tag: Markup<'a>) -> Peek<Step> {
        let text = cursor.text();
        let is_string = match tag.attribute(&["string"]) {
            Some(answer) => Some(&text[answer] == "true"),
            None => tag.attribute(&["type"]).and_then(|name| is_string_type(&text[name])),
        };
        let key = tag.key().unwrap_or_default();
        let Some(value) = tag.attribute(&["value"]).filter(|value| *value != key) else {
            return match tag.is_empty {
                true => Ok(Step::Fault(tag.end, NO_VALUE)),
                false => self.value(cursor, Value { opener: tag, start: tag.end, key, is_element: false }, is_string),
            };
        };
        // <parameter name="text" value="hi"/>. If text follows in place of a closer, the next step refuses it.
        self.parameters.push(Parameter { is_string, ..Parameter::new(key, value) });
        Ok(Step::Next(tag.end))
    }

    /// Reads `<arg_key>text</arg_key><arg_value>hi</arg_value>`.
    fn pair(&mut self, mut cursor: Cursor<'a>) -> Peek<Step> {
        let is_of_key = |tag: &Markup| matches!(tag.role, Role::Key | Role::Name);
        let mut bracket = '<';
        while let Some(opener) = cursor.tag()?.filter(|tag| is_of_key(tag) && !tag.is_closing) {
            bracket = if opener.style == Style::Square { '[' } else { bracket };
            cursor = cursor.moved_to(opener.end).after_blanks()?;
        }
        let key_start = cursor.at;
        let key = key_start..key_start + cursor.take_while(MAX_NAME, |c| c != bracket)?.trim_end().len();
        let (mut key_closer, mut is_string) = (None, None);
        loop {
            let next = cursor.after_blanks()?;
            match next.tag()? {
                Some(tag) if is_of_key(&tag) && tag.is_closing => (key_closer, cursor.at) = (Some(tag), tag.end),
                Some(tag) if tag.role == Role::Type => {
                    cursor.at = tag.end;
                    is_string = if tag.is_closing { is_string } else { is_string_type(cursor.name()?) };
                }
                Some(tag) if tag.opens(Role::Value) && !key.is_empty() => {
                    return self.value(next, Value { opener: tag, start: tag.end, key, is_element: false }, is_string);
                }
                None if next.is_cut_in_tag()? => return Ok(Step::Cut),
                // The value's opener is missing. Text here is the value, but a tag is either damaged or shows that
                // there is none.
                _ => {
                    let is_text = !next.sees("<")?;
                    let Some(opener) = key_closer.filter(|closer| closer.is_sure && is_text) else {
                        return Ok(Step::Fault(next.at, NO_VALUE));
                    };
                    cursor.eat("\n")?;
                    return self.value(cursor, Value { opener, start: cursor.at, key, is_element: false }, is_string);
                }
            }
        }
    }

    /// Reads `<text>hi</text>`.
    fn element(&mut self, cursor: Cursor<'a>, tag: Markup<'a>) -> Peek<Step> {
        // The key may have a namespace: <arg:text>
        let name = if self.declares(tag.local_name()) { tag.local_name() } else { tag.name };
        let key = tag.name_start + tag.name.len() - name.len()..tag.name_start + tag.name.len();
        if tag.is_empty {
            return Ok(Step::Fault(tag.end, NO_VALUE));
        }
        self.value(cursor, Value { opener: tag, start: tag.end, key, is_element: true }, None)
    }

    /// Reads a value, and adds it to the call's parameters. `cursor` is at the value's opener.
    fn value(&mut self, cursor: Cursor<'a>, value: Value<'a>, is_string: Option<bool>) -> Peek<Step> {
        let text = cursor.text();
        let parameter = |span: Range<usize>, is_string| Parameter {
            is_string,
            is_element: value.is_element,
            ..Parameter::new(value.key.clone(), span)
        };
        let (end, resume) = match value.ending(cursor, self)? {
            Ending::Cut => return Ok(Step::Cut),
            Ending::Unclosed(at) => return Ok(Step::Fault(at, MISCLOSED)),
            Ending::Verbatim { span, resume } => {
                self.parameters.push(parameter(span, is_string));
                return Ok(Step::Next(resume));
            }
            Ending::At { end, resume } => (end, resume),
        };
        let (key, written) = (&text[value.key.clone()], &text[value.start..end]);
        let is_damaged = match value.opener.is_closing {
            // The value had no opener, so one of its tags inside it shows damage.
            true => written.contains(&format!("{}>", value.tag_name())),
            false => has_unpaired_tag(&value.opener, written),
        };
        if !value.is_element && (is_damaged || is_misclosed(&value.tag_name(), key, written, resume > end, self.tool)) {
            return Ok(Step::Fault(end, MISCLOSED));
        }
        let is_framed = match value.is_element {
            true => value.opener.style == Style::Angle && written.starts_with(['\n', '\r']),
            false => self.is_framed,
        };
        // If the closer is missing, the line break before the next tag is never part of the value.
        let span = unframe(cursor, value.start..end, is_framed, is_framed || resume == end);
        self.parameters.push(parameter(span, is_string));
        Ok(Step::Next(resume))
    }
}

/// Whether a declared type is a string. `None` for an unknown type, which leaves the decision to the schema.
fn is_string_type(name: &str) -> Option<bool> {
    let is_string = is_among(name, "string str");
    (is_string || is_among(name, "number integer boolean null array object")).then_some(is_string)
}
