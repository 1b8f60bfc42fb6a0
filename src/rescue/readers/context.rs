//! What every reader is given (`Context`), and what it returns (`Read`).

use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{Dialect, Form};
use crate::rescue::piece::{Body, RawCall};
use crate::rescue::roles::{Markup, Role};

/// How many openers may be nested, as when a fence holds a section that holds a call.
const MAX_NESTING: usize = 4;

pub enum Read {
    /// This reader does not apply here, so the next one is tried.
    Nothing,
    /// The text up to this offset is prose, and need not be searched for calls.
    Prose(usize),
    Calls(Vec<RawCall>, usize),
    /// The text ends just where a call was about to start.
    Dangling,
    /// The header of a Harmony message that is not addressed to a tool.
    Message {
        end: usize,
        is_reasoning: bool,
    },
}

/// What a reader knows about the markup that it is inside.
#[derive(Clone, Copy)]
pub struct Context {
    pub dialect: Dialect,
    /// Where the call's markup starts.
    pub start: usize,
    /// A token that only calls use has been seen, so whatever follows counts as a call, however faulty.
    pub is_marked: bool,
    /// The closer of the innermost marker around the call, if that marker's row in `OPENERS` gives one.
    pub closer: Option<&'static str>,
    /// Where the innermost marker starts, if it is a tag. Its closer is then recognised by its words.
    pub wrapper: Option<usize>,
    /// How many openers enclose this one.
    pub nesting: usize,
    /// Picks the reader for an opener. It is passed in, so that the reader of a wrapper need not import all the others.
    pub dispatch: fn(Cursor, usize, Option<Context>) -> Peek<Read>,
}

impl Context {
    /// Reads whatever opener is nested inside this one. No call starts before `floor`.
    pub fn read_inner(&self, cursor: Cursor, floor: usize) -> Peek<Read> {
        if self.nesting < MAX_NESTING { (self.dispatch)(cursor, floor, Some(*self)) } else { Ok(Read::Nothing) }
    }

    /// This context with its dialect worked out from `form` and from the markup up to `cursor`.
    pub fn in_form(&self, form: Form, cursor: Cursor) -> Self {
        Self { dialect: form.dialect(&cursor.text()[self.start..cursor.at]), ..*self }
    }

    pub fn wrapper_tag<'a>(&self, cursor: Cursor<'a>) -> Option<Markup<'a>> {
        cursor.moved_to(self.wrapper?).tag().ok()?
    }

    /// Whether the marker around the call has to be closed. Mistral's `[TOOL_CALLS]` never is.
    pub fn awaits_closer(&self, cursor: Cursor) -> bool {
        self.closer.is_some()
            || self.wrapper_tag(cursor).is_some_and(|tag| !tag.name.eq_ignore_ascii_case("TOOL_CALLS"))
    }

    pub fn sees_closer(&self, cursor: Cursor) -> Peek<bool> {
        match self.wrapper_tag(cursor) {
            Some(opener) => Ok(cursor.tag()?.is_some_and(|tag| tag.closes(&opener))),
            None => cursor.sees_any(self.closer.as_slice()),
        }
    }

    /// Finds the closer of the tag at `marker`. Returns `None` if another call opens first.
    pub fn closer_before_next_opener<'a>(&self, marker: Cursor, mut ahead: Cursor<'a>) -> Peek<Option<Cursor<'a>>> {
        let own = marker.tag()?;
        if own.is_none() || !self.awaits_closer(marker) {
            return Ok(None);
        }
        while let Some(own) = own
            && let Some(tag) = ahead.seek_tag_like(&own)?
        {
            if self.sees_closer(ahead)? {
                return Ok(Some(ahead));
            }
            if tag.name == own.name || (own.role != Role::Other && tag.opens(own.role) && tag.is_sure) {
                break;
            }
            ahead.at = tag.end;
        }
        Ok(None)
    }

    pub fn malformed(&self, end: usize, name: Option<&str>, why: &str) -> Read {
        Read::Calls(vec![self.call(end, name, Body::Malformed(why.to_owned()))], end)
    }

    pub fn call(&self, end: usize, name: Option<&str>, body: Body) -> RawCall {
        RawCall::new(self.dialect, self.start..end, name, body)
    }

    pub fn one(&self, end: usize, name: &str, body: Body) -> Read {
        Read::Calls(vec![self.call(end, Some(name), body)], end)
    }

    pub fn cut(&self, cursor: Cursor, name: &str) -> Read {
        self.one(cursor.text().len(), name, Body::Cut)
    }

    pub fn unreadable(&self, cursor: Cursor, name: Option<&str>, why: &str) -> Peek<Read> {
        let call = self.unreadable_call(cursor, name, why)?;
        let end = call.span.end;
        Ok(Read::Calls(vec![call], end))
    }

    /// Makes a faulty call that spans the text up to its closer, or to the end if there is none. It is cut off if the
    /// reply was interrupted before a closer, and otherwise malformed.
    pub fn unreadable_call(&self, mut cursor: Cursor, name: Option<&str>, why: &str) -> Peek<RawCall> {
        let is_closed = match self.wrapper_tag(cursor).filter(|_| self.awaits_closer(cursor)) {
            Some(opener) => cursor.pass_closer_of(&opener)?,
            None => cursor.seek(self.closer.unwrap_or("\n\n"))?,
        };
        let body =
            if !is_closed && cursor.finish.is_interrupted() { Body::Cut } else { Body::Malformed(why.to_owned()) };
        Ok(self.call(cursor.at, name, body))
    }
}
