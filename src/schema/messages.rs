//! Validation errors as field errors, in words that a person or a model can act on.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Error};

use super::FieldError;
use crate::json::{Kind, Number, Paths, Segment, Value, format_path, is_json_number};

const MAX_FIELD_ERRORS: usize = 1000;

/// `text`, cut to a length that suits a message.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn describe(value: Value) -> String {
    match value.kind() {
        Kind::Array => "an array".to_owned(),
        Kind::Object => "an object".to_owned(),
        _ => shorten(value.json(), 60),
    }
}

pub fn field_errors<'e>(errors: impl Iterator<Item = ValidationError<'e>>, root: Value) -> Vec<FieldError> {
    let mut collector = Collector { root, paths: Paths::new(root.tree()), found: Vec::new() };
    for error in errors.take(MAX_FIELD_ERRORS) {
        collector.add(&error);
    }
    collector.found.sort_by_key(|(id, _)| *id);
    collector.found.dedup();
    collector.found.into_iter().map(|(_, error)| error).take(MAX_FIELD_ERRORS).collect()
}

struct Collector<'t> {
    root: Value<'t>,
    paths: Paths<'t>,
    found: Vec<(u32, FieldError)>,
}

/// See `lazy_value` in [`super::instance`].
fn value_id(error: &ValidationError) -> u32 {
    error.instance().as_u64().unwrap_or(0) as u32
}

impl Collector<'_> {
    fn add(&mut self, error: &ValidationError) {
        let value = self.root.tree().value(value_id(error));
        match error.kind() {
            Error::Required { property } => self.push(value, property.as_str(), "is required, but missing".to_owned()),
            Error::AdditionalProperties { unexpected } | Error::UnevaluatedProperties { unexpected } => {
                for key in unexpected.iter().take(MAX_FIELD_ERRORS) {
                    self.push(value, Some(key), "is not an allowed key".to_owned());
                }
            }
            Error::AnyOf { context } | Error::OneOfNotValid { context } => self.add_union(value, context),
            kind => self.push(value, None, format!("expected {}, got {}", expectation(kind), actual(kind, value))),
        }
    }

    /// Reports on the one branch that the value's type and tag point to, or else lists the options.
    fn add_union(&mut self, value: Value, branches: &[Vec<ValidationError>]) {
        let is_wrong_sort = |error: &ValidationError| match error.kind() {
            Error::Type { .. } | Error::Enum { .. } => value_id(error) == value.id(),
            Error::Constant { .. } => {
                value_id(error) == value.id() || value.children().any(|child| child.id() == value_id(error))
            }
            _ => false,
        };
        let reasons: Vec<_> = branches.iter().map(|errors| errors.iter().find(|error| is_wrong_sort(error))).collect();
        let possible = branches.iter().zip(&reasons).filter(|(_, reason)| reason.is_none());
        match possible.map(|(errors, _)| errors).collect::<Vec<_>>()[..] {
            [errors] => errors.iter().take(MAX_FIELD_ERRORS).for_each(|error| self.add(error)),
            [] => {
                let deepest = reasons.iter().flatten().map(|error| value_id(error)).max().unwrap_or(value.id());
                let there = reasons.iter().flatten().filter(|error| value_id(error) == deepest);
                let mut options: Vec<_> = there.map(|error| expectation(error.kind())).collect();
                options.dedup();
                let value = self.root.tree().value(deepest);
                self.push(
                    value,
                    None,
                    format!("expected {}, got {}", shorten(&options.join(" or "), 400), describe(value)),
                );
            }
            _ => self.push(
                value,
                None,
                format!(
                    "expected one of the schema's {} alternatives, got {} that matches none",
                    branches.len(),
                    describe(value)
                ),
            ),
        }
    }

    fn push(&mut self, value: Value, key: Option<&str>, message: String) {
        if self.found.len() < MAX_FIELD_ERRORS {
            let mut path = self.paths.of(value.id());
            path.extend(key.map(|key| Segment::Key(key.to_owned())));
            self.found.push((value.id(), FieldError { path: format_path(&path), message }));
        }
    }
}

fn expectation(error: &Error) -> String {
    let brief = |value: &serde_json::Value| shorten(&value.to_string(), 400);
    match error {
        Error::Type { kind: TypeKind::Single(single) } => with_article(single.as_str()),
        Error::Type { kind: TypeKind::Multiple(set) } => {
            let mut names: Vec<_> = set.iter().map(|one| with_article(one.as_str())).collect();
            names.sort_by_key(|name| name == "null");
            names.join(" or ")
        }
        Error::Enum { options } => format!("one of {}", brief(options)),
        Error::Constant { expected_value } => brief(expected_value),
        Error::Minimum { limit } => format!("at least {limit}"),
        Error::Maximum { limit } => format!("at most {limit}"),
        Error::ExclusiveMinimum { limit } => format!("more than {limit}"),
        Error::ExclusiveMaximum { limit } => format!("less than {limit}"),
        Error::MultipleOf { multiple_of } => format!("a multiple of {multiple_of}"),
        Error::MinLength { limit } => format!("at least {limit} characters"),
        Error::MaxLength { limit } => format!("at most {limit} characters"),
        Error::MinItems { limit } => format!("at least {limit} items"),
        Error::MaxItems { limit } => format!("at most {limit} items"),
        Error::AdditionalItems { limit } => format!("at most {limit} items"),
        Error::MinProperties { limit } => format!("at least {limit} keys"),
        Error::MaxProperties { limit } => format!("at most {limit} keys"),
        Error::Pattern { pattern } => format!("text that matches /{pattern}/"),
        Error::Format { format } => format!("text in the format \"{format}\""),
        Error::UniqueItems => "items that all differ".to_owned(),
        Error::FalseSchema => "nothing here".to_owned(),
        Error::OneOfMultipleValid { .. } => "a value that matches only one of the schema's alternatives".to_owned(),
        Error::BacktrackLimitExceeded { .. } => {
            "text that \"pattern\" can check within its backtracking limit".to_owned()
        }
        other => format!("a value that satisfies \"{}\"", other.keyword()),
    }
}

fn actual(error: &Error, value: Value) -> String {
    match error {
        Error::MinItems { .. }
        | Error::MaxItems { .. }
        | Error::AdditionalItems { .. }
        | Error::MinProperties { .. }
        | Error::MaxProperties { .. } => value.len().to_string(),
        Error::Type { .. }
            if value.kind() == Kind::String
                && is_json_number(&value.text())
                && Number(&value.text()).exceeds_double() =>
        {
            format!("{}, which a JavaScript number cannot hold", describe(value))
        }
        _ => describe(value),
    }
}

fn with_article(type_name: &str) -> String {
    match type_name {
        "null" => type_name.to_owned(),
        "array" | "integer" | "object" => format!("an {type_name}"),
        _ => format!("a {type_name}"),
    }
}
