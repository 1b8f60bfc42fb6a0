//! The parser's state between steps, and the small methods that change it.

use crate::json::backslashes::Unescaped;
use crate::json::nesting::Frame;
use crate::json::nodes::Nodes;
use crate::json::source::{Bracket, Source, Starved};
use crate::json::spellings::Spellings;
use crate::json::string::{Habits, StringScan};
use crate::json::{Fix, Fixes, Kind, Problem, SyntaxError};

#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    NeedsMore,
    Done,
    Failed(SyntaxError),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Expect {
    #[default]
    Root,
    Colon,
    MemberValue,
    /// A comma, a closer, or the next key or element.
    Next,
    Nothing,
}

/// A checkpoint after the last complete value or opener. The parser goes back to it if what follows is never finished.
#[derive(Clone, Copy, Default)]
pub struct Settled {
    pub(super) at: usize,
    pub(super) nodes: usize,
    pub(super) fixes: usize,
}

pub enum Stop {
    Starved,
    Failed(SyntaxError),
}

impl From<Starved> for Stop {
    fn from(_: Starved) -> Self {
        Self::Starved
    }
}

pub type Step = Result<(), Stop>;

/// Reads one value, and stops at its end. It borrows no text, so the caller's buffer can grow between calls.
#[derive(Default)]
pub struct Parser {
    pub(super) start: usize,
    pub(super) at: usize,
    /// The length of the whole text, or 0 while more may arrive.
    pub(super) text_len: usize,
    pub(super) expect: Expect,
    pub(super) frames: Vec<Frame>,
    pub(super) nodes: Nodes,
    pub(super) fixes: Fixes,
    pub(super) settled: Settled,
    /// A pending comma. Whether it is kept or removed as trailing depends on what comes next.
    pub(super) comma: Option<std::ops::Range<usize>>,
    pub(super) string: Option<StringScan>,
    /// How far the search for the end of the current string or comment has come.
    pub(super) searched_to: usize,
    /// The span from the last value to the start of a comment that may have swallowed the closer.
    pub(super) doubtful_comment: Option<std::ops::Range<usize>>,
    /// The ids of the objects that may have a duplicate key.
    pub(super) objects_to_check: Vec<u32>,
    pub(super) has_long_numbers: bool,
    pub(super) spellings: Spellings,
    /// If set, a valid string is read as JSON reads it, even if a backslash in it looks like literal text.
    pub(super) is_strict: bool,
    pub(super) reads_figures: bool,
    /// The kind of the root container, if it was written without its opening bracket.
    pub(super) absent_opener: Option<Bracket>,
    pub(super) habits: Habits,
    pub(super) unescaped: Unescaped,
    pub(super) hints: Hints,
    pub(super) second_pass: Option<Box<SecondPass>>,
}

/// Evidence of where a closer is missing, other than the brackets themselves.
#[derive(Clone, Default)]
pub struct Hints {
    /// The current line. It is set only in the pass that follows indentation.
    pub(super) line: Option<Line>,
    /// The ids of the keys known to belong to the enclosing object, in reverse order so that the next is last.
    pub outer_keys: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    pub(super) indent: u32,
    /// The offset of the line's first token.
    pub(super) first_token: usize,
    /// How many closers the indentation has supplied so far.
    pub(super) supplied: usize,
}

/// The result of the first pass, and the second one while that is under way.
pub struct SecondPass {
    pub(super) first: Progress,
    pub(super) parser: Parser,
}

impl Hints {
    #[cfg_attr(feature = "full", inline(always))]
    pub fn are_given(&self) -> bool {
        self.line.is_some() || !self.outer_keys.is_empty()
    }

    pub fn indent(&self) -> Option<u32> {
        self.line.map(|line| line.indent)
    }
}

impl Parser {
    /// Call before adding a key or an element. It keeps the pending comma, or inserts one if it is missing.
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn separate(&mut self, source: &Source) {
        if self.expect != Expect::Next {
            return;
        }
        match self.comma.take() {
            Some(comma) if source.bytes()[comma.start] == b',' => {}
            Some(comma) => self.fixes.add(comma, ",", Fix::Punctuation),
            None if self.frame().len > 0 => self.fixes.add(self.settled.at..self.settled.at, ",", Fix::MissingComma),
            None => {}
        }
    }

    pub(super) fn fail(&self, problem: Problem) -> Step {
        Err(Stop::Failed(SyntaxError { problem, at: self.at }))
    }

    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("only the root is read outside a container")
    }

    /// Whether the innermost container has an item that no comma has followed yet.
    #[inline]
    pub(super) fn lacks_comma(&self) -> bool {
        self.comma.is_none() && self.frame().len > 0
    }

    pub(super) fn replace(&mut self, len: usize, replacement: &str, fix: Fix) {
        self.pass(len, replacement, Some(fix));
    }

    /// Moves past the next `len` bytes. If there is a `fix`, they are replaced with `json`.
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn pass(&mut self, len: usize, json: &str, fix: Option<Fix>) {
        if let Some(fix) = fix {
            self.fixes.add(self.at..self.at + len, json, fix);
        }
        self.at += len;
    }

    pub(super) fn remove(&mut self, len: usize, fix: Fix) {
        self.replace(len, "", fix);
    }

    /// The current position, as an offset in the fixed text.
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn fixed_offset(&self) -> u32 {
        (self.at - self.start).wrapping_add_signed(self.fixes.growth()) as u32
    }

    /// Adds a node that began at `start` of the fixed text and ends here.
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn push_node(&mut self, kind: Kind, start: u32, escaped: bool) {
        if self.nodes.is_full() {
            self.nodes.make_room(1, self.at - self.start, self.text_len.saturating_sub(self.start));
        }
        self.nodes.push(kind, start..self.fixed_offset(), escaped);
    }

    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn settle(&mut self) {
        self.settled = Settled { at: self.at, nodes: self.nodes.len(), fixes: self.fixes.len() };
    }

    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn end_value(&mut self) {
        self.settle();
        self.expect = match self.frames.last_mut() {
            Some(frame) => {
                frame.len += 1;
                Expect::Next
            }
            None => Expect::Nothing,
        };
    }
}
