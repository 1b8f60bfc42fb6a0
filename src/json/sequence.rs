use super::nodes::Flag;
use super::{Fix, Fixes, Kind, Parsed, Tree};

/// Joins consecutive values, such as JSON Lines, into one list.
pub struct Sequence<'a> {
    parsed: Parsed<'a>,
    len: u32,
}

impl<'a> Sequence<'a> {
    pub fn new(start: usize) -> Self {
        Self { parsed: Parsed { tree: Tree::default(), fixes: Fixes::default(), span: start..start }, len: 0 }
    }

    /// Appends `value`. `text_len` is the length of the whole source, from which the list's final size is estimated.
    pub fn push(&mut self, value: &Parsed, text_len: usize) {
        let Parsed { tree, fixes, span } = &mut self.parsed;
        let separator = if self.len == 0 { "[" } else { "," };
        if self.len == 0 {
            tree.nodes.push(Kind::Array, 0..0, false);
        }
        fixes.add(span.end..value.span.start, separator, Fix::Sequence);
        fixes.extend(&value.fixes);
        span.end = value.span.end;

        let (text, first_id) = (tree.text.to_mut(), tree.nodes.len() as u32);
        text.push_str(separator);
        tree.nodes.make_room(value.tree.nodes.len(), span.len(), text_len - span.start);
        tree.nodes.append(&value.tree.nodes, 0, text.len() + value.tree.root().span().start);
        text.push_str(value.tree.text());
        tree.spellings.take_over(&value.tree.spellings, 0..value.tree.root().next_id(), first_id);
        tree.has_duplicates |= value.tree.has_duplicates;
        tree.has_long_numbers |= value.tree.has_long_numbers;
        tree.nodes.mark(0, Flag::Cut, value.tree.root().is_cut());
        self.len += 1;
    }

    /// Closes the list. At least one value must have been pushed.
    pub fn finish(mut self) -> Parsed<'a> {
        let Parsed { tree, fixes, span } = &mut self.parsed;
        fixes.add(span.end..span.end, "]", Fix::Sequence);
        tree.text.to_mut().push(']');
        tree.nodes.close(0, tree.text.len() as u32, self.len);
        tree.nodes.shrink_if_sparse();
        self.parsed
    }
}
