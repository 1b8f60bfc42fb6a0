//! The errors of `jsonschema`, as violations.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Error};

use crate::json::{Kind, Value};
use crate::schema::violation::{Fault, Limit, MAX_VIOLATIONS, Violation};

/// More than fit in a message.
const MAX_SHOWN_OPTIONS: usize = 200;

pub fn violations(error: &ValidationError, root: Value) -> Vec<Violation> {
    let at = subject(error, root);
    match error.kind() {
        Error::AdditionalProperties { unexpected } | Error::UnevaluatedProperties { unexpected } => {
            let keys = unexpected.iter().take(MAX_VIOLATIONS);
            keys.map(|key| Violation { at, fault: Fault::Unexpected(key.clone()) }).collect()
        }
        kind => vec![Violation { at, fault: fault(kind, root) }],
    }
}

/// The id of the value that is at fault. See `lazy_value` in `instance`.
fn subject(error: &ValidationError, root: Value) -> u32 {
    let pointer = error.instance_path().as_str();
    if let Some(id) = (!pointer.is_empty()).then(|| error.instance().as_u64()).flatten() {
        return id as u32;
    }
    let found = pointer.split('/').skip(1).try_fold(root, |parent, token| match parent.kind() {
        Kind::Array => parent.children().nth(token.parse().ok()?),
        _ => parent.get(&token.replace("~1", "/").replace("~0", "~")),
    });
    found.unwrap_or(root).id()
}

fn fault(error: &Error, root: Value) -> Fault {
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
            Fault::Enum(serde_json::Value::from_iter(shown.cloned()).to_string())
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
            let of_branch = |errors: &Vec<_>| errors.iter().flat_map(|error| violations(error, root)).collect();
            Fault::NoBranch(context.iter().map(of_branch).collect())
        }
        Error::OneOfMultipleValid { .. } => Fault::Ambiguous,
        Error::FalseSchema => Fault::Nothing,
        Error::Format { format } => Fault::Format(format.clone()),
        Error::MultipleOf { multiple_of } => Fault::Scalar(format!("a multiple of {multiple_of}")),
        Error::Pattern { pattern } => Fault::Scalar(matching(pattern)),
        Error::Custom { message, .. } => Fault::Scalar(message.clone()),
        other => Fault::Expected(match other {
            Error::UniqueItems => "items that all differ".to_owned(),
            Error::BacktrackLimitExceeded { .. } => {
                "text that \"pattern\" can check within its backtracking limit".to_owned()
            }
            _ => format!("a value that satisfies \"{}\"", other.keyword()),
        }),
    }
}

pub fn matching(pattern: &str) -> String {
    format!("text that matches /{pattern}/")
}
