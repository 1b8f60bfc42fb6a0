//! Parses a second large value in the memory of an existing tree, so that both are never held at once.

use super::nodes::{Flag, MANY_NODES, Nodes};
use super::parser::parse_strict_into;
use super::{MAX_DEPTH, Tree, parse_strict};

impl Tree<'_> {
    /// Whether the tree is large, and its nodes take more than twice as much memory as its text.
    pub(crate) fn is_dense(&self) -> bool {
        self.nodes.len() >= MANY_NODES && self.nodes.bytes() > 2 * self.text.len()
    }

    /// Parses `json` and, if it is valid, passes its tree to `read`. If `self` is dense, its node storage is reused for
    /// that, and its own text is parsed again afterwards.
    pub(crate) fn meanwhile_read(&mut self, json: &str, read: &mut dyn FnMut(&Tree)) {
        // Joining values into a list adds a level, which can make `self` too deep to be parsed again.
        if !self.is_dense() || self.depth() > MAX_DEPTH {
            return parse_strict(json).iter().for_each(read);
        }
        let cut = Vec::from_iter(self.values().filter(|value| value.is_cut()).map(|value| value.id()));
        let room = parse_strict_into(json, std::mem::take(&mut self.nodes)).map_or(Nodes::default(), |other| {
            read(&other);
            other.nodes
        });
        let Ok(Tree { nodes, .. }) = parse_strict_into(&self.text, room) else { unreachable!("a tree's text is JSON") };
        self.nodes = nodes;
        cut.into_iter().for_each(|id| self.nodes.mark(id, Flag::Cut, true));
    }

    fn depth(&self) -> usize {
        let (mut open, mut deepest) = (Vec::new(), 0);
        for container in self.values().filter(|value| value.is_container()) {
            open.truncate(open.iter().rposition(|&next| next > container.id()).map_or(0, |inner| inner + 1));
            open.push(container.next_id());
            deepest = deepest.max(open.len());
        }
        deepest
    }
}
