//! The outcome of a request, for the log and the counters.

use serde::Serialize;

use crate::backend::BackendError;
use crate::reply::{Fault, Note, Reply, Usage};
use crate::schema::shorten;

/// A fault's message is cut to this length, to leave room in the note for what the model wrote.
const MAX_FAULT: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ProxyOutcome"))]
pub enum Status {
    /// The reply was delivered with no repair or retry.
    #[default]
    Passed,
    /// The reply was delivered after a rescue, a repair or a retry.
    Mended,
    /// The retries ran out. The client got an error, or the prose of a faulty reply.
    Exhausted,
    /// The client got an error for another reason, usually the backend's.
    Failed,
    /// The request was invalid, and never reached the backend.
    Refused,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ProxyReport", optional_fields))]
pub struct Report {
    pub outcome: Status,
    pub stream: bool,
    pub backend_calls: u32,
    /// The names of the declared tools that the client was told to call.
    pub tool_calls: Vec<String>,
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finish_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

/// The fault's message, followed by whatever is known of what the model wrote. `rejection` is the backend's error, if
/// it answered with one because it could not parse the model's call.
pub(super) fn fault_detail(fault: &Fault, reply: &Reply, rejection: Option<&BackendError>) -> String {
    let quoted = reply.quoted.clone().filter(|text| !text.is_empty()).or_else(|| rejection?.said.clone());
    let calls = reply.calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
    let parts = [reply.content.clone()].into_iter().chain(quoted).chain(calls).filter(|text| !text.trim().is_empty());
    let written = Vec::from_iter(parts).join(" ");
    let written = if written.is_empty() { &reply.reasoning } else { &written };
    format!("{}\n{written}", shorten(&fault.message, MAX_FAULT)).trim_end().to_owned()
}
