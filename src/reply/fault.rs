//! What can be wrong with a reply, and the messages that tell the model.

use serde::{Deserialize, Serialize};

use crate::json::{Kind, parse_strict};
use crate::rescue::{Refusal, Rejection};
use crate::schema::shorten;

/// How many characters of a tool's name, and of a list of problems, are quoted to the model.
const QUOTED_NAME: usize = 80;
const QUOTED_PROBLEM: usize = 3000;

pub const BLAMELESS: &str = "This call was not run, because another call in the same reply was refused.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FaultKind {
    BareText,
    /// Prose would have been a valid answer, but it is empty, cut off or filtered.
    NoAnswer,
    UnknownTool,
    /// The call is to a declared tool, but not the one that `tool_choice` named.
    WrongTool,
    InvalidArguments,
    /// The call does not even say which tool it is for, or the server lost it.
    UnreadableCall,
    CutOff,
    /// The request allows only one call, and there is no way to tell which of several came first.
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
    /// What is wrong, worded for the model.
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

    /// Rewords the fault of an unreadable call in the text as a result for the native calls of the same reply. The
    /// unreadable call cannot be given a result of its own.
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

    /// `received` is the start of the arguments as the model wrote them. `other` is the whole of the arguments, and is
    /// given only if they are not a JSON object.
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
