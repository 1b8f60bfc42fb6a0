//! OpenAI stores a response's items, so a client may send an item's id in place of the item. `@ai-sdk/openai` does.

use crate::json::{Lookup, Object, Raw, Value, object};

/// A short request can name a long item many times over.
const MAX_RECALLED_BYTES: usize = 32 * 1024 * 1024;

/// `request` with each reference replaced by the item that `recall` has for its id. One that is unknown stays, to be
/// refused. `None` if none is known.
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
