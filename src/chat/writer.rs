//! What the three protocols that clients speak have in common, when a reply is written.

use serde::Deserialize;

use crate::json::{Object, ToJson, Tree, parse_owned};
use crate::reply::Reply;

/// What a reply's id, time and model are written from.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Envelope {
    /// Random letters and digits, from which every id is made.
    pub nonce: String,
    /// In seconds since 1970.
    pub created: u64,
    pub model: String,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ApiError {
    pub status: u16,
    pub code: String,
    pub message: String,
}

/// A stream is `begin`, any deltas and keep-alives, and then `end` or `fail`. Each appends events to `out`.
pub trait Writer {
    fn whole(&mut self, reply: &Reply) -> String;

    fn begin(&mut self, out: &mut String);

    fn text(&mut self, text: &str, out: &mut String);

    fn reasoning(&mut self, field: &str, text: &str, out: &mut String);

    /// Takes a [`Delta::Other`](super::Delta::Other) that came in this protocol.
    fn other(&mut self, _json: &str, _out: &mut String) {}

    fn keep_alive(&mut self, out: &mut String);

    /// Writes the calls and the ending. The text and the reasoning have gone out.
    fn end(&mut self, reply: &Reply, out: &mut String);

    fn fail(&mut self, error: &ApiError, out: &mut String);

    /// What the client may refer to by id in a later request, as JSON with that id.
    fn stored_items(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// One server-sent event. In JSON a line break can only be layout, which here would end the data.
pub(super) fn write_event(name: Option<&str>, data: &Object, out: &mut String) {
    out.extend(name.into_iter().flat_map(|name| ["event: ", name, "\n"]));
    out.push_str("data: ");
    out.extend(data.to_json().split(['\n', '\r']));
    out.push_str("\n\n");
}

impl Reply {
    pub(super) fn source_tree(&self) -> Option<Tree<'static>> {
        parse_owned(self.source.as_ref()?.to_json()).ok()
    }
}
