//! Looks at a reply's attempts together, to drop those that only restate an earlier call, and to notice when a call
//! that the model may have meant is missing.

use std::collections::BTreeMap;

use super::verify::{Attempt, Call, Rejection};
use crate::json::{canonical, parse_object};

pub struct Placed {
    pub attempt: Attempt,
    /// Prose, or a change of dialect, starts a new batch.
    pub batch: usize,
    pub has_markup: bool,
}

/// How often one call appears in the latest batch that has it, and how many copies of it have been kept.
#[derive(Default)]
struct Count {
    batch: usize,
    in_batch: usize,
    kept: usize,
}

/// Drops calls that a later batch only restates. Equal calls within one batch are all kept. `unclear` are mentions that
/// may have been meant as calls. If one is not among the attempts, it is added as a rejection, so that part of a batch
/// does not run alone.
pub fn settle(attempts: Vec<Placed>, unclear: Vec<Call>) -> Vec<Attempt> {
    if attempts.first().map(|first| first.batch) == attempts.last().map(|last| last.batch) && unclear.is_empty() {
        return attempts.into_iter().map(|placed| placed.attempt).collect();
    }
    let batches = Vec::from_iter(attempts.iter().map(|placed| placed.batch));
    let (mut counts, mut kept, mut last_kept_batch) = (BTreeMap::<String, Count>::new(), Vec::new(), 0);
    for (index, Placed { attempt, batch, has_markup }) in attempts.into_iter().enumerate() {
        if let Ok(call) = &attempt {
            let count = counts.entry(identity(call)).or_default();
            // A repeat after a different call is a real further step, as in: test, edit, test again.
            let is_alone = batches[index.saturating_sub(1)..].iter().take(3).filter(|&&it| it == batch).count() == 1;
            let is_further_step = has_markup && is_alone && last_kept_batch > count.batch;
            count.in_batch = if count.batch == batch { count.in_batch + 1 } else { 1 };
            count.batch = batch;
            if count.in_batch <= count.kept && !is_further_step {
                continue;
            }
            count.kept = count.kept.max(count.in_batch);
        }
        last_kept_batch = batch;
        kept.push(attempt);
    }
    let left_out = unclear.into_iter().find(|call| !counts.contains_key(&identity(call)));
    if let Some(call) = left_out {
        let span = |attempt: &Attempt| attempt.as_ref().map_or_else(|it| it.span.start, |it| it.span.start);
        kept.insert(kept.partition_point(|it| span(it) < call.span.start), Err(Rejection::unclear(call)));
    }
    kept
}

fn identity(call: &Call) -> String {
    call.tool.clone() + &parse_object(&call.args).map_or_else(|| call.args.clone(), |tree| canonical(tree.root()))
}
