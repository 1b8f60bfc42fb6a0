//! The errors that the proxy returns. Each has a full message for the client, and a summary for the log.

use serde::Serialize;

use crate::backend::{BackendError, Reason};
use crate::chat::ApiError;
use crate::schema::shorten;

const MAX_QUOTED: usize = 2000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ProxyFailure"))]
pub struct Failure {
    #[serde(flatten)]
    pub error: ApiError,
    /// The message for the log. It never quotes the request, the model or the backend.
    pub summary: String,
}

impl Failure {
    fn new(status: u16, code: &str, summary: String, more: &str) -> Self {
        Self { error: ApiError { status, code: code.to_owned(), message: format!("{summary}{more}") }, summary }
    }

    pub(super) fn bad_request(why: impl Into<String>) -> Self {
        Self::new(400, "invalid_request", why.into(), "")
    }

    pub(super) fn exhausted(attempts: u32, last_fault: &str) -> Self {
        let summary = format!("The model gave no usable reply, and its retries are spent (attempts: {attempts}).");
        Self::new(422, "retries_exhausted", summary, &format!(" The last fault: {last_fault}"))
    }

    /// Turns a backend's error into the client's. A probe is a request that the proxy makes to learn about the backend,
    /// so a 4xx in answer to one is not blamed on the client.
    pub fn of(error: BackendError, is_from_probe: bool) -> Self {
        let is_clients = (400..500).contains(&error.status) && !is_from_probe;
        let (status, code) = match error.reason {
            Reason::Unauthorized => (401, "invalid_api_key"),
            Reason::Overflow => (if is_clients { error.status } else { 400 }, "context_length_exceeded"),
            Reason::NoToolSupport => (400, "no_tool_support"),
            Reason::Timeout => (502, "backend_timeout"),
            Reason::Unreachable => (502, "backend_unreachable"),
            Reason::Cut => (502, "backend_stopped"),
            Reason::RateLimited if is_clients => (429, "rate_limit_exceeded"),
            _ if is_clients => (error.status, "backend_refused"),
            _ => (502, "backend_error"),
        };
        // Clients match on the backend's wording of a 4xx, so quote it. The text behind a 401 or a 502 may hold
        // secrets.
        let said = error.said.filter(|_| status != 401 && status != 502);
        let said = said.map(|text| format!(" It said: {}", shorten(&text, MAX_QUOTED))).unwrap_or_default();
        let is_unmarked = error.reason == Reason::Overflow && !said.contains(TOO_LONG);
        let summary = if is_unmarked { format!("The {TOO_LONG}. {}", error.message) } else { error.message };
        Self::new(status, code, summary, &said)
    }
}

/// Claude Code compacts its history when an error contains these words.
const TOO_LONG: &str = "prompt is too long";
