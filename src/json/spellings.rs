//! Remembers how rewritten numbers were originally spelled. If the schema wants a string, `+4712345678` keeps its plus.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Spellings {
    /// Each number's id, in order, and where its spelling ends in `text`.
    ends: Vec<(u32, u32)>,
    text: String,
}

impl Spellings {
    pub fn push(&mut self, id: u32, spelling: &str) {
        self.text.push_str(spelling);
        self.ends.push((id, self.text.len() as u32));
    }

    pub fn of(&self, id: u32) -> Option<&str> {
        self.ends.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| self.at(index))
    }

    /// Copies the spellings that `other` has for `ids`, renumbering the ids to start at `first`.
    pub fn take_over(&mut self, other: &Self, ids: Range<u32>, first: u32) {
        let [start, end] = [ids.start, ids.end].map(|bound| other.ends.partition_point(|(id, _)| *id < bound));
        (start..end).for_each(|index| self.push(other.ends[index].0 - ids.start + first, other.at(index)));
    }

    fn at(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].1);
        &self.text[start as usize..self.ends[index].1 as usize]
    }
}
