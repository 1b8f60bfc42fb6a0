use serde::Serialize;

use super::{Kind, Tree};

/// Every edit has a path, so without a bound one long key would be copied for each value under it.
const MAX_SHOWN_BYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    pub fn of(&self, id: u32) -> Vec<Segment> {
        self.within(id, usize::MAX)
    }

    /// For a report. Past the bound, an ellipsis stands for the outer keys.
    pub fn shown(&self, id: u32) -> String {
        format_path(&self.within(id, MAX_SHOWN_BYTES))
    }

    fn within(&self, mut id: u32, mut key_bytes: usize) -> Vec<Segment> {
        let mut path = Vec::new();
        while id != 0 {
            let (parent, place) = self.parents[id as usize];
            if self.tree.value(parent).kind() == Kind::Object {
                let key = self.tree.value(id - place % 2);
                let Some(left) = key_bytes.checked_sub(key.span().len()) else {
                    path.push(Segment::Key("…".to_owned()));
                    break;
                };
                key_bytes = left;
                path.push(Segment::Key(key.characters().into_owned()));
            } else {
                path.push(Segment::Index(place));
            }
            id = parent;
        }
        path.reverse();
        path
    }
}
