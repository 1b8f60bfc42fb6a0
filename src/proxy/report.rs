//! What became of a request, for the log and the counters.

use serde::Serialize;

use crate::reply::{Note, Usage};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ProxyOutcome"))]
pub enum Status {
    /// The reply needed nothing.
    #[default]
    Passed,
    Mended,
    Exhausted,
    Failed,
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
