//! The `jsonschema` crate, set up once: formats are asserted, and no remote `$ref` is ever fetched.

mod errors;
mod expansion;
mod instance;

use std::sync::LazyLock;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;

use super::date::DATE_FORMAT;
use super::references::{Holds, holds};
use super::violation::{MAX_VIOLATIONS, Violation};
use super::{SchemaError, iso_date};
use crate::json::{Tree, Value, parse_strict, quoted};
use errors::violations;
use instance::{TreeJson, within_error_budget};

/// An error this many levels down counts twice against the budget.
const LEVELS_PER_ERROR: usize = 16;

pub struct Validator(jsonschema::Validator<TreeJson>);

impl Validator {
    pub fn new(schema: &Tree) -> Result<Self, SchemaError> {
        expansion::check_expansion(schema)?;
        Self::compile(schema.text())
    }

    pub fn of_limits(keywords: &str) -> Option<Self> {
        Self::compile(keywords).ok()
    }

    fn compile(json: &str) -> Result<Self, SchemaError> {
        static URI: LazyLock<Validator> = LazyLock::new(|| format_validator("uri"));
        static UUID: LazyLock<Validator> = LazyLock::new(|| format_validator("uuid"));
        let mut schema: serde_json::Value = serde_json::from_str(json).map_err(|why| SchemaError::unreadable(&why))?;
        let is_draft_stated = schema.get("$schema").is_some();
        standardise(&mut schema, is_draft_stated);
        let options = jsonschema::options_for::<TreeJson>()
            .should_validate_formats(true)
            .with_format(DATE_FORMAT, |text| iso_date(text).is_some())
            // Neither is in every draft, but both are asked for under all of them.
            .with_format("url", |text| URI.accepts_string(text))
            .with_format("uuid", |text| UUID.accepts_string(text));
        options.build(&schema).map(Self).map_err(|error| unusable(&error))
    }

    pub fn accepts(&self, value: Value) -> bool {
        self.0.is_valid(value)
    }

    fn accepts_string(&self, text: &str) -> bool {
        parse_strict(&quoted(text)).is_ok_and(|tree| self.accepts(tree.root()))
    }

    /// `None` if it would take more than `budget` of them, counting those of a union's branches.
    pub fn violations(&self, value: Value, budget: usize) -> Option<Vec<Violation>> {
        // Each error carries its paths, which grow with its depth.
        within_error_budget(budget / (1 + depth(value) / LEVELS_PER_ERROR), || {
            self.0.iter_errors(value).take(MAX_VIOLATIONS).flat_map(|error| violations(&error, value)).collect()
        })
    }
}

fn depth(value: Value) -> usize {
    value.children().map(|child| 1 + depth(child)).max().unwrap_or(0)
}

fn format_validator(format: &str) -> Validator {
    let options = jsonschema::options_for::<TreeJson>().should_validate_formats(true);
    Validator(options.build(&serde_json::json!({ "format": format })).expect("the format is built in"))
}

/// Rewrites what TypeBox and older schemas use, and the validator does not know, into what it means.
fn standardise(schema: &mut serde_json::Value, is_draft_stated: bool) {
    let Some(keywords) = schema.as_object_mut() else { return };
    match keywords.get("type").and_then(|name| name.as_str()) {
        Some("bigint") => keywords.extend([("type".to_owned(), "integer".into())]),
        Some("Date") => {
            keywords.extend([("type".to_owned(), "string".into()), ("format".to_owned(), DATE_FORMAT.into())])
        }
        _ => {}
    }
    if !is_draft_stated && keywords.get("items").is_some_and(|items| items.is_array()) {
        for (old, new) in [("items", "prefixItems"), ("additionalItems", "items")] {
            let moved = keywords.remove(old);
            keywords.extend(moved.map(|value| (new.to_owned(), value)));
        }
    }
    let inside = |inner| standardise(inner, is_draft_stated);
    for (keyword, value) in keywords {
        match (holds(keyword), value) {
            (Holds::Data, _) => {}
            (Holds::Named, serde_json::Value::Object(named)) => named.values_mut().for_each(inside),
            (_, serde_json::Value::Array(list)) => list.iter_mut().for_each(inside),
            (_, inner) => inside(inner),
        }
    }
}

fn unusable(error: &ValidationError) -> SchemaError {
    let paths = [error.instance_path().as_str(), error.schema_path().as_str()];
    let place = paths.into_iter().find(|path| !path.is_empty());
    SchemaError(match (error.kind(), place) {
        (ValidationErrorKind::Referencing(jsonschema::ReferencingError::UnknownSpecification { specification }), _) => {
            format!("the schema's \"$schema\" names an unknown draft: {specification}")
        }
        (ValidationErrorKind::Referencing(cause), _) => {
            format!("a \"$ref\" in the schema cannot be resolved, and remote ones are never fetched: {cause}")
        }
        (_, Some(place)) => format!("the schema is unusable at {place}: {error}"),
        (_, None) => format!("the schema is unusable: {error}"),
    })
}
