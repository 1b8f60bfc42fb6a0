//! The containers that are open at a place in the text.

use super::source::Bracket;

/// The limit on nesting. It cannot be raised by an option, because validation recurses and would overflow the stack.
pub const MAX_DEPTH: usize = 512;

/// A container that is still open.
pub struct Frame {
    pub bracket: Bracket,
    pub opened_at: usize,
    pub len: u32,
    pub node: u32,
    pub opener: Opener,
    /// The bitwise OR of [`super::duplicates::key_bit`] for each key so far.
    pub key_bits: u64,
    pub may_repeat_key: bool,
    /// The indentation of the line on which the container opens. It is set only in the pass that follows indentation,
    /// and is cleared if the container's first item is not indented further.
    pub indent: Option<u32>,
}

/// How a container's opening bracket was written: `{`, `{{`, or not at all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opener {
    Single,
    Doubled,
    Absent,
}

/// Tracks the open containers during a look-ahead, without changing the parser's own frames.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Nest {
    /// How many of the parser's frames are still open.
    depth: usize,
    /// The containers opened during the look-ahead, inside those frames.
    opened: Vec<Bracket>,
}

impl Nest {
    pub fn new(depth: usize) -> Self {
        Self { depth, opened: Vec::new() }
    }

    pub fn innermost(&self, frames: &[Frame]) -> Option<Bracket> {
        self.opened.last().copied().or(frames[..self.depth].last().map(|frame| frame.bracket))
    }

    /// Whether the innermost container was opened with `{{`.
    pub fn is_doubled(&self, frames: &[Frame]) -> bool {
        self.opened.is_empty() && frames[..self.depth].last().is_some_and(|frame| frame.opener == Opener::Doubled)
    }

    pub fn open(&mut self, bracket: Bracket) {
        self.opened.push(bracket);
    }

    pub fn close(&mut self) {
        if self.opened.pop().is_none() {
            self.depth = self.depth.saturating_sub(1);
        }
    }
}
