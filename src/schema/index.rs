//! A sorted index from strings to positions in a list.

use crate::sort::sort_by;

/// Up to this many names, values or branches, a plain search is quicker than an index.
pub const FEW: usize = 12;

/// Pairs of a string and a position (*place*). A string may have several places, and a place several strings.
pub struct Index(Vec<(String, usize)>);

impl Index {
    pub fn new(mut entries: Vec<(String, usize)>) -> Self {
        sort_by(&mut entries, |one, other| one.0.cmp(&other.0));
        Self(entries)
    }

    /// The places that have `text`, in the order that they were given.
    pub fn places(&self, text: &str) -> impl Iterator<Item = usize> + Clone {
        let first = self.0.partition_point(|(own, _)| **own < *text);
        self.0[first..].iter().take_while(move |(own, _)| own == text).map(|&(_, place)| place)
    }

    pub fn has_one_starting_with(&self, start: &str) -> bool {
        self.0.get(self.0.partition_point(|(own, _)| **own < *start)).is_some_and(|(own, _)| own.starts_with(start))
    }

    pub fn has(&self, text: &str) -> bool {
        self.places(text).next().is_some()
    }
}
