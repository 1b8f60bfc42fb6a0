//! Taking one value out of a parsed one, with its place in the source and its share of the fixes.

use std::ops::Range;

use super::tree::Node;
use super::{Fixes, Parsed, Tree, Value};

pub struct Excerpts<'p> {
    parsed: &'p Parsed<'p>,
    /// For each fix, and then for the end: what to add to an offset in the fixed text to get the one in the source.
    shifts: Vec<isize>,
    /// Where each fix's replacement stands in the fixed text.
    replacements: Vec<Range<usize>>,
}

impl<'p> Excerpts<'p> {
    pub fn new(parsed: &'p Parsed<'p>) -> Self {
        let mut shifts = vec![parsed.span.start as isize];
        let mut replacements = Vec::with_capacity(parsed.fixes.len());
        for fix in parsed.fixes.iter() {
            let shift = shifts[shifts.len() - 1];
            let start = fix.span().start.wrapping_add_signed(-shift);
            replacements.push(start..start + parsed.fixes.replacement(fix).len());
            shifts.push(shift - fix.growth());
        }
        Self { parsed, shifts, replacements }
    }

    /// The indices of the fixes inside `value`.
    pub fn fixes_in(&self, value: Value) -> Range<usize> {
        let first = self.replacements.partition_point(|replacement| replacement.end <= value.span().start);
        first..self.replacements.partition_point(|replacement| replacement.start < value.span().end)
    }

    pub fn source_span(&self, value: Value) -> Range<usize> {
        let (fixes, span) = (self.fixes_in(value), value.span());
        span.start.wrapping_add_signed(self.shifts[fixes.start])..span.end.wrapping_add_signed(self.shifts[fixes.end])
    }

    pub fn take(&self, value: Value) -> Parsed<'static> {
        let Parsed { tree, fixes: all_fixes, .. } = self.parsed;
        let mut fixes = Fixes::default();
        for fix in &all_fixes[self.fixes_in(value)] {
            fixes.add(fix.span(), all_fixes.replacement(fix), fix.tag);
        }
        let (ids, offset) = (value.id()..tree.nodes[value.id() as usize].next, value.span().start as i32);
        let moved = |node: &Node| node.moved(-offset, -(ids.start as i32));
        let spellings = &tree.spellings[tree.spellings.partition_point(|(id, _)| *id < ids.start)..];
        let spellings = spellings.iter().take_while(|(id, _)| ids.contains(id));
        let tree = Tree {
            text: value.json().to_owned().into(),
            nodes: tree.nodes[ids.start as usize..ids.end as usize].iter().map(moved).collect(),
            spellings: spellings.map(|(id, text)| (id - ids.start, text.clone())).collect(),
            has_duplicates: tree.has_duplicates,
            has_long_numbers: tree.has_long_numbers,
        };
        Parsed { tree, fixes, span: self.source_span(value) }
    }
}
