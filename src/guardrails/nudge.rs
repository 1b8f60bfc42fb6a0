//! Nudges: the messages in which Guardrails tells the model what to correct.

use serde::Serialize;

use super::{Budget, Missing};
use crate::reply::{Fault, Reading};
use crate::schema::shorten;

/// How many characters of a value the model is shown.
const QUOTED_VALUE: usize = 200;

pub const GIVEN_UP: &str = "This call was not run.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Role {
    User,
    Tool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum NudgeKind {
    Retry,
    UnknownTool,
    ToolArgValidation,
    Step,
    Prerequisite,
    Repeat,
}

impl NudgeKind {
    pub fn budget(self) -> Budget {
        match self {
            Self::Retry | Self::UnknownTool => Budget::Retries,
            Self::ToolArgValidation => Budget::ToolErrors,
            Self::Step => Budget::PrematureAttempts,
            Self::Prerequisite => Budget::PrereqViolations,
            Self::Repeat => Budget::Repeats,
        }
    }

    /// Prefixes `text` with this kind's tag, for use as the result of a call.
    pub fn tagged(self, text: &str) -> String {
        let tag = match self {
            Self::Retry => "",
            Self::UnknownTool => "[UnknownTool] ",
            Self::ToolArgValidation => "[ToolArgValidationError] ",
            Self::Step => "[StepEnforcementError] ",
            Self::Prerequisite => "[PrerequisiteError] ",
            Self::Repeat => "[RepeatedCallError] ",
        };
        format!("{tag}{text}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Nudge {
    pub role: Role,
    pub content: String,
    pub kind: NudgeKind,
    /// How insistent a step nudge is, from 1 to 3. It is 0 for other kinds.
    pub tier: u32,
}

impl Nudge {
    fn new(kind: NudgeKind, content: String) -> Self {
        let answers_call = matches!(kind, NudgeKind::UnknownTool | NudgeKind::ToolArgValidation);
        Self { role: if answers_call { Role::Tool } else { Role::User }, content, kind, tier: 0 }
    }

    /// The nudge for a reading's fault, if it has one.
    pub fn of(reading: &Reading) -> Option<Self> {
        let fault = reading.fault.as_ref()?;
        Some(if reading.calls.is_empty() {
            Self::new(NudgeKind::Retry, fault.message.clone())
        } else {
            Self::of_call(fault)
        })
    }

    pub(super) fn of_call(fault: &Fault) -> Self {
        let kind = if fault.kind.is_about_name() { NudgeKind::UnknownTool } else { NudgeKind::ToolArgValidation };
        Self::new(kind, fault.message.clone())
    }

    pub(super) fn add(&mut self, sentence: Option<String>) {
        self.content.extend(sentence.map(|sentence| format!(" {sentence}")));
    }

    pub(super) fn repeat(tool: &str) -> Self {
        let content = format!("You have already called {tool} with these arguments, and the result was the same.");
        Self::new(NudgeKind::Repeat, content)
    }

    pub(super) fn step(terminal: &str, pending: &[&str], attempt: u32) -> Self {
        let (pending, tier) = (pending.join(", "), attempt.min(3));
        let content = match tier {
            1 => format!(
                "It is too early to call {terminal}, because these steps have to succeed first: {pending}. \
                 Please call one of them now."
            ),
            2 => format!("Call one of these tools now: {pending}."),
            _ => format!("STOP. Do NOT call {terminal}. Your next reply MUST be a call to one of these: {pending}."),
        };
        Self { tier, ..Self::new(NudgeKind::Step, content) }
    }

    pub(super) fn prerequisite(tool: &str, missing: &[Missing]) -> Self {
        let describe = |Missing { entry, value }: &Missing| match (&entry.match_arg, value) {
            (None, _) => entry.tool.clone(),
            (Some(key), Some(value)) => format!("{} with {key} = {}", entry.tool, shorten(value, QUOTED_VALUE)),
            (Some(key), None) => format!("{} with the same {key} (this call has no {key})", entry.tool),
        };
        let needed = missing.iter().map(describe).collect::<Vec<_>>().join(", and ");
        Self::new(NudgeKind::Prerequisite, format!("You cannot call {tool} yet. First call {needed}."))
    }
}
