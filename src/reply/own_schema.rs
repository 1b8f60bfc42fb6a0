//! A framework validates with its user's own schema, but shows llmend only a JSON Schema derived from it. That leaves
//! out steps such as one that splits a string into a list, and such a step needs the value as the model wrote it. So
//! the host asks the own schema about each value that llmend has fitted, and the reply is read again with the answers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::json::parse_strict;
use crate::repair::{Edit, Strategy};

/// A value to ask the host's own schema about.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Fitting {
    /// The tool whose arguments these are. `None` for a JSON answer.
    pub tool: Option<String>,
    /// The JSON with its syntax repaired, and its keys and values as the model wrote them.
    pub written: String,
    /// The same JSON fitted to the schema, or `None` if it could not be.
    pub fitted: Option<String>,
}

impl Fitting {
    /// `None` if the host could not parse `written` without losing data.
    pub(super) fn new(tool: Option<&str>, written: &str, fitted: Option<&str>) -> Option<Self> {
        let fitting =
            || Self { tool: tool.map(str::to_owned), written: written.to_owned(), fitted: fitted.map(str::to_owned) };
        parse_strict(written).is_ok_and(|tree| !tree.may_hide_loss()).then(fitting)
    }
}

/// What the host's own schema says of a [`Fitting`]. There is no answer if it needs the whole repair.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum OwnSchema {
    /// The schema accepts the written value, and uses every key that fitting would rename or remove.
    Reads,
    /// A step of the schema takes the written values at `paths`. `json` is the fitted value with those put back.
    ReadsPart { json: String, paths: BTreeSet<String> },
    /// The schema could not be asked.
    Unknown,
}

/// The host's answers, by each fitting's `tool` and then its `written`.
#[derive(Clone, Debug, Default)]
pub struct OwnSchemas(BTreeMap<Option<String>, BTreeMap<String, OwnSchema>>);

impl OwnSchemas {
    pub fn insert(&mut self, tool: Option<String>, written: String, answer: OwnSchema) {
        self.0.entry(tool).or_default().insert(written, answer);
    }

    pub(super) fn answer(&self, fitting: &Fitting) -> Option<&OwnSchema> {
        self.0.get(&fitting.tool)?.get(&fitting.written)
    }

    /// The JSON to use instead of the fitted one, if any. The edits that it undoes are removed from `edits`.
    pub(super) fn restore(&self, fitting: &Fitting, edits: &mut Vec<Edit>) -> Option<String> {
        match self.answer(fitting)? {
            OwnSchema::Reads => {
                edits.retain(|edit| edit.strategy.edits_text());
                Some(fitting.written.clone())
            }
            OwnSchema::ReadsPart { json, paths } => {
                let is_undone = |edit: &Edit| edit.path.as_ref().is_some_and(|path| paths.contains(path));
                edits.retain(|edit| edit.strategy != Strategy::CoerceTypes || !is_undone(edit));
                Some(json.clone())
            }
            OwnSchema::Unknown => None,
        }
    }
}
