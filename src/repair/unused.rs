//! Reporting what the host's validator dropped behind a preprocess step, which only the host can see.
//!
//! The step was given these keys and items, so they stay in the text. Each gets a lossy edit that changes nothing.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;

use super::candidate::Candidate;
use super::fit::{Change, Patch};
use super::{Options, Strategy};
use crate::json::{Kind, Risk, Splices, Value, parse_strict};
use crate::sort::sort_by;

/// The path to a key or an item in a candidate's repaired JSON. An index is written in digits.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Unused(Vec<String>);

/// Where to report one, as a span of the repaired JSON.
struct Mark {
    span: Range<usize>,
    change: Change,
}

pub fn report(candidate: &mut Candidate, unused: &[Unused], options: &Options) {
    let json = candidate.json().into_owned();
    let Ok(repaired) = parse_strict(&json) else { return };
    let mut finder = Finder::default();
    let mut marks = Vec::from_iter(unused.iter().map(|Unused(path)| finder.mark(repaired.root(), path)));
    // As for any key that a validator strips, the strategy decides whether it is reported.
    marks.retain(|mark| mark.change != Change::UnusedKey || options.allows(Strategy::RemoveExtraFields));
    sort_by(&mut marks, |one, other| one.span.start.cmp(&other.span.start));
    candidate.fitted.patches = with_marks(candidate, &json, &marks);
}

/// The candidate's patches, and one more for each mark. Patches apply to the text before them, so each mark is moved
/// back by what the earlier ones have added.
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
            // It stands in text that a patch wrote, such as the JSON from a string.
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

/// Indexes each container on its first visit, so that many paths take linear time.
#[derive(Default)]
struct Finder<'t> {
    /// By a container's id and a step of a path: the key, which an item lacks, and the value.
    children: HashMap<u32, HashMap<String, (Option<Value<'t>>, Value<'t>)>>,
}

impl<'t> Finder<'t> {
    fn mark(&mut self, root: Value<'t>, path: &[String]) -> Mark {
        let (mut key, mut value) = (None, root);
        for step in path {
            let children = self.children.entry(value.id()).or_insert_with(|| match value.kind() {
                Kind::Object => value.members().map(|it| (it.key.text().into(), (Some(it.key), it.value))).collect(),
                _ => value.children().enumerate().map(|(index, item)| (index.to_string(), (None, item))).collect(),
            });
            match children.get(step) {
                Some(&child) => (key, value) = child,
                // A key with a lone surrogate does not cross the boundary as it is. Its object stands in for it.
                None => return Mark { span: value.span().start..value.span().start, change: Change::UnusedKey },
            }
        }
        match key {
            Some(key) => Mark { span: key.span(), change: Change::UnusedKey },
            None => Mark { span: value.span().start..value.span().start, change: Change::RemoveItem },
        }
    }
}
