//! A reader's input and its result.

use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{Dialect, Form};
use crate::rescue::piece::{Body, RawCall};
use crate::rescue::roles::{Markup, Role};

/// How many openers may stand in a row, as in a fence round a section round a call.
const MAX_NESTING: usize = 4;

pub enum Read {
    Nothing,
    /// Not a call, and nothing before this end is one either.
    Prose(usize),
    Calls(Vec<RawCall>, usize),
    /// The text ends where a call might have followed.
    Dangling,
    /// The header of a message with no recipient.
    Message {
        end: usize,
        is_reasoning: bool,
    },
}

/// Where a reader stands.
#[derive(Clone, Copy)]
pub struct Context {
    pub dialect: Dialect,
    /// Where the call's markup starts.
    pub start: usize,
    /// A token has said that a call follows, so whatever does is one, however faulty.
    pub is_marked: bool,
    /// The closer of the innermost marker round the call, if that has a row of its own.
    pub closer: Option<&'static str>,
    /// Otherwise, where that marker's tag starts.
    pub wrapper: Option<usize>,
    /// How many openers stand round this one.
    pub nesting: usize,
    /// Picks the reader for an opener. It is handed in, so that the reader of a wrapper need not know all the others.
    pub dispatch: fn(Cursor, usize, Option<Context>) -> Peek<Read>,
}

impl Context {
    /// Reads whatever opener stands inside this one. A call may start no earlier than `floor`.
    pub fn read_inner(&self, cursor: Cursor, floor: usize) -> Peek<Read> {
        if self.nesting < MAX_NESTING { (self.dispatch)(cursor, floor, Some(*self)) } else { Ok(Read::Nothing) }
    }

    /// The same, with the dialect that has this form and the markup up to `cursor`.
    pub fn in_form(&self, form: Form, cursor: Cursor) -> Self {
        Self { dialect: form.dialect(&cursor.text()[self.start..cursor.at]), ..*self }
    }

    pub fn wrapper_tag<'a>(&self, cursor: Cursor<'a>) -> Option<Markup<'a>> {
        cursor.moved_to(self.wrapper?).tag().ok()?
    }

    /// Whether the marker round the call is one that has to be closed. Mistral's `[TOOL_CALLS]` never is.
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

    /// The closer of the marker at `marker`, unless another call opens first.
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

    /// A call that cannot be read. It spans the text up to its closer, or to the end if none comes.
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
