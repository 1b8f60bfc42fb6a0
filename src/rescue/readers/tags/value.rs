//! Finds where a value between tags ends. Nothing in a value is escaped, so it may contain tags of its own. A tag ends
//! it only if it has the same prefix and suffix as the value's opener, and what follows fits the call.

use std::borrow::Cow;
use std::ops::Range;

use super::open_call::{OpenCall, lacks_key_opener};
use crate::json::Peek;
use crate::rescue::Finish;
use crate::rescue::cursor::Cursor;
use crate::rescue::roles::{Markup, Role};
use crate::text::tag::Style;

/// After this many later calls with no closer for the value, the closer is taken to have been left out.
const CALLS_TO_WAIT: usize = 4;

pub struct Value<'a> {
    /// The value's opening tag or, if that is missing, the closer of its key.
    pub opener: Markup<'a>,
    pub start: usize,
    pub key: Range<usize>,
    /// The key is the tag's own name, as in `<text>hi</text>`.
    pub is_element: bool,
}

pub enum Ending {
    /// The value ends at `end`. The call continues at `resume`, which equals `end` if the closer was left out.
    At {
        end: usize,
        resume: usize,
    },
    /// The value is a CDATA section.
    Verbatim {
        span: Range<usize>,
        resume: usize,
    },
    /// The value has no end that can be trusted.
    Unclosed(usize),
    Cut,
}

