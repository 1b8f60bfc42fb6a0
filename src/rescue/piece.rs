//! The pieces into which the scanner splits a text: prose, calls, reasoning and markup.

use std::ops::Range;

use super::dialects::Dialect;
use crate::json::{Fixes, Parsed};

/// A limit on memory: a call can be just four bytes of text, yet takes most of a kilobyte on its way to the caller.
/// After this many, the text is still read for its prose, but the calls are not kept.
pub const MAX_CALLS: usize = 10_000;

pub enum Piece {
    Prose(Range<usize>),
    Call(RawCall),
    /// A block of reasoning. `final_calls` are the complete calls in markup that it ends with.
    Reasoning {
        span: Range<usize>,
        final_calls: Vec<RawCall>,
    },
    /// Tokens that are not prose, a call or reasoning, such as the end of a turn.
    Markup,
}

/// A call as it was written, before any tool has been looked up.
pub struct RawCall {
    pub dialect: Dialect,
    pub span: Range<usize>,
    pub name: Option<String>,
    pub id: Option<String>,
    pub body: Body,
    /// The syntax fixes that were made outside the arguments, in the envelope.
    pub fixes: Option<Box<Fixes>>,
}

pub enum Body {
    Empty,
    Json(Box<Parsed<'static>>),
    /// Raw text values, as between XML tags, which have no type until the schema gives them one.
    Text(Vec<Parameter>),
    Cut,
    Malformed(String),
}

pub struct Parameter {
    pub key: Range<usize>,
    pub value: Range<usize>,
    /// Whether the value is a string, if the markup says.
    pub is_string: Option<bool>,
    /// The key is the tag's own name, as in `<text>hi</text>`. In that form, an empty list is written as no text.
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

/// Appends calls. Past `MAX_CALLS`, each replaces the last, so the batch is still over the limit and still ends with
/// the same call.
pub fn add_calls(calls: &mut Vec<RawCall>, more: impl IntoIterator<Item = RawCall>) {
    for call in more {
        calls.truncate(MAX_CALLS);
        calls.push(call);
    }
}
