//! One change to the model's text, as it is reported.

use std::ops::Range;

use serde::Serialize;

use super::{Change, Outside, Strategy};
use crate::json::{Fix, Risk};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    pub strategy: Strategy,
    #[serde(rename = "kind")]
    pub cause: Cause,
    pub risk: Risk,
    /// Byte offsets into the input.
    pub start: usize,
    pub end: usize,
    pub replacement: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub message: String,
}

impl Edit {
    pub fn of_fix(fix: Fix, span: Range<usize>, replacement: &str) -> Self {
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

/// Rules tell edits apart by this. Users see its `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
