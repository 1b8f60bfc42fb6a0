//! Extracts a nested value from a parsed one, with its position in the source and the fixes that fall inside it.

use std::ops::Range;

use super::spellings::Spellings;
use super::{Fix, Fixes, Parsed, Splice, Tree, Value};

/// Only every `STRIDE`th fix is indexed, to save memory. The others are found by walking on from an indexed one.
const STRIDE: usize = 16;

/// An index over a parsed value's fixes, which maps offsets in the fixed text back to the source. The *shift* at an
/// offset is what to add to it to get the offset in the source.
pub struct Excerpts<'p> {
    parsed: &'p Parsed<'p>,
    /// For each indexed fix: the span of its replacement in the fixed text, and the shift just before it.
    marks: Vec<(Range<usize>, isize)>,
}

/// The span of the replacement of `fix` in the fixed text.
fn replaced(fix: Splice<Fix>, shift: isize) -> Range<usize> {
    fix.span().start.wrapping_add_signed(-shift)..fix.span().end.wrapping_add_signed(fix.growth() - shift)
}

impl<'p> Excerpts<'p> {
    pub fn new(parsed: &'p Parsed<'p>) -> Self {
        let (mut marks, mut shift) =
            (Vec::with_capacity(parsed.fixes.len().div_ceil(STRIDE)), parsed.span.start as isize);
        for (index, fix) in parsed.fixes.iter().enumerate() {
            marks.extend((index % STRIDE == 0).then(|| (replaced(fix, shift), shift)));
            shift -= fix.growth();
        }
        Self { parsed, marks }
    }

    /// Finds the first fix whose replacement fails `is_before`. Returns its index, and the shift just before it.
    fn first_after(&self, is_before: &dyn Fn(&Range<usize>) -> bool) -> (usize, isize) {
        let Some(mark) = self.marks.partition_point(|(replacement, _)| is_before(replacement)).checked_sub(1) else {
            return (0, self.parsed.span.start as isize);
        };
        let (mut index, mut shift) = (mark * STRIDE, self.marks[mark].1);
        for fix in self.parsed.fixes.since(index) {
            if !is_before(&replaced(fix, shift)) {
                break;
            }
            (index, shift) = (index + 1, shift - fix.growth());
        }
        (index, shift)
    }

    fn bounds(&self, value: Value) -> [(usize, isize); 2] {
        let Range { start, end } = value.span();
        [
            self.first_after(&|replacement| replacement.end <= start),
            self.first_after(&|replacement| replacement.start < end),
        ]
    }

    /// The indices of the fixes inside `value`.
    pub fn fixes_in(&self, value: Value) -> Range<usize> {
        let [(first, _), (end, _)] = self.bounds(value);
        first..end
    }

    pub fn source_span(&self, value: Value) -> Range<usize> {
        let ([(_, before), (_, after)], span) = (self.bounds(value), value.span());
        span.start.wrapping_add_signed(before)..span.end.wrapping_add_signed(after)
    }

    pub fn take(&self, value: Value) -> Parsed<'static> {
        let Parsed { tree, fixes: all_fixes, .. } = self.parsed;
        let mut fixes = Fixes::default();
        for fix in all_fixes.among(self.fixes_in(value)) {
            fixes.add(fix.span(), all_fixes.replacement(fix), fix.tag);
        }
        let mut spellings = Spellings::default();
        spellings.take_over(&tree.spellings, value.id()..value.next_id(), 0);
        let tree = Tree {
            text: value.json().to_owned().into(),
            nodes: tree.nodes.excerpt(value.id()),
            spellings,
            has_duplicates: tree.has_duplicates,
            has_long_numbers: tree.has_long_numbers,
        };
        Parsed { tree, fixes, span: self.source_span(value) }
    }
}
