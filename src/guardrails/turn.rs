//! The assistant's turn, normalised: what goes into the history, and what is wrong with it.

use serde::{Deserialize, Serialize};

use super::{Invocation, Nudge};
use crate::repair::{Edit, Revived};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Turn {
    /// What takes the place of the response's text in the history, if that cannot stay as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What rescue found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    pub calls: Vec<TurnCall>,
    /// Its first fault by precedence. Without one, every call is safe to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nudge: Option<Nudge>,
    /// The fault is that it had no call at all. A host may then use its own words for the nudge.
    pub is_bare_text: bool,
    /// The calls were written as text.
    pub is_rescued: bool,
    /// That text was the response's reasoning.
    pub is_from_reasoning: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnCall {
    /// For an unknown tool, a spelling of its name that backends accept.
    pub tool: String,
    /// Every call has one after [`Guard::check`](super::Guard::check).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Always a JSON object, since backends refuse a history with anything else: `{}` if none could be read.
    pub args: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Nudge>,
    #[serde(skip_deserializing)]
    pub revived: Vec<Revived>,
    /// Their offsets index the text that the call was rescued from, or a native call's arguments.
    #[serde(skip_deserializing)]
    pub edits: Vec<Edit>,
    #[serde(skip_deserializing)]
    pub dialect: &'static str,
}

impl TurnCall {
    pub fn invocation(&self) -> Invocation<'_> {
        Invocation { tool: &self.tool, arguments: &self.args }
    }
}
