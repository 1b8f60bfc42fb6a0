//! Decides which of a reply's call ids are kept, and replaces the rest.

use std::collections::BTreeSet;

use serde::Deserialize;

/// The longest call id that OpenAI accepts, which is the strictest limit among providers.
const MAX_ID: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeptIds {
    /// No id is kept. This suits a history that llmend manages, since some servers reuse ids from one reply to the
    /// next.
    None,
    /// Only the server's ids are kept. A model copies ids from the history, and Anthropic refuses one that was used
    /// before.
    Native,
    /// Ids that the model wrote in its text are kept too. Kimi's templates need theirs back, such as
    /// `functions.search:0`.
    All,
}

impl KeptIds {
    pub(super) fn keeps(self, id: &str, is_native: bool) -> bool {
        if is_native { self != Self::None } else { self == Self::All && id.len() <= MAX_ID }
    }
}

/// Replaces each id that is missing, repeated or already `taken` with `fresh(index)`.
pub fn assign_ids<'a>(
    ids: impl Iterator<Item = &'a mut Option<String>>,
    mut taken: BTreeSet<String>,
    mut fresh: impl FnMut(usize) -> String,
) {
    for (index, id) in ids.enumerate() {
        *id = id.take().filter(|id| !id.is_empty() && taken.insert(id.clone())).or_else(|| Some(fresh(index)));
    }
}
