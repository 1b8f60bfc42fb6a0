//! How a string ends, and where.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Closed,
    /// The closing quote is missing, doubled, escaped or of another kind.
    Guessed,
    /// The text ends inside the string.
    Cut,
    /// No reading is clearly the best, so the parser fails.
    Unclear,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StringEnd {
    pub ending: Ending,
    pub content_end: usize,
    pub end: usize,
    pub has_inner_quotes: bool,
}

impl StringEnd {
    pub fn plain(ending: Ending, content_end: usize, end: usize) -> Self {
        Self { ending, content_end, end, has_inner_quotes: false }
    }
}
