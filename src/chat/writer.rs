//! The interface for writing a reply to a client, which each of the three client protocols implements.

use serde::Deserialize;

use crate::json::{Object, ToJson, Tree, parse_owned};
use crate::reply::Reply;

/// The values from which a response's id, time and model are written.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Envelope {
    /// Random letters and digits, from which every id is made.
    pub nonce: String,
    /// The time of the response, in seconds since 1970.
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

/// Writes a reply, either `whole` or as a stream. A stream is `begin`, any number of deltas and keep-alives, and then
/// `end` or `fail`. Each of those appends events to `out`.
pub trait Writer {
    fn whole(&mut self, reply: &Reply) -> String;

    fn begin(&mut self, out: &mut String);

    fn text(&mut self, text: &str, out: &mut String);

    fn reasoning(&mut self, field: &str, text: &str, out: &mut String);

    /// Passes on a [`Delta::Other`](super::Delta::Other) from a backend that speaks this same protocol.
    fn other(&mut self, _json: &str, _out: &mut String) {}

    fn keep_alive(&mut self, out: &mut String);

    /// Writes the calls and the final events. The text and the reasoning have already been written.
    fn end(&mut self, reply: &Reply, out: &mut String);

    fn fail(&mut self, error: &ApiError, out: &mut String);

    /// The items that the client may refer to in a later request, as pairs of an id and the item's JSON.
    fn stored_items(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// Writes one server-sent event. Line breaks would end its data, and in JSON they are only layout, so they are removed.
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
