//! What the scanner cuts a text into.

use std::ops::Range;

use super::dialects::Dialect;
use crate::json::{Fixes, Parsed};

/// A call may take four bytes of text, and most of a kilobyte on its way to the caller. Past this many, the text is still
/// read for its prose, but the calls are not kept.
pub const MAX_CALLS: usize = 10_000;

pub enum Piece {
    Prose(Range<usize>),
    Call(RawCall),
    /// `final_calls` are the complete calls in native markup that it ends with.
    Reasoning {
        span: Range<usize>,
        final_calls: Vec<RawCall>,
    },
    /// Tokens that are neither, such as the end of a turn.
    Markup,
}

/// A call as it was written, before any tool has been looked up.
pub struct RawCall {
    pub dialect: Dialect,
    pub span: Range<usize>,
    pub name: Option<String>,
    pub id: Option<String>,
    pub body: Body,
    /// The fixes to the text round the arguments.
    pub fixes: Option<Box<Fixes>>,
}

pub enum Body {
    Empty,
    Json(Box<Parsed<'static>>),
    /// Values that have no type until the schema gives them one.
    Text(Vec<Parameter>),
    Cut,
    Malformed(String),
}

pub struct Parameter {
    pub key: Range<usize>,
    pub value: Range<usize>,
    /// Whether the markup says that it is a string.
    pub is_string: Option<bool>,
    /// Its key is its tag's name, so an empty list is written as no text at all.
    pub is_element: bool,
}

impl Parameter {
    pub fn new(key: Range<usize>, value: Range<usize>) -> Self {
        Self { key, value, is_string: None, is_element: false }
    }
}

impl RawCall {
    pub fn new(dialect: Dialect, span: Range<usize>, name: Option<&str>, body: Body) -> Self {
        Self { dialect, span, name: name.map(str::to_owned), id: None, body, fixes: None }
    }

    pub fn has_arguments(&self) -> bool {
        matches!(&self.body, Body::Json(_)) || matches!(&self.body, Body::Text(parameters) if !parameters.is_empty())
    }

    pub fn is_complete(&self) -> bool {
        !matches!(self.body, Body::Cut | Body::Malformed(_))
    }
}

/// Past the limit, each call takes the place of the one before it. So a batch is still too long, and ends as it did.
pub fn add_calls(calls: &mut Vec<RawCall>, more: impl IntoIterator<Item = RawCall>) {
    for call in more {
        calls.truncate(MAX_CALLS);
        calls.push(call);
    }
}
