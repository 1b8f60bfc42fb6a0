//! Shortens values and text for use in messages.

use crate::json::{Kind, Value};

/// A list of values or of alternatives is cut to this many characters.
pub const MAX_LISTED: usize = 400;

/// `text`, cut to a length that suits a message.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn describe(value: Value) -> String {
    match value.kind() {
        Kind::Array => "an array".to_owned(),
        Kind::Object => "an object".to_owned(),
        _ => shorten(value.json(), 60),
    }
}
