//! A count of tokens, for a backend that cannot give one.

use crate::json::{Kind, Lookup, Value};

const BYTES_PER_TOKEN: usize = 4;
/// Whatever its size, an image costs a model about this much.
const IMAGE_TOKENS: usize = 1500;

/// For a Messages request.
pub fn estimate_tokens(request: Value) -> u64 {
    let prompt = ["system", "messages", "tools"].into_iter().filter_map(|name| request.at(name));
    prompt.map(weight).sum::<usize>().div_ceil(BYTES_PER_TOKEN) as u64
}

/// In bytes.
fn weight(value: Value) -> usize {
    match value.kind() {
        Kind::Object if value.at("type").is("image") => IMAGE_TOKENS * BYTES_PER_TOKEN,
        Kind::Object | Kind::Array => value.children().map(weight).sum(),
        Kind::String => value.characters().len(),
        _ => value.json().len(),
    }
}
