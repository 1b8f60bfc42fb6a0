//! The core's types as the records of `wit/`, and back.

use llmend::Lenient;
use llmend::internals::json::Risk;
use llmend::internals::repair::{Edit, Failure, Issue, Options, Strategy, Truncation};
use llmend::internals::rescue::{Call, Rejection, Toolbox};
use llmend::internals::schema::FieldError;
use serde::Serialize;

use super::world::wit;

pub fn all<T: Into<Record>, Record>(values: impl IntoIterator<Item = T>) -> Vec<Record> {
    values.into_iter().map(Into::into).collect()
}

pub fn count(number: usize) -> u32 {
    u32::try_from(number).expect("addresses have 32 bits")
}

/// Returns an enum variant's name as the JavaScript API spells it.
pub fn name_of(variant: impl Serialize) -> String {
    serde_json::to_string(&variant).expect("it has no members").replace('"', "")
}

/// Implements `From` in both directions between a core enum and the WIT enum with the same variants.
macro_rules! mirror {
    ($name:ident: $($variant:ident)+) => {
        impl From<$name> for wit::$name {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),+ }
            }
        }

        impl From<wit::$name> for $name {
            fn from(value: wit::$name) -> Self {
                match value { $(wit::$name::$variant => Self::$variant),+ }
            }
        }
    };
}

pub(crate) use mirror;

mirror!(Strategy: StripFences ExtractJson FixJsonSyntax CoerceTypes FuzzyMatchKeys RemoveExtraFields);
mirror!(Risk: None Safe Guess Lossy);
mirror!(Truncation: Recover Refuse);

impl From<wit::RepairOptions> for Options {
    fn from(given: wit::RepairOptions) -> Self {
        let default = Self::default();
        Self {
            strategies: given.strategies.map_or(default.strategies, all),
            max_risk: given.max_risk.map(Into::into),
            truncation: given.truncation.map(Into::into),
            max_input_bytes: given.max_input_bytes.map_or(default.max_input_bytes, |bytes| bytes as usize),
            finish_reason: given.finish_reason.into(),
            lenient: lenient(&given.lenient.unwrap_or_default()),
            ..default
        }
    }
}

fn lenient(kinds: &[wit::LenientKind]) -> Lenient {
    Lenient {
        booleans: kinds.contains(&wit::LenientKind::Booleans),
        numbers: kinds.contains(&wit::LenientKind::Numbers),
        nulls: kinds.contains(&wit::LenientKind::Nulls),
        dates: kinds.contains(&wit::LenientKind::Dates),
    }
}

impl From<Edit> for wit::Edit {
    fn from(Edit { strategy, cause, risk, start, end, replacement, path, message }: Edit) -> Self {
        let (strategy, kind, risk) = (strategy.into(), cause.kind().to_owned(), risk.into());
        Self { strategy, kind, risk, start: count(start), end: count(end), replacement, path, message }
    }
}

impl From<FieldError> for wit::FieldError {
    fn from(FieldError { path, message }: FieldError) -> Self {
        Self { path, message }
    }
}

impl From<Issue> for wit::Issue {
    fn from(Issue { r#type, description, start, end }: Issue) -> Self {
        Self { type_: r#type.to_owned(), description, start: count(start), end: count(end) }
    }
}

pub fn refusal(failure: Failure, partial_data: Option<String>) -> wit::Refusal {
    wit::Refusal {
        reason: name_of(failure.reason),
        message: failure.message,
        position: failure.position.map(count),
        line: failure.line.map(count),
        column: failure.column.map(count),
        field_errors: all(failure.field_errors),
        partial_data,
    }
}

impl From<Call> for wit::RescuedCall {
    fn from(Call { tool, args, id, dialect, edits, .. }: Call) -> Self {
        Self { tool, args, id, dialect: dialect.to_owned(), edits: all(edits) }
    }
}

impl From<Rejection> for wit::RejectedCall {
    fn from(Rejection { tool, reason, message, field_errors, span, .. }: Rejection) -> Self {
        let (start, end) = (count(span.start), count(span.end));
        Self { tool, reason: name_of(reason), message, field_errors: all(field_errors), start, end }
    }
}

pub fn toolbox(tools: Vec<wit::Tool>) -> Result<Toolbox, String> {
    let tools = tools.into_iter().map(|tool| (tool.name, tool.parameters.unwrap_or("true".to_owned())));
    Toolbox::new(tools).map_err(|error| error.to_string())
}
