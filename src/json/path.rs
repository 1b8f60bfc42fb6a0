use serde::Serialize;

use super::{Kind, Tree};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Segment {
    Key(String),
    Index(u32),
}

/// `address.zip`, `tags[1]`, `[0].id`. The root is the empty string.
pub fn format_path(path: &[Segment]) -> String {
    let parts = path.iter().enumerate().map(|(depth, segment)| match segment {
        Segment::Key(key) if depth == 0 => key.clone(),
        Segment::Key(key) => format!(".{key}"),
        Segment::Index(index) => format!("[{index}]"),
    });
    parts.collect()
}

/// Finds the path of any value in a tree, at the cost of its depth.
pub struct Paths<'t> {
    tree: &'t Tree<'t>,
    /// For each node, its parent's id and its place among the parent's children.
    parents: Vec<(u32, u32)>,
}

impl<'t> Paths<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let mut parents = vec![(0, 0); tree.nodes.len()];
        for parent in tree.values() {
            for (place, child) in parent.children().enumerate() {
                parents[child.id() as usize] = (parent.id(), place as u32);
            }
        }
        Self { tree, parents }
    }

    /// A key has the path of its value.
    pub fn of(&self, mut id: u32) -> Vec<Segment> {
        let mut path = Vec::new();
        while id != 0 {
            let (parent, place) = self.parents[id as usize];
            path.push(match self.tree.value(parent).kind() {
                Kind::Object => Segment::Key(self.tree.value(id - place % 2).characters().into_owned()),
                _ => Segment::Index(place),
            });
            id = parent;
        }
        path.reverse();
        path
    }
}
