//! A call whose parameters are being read, and the tags that end it.

use crate::json::Peek;
use crate::rescue::Tool;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Parameter;
use crate::rescue::roles::{Markup, Role};

pub struct OpenCall<'a> {
    pub name: &'a str,
    pub tool: Option<&'a Tool>,
    /// The tag that opened the call, unless it is missing.
    pub opener: Option<Markup<'a>>,
    pub parameters: Vec<Parameter>,
    /// The dialect puts each value on its own lines, so the line breaks around a value are not part of it.
    pub is_framed: bool,
}

impl<'a> OpenCall<'a> {
    pub fn declares(&self, key: &str) -> bool {
        self.tool.is_some_and(|tool| tool.declares(key))
    }

    /// Whether `tag` closes this call, or something that encloses it.
    pub fn is_ended_by(&self, tag: &Markup) -> bool {
        tag.is_closing && (tag.is_wrapper() || tag.role == Role::Arguments || tag.name == self.name)
    }

    /// Whether `tag` opens the next call, although this one was not closed.
    pub fn is_followed_by(&self, tag: &Markup, cursor: Cursor) -> bool {
        let repeats_opener = self.opener.is_some_and(|opener| opener.name == tag.name);
        tag.is_wrapper() && !tag.is_closing && tag.is_sure && (repeats_opener || cursor.starts_line())
    }
}

/// Whether a key comes next that has its closer but no opener: `text</arg_key>`.
pub fn lacks_key_opener(mut cursor: Cursor) -> Peek<bool> {
    Ok(!cursor.name()?.is_empty()
        && cursor.tag()?.is_some_and(|tag| tag.role == Role::Key && tag.is_sure && tag.is_closing))
}
