//! Reports the keys and items that the host's validator dropped after a preprocess step. Only the host can see those.
//!
//! The step needs them as its input, so they stay in the text. Each gets a lossy edit that changes nothing.

use std::ops::Range;

use serde::Deserialize;

use super::candidate::Candidate;
use super::fit::{Change, Patch};
use super::{Options, Strategy};
use crate::json::{Kind, Lookup, Risk, Splices, Tree, Value, parse_strict};
use crate::sort::sort_by;

/// The paths to keys and items in a candidate's repaired JSON, each as a JSON list on a line of its own.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Unused(String);

impl Unused {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Where to report an unused key or item, as a span of the repaired JSON.
struct Mark {
    span: Range<usize>,
    change: Change,
}

pub fn report(candidate: &mut Candidate, Unused(paths): &Unused, options: &Options) {
    let json = candidate.json().into_owned();
    let mut marks = Vec::with_capacity(paths.lines().count());
    candidate.parsed.tree.meanwhile_read(&json, &mut |repaired| {
        let mut finder = Finder::default();
        marks.extend(paths.lines().flat_map(parse_strict).map(|path| finder.mark(repaired.root(), path.root())));
    });
    // As for any key that a validator strips, the strategy decides whether it is reported.
    marks.retain(|mark| mark.change != Change::UnusedKey || options.allows(Strategy::RemoveExtraFields));
    sort_by(&mut marks, |one, other| one.span.start.cmp(&other.span.start));
    candidate.fitted.patches = with_marks(candidate, &json, &marks);
}

/// The candidate's patches, plus one for each mark. Marks are offsets in the patched text and patches are not, so each
/// mark is moved back by the growth of the patches before it.
fn with_marks(candidate: &Candidate, json: &str, marks: &[Mark]) -> Splices<Patch> {
    let old = &candidate.fitted.patches;
    let mut patches = Splices::default();
    let mut pending = old.iter().peekable();
    let mut values = candidate.parsed.tree.values().peekable();
    for Mark { span, change } in marks {
        let start_before = |patches: &Splices<Patch>| span.start as isize - patches.growth();
        while let Some(patch) = pending.next_if(|it| it.span().end as isize + it.growth() <= start_before(&patches)) {
            patches.add(patch.span(), old.replacement(patch), patch.tag);
        }
        let start = start_before(&patches) as usize;
        let about = |subject| Patch { change: *change, risk: Risk::Lossy, subject };
        match pending.peek().filter(|patch| patch.span().start <= start) {
            // The mark is in text that a patch wrote, such as JSON taken out of a string.
            Some(patch) => patches.add(patch.span().start..patch.span().start, "", about(patch.tag.subject)),
            None => {
                while values.next_if(|value| value.span().start < start).is_some() {}
                let subject = values.peek().map_or(0, |value| value.id());
                patches.add(start..start + span.len(), &json[span.clone()], about(subject));
            }
        }
    }
    pending.for_each(|patch| patches.add(patch.span(), old.replacement(patch), patch.tag));
    patches
}

/// Indexes each container on the last path, so that many paths in the order of the text take linear time.
#[derive(Default)]
struct Finder<'t> {
    /// From the root inwards.
    containers: Vec<Children<'t>>,
}

struct Children<'t> {
    of: u32,
    /// The ids of the items, or of the keys sorted by their text.
    ids: Vec<u32>,
    tree: &'t Tree<'t>,
}

impl<'t> Children<'t> {
    fn new(container: Value<'t>) -> Self {
        let (tree, mut ids) = (container.tree(), Vec::with_capacity(container.len()));
        if container.kind() == Kind::Object {
            ids.extend(container.members().map(|member| member.key.id()));
            sort_by(&mut ids, |&one, &other| tree.value(one).text().cmp(&tree.value(other).text()));
        } else {
            ids.extend(container.children().map(Value::id));
        }
        Self { of: container.id(), ids, tree }
    }

    /// The child at `step`: its key (`None` for a list item) and its value.
    fn get(&self, step: Value) -> Option<(Option<Value<'t>>, Value<'t>)> {
        let tree = self.tree;
        if tree.value(self.of).kind() != Kind::Object {
            return Some((None, tree.value(*self.ids.get(step.json().parse::<usize>().ok()?)?)));
        }
        let step = step.string()?;
        let key = self.ids[self.ids.binary_search_by(|&key| (*tree.value(key).text()).cmp(&step)).ok()?];
        Some((Some(tree.value(key)), tree.value(key + 1)))
    }
}

impl<'t> Finder<'t> {
    fn mark(&mut self, root: Value<'t>, path: Value) -> Mark {
        let (mut key, mut value) = (None, root);
        for (depth, step) in path.children().enumerate() {
            if self.containers.get(depth).is_none_or(|children| children.of != value.id()) {
                self.containers.truncate(depth);
                self.containers.push(Children::new(value));
            }
            match self.containers[depth].get(step) {
                Some(child) => (key, value) = child,
                // A key with a lone surrogate comes back from the host altered, and is not found. Mark its object
                // instead.
                None => return Mark { span: value.span().start..value.span().start, change: Change::UnusedKey },
            }
        }
        match key {
            Some(key) => Mark { span: key.span(), change: Change::UnusedKey },
            None => Mark { span: value.span().start..value.span().start, change: Change::RemoveItem },
        }
    }
}
