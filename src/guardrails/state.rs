//! Everything that Guardrails remembers about a task, as plain data. `docs/guardrails.md` describes the saved form.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::matching::is_match_key;
use super::repeats::Recent;
use super::{Counts, Invocation};
use crate::json::{Lookup, from_json, parse_strict};

const VERSION: u64 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct State {
    version: u64,
    pub faults: Counts,
    /// The tools that have succeeded, each once, in order.
    pub completed: Vec<String>,
    /// The match keys of calls that succeeded. Only this part grows with the task, and it is only ever looked up, so a
    /// host may keep it elsewhere and supply just the keys that [`Guard::wanted`](super::Guard::wanted) names.
    pub matched: BTreeSet<String>,
    /// The number in the highest call id that is in use.
    pub last_id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) batch: Option<Batch>,
    #[serde(default, skip_serializing_if = "Recent::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Recent>"))]
    pub(super) recent: Recent,
    /// The last call that failed in the latest batch, so that a nudge can quote its error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) last_failure: Option<FailedCall>,
    /// The last reply was prose, where a call was needed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>"))]
    pub(super) was_prose: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct FailedCall {
    pub tool: String,
    pub error: String,
}

/// A batch of calls that were allowed to run, and whose results have not all been reported yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Batch {
    pub unreported: usize,
    pub failed: bool,
    /// The counts before the batch. One call's success resets the counts, and another's hard failure has to undo that.
    pub faults_before: Counts,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: VERSION,
            faults: Counts::default(),
            completed: Vec::new(),
            matched: BTreeSet::new(),
            last_id: 0,
            batch: None,
            recent: Recent::default(),
            last_failure: None,
            was_prose: false,
        }
    }
}

impl State {
    /// The tool of the call that has been repeated most, if each of `calls` has been made before.
    pub fn most_repeated<'c>(&self, calls: &[Invocation<'c>]) -> Option<&'c str> {
        self.recent.most_repeated(calls).map(|(tool, _)| tool)
    }

    /// Forgets faults and repeats at the end of a turn, since the user may well ask for the same thing again.
    pub(super) fn end_turn(&mut self) {
        (self.faults, self.recent, self.last_failure) = Default::default();
    }

    /// Reads a saved state. The error says why it cannot be used.
    pub fn restore(json: &str) -> Result<Self, String> {
        let damaged = |why: &dyn std::fmt::Display| format!("`state` is damaged: {why}");
        let saved = parse_strict(json).map_err(|error| damaged(&error.problem))?;
        match saved.root().get("version").count() {
            // Version 2 only added members, which may be absent.
            Some(1..=VERSION) => {}
            Some(other) => return Err(format!("`state` has version {other}, and this llmend reads 1 to {VERSION}")),
            None => return Err("`state` must be an object with a `version`, as toJSON() gives".to_owned()),
        }
        let state: Self = from_json(json).map_err(|error| damaged(&error))?;
        match state.matched.iter().all(|key| is_match_key(key)) {
            true => Ok(Self { version: VERSION, ..state }),
            false => Err(damaged(&"an entry of `matched` is not a tool, an argument and a value")),
        }
    }
}
