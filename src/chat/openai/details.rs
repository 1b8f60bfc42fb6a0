//! Reassembles OpenRouter's `reasoning_details`. A stream sends each entry in pieces, but its signature is valid only
//! for the whole entry.

use std::collections::BTreeMap;

use crate::chat::Verbatim;
use crate::json::{Kind, Lookup, NULL, Object, Raw, ToJson, Value, object};

pub const DETAILS: &str = "reasoning_details";
/// The members whose text comes in pieces.
const GROWING: [&str; 2] = ["text", "summary"];

/// Each entry's members, as JSON.
#[derive(Default)]
pub struct Details(Vec<BTreeMap<String, String>>);

impl Details {
    pub fn add(&mut self, piece: Value, is_whole: bool) {
        if is_whole || !self.is_continued_by(piece) {
            self.0.push(BTreeMap::new());
        }
        let Some(entry) = self.0.last_mut() else { return };
        for member in piece.entries() {
            let (key, json) = (member.key.text(), member.value.json());
            match entry.get_mut(&*key) {
                Some(_) if member.value.kind() == Kind::Null || json == r#""""# => {}
                Some(text) if GROWING.contains(&&*key) && text.ends_with('"') && json.starts_with('"') => {
                    text.pop();
                    text.push_str(&json[1..]);
                }
                _ => _ = entry.insert(key.into_owned(), json.to_owned()),
            }
        }
    }

    /// Whether `piece` continues the last entry. Encrypted data always comes whole, and a signature ends its entry.
    fn is_continued_by(&self, piece: Value) -> bool {
        self.0.last().is_some_and(|last| {
            let is_same = |key: &str| last.get(key).map(String::as_str) == piece.get(key).map(Value::json);
            let is_signed = last.get("signature").is_some_and(|json| !matches!(&**json, "null" | r#""""#));
            piece.at("data").is_none() && is_same("type") && is_same("index") && !is_signed
        })
    }

    pub fn to_list(&self) -> Option<Verbatim<'static>> {
        let entry = |members: &BTreeMap<String, String>| {
            members.iter().fold(Object::default(), |entry, (key, json)| entry.with(key, Raw(json)))
        };
        (!self.0.is_empty()).then(|| Verbatim::made(&Vec::from_iter(self.0.iter().map(entry))))
    }
}

/// Wraps a list of entries in a choice for a stream's chunk.
pub fn details_choice(list: impl ToJson) -> String {
    object! { "index": 0, "delta": object! {}.with(DETAILS, list), "finish_reason": NULL }.to_json()
}
