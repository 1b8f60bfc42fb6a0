//! One change to the model's text, as it is reported.

use std::ops::Range;

use serde::Serialize;

use super::{Change, Outside, Strategy};
use crate::json::{Fix, Risk};

/// One change to the model's text: `replacement` took the place of the bytes from `start` to `end`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Edit {
    /// The strategy that allows this edit.
    pub strategy: Strategy,
    #[serde(rename = "kind")]
    #[doc(hidden)]
    pub cause: Cause,
    /// How likely the edit is to have changed what the model meant.
    #[cfg_attr(feature = "typescript", ts(type = "Exclude<import('./Risk.js').Risk, 'none'>"))]
    pub risk: Risk,
    /// The byte offset in the input at which the replaced text starts.
    pub start: usize,
    /// The offset just after the replaced text.
    pub end: usize,
    /// The new text. It is empty for a removal.
    pub replacement: String,
    /// The path of the value that was changed, such as `lines[2].quantity`. An edit to the syntax has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// A sentence that says what was done.
    pub message: String,
}

impl Edit {
    /// The name of the rule that made the edit, such as `rename-key`.
    pub fn kind(&self) -> &'static str {
        self.cause.kind()
    }

    pub(crate) fn of_fix(fix: Fix, span: Range<usize>, replacement: &str) -> Self {
        Self {
            strategy: Strategy::of(fix),
            cause: Cause::Fix(fix),
            risk: fix.risk(),
            start: span.start,
            end: span.end,
            replacement: replacement.to_owned(),
            path: None,
            message: fix.message().to_owned(),
        }
    }
}

/// What made an edit. The core matches on this, and users see only its `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(as = "String"))]
pub enum Cause {
    Trim(Outside),
    Fix(Fix),
    Patch(Change),
}

impl Cause {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Trim(what) => what.kind(),
            Self::Fix(fix) => fix.kind(),
            Self::Patch(change) => change.kind(),
        }
    }

    pub fn is_cut(self) -> bool {
        match self {
            Self::Fix(fix) => fix.is_cut(),
            other => matches!(other, Self::Patch(Change::DropCut) | Self::Trim(Outside::Interruption)),
        }
    }
}

impl Serialize for Cause {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.kind())
    }
}