impl<'a> Value<'a> {
    /// The name of the value's tags. If the opener is missing, it is guessed from the key's closer.
    pub fn tag_name(&self) -> Cow<'a, str> {
        match self.opener.is_closing {
            true => self.opener.name.replace("key", "value").into(),
            false => self.opener.name.into(),
        }
    }

    pub fn ending(&self, cursor: Cursor<'a>, call: &OpenCall) -> Peek<Ending> {
        let cursor = cursor.moved_to(self.start);
        match self.verbatim(cursor)? {
            Some(ending) => Ok(ending),
            None if self.is_element => self.element_ending(cursor, call),
            None => self.parameter_ending(cursor, call),
        }
    }

    /// Reads a value that is a CDATA section. The templates that write `<parameter>` never use CDATA, so inside that
    /// tag it is part of the value's text.
    fn verbatim(&self, cursor: Cursor) -> Peek<Option<Ending>> {
        let mut inside = cursor.after_blanks()?;
        if !inside.eat("<![CDATA[")? || !(self.is_element || self.opener.has_word(&["param", "arg", "argument"])) {
            return Ok(None);
        }
        let start = inside.at;
        // Models do not escape a `]]>` inside the value, so the section ends at the `]]>` that the closing tag follows.
        let mut previous_end = None;
        while inside.seek("]]>")? {
            let (end, since) = (inside.at, previous_end.replace(inside.at).unwrap_or(inside.at));
            // Another section has opened, which may belong to another value.
            if inside.text()[since..end].contains("<![CDATA[") {
                return Ok(Some(Ending::Unclosed(since)));
            }
            inside.at += "]]>".len();
            if let Some(closer) = inside.after_blanks()?.tag()?.filter(|tag| self.is_closed_by(tag)) {
                return Ok(Some(Ending::Verbatim { span: start..end, resume: closer.end }));
            }
        }
        Ok(Some(Ending::Cut))
    }

    fn is_closed_by(&self, tag: &Markup) -> bool {
        match self.opener.is_closing && !self.is_element {
            true => tag.is_closing && tag.role == Role::Value,
            false if self.is_element => tag.has_closing_mark && tag.name == self.opener.name,
            false => tag.closes(&self.opener),
        }
    }

    /// Whether the closer is a special token of the chat template, which cannot be part of a value's text.
    fn has_token_for_closer(&self) -> bool {
        matches!(self.opener.style, Style::Spelt | Style::Escaped)
    }

    /// Whether `closer` is followed by something that fits the call: another parameter, its end, or the next call.
    fn call_continues_after(&self, closer: &Markup, cursor: Cursor, call: &OpenCall) -> Peek<bool> {
        let next = cursor.moved_to(closer.end).after_blanks()?;
        Ok(self.has_token_for_closer()
            || next.ends_turn()?
            || match next.tag()? {
                Some(tag) if tag.is_closing && tag.role == Role::Parameter => self.opener.role == Role::Value,
                Some(tag) if tag.has_closing_mark || tag.is_wrapper() && !call.declares(tag.name) => {
                    call.is_ended_by(&tag) || call.is_followed_by(&tag, next)
                }
                Some(tag) => self.is_element || tag.key().is_some() || tag.opens(Role::Key),
                None => next.is_cut_in_tag()? || lacks_key_opener(next)?,
            })
    }

    /// Finds the end of `<text>..</text>`. It may hold nested elements of the same name, and needs its closer.
    fn element_ending(&self, mut cursor: Cursor<'a>, call: &OpenCall) -> Peek<Ending> {
        let (mut depth, mut is_call_closed) = (0_usize, false);
        while let Some(tag) = cursor.seek_tag_like(&self.opener)? {
            if self.is_closed_by(&tag) {
                if depth == 0 {
                    let is_end = self.call_continues_after(&tag, cursor, call)?;
                    return Ok(if is_end {
                        Ending::At { end: tag.start, resume: tag.end }
                    } else {
                        Ending::Unclosed(tag.end)
                    });
                }
                depth -= 1;
            } else if tag.name == self.opener.name && !tag.is_empty {
                depth += 1;
            }
            is_call_closed |= call.opener.is_some_and(|opener| tag.closes(&opener));
            cursor.at = tag.end;
        }
        Ok(if is_call_closed { Ending::Unclosed(cursor.at) } else { Ending::Cut })
    }

    /// Finds the end of a `<parameter>` or `<arg_value>`: the first closer that is followed by more of the call. If the
    /// model left the closer out, the value ends at the next parameter or at the call's own closer.
    fn parameter_ending(&self, mut cursor: Cursor<'a>, call: &OpenCall) -> Peek<Ending> {
        // A whole call quoted inside the value is data, and so are its closers.
        let mut quoted_calls = 0;
        // Where the call ends if this value's closer was left out, and how many calls have opened since.
        let (mut call_closer, mut later_calls) = (None, 0);
        // An ending that is followed by more of a sentence. It is used only if no better one comes.
        let mut doubtful = None;
        while later_calls < CALLS_TO_WAIT
            && let Some(tag) = cursor.seek_tag_like(&self.opener)?
        {
            let after = cursor.moved_to(tag.end);
            let is_of_call = call.opener.map_or(tag.role == Role::Call, |opener| tag.has_words_of(&opener));
            if is_of_call && !tag.is_closing && opens_whole_call(&tag, after)? {
                quoted_calls += 1;
                later_calls += usize::from(call_closer.is_some() || doubtful.is_some());
            } else if is_of_call && tag.is_closing {
                if quoted_calls > 0 {
                    quoted_calls -= 1;
                } else if call_closer.is_none() && matches!(after.after_blanks()?.peek()?, None | Some(b'<')) {
                    call_closer = Some(tag.start);
                }
            } else if quoted_calls == 0 {
                // A call in other tags has begun, so no later closer can belong to this value.
                if doubtful.is_some() && (tag.key().is_some() || tag.opens(Role::Key)) {
                    break;
                }
                if self.is_closed_by(&tag) && self.call_continues_after(&tag, cursor, call)? {
                    let ending = Ending::At { end: tag.start, resume: tag.end };
                    if !has_text_after_closers(after)? {
                        return Ok(ending);
                    }
                    if doubtful.replace(ending).is_some() {
                        return Ok(Ending::Unclosed(tag.end));
                    }
                }
                if call_closer.is_none() && self.is_next_parameter(&tag, after, call)? {
                    return Ok(Ending::At { end: tag.start, resume: tag.start });
                }
            }
            cursor.at = tag.end;
        }
        if let Some(ending) = doubtful {
            return Ok(ending);
        }
        // The value has no closer. If the reply was cut off, the call's closer may only be part of the value's text.
        let is_sure = |end: usize| match cursor.finish {
            Finish::Stopped => true,
            Finish::Unknown => cursor.text()[..end].ends_with('\n') && cursor.text().trim_end().ends_with('>'),
            Finish::Interrupted(_) => false,
        };
        cursor
            .source
            .at_end(call_closer.filter(|&end| is_sure(end)).map_or(Ending::Cut, |end| Ending::At { end, resume: end }))
    }

    /// Whether `tag` opens the next parameter of this call, although the value was not closed.
    fn is_next_parameter(&self, tag: &Markup, mut after: Cursor<'a>, call: &OpenCall) -> Peek<bool> {
        let text = after.text();
        let is_expected = |key: &str| {
            let mut earlier = call.parameters.iter().map(|parameter| &parameter.key).chain([&self.key]);
            call.declares(key) && !earlier.any(|earlier| text[earlier.clone()] == *key)
        };
        if self.opener.role != Role::Parameter {
            if !tag.opens(Role::Key) || !is_expected(after.name()?) {
                return Ok(false);
            }
            let Some(closer) = after.tag()?.filter(|closer| closer.closes(tag)) else { return Ok(false) };
            let next = after.moved_to(closer.end).after_blanks()?.tag()?;
            return Ok(next.is_some_and(|next| next.opens(Role::Value) || next.opens(Role::Type)));
        }
        let Some(key) = tag.key().filter(|_| tag.has_words_of(&self.opener)) else { return Ok(false) };
        let starts_line = text[self.start..tag.start].trim_end_matches([' ', '\t']).ends_with('\n');
        let is_framed = call.is_framed && text[self.start..].starts_with(['\n', '\r']);
        let has_schema = call.tool.is_some_and(|tool| tool.declares_any());
        let has_own_line = starts_line && (!has_schema || after.sees_any(&["\n", "\r"])?);
        Ok((has_own_line || (is_expected(&text[key]) && (starts_line || !is_framed)))
            && !self.is_closed_as_data(after, call)?)
    }

    /// Whether the next parameter tag is a closer that is not followed by more of the call, as in a quoted example.
    fn is_closed_as_data(&self, mut cursor: Cursor<'a>, call: &OpenCall) -> Peek<bool> {
        while let Some(tag) = cursor.seek_tag_like(&self.opener)? {
            if tag.has_words_of(&self.opener) && (tag.is_closing || tag.key().is_some()) {
                return Ok(tag.is_closing && !self.call_continues_after(&tag, cursor, call)?);
            }
            cursor.at = tag.end;
        }
        Ok(false)
    }
}

