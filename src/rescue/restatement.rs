//! A call that is written again after prose, or in another dialect, is the same call. Equal calls in one batch are not.

use std::collections::BTreeMap;

use super::verify::Attempt;
use crate::json::{canonical, parse_object};

/// How often a call stands in the latest batch that has it, and how often it has been kept.
#[derive(Default)]
struct Count {
    batch: usize,
    in_batch: usize,
    kept: usize,
}

/// Each attempt comes with the number of its batch.
pub fn without_restated(attempts: Vec<(usize, Attempt)>) -> Vec<Attempt> {
    let is_one_batch = attempts.first().map(|first| first.0) == attempts.last().map(|last| last.0);
    let mut counts = BTreeMap::<String, Count>::new();
    let is_new = |(batch, attempt): &(usize, Attempt)| {
        let Some(call) = attempt.as_ref().ok().filter(|_| !is_one_batch) else { return true };
        let arguments = parse_object(&call.args).map_or_else(|| call.args.clone(), |tree| canonical(tree.root()));
        let count = counts.entry(call.tool.clone() + &arguments).or_default();
        count.in_batch = if std::mem::replace(&mut count.batch, *batch) == *batch { count.in_batch + 1 } else { 1 };
        let is_new = count.in_batch > count.kept;
        count.kept += usize::from(is_new);
        is_new
    };
    attempts.into_iter().filter(is_new).map(|(_, attempt)| attempt).collect()
}
