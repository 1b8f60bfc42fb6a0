use std::fmt;

use super::MAX_DEPTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    ExpectedValue,
    ExpectedKey,
    ExpectedColon,
    ExpectedComma,
    UnclearStringEnd,
    UnclearCommentEnd,
    UnclearBrackets,
    TooDeep,
}

/// Why the text could not be parsed, and the byte offset at which that became clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub problem: Problem,
    pub at: usize,
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ExpectedValue => out.write_str("expected a value"),
            Self::ExpectedKey => out.write_str("expected a key"),
            Self::ExpectedColon => out.write_str("expected a colon after the key"),
            Self::ExpectedComma => out.write_str("expected a comma or a closing bracket"),
            Self::UnclearStringEnd => out.write_str("cannot tell where this string ends"),
            Self::UnclearCommentEnd => out.write_str("cannot tell where this comment ends"),
            Self::UnclearBrackets => out.write_str("cannot tell what this bracket closes"),
            Self::TooDeep => write!(out, "nesting is deeper than the limit of {MAX_DEPTH}"),
        }
    }
}

/// The line and column of byte `at`. Both start at 1, and columns count characters.
pub fn line_and_column(text: &str, at: usize) -> (usize, usize) {
    let before = &text[..at];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1, before[line_start..].chars().count() + 1)
}
