//! Resolves `item_reference`s. OpenAI stores a response's items, so a client such as `@ai-sdk/openai` may send an
//! item's id in place of the item.

use crate::json::{Lookup, Object, Raw, Value, object};

/// A limit is needed because a short request can refer to a long item many times.
const MAX_RECALLED_BYTES: usize = 32 * 1024 * 1024;

/// Replaces each reference in `request` with the item that `recall` finds for its id. An unknown reference is left in
/// place, and is refused later. Returns `None` if nothing was replaced.
pub fn with_items_recalled(request: Value, recall: impl Fn(&str) -> Option<String>) -> Option<Object> {
    let mut recalled_bytes = 0;
    let recalled = Vec::from_iter(request.at("input").items().map(|item| {
        let is_wanted = item.at("type").is("item_reference") && recalled_bytes < MAX_RECALLED_BYTES;
        let id = item.at("id").filter(|_| is_wanted).string()?;
        recall(&id).inspect(|json| recalled_bytes += json.len())
    }));
    let input =
        request.at("input").items().zip(&recalled).map(|(item, json)| Raw(json.as_deref().unwrap_or(item.json())));
    (recalled_bytes > 0).then(|| object! { "input": Vec::from_iter(input) }.with_others(Some(request), &["input"]))
}
