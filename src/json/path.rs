//! Paths to the values in a tree, such as `lines[2].qty`, for edits and errors.

use super::{Kind, Tree};

/// The most bytes of keys that a reported path shows. Without a limit, one long key would be copied into the path of
/// every edit under it.
const MAX_SHOWN_BYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Key(String),
    Index(u32),
}

/// Like `Segment`, but refers to a key by its id instead of copying it.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// The id of the key.
    Key(u32),
    Index(u32),
}

/// Formats a path as `address.zip`, `tags[1]` or `[0].id`. The root is the empty string.
pub fn format_path(path: &[Segment]) -> String {
    let parts = path.iter().enumerate().map(|(depth, segment)| match segment {
        Segment::Key(key) if depth == 0 => key.clone(),
        Segment::Key(key) => format!(".{key}"),
        Segment::Index(index) => format!("[{index}]"),
    });
    parts.collect()
}

/// Only every `STRIDE`th child is indexed, to save memory. The others are found by walking on from an indexed one.
const STRIDE: usize = 16;

/// Finds the path of any value in a tree, in time proportional to the value's depth.
pub struct Paths<'t> {
    tree: &'t Tree<'t>,
    /// Sorted pairs of a container's id and the id of an indexed child. A container's first child needs no entry.
    marks: Vec<(u32, u32)>,
}

impl<'t> Paths<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let mut marks = Vec::with_capacity(tree.nodes.len() / STRIDE);
        for parent in tree.values().filter(|value| value.is_container()) {
            marks.extend(parent.children().step_by(STRIDE).skip(1).map(|child| (parent.id(), child.id())));
        }
        Self { tree, marks }
    }

    /// The full path of the value `id`. A key has the same path as its value.
    pub fn of(&self, id: u32) -> Vec<Segment> {
        self.within(id, usize::MAX)
    }

    /// The path as text for a report. Past `MAX_SHOWN_BYTES`, the outer keys are replaced by an ellipsis.
    pub fn shown(&self, id: u32) -> String {
        format_path(&self.within(id, MAX_SHOWN_BYTES))
    }

    /// The steps from the root to the value `id`. A key has the same steps as its value.
    pub fn steps(&self, id: u32) -> Vec<Step> {
        let (mut steps, mut parent) = (Vec::new(), 0);
        while parent != id {
            let (child, place) = self.child_towards(parent, id);
            let is_member = self.tree.value(parent).kind() == Kind::Object;
            steps.push(if is_member { Step::Key(child - place % 2) } else { Step::Index(place) });
            parent = child;
        }
        steps
    }

    fn within(&self, id: u32, mut key_bytes: usize) -> Vec<Segment> {
        let mut path = Vec::new();
        for step in self.steps(id).into_iter().rev() {
            let key = match step {
                Step::Key(key) => self.tree.value(key),
                Step::Index(index) => {
                    path.push(Segment::Index(index));
                    continue;
                }
            };
            let Some(left) = key_bytes.checked_sub(key.span().len()) else {
                path.push(Segment::Key("…".to_owned()));
                break;
            };
            key_bytes = left;
            path.push(Segment::Key(key.characters().into_owned()));
        }
        path.reverse();
        path
    }

    /// The child of `parent` that is or contains the value `id`, and that child's index (keys count as children).
    fn child_towards(&self, parent: u32, id: u32) -> (u32, u32) {
        let [first, end] = [0, id].map(|bound| self.marks.partition_point(|&mark| mark <= (parent, bound)));
        let mut child = self.marks[first..end].last().map_or(parent + 1, |mark| mark.1);
        let mut place = ((end - first) * STRIDE) as u32;
        while self.tree.nodes.next(child) <= id {
            (child, place) = (self.tree.nodes.next(child), place + 1);
        }
        (child, place)
    }
}
