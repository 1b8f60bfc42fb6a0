//! Everything that Guardrails says to the model.

use serde::{Deserialize, Serialize};

use super::{Budget, Missing};
use crate::json::{Kind, parse_strict};
use crate::rescue::{Refusal, Rejection};
use crate::schema::shorten;

/// How many characters of a name, a value or a list of faults the model is shown.
const QUOTED_NAME: usize = 80;
const QUOTED_VALUE: usize = 200;
const QUOTED_PROBLEM: usize = 3000;

/// Backends refuse an empty assistant message, and some templates refuse two user messages in a row.
pub const EMPTY_REPLY: &str = "(empty reply)";
pub const BLAMELESS: &str = "This call was not run, because another call in the same reply was refused.";
pub const CUT_IN_CALL: &str = "Your reply was cut off inside a tool call.";
pub const GIVEN_UP: &str = "This call was not run.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Tool,
}

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NudgeKind {
    Retry,
    UnknownTool,
    ToolArgValidation,
    Step,
    Prerequisite,
}

impl NudgeKind {
    pub fn budget(self) -> Budget {
        match self {
            Self::Retry | Self::UnknownTool => Budget::Retries,
            Self::ToolArgValidation => Budget::ToolErrors,
            Self::Step => Budget::PrematureAttempts,
            Self::Prerequisite => Budget::PrereqViolations,
        }
    }

    /// `text` as the result of a call.
    pub fn tagged(self, text: &str) -> String {
        let tag = match self {
            Self::Retry => "",
            Self::UnknownTool => "[UnknownTool] ",
            Self::ToolArgValidation => "[ToolArgValidationError] ",
            Self::Step => "[StepEnforcementError] ",
            Self::Prerequisite => "[PrerequisiteError] ",
        };
        format!("{tag}{text}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nudge {
    pub role: Role,
    pub content: String,
    pub kind: NudgeKind,
    /// 1 to 3 for a step nudge, and otherwise 0.
    pub tier: u32,
}

impl Nudge {
    pub fn new(kind: NudgeKind, content: String) -> Self {
        let answers_call = matches!(kind, NudgeKind::UnknownTool | NudgeKind::ToolArgValidation);
        Self { role: if answers_call { Role::Tool } else { Role::User }, content, kind, tier: 0 }
    }

    pub(super) fn bare_text() -> Self {
        Self::new(NudgeKind::Retry, "Your reply had no tool call in it. Reply with a tool call, not with text.".into())
    }

    /// For a call that does not even say which tool it is for.
    pub(super) fn unreadable(rejection: &Rejection) -> Self {
        Self::lost_call(match rejection.reason {
            Refusal::Truncated => CUT_IN_CALL,
            _ => &rejection.message,
        })
    }

    pub fn lost_call(problem: &str) -> Self {
        Self::new(NudgeKind::Retry, format!("{problem} Nothing was run. Reply with a short, complete tool call."))
    }

    pub(super) fn unknown_tool(name: &str, tools: &[&str]) -> Self {
        let (name, tools) = (shorten(name, QUOTED_NAME), tools.join(", "));
        Self::new(NudgeKind::UnknownTool, format!("There is no tool named \"{name}\". Call one of these: {tools}."))
    }

    /// `received` is the arguments as they were written, if they are known.
    pub(super) fn bad_arguments(tool: &str, rejection: &Rejection, received: Option<&str>) -> Self {
        let problem = shorten(&rejection.message, QUOTED_PROBLEM);
        let content = match (rejection.reason, received.map(|text| (type_of(text), shorten(text, QUOTED_VALUE)))) {
            (Refusal::Truncated, _) => format!("{problem} Send the whole call again, shorter if you can."),
            (Refusal::InvalidArguments, Some((None, received))) => {
                format!("{problem} Received: {received}. Call it again with a corrected object.")
            }
            (Refusal::InvalidArguments, Some((Some(other_type), received))) => format!(
                "The arguments of {tool} must be a JSON object, but got {other_type}: {received}. \
                 Call it again with an object, or with {{}} if it takes nothing."
            ),
            _ => format!("{problem} Call it again with one valid JSON object as its arguments."),
        };
        Self::new(NudgeKind::ToolArgValidation, content)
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

/// `None` for an object.
fn type_of(arguments: &str) -> Option<&'static str> {
    Some(match parse_strict(arguments).map(|tree| tree.root().kind()) {
        Ok(Kind::Object) => return None,
        Ok(Kind::Array) => "an array",
        Ok(Kind::Number) => "a number",
        Ok(Kind::True | Kind::False) => "a boolean",
        Ok(Kind::Null) => "a null",
        Ok(Kind::String) | Err(_) => "a string",
    })
}
