//! The ways in which a repair can fail, and their messages.

use serde::{Deserialize, Serialize};

use super::{Edit, Options, Strategy};
use crate::json::{Problem, SyntaxError, line_and_column};
use crate::schema::{FieldError, shorten};

/// Why a repair failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RepairReason"))]
pub enum Reason {
    /// The input is blank.
    Empty,
    /// The input has only prose.
    NoJson,
    /// The input has no JSON outside its reasoning.
    OnlyReasoning,
    /// The JSON cannot be parsed, or is ambiguous.
    Syntax,
    /// The JSON is nested more than 512 levels deep.
    TooDeep,
    /// The input is longer than [`Options::max_input_bytes`].
    TooLarge,
    /// The model wrote the schema back instead of a value.
    SchemaEcho,
    /// The only JSON is a blank template, an echo of the prompt, or a value that the model declines to give.
    NoAnswer,
    /// A list is wanted, but the input has separate values with text between them.
    Ambiguous,
    /// The value does not fit the schema, or the caller's type.
    SchemaMismatch,
    /// The repair needs an edit that [`Options::strategies`] does not allow.
    StrategyNotListed,
    /// The input is cut off.
    Truncated,
    /// The repair would lose data, or go beyond [`Options::max_risk`].
    TooRisky,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Code {
    JsonParseFailed,
    StrategyFailed,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RepairFailure", optional_fields))]
pub struct Failure {
    pub code: Code,
    pub reason: Reason,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<Strategy>,
    /// A byte offset into the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    #[serde(skip)]
    pub field_errors: Vec<FieldError>,
}

/// Introduces the description of an edit at the end of a message. `retry_prompt` splits the message here.
pub(super) const EDIT_LABEL: &str = "The edit: ";

/// What the message says of a loss that the caller has not accepted.
pub(super) const LOSES_DATA: &str = "the repair would lose data";

/// How many field errors a message spells out.
const FIELDS_IN_MESSAGE: usize = 5;

impl Failure {
    fn new(reason: Reason, message: &str) -> Self {
        Self {
            code: Code::JsonParseFailed,
            reason,
            message: message.to_owned(),
            strategy: None,
            position: None,
            line: None,
            column: None,
            field_errors: Vec::new(),
        }
    }

    fn in_strategy(self, strategy: Option<Strategy>) -> Self {
        Self { code: Code::StrategyFailed, strategy, ..self }
    }

    fn at(self, input: &str, position: usize) -> Self {
        let (line, column) = line_and_column(input, position);
        let message = format!("line {line}, column {column}: {}", self.message);
        Self { message, position: Some(position), line: Some(line), column: Some(column), ..self }
    }

    /// A failure for one of the reasons whose message needs no details.
    pub(super) fn of(reason: Reason) -> Self {
        let extraction = |message| Self::new(reason, message).in_strategy(Some(Strategy::ExtractJson));
        match reason {
            Reason::Empty => Self::new(reason, "the output is empty"),
            Reason::OnlyReasoning => Self::new(reason, "the output has no JSON outside its reasoning"),
            Reason::SchemaEcho => extraction("the output repeats the schema instead of giving a value for it"),
            Reason::NoAnswer => {
                extraction("the output's JSON is a blank template, an echo or a value that the model declines to give")
            }
            Reason::Ambiguous => {
                extraction("a list is wanted, but the output has separate values with text between them")
            }
            Reason::TooDeep => Self::new(reason, &Problem::TooDeep.to_string()),
            _ => Self::new(reason, "the output has no JSON, only text"),
        }
    }

    pub(super) fn too_large(limit: usize) -> Self {
        let message = format!("the input is larger than the limit of {limit} bytes, which maxInputBytes raises");
        Self::new(Reason::TooLarge, &message)
    }

    pub(super) fn syntax(input: &str, error: SyntaxError) -> Self {
        if error.problem == Problem::TooDeep {
            return Self::of(Reason::TooDeep).at(input, error.at);
        }
        let found = shorten(input[error.at..].lines().next().unwrap_or(""), 30);
        Self::new(Reason::Syntax, &format!("{}, at `{found}`", error.problem)).at(input, error.at)
    }

    pub(super) fn unlisted(input: &str, strategy: Strategy, at: usize, edit: &str) -> Self {
        let message = format!("this needs the strategy {}, which is not listed. {EDIT_LABEL}{edit}", strategy.name());
        let failure = Self::new(Reason::StrategyNotListed, &message).at(input, at);
        if strategy.edits_text() {
            Self { strategy: Some(strategy), ..failure }
        } else {
            failure.in_strategy(Some(strategy))
        }
    }

    pub(super) fn truncated(input: &str, at: usize, message: &str) -> Self {
        Self::new(Reason::Truncated, message).at(input, at).in_strategy(Some(Strategy::FixJsonSyntax))
    }

    /// A failure because `edit` is too risky. `why` names what forbids it.
    pub(super) fn too_risky(input: &str, edit: &Edit, why: &str) -> Self {
        let message = format!("{why}. {EDIT_LABEL}{}", edit.message);
        Self::new(Reason::TooRisky, &message).at(input, edit.start).in_strategy(Some(edit.strategy))
    }

    /// Adds a sentence that names the option which would avoid this failure.
    pub(super) fn with_hint(self, hint: &str) -> Self {
        Self { message: self.message + ". " + hint, ..self }
    }

    pub(super) fn mismatch(field_errors: Vec<FieldError>, options: &Options) -> Self {
        let mut lines: Vec<_> = field_errors.iter().take(FIELDS_IN_MESSAGE).map(FieldError::to_string).collect();
        if field_errors.len() > FIELDS_IN_MESSAGE {
            lines.push(format!("and {} more", field_errors.len() - FIELDS_IN_MESSAGE));
        }
        let pipeline = options.pipeline();
        let strategy = pipeline.iter().find(|strategy| !strategy.edits_text()).or(pipeline.last()).copied();
        Self { field_errors, ..Self::new(Reason::SchemaMismatch, &lines.join("; ")).in_strategy(strategy) }
    }
}
