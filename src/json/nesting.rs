//! The containers that are open at a place in the text.

use super::source::Bracket;

/// Fixed, since validation recurses.
pub const MAX_DEPTH: usize = 512;

/// A container that is still open.
pub struct Frame {
    pub bracket: Bracket,
    pub opened_at: usize,
    pub len: u32,
    pub node: u32,
    pub opener: Opener,
    /// The union of its keys' [`super::duplicates::key_bit`]s.
    pub key_bits: u64,
    pub may_repeat_key: bool,
    /// That of the line on which it opens, while the parser follows indentation and its items bear that out.
    pub indent: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opener {
    Single,
    Doubled,
    Absent,
}

/// The open containers as a look-ahead sees them, with no change to the parser's own frames.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Nest {
    /// How many of the parser's frames are still open.
    depth: usize,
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
