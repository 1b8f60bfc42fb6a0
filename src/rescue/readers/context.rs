//! A reader's input and its result.

use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::Dialect;
use crate::rescue::piece::{Body, RawCall};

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
    pub closer: Option<&'static str>,
    /// How many openers stand round this one.
    pub nesting: usize,
}

impl Context {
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
        let is_closed = cursor.seek(self.closer.unwrap_or("\n\n"))?;
        let body =
            if !is_closed && cursor.finish.is_interrupted() { Body::Cut } else { Body::Malformed(why.to_owned()) };
        Ok(self.call(cursor.at, name, body))
    }
}
