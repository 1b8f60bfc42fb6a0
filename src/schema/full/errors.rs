//! Converts the errors of `jsonschema` to violations.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Error};

use super::instance::{LATE, stamp_of};
use crate::json::{Kind, Value};
use crate::schema::brief::{MAX_LISTED, shorten};
use crate::schema::standard::OwnKeyword;
use crate::schema::violation::{Fault, Limit, MAX_VIOLATIONS, Violation};

/// The most enum values to copy into a violation. More than this would not fit in a message.
const MAX_SHOWN_OPTIONS: usize = 200;

pub struct Errors<'e> {
    pub root: Value<'e>,
    pub own: &'e [OwnKeyword],
}

/// Whether `error` is real. Once the error budget is spent, the validator is shown empty containers, and may report
/// false errors about them. A union's error is still real if any error inside it is.
fn is_sound(error: &ValidationError) -> bool {
    let has_sound_part = || match error.kind() {
        Error::AnyOf { context } | Error::OneOfNotValid { context } => context.iter().flatten().any(is_sound),
        // Listing the items is what spends the budget here, and a list shown as empty cannot cause this error.
        Error::UnevaluatedItems { .. } => true,
        _ => false,
    };
    stamp_of(error).is_none_or(|stamp| stamp & LATE == 0) || has_sound_part()
}

impl Errors<'_> {
    pub fn violations<'i>(&self, errors: impl Iterator<Item = ValidationError<'i>>) -> Vec<Violation> {
        errors.filter(is_sound).flat_map(|error| self.of(&error)).take(MAX_VIOLATIONS).collect()
    }

    fn of(&self, error: &ValidationError) -> Vec<Violation> {
        let at = self.subject(error);
        match error.kind() {
            Error::AdditionalProperties { unexpected } | Error::UnevaluatedProperties { unexpected } => {
                let keys = unexpected.iter().take(MAX_VIOLATIONS);
                keys.map(|key| Violation { at, fault: Fault::Unexpected(key.clone()) }).collect()
            }
            kind => vec![Violation { at, fault: self.fault(kind) }],
        }
    }

    /// The id of the value that is at fault.
    fn subject(&self, error: &ValidationError) -> u32 {
        let pointer = error.instance_path().as_str();
        if let Some(stamp) = stamp_of(error).filter(|_| !pointer.is_empty()) {
            return (stamp & !LATE) as u32;
        }
        let found = pointer.split('/').skip(1).try_fold(self.root, |parent, token| match parent.kind() {
            Kind::Array => parent.children().nth(token.parse().ok()?),
            _ => parent.get(&token.replace("~1", "/").replace("~0", "~")),
        });
        found.unwrap_or(self.root).id()
    }

    fn fault(&self, error: &Error) -> Fault {
        let limited = |keyword, limit: &dyn ToString| {
            Fault::Limit(Limit::named(keyword).expect("the table has every limit"), limit.to_string())
        };
        match error {
            Error::Type { kind: TypeKind::Single(single) } => Fault::Type(vec![single.as_str().to_owned()]),
            Error::Type { kind: TypeKind::Multiple(set) } => {
                Fault::Type(set.iter().map(|one| one.as_str().to_owned()).collect())
            }
            Error::Enum { options } => {
                let shown = options.as_array().into_iter().flatten().take(MAX_SHOWN_OPTIONS);
                Fault::Enum(shorten(&serde_json::Value::from_iter(shown.cloned()).to_string(), MAX_LISTED + 1))
            }
            Error::Constant { expected_value } => Fault::Const(expected_value.to_string()),
            Error::Minimum { limit }
            | Error::Maximum { limit }
            | Error::ExclusiveMinimum { limit }
            | Error::ExclusiveMaximum { limit } => limited(error.keyword(), limit),
            Error::MinLength { limit }
            | Error::MaxLength { limit }
            | Error::MinItems { limit }
            | Error::MaxItems { limit }
            | Error::MinProperties { limit }
            | Error::MaxProperties { limit } => limited(error.keyword(), limit),
            Error::AdditionalItems { limit } => limited("maxItems", limit),
            Error::Required { property } => Fault::Missing(property.as_str().unwrap_or_default().to_owned()),
            Error::AnyOf { context } | Error::OneOfNotValid { context } => {
                // A wrong type rules a branch out, even if it was reported after the budget was spent.
                let counts = |error: &&ValidationError| is_sound(error) || matches!(error.kind(), Error::Type { .. });
                let of_branch =
                    |errors: &Vec<_>| errors.iter().filter(counts).flat_map(|error| self.of(error)).collect();
                Fault::NoBranch(context.iter().map(of_branch).collect())
            }
            Error::OneOfMultipleValid { .. } => Fault::Ambiguous,
            Error::FalseSchema => Fault::Nothing,
            Error::Format { format } => Fault::Format(format.clone()),
            Error::MultipleOf { multiple_of } => Fault::of_divisor(&multiple_of.to_string()),
            Error::Pattern { pattern } => Fault::of_pattern(pattern),
            Error::Custom { keyword, message } if keyword == "pattern" => Fault::of_pattern(message),
            Error::Custom { message, .. } => self.own[message.parse::<usize>().expect("it is a place")].fault.clone(),
            Error::BacktrackLimitExceeded { .. } => {
                Fault::Expected("text that \"pattern\" can check within its backtracking limit".to_owned())
            }
            other => Fault::of_keyword(other.keyword()),
        }
    }
}