/// Whether closers come next, followed by words on the same line, as in `</parameter></invoke> ends a call`.
fn has_text_after_closers(mut cursor: Cursor) -> Peek<bool> {
    let start = cursor.at;
    while let Some(closer) = cursor.tag()?.filter(|tag| tag.is_closing) {
        cursor.at = closer.end;
    }
    let has_closers = cursor.at > start;
    cursor.take_while(4, |c| matches!(c, ' ' | '"' | '\'' | '`' | ',' | '.'))?;
    Ok(has_closers && !cursor.take_while(1, char::is_alphanumeric)?.is_empty())
}

/// Whether a tool's name and then a parameter or the closer follow a call's opener.
fn opens_whole_call(opener: &Markup, mut after: Cursor) -> Peek<bool> {
    if opener.is_empty || (opener.tool_name().is_none() && after.name()?.is_empty()) {
        return Ok(false);
    }
    let is_inside =
        |tag: Markup| tag.closes(opener) || tag.key().is_some() || tag.opens(Role::Key) || tag.opens(Role::Separator);
    Ok(after.after_blanks()?.tag()?.is_some_and(is_inside))
}

/// Trims the one line break at each end of `value` that belongs to the layout. `opener` is at its opening tag.
pub fn unframe(opener: Cursor, value: Range<usize>, at_start: bool, at_end: bool) -> Range<usize> {
    let before = &opener.text()[..opener.at];
    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
    let whole = &opener.text()[value.clone()];
    // If the value starts on the next line, spaces after the opener are not part of it.
    let below = whole.trim_start_matches([' ', '\t']);
    let line_break = ["\r\n", "\r"].into_iter().find(|it| below.starts_with(it)).unwrap_or("\n");
    let rest = below.strip_prefix(line_break).filter(|_| at_start).unwrap_or(whole);
    let unindented = rest.strip_suffix(indent).unwrap_or(rest);
    let kept = unindented.strip_suffix(line_break).or(unindented.strip_suffix('\n')).filter(|_| at_end).unwrap_or(rest);
    value.end - rest.len()..value.end - rest.len() + kept.len()
}
