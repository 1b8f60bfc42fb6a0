//! Notes record what was done to a reply, for a log or a listener. Only a note's `detail` ever quotes a prompt or a
//! reply.

use serde::Serialize;

use super::fault::{Fault, FaultKind};
use super::message::Reply;
use super::reading::Reading;
use crate::json::Risk;
use crate::repair::Edit;
use crate::schema::shorten;

const MAX_DETAIL: usize = 4000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Note {
    pub kind: &'static str,
    /// Depending on `kind`: a dialect, the kinds of edits, a fault, or what was dropped.
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Exclude<import('./Risk.js').Risk, 'none'>"))]
    pub risk: Option<Risk>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Note {
    pub fn new(kind: &'static str, reason: &str, tool: Option<&str>) -> Self {
        Self { kind, reason: reason.to_owned(), tool: tool.map(str::to_owned), ..Self::default() }
    }

    /// Makes a note whose reason is the serialised name of an enum variant.
    pub fn naming(kind: &'static str, reason: &impl Serialize) -> Self {
        Self::new(kind, serde_json::to_string(reason).unwrap_or_default().trim_matches('"'), None)
    }

    /// A tool name that the model made up is part of its reply and must not be logged, so only a declared tool is
    /// named.
    pub fn of_fault(kind: &'static str, fault: &Fault, tool: Option<&str>) -> Self {
        let tool = tool.filter(|_| fault.kind != FaultKind::UnknownTool).map(str::to_owned);
        Self { tool, ..Self::naming(kind, &fault.kind) }
    }

    fn repaired(edits: &[Edit], tool: Option<&str>) -> Option<Self> {
        let risk = edits.iter().map(|edit| edit.risk).max()?;
        let mut kinds = Vec::from_iter(edits.iter().map(|edit| edit.cause.kind()));
        kinds.sort_unstable();
        kinds.dedup();
        Some(Self { risk: Some(risk), ..Self::new("repaired", &kinds.join("+"), tool) })
    }

    pub fn quoting(self, detail: &str) -> Self {
        Self { detail: Some(shorten(detail, MAX_DETAIL)), ..self }
    }
}

impl Reading {
    /// The notes for the rescues and repairs in a reading that has no fault. If the reply is given, they quote it.
    pub fn notes(&self, quoted: Option<&Reply>) -> Vec<Note> {
        let quoting = |note: Note, index: usize| match quoted {
            Some(reply) => note.quoting(reply.calls.get(index).map_or(&reply.content, |native| &native.arguments)),
            None => note,
        };
        let mut notes = Vec::new();
        for (index, call) in self.calls.iter().enumerate().filter(|(_, call)| call.fault.is_none()) {
            let rescued = call.is_rescued.then(|| Note::new("rescued", call.dialect, Some(&call.tool)));
            let mended = rescued.into_iter().chain(Note::repaired(&call.edits, Some(&call.tool)));
            notes.extend(mended.map(|note| quoting(note, index)));
        }
        notes.extend(self.repeated.iter().map(|tool| Note::new("dropped", "repeated-call", Some(tool))));
        let json = self.json.as_ref().and_then(|json| Some((Note::repaired(&json.edits, None)?, json.risk)));
        notes.extend(json.map(|(note, risk)| quoting(Note { risk: Some(risk), ..note }, 0)));
        notes
    }
}
