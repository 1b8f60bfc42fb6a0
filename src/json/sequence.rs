use super::tree::Node;
use super::{Fix, Fixes, Kind, Parsed, Tree};

/// Values that were read one after another, joined into a list.
pub struct Sequence<'a>(Parsed<'a>);

impl<'a> Sequence<'a> {
    pub fn new(start: usize) -> Self {
        let tree = Tree { nodes: vec![Node::new(Kind::Array)], ..Tree::default() };
        Self(Parsed { tree, fixes: Fixes::default(), span: start..start })
    }

    pub fn push(&mut self, value: &Parsed) {
        let Parsed { tree, fixes, span } = &mut self.0;
        let separator = if tree.nodes[0].len == 0 { "[" } else { "," };
        fixes.add(span.end..value.span.start, separator, Fix::Sequence);
        fixes.extend(&value.fixes);
        span.end = value.span.end;

        let text = tree.text.to_mut();
        text.push_str(separator);
        let (offset, first_id) = (text.len() as i32, tree.nodes.len() as u32);
        text.push_str(value.tree.text());
        tree.nodes.extend(value.tree.nodes.iter().map(|node| node.moved(offset, first_id as i32)));
        tree.spellings.extend(value.tree.spellings.iter().map(|(id, spelling)| (id + first_id, spelling.clone())));
        tree.has_duplicates |= value.tree.has_duplicates;
        tree.has_long_numbers |= value.tree.has_long_numbers;
        tree.nodes[0].len += 1;
        tree.nodes[0].cut = value.tree.root().is_cut();
    }

    pub fn finish(mut self) -> Parsed<'a> {
        let Parsed { tree, fixes, span } = &mut self.0;
        fixes.add(span.end..span.end, "]", Fix::Sequence);
        tree.text.to_mut().push(']');
        tree.nodes[0].end = tree.text.len() as u32;
        tree.nodes[0].next = tree.nodes.len() as u32;
        self.0
    }
}
