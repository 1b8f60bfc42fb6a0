//! Values with nothing but separators between them, which form a list where one is wanted.

use std::ops::Range;

use super::fit::resembles;
use super::locate::Standing;
use super::task::Task;
use crate::json::{Kind, Parsed, Sequence};
use crate::schema::ShapeId;
use crate::text::without_opening_fences;

pub type Offer<'a> = (Parsed<'a>, Standing);

/// Past this many, none of a run's lists is the answer by itself.
const MAX_LISTS: usize = 8;

pub struct Run<'a> {
    /// The first value, until a second joins it.
    alone: Option<Offer<'a>>,
    /// Its only real value, if the others are withheld or only repeat that one.
    sole: Option<Offer<'a>>,
    has_several: bool,
    sequence: Sequence<'a>,
    start: usize,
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
            sole: None,
            has_several: false,
            sequence: Sequence::new(span.start),
            start: span.start,
            end: span.end,
            lists: Vec::new(),
            has_items: false,
            has_fences: false,
        }
    }

    /// With no schema to ask for a list, values in separate fences are drafts, and a repeated value is one value.
    ///
    /// ```example
    /// {"id": 1}
    /// {"id": 2}
    /// => [{"id": 1}, {"id": 2}]
    /// {"id": 1}
    /// {"id": 1}
    /// => {"id": 1}
    /// ```
    pub fn adjoins(&self, input: &str, next: &Parsed, task: Task) -> bool {
        let Some(gap) = input.get(self.end..next.span.start) else { return false };
        is_separator(gap) && !(task.shape == ShapeId::ANY && gap.contains("```"))
    }

    pub fn is_above(&self, input: &str, other: &Range<usize>) -> bool {
        is_line_break(input.get(self.end..other.start))
    }

    pub fn is_below(&self, input: &str, other: &Range<usize>) -> bool {
        is_line_break(input.get(other.end..self.start))
    }

    pub fn push(&mut self, input: &str, next: Offer<'a>, task: Task) {
        self.has_fences |= input[self.end..next.0.span.start].contains("```");
        self.end = next.0.span.end;
        // Known at once, a large first value need not be copied in case it is the only one.
        self.has_several |= self.alone.as_ref().is_some_and(|(first, standing)| {
            let is_repeated = task.shape == ShapeId::ANY && first.tree.root().equals(next.0.tree.root());
            *standing != Standing::Withheld && next.1 != Standing::Withheld && !is_repeated
        });
        for (parsed, standing) in self.alone.take().into_iter().chain([next]) {
            self.sequence.push(&parsed, input.len());
            if standing == Standing::Withheld {
                continue;
            }
            let root = parsed.tree.root();
            match &self.sole {
                None if !self.has_several => self.sole = Some((parsed.clone(), standing)),
                Some((sole, _)) if task.shape == ShapeId::ANY && root.equals(sole.tree.root()) => {}
                _ => (self.sole, self.has_several) = (None, true),
            }
            if root.kind() != Kind::Array || task.shape == ShapeId::ANY {
                self.has_items |= resembles(root, task.shape, task.schema);
            } else if self.lists.len() <= MAX_LISTS {
                self.lists.retain(|(earlier, _)| !root.equals(earlier.tree.root()));
                self.lists.push((parsed, standing));
            }
        }
    }

    /// The candidates. A list stands for itself only if its neighbours are about something else, or are other drafts.
    pub fn finish(mut self) -> Vec<Offer<'a>> {
        if !self.has_several {
            return Vec::from_iter(self.alone.or(self.sole));
        }
        let firm_lists = self.lists.iter().filter(|(_, standing)| *standing != Standing::Aside).count();
        if self.lists.len() > MAX_LISTS || (!self.has_fences && (self.has_items || firm_lists > 1)) {
            self.lists.clear();
        }
        self.lists.push((self.sequence.finish(), Standing::Firm));
        self.lists
    }
}

fn is_line_break(gap: Option<&str>) -> bool {
    gap.is_some_and(|gap| gap.len() < 16 && matches!(gap.trim_matches([' ', '\t', '\r', ',']), "" | "\n"))
}

/// Commas, line breaks, list markers, fences and comments, but no words.
fn is_separator(gap: &str) -> bool {
    gap.lines().all(|line| {
        let before_comment =
            ["//", "/*", "# "].iter().filter_map(|comment| line.find(comment)).min().unwrap_or(line.len());
        !without_opening_fences(&line[..before_comment]).contains(char::is_alphabetic)
    })
}
