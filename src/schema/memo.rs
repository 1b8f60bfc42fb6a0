//! Caches answers about the values of one tree. Without it, nested unions would take exponential time.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use crate::json::Value;

/// Answers about values of up to this many bytes are cleared now and then, since each may be larger than its value.
const SMALL_VALUE: usize = 4096;
const MAX_SMALL_ANSWERS: usize = 4096;

pub struct Memo<Question, Answer> {
    large: HashMap<Question, Answer>,
    small: HashMap<Question, Answer>,
    /// The outermost small value that was last asked about. Nothing is forgotten while the walk is inside it.
    current: Range<usize>,
}

impl<Question, Answer> Default for Memo<Question, Answer> {
    fn default() -> Self {
        let small = HashMap::new();
        Self { large: HashMap::with_hasher(small.hasher().clone()), small, current: 0..0 }
    }
}

impl<Question: Hash + Eq, Answer: Copy> Memo<Question, Answer> {
    /// The cached answer to `question`, which must be about `value`.
    pub fn get(&mut self, question: Question, value: Value) -> Option<Answer> {
        if value.span().len() <= SMALL_VALUE && !self.current.contains(&value.span().start) {
            self.current = value.span();
            if self.small.len() > MAX_SMALL_ANSWERS {
                self.small.clear();
            }
        }
        self.table(value).get(&question).copied()
    }

    pub fn insert(&mut self, question: Question, value: Value, answer: Answer) {
        self.table(value).insert(question, answer);
    }

    fn table(&mut self, value: Value) -> &mut HashMap<Question, Answer> {
        if value.span().len() <= SMALL_VALUE { &mut self.small } else { &mut self.large }
    }
}
