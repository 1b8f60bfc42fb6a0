//! The `jsonschema` crate, set up once: formats are asserted, and no remote `$ref` is ever fetched.

mod allowance;
mod errors;
mod expansion;
mod instance;
mod pattern;

use std::sync::{Arc, LazyLock};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, Keyword, ValidationError, ValidationOptions};

use super::date::DATE_FORMAT;
use super::references::{Holds, holds};
use super::violation::{MAX_VIOLATIONS, Violation};
use super::{SchemaError, iso_date};
use crate::json::{Tree, Value};
use allowance::{LatePattern, watching};
pub use allowance::{Undecided, within_allowance};
use errors::violations;
use instance::{TreeJson, within_error_budget};
pub use pattern::{Pattern, may_backtrack, strict_spelling};

/// An error this many levels down counts twice against the budget.
const LEVELS_PER_ERROR: usize = 16;

type Compiled = jsonschema::Validator<TreeJson>;
type Fallback = LazyLock<Option<Validator>, Box<dyn FnOnce() -> Option<Validator> + Send>>;

pub struct Validator {
    compiled: Compiled,
    /// Judges a value that was refused while a match was undecided.
    fallback: Option<Box<Fallback>>,
}

impl Validator {
    pub fn new(schema: &Tree) -> Result<Self, SchemaError> {
        expansion::check_expansion(schema)?;
        Self::compile(schema.text(), false)
    }

    /// Each `pattern` is compiled only when a value meets it. See `allowance`.
    pub fn with_late_patterns(schema: &Tree) -> Result<Self, SchemaError> {
        expansion::check_expansion(schema)?;
        Self::compile(schema.text(), true)
    }

    pub fn with_fallback(self, make: impl FnOnce() -> Option<Self> + Send + 'static) -> Self {
        Self { fallback: Some(Box::new(LazyLock::new(Box::new(make)))), ..self }
    }

    pub fn of_limits(keywords: &str, has_late_patterns: bool) -> Option<Self> {
        Self::compile(keywords, has_late_patterns).ok()
    }

    fn compile(json: &str, has_late_patterns: bool) -> Result<Self, SchemaError> {
        let mut schema: serde_json::Value = serde_json::from_str(json).map_err(|why| SchemaError::unreadable(&why))?;
        let is_draft_stated = schema.get("$schema").is_some();
        standardise(&mut schema, is_draft_stated);
        let options = if has_late_patterns { options().with_keyword("pattern", late_pattern) } else { options() };
        Ok(Self { compiled: options.build(&schema).map_err(|error| unusable(&error))?, fallback: None })
    }

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    pub fn accepts(&self, value: Value) -> bool {
        let (is_valid, is_decided) = watching(self.address(), || self.compiled.is_valid(value));
        match &self.fallback {
            Some(fallback) if !is_valid && !is_decided => fallback.as_ref().as_ref().is_none_or(|it| it.accepts(value)),
            _ => is_valid,
        }
    }

    /// `None` if it would take more than `budget` of them, counting those of a union's branches.
    pub fn violations(&self, value: Value, budget: usize) -> Option<Vec<Violation>> {
        let errors = || self.compiled.iter_errors(value).take(MAX_VIOLATIONS);
        let diagnose = || errors().flat_map(|error| violations(&error, value)).collect();
        // Each error carries its paths, which grow with its depth.
        let own_budget = budget / (1 + depth(value) / LEVELS_PER_ERROR);
        let (found, is_decided) = watching(self.address(), || within_error_budget(own_budget, diagnose));
        match &self.fallback {
            Some(fallback) if !is_decided => fallback.as_ref().as_ref()?.violations(value, budget),
            _ => found,
        }
    }
}

fn options() -> ValidationOptions<'static, Arc<dyn jsonschema::Retrieve>, TreeJson> {
    static URI: LazyLock<Compiled> = LazyLock::new(|| format_validator("uri"));
    static UUID: LazyLock<Compiled> = LazyLock::new(|| format_validator("uuid"));
    jsonschema::options_for::<TreeJson>()
        .should_validate_formats(true)
        .with_format(DATE_FORMAT, |text| iso_date(text).is_some())
        // Neither is in every draft, but both are asked for under all of them.
        .with_format("url", |text| URI.is_valid(Tree::of_string(text).root()))
        .with_format("uuid", |text| UUID.is_valid(Tree::of_string(text).root()))
}

pub fn is_known_format(draft: Draft, name: &str) -> bool {
    options().is_known_format(draft, name)
}

fn late_pattern<'a>(
    _: &'a serde_json::Map<String, serde_json::Value>,
    source: &'a serde_json::Value,
    _: jsonschema::paths::Location,
) -> Result<Box<dyn for<'i> Keyword<'i, TreeJson>>, ValidationError<'a>> {
    let source = source.as_str().ok_or_else(|| ValidationError::custom("a pattern has to be a string"))?;
    Ok(Box::new(LatePattern(source.to_owned())))
}

fn depth(value: Value) -> usize {
    value.children().map(|child| 1 + depth(child)).max().unwrap_or(0)
}

fn format_validator(format: &str) -> Compiled {
    let options = jsonschema::options_for::<TreeJson>().should_validate_formats(true);
    options.build(&serde_json::json!({ "format": format })).expect("the format is built in")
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
