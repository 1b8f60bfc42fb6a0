//! What became of a request, for the log and the counters. Only a note's `detail` quotes a prompt or a reply.

use serde::Serialize;

use crate::chat::Usage;
use crate::json::Risk;
use crate::repair::Edit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Note {
    pub kind: &'static str,
    /// A dialect, the kinds of edits, a fault, or what was dropped.
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<Risk>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Note {
    pub(crate) fn new(kind: &'static str, reason: &str, tool: Option<&str>) -> Self {
        Self { kind, reason: reason.to_owned(), tool: tool.map(str::to_owned), ..Self::default() }
    }

    pub(crate) fn repaired(edits: &[Edit], tool: Option<&str>) -> Option<Self> {
        let risk = edits.iter().map(|edit| edit.risk).max()?;
        let mut kinds = Vec::from_iter(edits.iter().map(|edit| edit.cause.kind()));
        kinds.sort_unstable();
        kinds.dedup();
        Some(Self { risk: Some(risk), ..Self::new("repaired", &kinds.join("+"), tool) })
    }

    pub(crate) fn quoting(self, detail: &str) -> Self {
        Self { detail: Some(crate::schema::shorten(detail, MAX_DETAIL)), ..self }
    }
}

const MAX_DETAIL: usize = 4000;
