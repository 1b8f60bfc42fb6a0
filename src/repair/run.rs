//! A *run* is a series of values with only separators between them, such as JSON Lines. It can be read as one list.

use std::ops::Range;

use super::fit::resembles;
use super::locate::Standing;
use super::task::Task;
use crate::json::{Kind, Parsed, Sequence};
use crate::schema::ShapeId;
use crate::text::without_opening_fences;

pub type Offer<'a> = (Parsed<'a>, Standing);

/// If a run has more lists than this, none of them is offered as the answer on its own.
const MAX_LISTS: usize = 8;

pub struct Run<'a> {
    /// The first value, until a second joins it.
    alone: Option<Offer<'a>>,
    /// The run's only real value, if the others are withheld or just repeat it.
    sole: Option<Offer<'a>>,
    has_several: bool,
    sequence: Sequence<'a>,
    start: usize,
    end: usize,
    /// The distinct lists in the run, each of which may be the whole answer.
    lists: Vec<Offer<'a>>,
    /// The run has an object that looks like one of the wanted items.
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

    /// Whether `next` continues the run. With no schema, values in separate fences are drafts and do not form one, and
    /// a repeated value counts only once.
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
        // Work this out before the loop, so that a large first value is not cloned into `sole` for nothing.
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

    /// The run's candidates: the joined list, and its own lists if they may be separate drafts or unrelated to the
    /// rest.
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

/// Whether `gap` holds only commas, line breaks, list markers, fences and comments, and no other words.
fn is_separator(gap: &str) -> bool {
    gap.lines().all(|line| {
        let before_comment =
            ["//", "/*", "# "].iter().filter_map(|comment| line.find(comment)).min().unwrap_or(line.len());
        !without_opening_fences(&line[..before_comment]).contains(char::is_alphabetic)
    })
}
