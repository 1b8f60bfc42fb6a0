//! Estimates a request's token count, for a backend that cannot count tokens itself.

use crate::json::{Kind, Lookup, Value};

const BYTES_PER_TOKEN: usize = 4;
/// Roughly what one image costs a model. The length of its base64 data says nothing about that.
const IMAGE_TOKENS: usize = 1500;

/// Estimates the input tokens of a request to Anthropic's Messages API.
pub fn estimate_tokens(request: Value) -> u64 {
    let prompt = ["system", "messages", "tools"].into_iter().filter_map(|name| request.at(name));
    prompt.map(weight).sum::<usize>().div_ceil(BYTES_PER_TOKEN) as u64
}

/// The size of `value` in bytes. An image counts as the amount of text that would cost as many tokens.
fn weight(value: Value) -> usize {
    match value.kind() {
        Kind::Object if value.at("type").is("image") => IMAGE_TOKENS * BYTES_PER_TOKEN,
        Kind::Object | Kind::Array => value.children().map(weight).sum(),
        Kind::String => value.characters().len(),
        _ => value.json().len(),
    }
}
