//! What can be wrong with a reply, and how the model is told.

use serde::{Deserialize, Serialize};

use crate::json::{Kind, parse_strict};
use crate::rescue::{Refusal, Rejection};
use crate::schema::shorten;

/// How many characters of a name or of a list of faults the model is shown.
const QUOTED_NAME: usize = 80;
const QUOTED_PROBLEM: usize = 3000;

pub const BLAMELESS: &str = "This call was not run, because another call in the same reply was refused.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FaultKind {
    BareText,
    /// Prose would have ended the turn, but it is empty or cut off.
    NoAnswer,
    UnknownTool,
    /// A declared tool, but not the one that the request named.
    WrongTool,
    InvalidArguments,
    /// It does not even say which tool it is for, or the server lost it.
    UnreadableCall,
    CutOff,
    /// The request allows one call, and nothing says which came first.
    SeveralCalls,
    InvalidJson,
}

impl FaultKind {
    pub fn is_about_name(self) -> bool {
        matches!(self, Self::UnknownTool | Self::WrongTool)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Fault {
    pub kind: FaultKind,
    /// For the model.
    pub message: String,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(super) fn bare_text() -> Self {
        Self::new(FaultKind::BareText, "Your reply had no tool call in it. Reply with a tool call, not with text.")
    }

    pub(super) fn no_answer() -> Self {
        Self::new(FaultKind::NoAnswer, "Your reply was empty. Answer the user, or call a tool.")
    }

    pub(super) fn filtered_answer() -> Self {
        Self::new(FaultKind::NoAnswer, "The provider's filter stopped your reply. Tell the user that you cannot help.")
    }

    pub(super) fn cut_answer() -> Self {
        Self::new(FaultKind::NoAnswer, "Your reply was cut off. Give the whole answer again, shorter.")
    }

    pub(super) fn wrong_tool() -> Self {
        Self::new(FaultKind::WrongTool, "That is not the tool that you were told to call.")
    }

    pub(super) fn unreadable(problem: Option<&str>, is_cut: bool) -> Self {
        let (kind, problem) = match is_cut {
            true => (FaultKind::CutOff, "Your reply was cut off inside a tool call."),
            false => (FaultKind::UnreadableCall, problem.unwrap_or("Your tool call could not be read.")),
        };
        Self::new(kind, format!("{problem} Nothing was run. Reply with a short, complete tool call."))
    }

    /// The result of each native call, when the text beside them has a call that cannot be given a result of its own.
    pub(super) fn of_text_beside(&self) -> Self {
        let problem = &self.message;
        Self::new(
            self.kind,
            format!("The text of your reply had another tool call. {problem} Send this one again too."),
        )
    }

    pub(super) fn several_calls() -> Self {
        let message = "Your reply had more than one tool call, and nothing was run. Make one call at a time.";
        Self::new(FaultKind::SeveralCalls, message)
    }

    pub(super) fn unknown_tool(name: &str, tools: &[&str]) -> Self {
        let (name, tools) = (shorten(name, QUOTED_NAME), tools.join(", "));
        Self::new(FaultKind::UnknownTool, format!("There is no tool named \"{name}\". Call one of these: {tools}."))
    }

    /// `received` quotes the arguments as they were written. `other` is all of them, if they read as no object.
    pub(super) fn bad_arguments(rejection: &Rejection, received: &str, other: Option<&str>) -> Self {
        let (problem, tool) = (shorten(&rejection.message, QUOTED_PROBLEM), rejection.tool.as_deref().unwrap_or(""));
        let message = match (rejection.reason, other.map(type_of)) {
            (Refusal::Truncated, _) => {
                return Self::new(FaultKind::CutOff, problem + " Send the whole call again, shorter if you can.");
            }
            (Refusal::InvalidArguments, None) => {
                format!("{problem} Received: {received}. Call it again with a corrected object.")
            }
            (Refusal::InvalidArguments, Some(other_type)) => format!(
                "The arguments of {tool} must be a JSON object, but got {other_type}: {received}. \
                 Call it again with an object, or with {{}} if it takes nothing."
            ),
            _ => format!("{problem} Call it again with one valid JSON object as its arguments."),
        };
        Self::new(FaultKind::InvalidArguments, message)
    }
}

fn type_of(arguments: &str) -> &'static str {
    match parse_strict(arguments).map(|tree| tree.root().kind()) {
        Ok(Kind::Array) => "an array",
        Ok(Kind::Number) => "a number",
        Ok(Kind::True | Kind::False) => "a boolean",
        Ok(Kind::Null) => "a null",
        _ => "a string",
    }
}
