//! Which of a reply's call ids are used, and where a new one is needed.

use std::collections::BTreeSet;

use serde::Deserialize;

/// OpenAI's limit, which is the strictest.
const MAX_ID: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeptIds {
    /// For a history that llmend keeps, since servers repeat their ids from one reply to the next.
    None,
    /// Only the server's. A model copies ids from the history, and Anthropic refuses one that was used before.
    Native,
    /// Also those that the model wrote in its text. Kimi's templates need theirs back, such as `functions.search:0`.
    All,
}

impl KeptIds {
    pub(super) fn keeps(self, id: &str, is_native: bool) -> bool {
        if is_native { self != Self::None } else { self == Self::All && id.len() <= MAX_ID }
    }
}

/// Replaces each id that is missing, repeated or `taken` with what `fresh` makes of the call's index.
pub fn assign_ids<'a>(
    ids: impl Iterator<Item = &'a mut Option<String>>,
    mut taken: BTreeSet<String>,
    mut fresh: impl FnMut(usize) -> String,
) {
    for (index, id) in ids.enumerate() {
        *id = id.take().filter(|id| !id.is_empty() && taken.insert(id.clone())).or_else(|| Some(fresh(index)));
    }
}
