//! Values with nothing but separators between them, which form a list where one is wanted.

use super::fit::{Task, resembles};
use super::locate::Standing;
use super::locate::fence::without_opening_fences;
use crate::json::{Kind, Parsed, Sequence};

pub type Offer<'a> = (Parsed<'a>, Standing);

/// Past this many, none of a run's lists is the answer by itself.
const MAX_LISTS: usize = 8;

pub struct Run<'a> {
    /// The first value, until a second joins it.
    alone: Option<Offer<'a>>,
    sequence: Sequence<'a>,
    end: usize,
    /// Its distinct lists, each of which may be the whole answer.
    lists: Vec<Offer<'a>>,
    /// It has an object that looks like one of the wanted items.
    has_items: bool,
    has_fences: bool,
}

impl<'a> Run<'a> {
    pub fn new(first: Offer<'a>) -> Self {
        let span = first.0.span.clone();
        Self {
            alone: Some(first),
            sequence: Sequence::new(span.start),
            end: span.end,
            lists: Vec::new(),
            has_items: false,
            has_fences: false,
        }
    }

    pub fn adjoins(&self, input: &str, next: &Parsed) -> bool {
        input.get(self.end..next.span.start).is_some_and(is_separator)
    }

    pub fn push(&mut self, input: &str, next: Offer<'a>, task: Task) {
        self.has_fences |= input[self.end..next.0.span.start].contains("```");
        self.end = next.0.span.end;
        for (parsed, standing) in self.alone.take().into_iter().chain([next]) {
            self.sequence.push(&parsed);
            let root = parsed.tree.root();
            if root.kind() != Kind::Array {
                self.has_items |= resembles(root, task.shape, task.schema);
            } else if self.lists.len() <= MAX_LISTS {
                self.lists.retain(|(earlier, _)| !root.equals(earlier.tree.root()));
                self.lists.push((parsed, standing));
            }
        }
    }

    /// The candidates. A list stands for itself only if its neighbours are about something else, or are other drafts.
    pub fn finish(mut self) -> Vec<Offer<'a>> {
        if let Some(alone) = self.alone {
            return vec![alone];
        }
        let firm_lists = self.lists.iter().filter(|(_, standing)| *standing == Standing::Firm).count();
        if self.lists.len() > MAX_LISTS || (!self.has_fences && (self.has_items || firm_lists > 1)) {
            self.lists.clear();
        }
        self.lists.push((self.sequence.finish(), Standing::Firm));
        self.lists
    }
}

/// Commas, line breaks, list markers, fences and comments, but no words.
fn is_separator(gap: &str) -> bool {
    gap.lines().all(|line| {
        let before_comment =
            ["//", "/*", "# "].iter().filter_map(|comment| line.find(comment)).min().unwrap_or(line.len());
        !without_opening_fences(&line[..before_comment]).contains(char::is_alphabetic)
    })
}
