//! Finds loops: calls that give the same result as last time, with no progress in between. Progress is a new call that
//! succeeds, or a result that changes.

use std::hash::Hasher;

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

use super::Invocation;
use crate::json::{canonical, parse_object};

/// How many different calls are remembered, and so the length of the longest cycle that is found.
const REMEMBERED_CALLS: usize = 32;

/// The latest calls and their results, as hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Recent {
    /// Oldest first.
    calls: Vec<Seen>,
    /// The open batch, whose results are still being recorded, has made progress.
    has_progress: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Seen {
    call: String,
    result: String,
    /// How many batches have had this call, counting from the last batch that made progress.
    times: u32,
    /// How many batches have had this call with this result, regardless of progress.
    total: u32,
    is_in_open_batch: bool,
    /// The value of `total` when this call was last nudged.
    nudged_at: Option<u32>,
}

impl Seen {
    fn repeats(&self) -> u32 {
        // Once the model repeats a call in spite of a nudge, the times before the last progress count too.
        let is_defied = self.times > 1 && self.nudged_at.is_some_and(|at| at < self.total);
        if is_defied { self.total - 1 } else { self.times.saturating_sub(1) }
    }
}

impl Recent {
    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// Adds a call to the open batch. A call whose arguments or result are not known counts as progress.
    pub(super) fn note(&mut self, call: Invocation, result: Option<&str>, is_success: bool) {
        let Some(result) = result.filter(|_| !call.written.is_empty()).map(digest) else {
            self.has_progress = !self.is_empty();
            return;
        };
        let call = digest_of_call(call);
        let earlier = self.calls.iter().position(|seen| seen.call == call).map(|index| self.calls.remove(index));
        self.has_progress |= earlier.as_ref().map_or(is_success, |seen| seen.result != result);
        let same = earlier.filter(|seen| seen.result == result);
        self.calls.push(Seen { is_in_open_batch: true, ..same.unwrap_or(Seen { call, result, ..Seen::default() }) });
        self.calls.drain(..self.calls.len().saturating_sub(REMEMBERED_CALLS));
    }

    /// Ends the open batch. Counts are per batch, so the order of its calls, or a duplicate among them, does not
    /// matter.
    pub(super) fn close_batch(&mut self) {
        let has_progress = std::mem::take(&mut self.has_progress);
        for seen in &mut self.calls {
            let (before, now) = (if has_progress { 0 } else { seen.times }, std::mem::take(&mut seen.is_in_open_batch));
            (seen.times, seen.total) = (before.saturating_add(now.into()), seen.total.saturating_add(now.into()));
        }
    }

    /// If every one of `calls` has been made before, returns the tool of the most repeated one, and its number of
    /// repeats.
    pub(super) fn most_repeated<'c>(&self, calls: &[Invocation<'c>]) -> Option<(&'c str, u32)> {
        let repeats = |call: &Invocation<'c>| Some((call.tool, self.calls[self.find(*call)?].repeats()));
        let all: Option<Vec<_>> = calls.iter().map(repeats).collect();
        all?.into_iter().max_by_key(|&(_, repeats)| repeats).filter(|&(_, repeats)| repeats > 0)
    }

    /// Marks these calls as nudged. Returns whether a nudge is needed, because one was repeated since its last nudge.
    pub(super) fn tell(&mut self, calls: &[Invocation]) -> bool {
        let mut is_news = false;
        for index in Vec::from_iter(calls.iter().filter_map(|&call| self.find(call))) {
            let seen = &mut self.calls[index];
            is_news |= seen.times > 1 && seen.nudged_at.replace(seen.total) != Some(seen.total);
        }
        is_news
    }

    fn find(&self, call: Invocation) -> Option<usize> {
        let call = (!self.is_empty()).then(|| digest_of_call(call))?;
        self.calls.iter().position(|seen| seen.call == call)
    }
}

/// The order of keys and the spelling of values make no difference.
fn digest_of_call(Invocation { tool, written, .. }: Invocation) -> String {
    let canonical = parse_object(written).map(|tree| canonical(tree.root()));
    digest(&format!("{tool}\n{}", canonical.as_deref().unwrap_or(written)))
}

/// Hashes are stored in saved state, so they cannot use the standard library's hasher, which may change between
/// releases.
fn digest(text: &str) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}
