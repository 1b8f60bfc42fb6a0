//! The `jsonschema` crate, set up once: formats are asserted, and no remote `$ref` is ever fetched.

mod allowance;
mod errors;
mod instance;
mod own;
mod pattern;

use std::sync::{Arc, LazyLock};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, Keyword, Registry, ValidationError};

use super::brief::shorten;
use super::date::DATE_FORMAT;
use super::expansion::check_expansion;
use super::standard::{Flaw, OwnKeyword, Standard, standard};
use super::violation::Violation;
use super::{SchemaError, iso_date};
use crate::json::{Tree, Value, parse_strict};
use allowance::{LatePattern, watching};
pub use allowance::{Undecided, within_allowance};
use errors::Errors;
use instance::{TreeJson, within_error_budget};
use own::{Options, with_own_keywords};
pub use pattern::{Pattern, may_backtrack};

/// An error costs one more unit of the budget for each this many levels of nesting in the value.
const LEVELS_PER_ERROR: usize = 16;
const MAX_SHOWN_CAUSE: usize = 200;

type Compiled = jsonschema::Validator<TreeJson>;
type Fallback = LazyLock<Option<Validator>, Box<dyn FnOnce() -> Option<Validator> + Send>>;

pub struct Validator {
    compiled: Compiled,
    own: Arc<[OwnKeyword]>,
    /// A more lenient validator, used when a value was rejected while a pattern's match was undecided.
    fallback: Option<Box<Fallback>>,
}

impl Validator {
    pub fn new(schema: &Tree) -> Result<Self, SchemaError> {
        Self::compile(schema, false)
    }

    /// Each `pattern` is compiled only when a value meets it. See `allowance`.
    pub fn with_late_patterns(schema: &Tree) -> Result<Self, SchemaError> {
        Self::compile(schema, true)
    }

    pub fn with_fallback(self, make: impl FnOnce() -> Option<Self> + Send + 'static) -> Self {
        Self { fallback: Some(Box::new(LazyLock::new(Box::new(make)))), ..self }
    }

    pub fn of_limits(keywords: &str, has_late_patterns: bool) -> Option<Self> {
        Self::compile(&parse_strict(keywords).ok()?, has_late_patterns).ok()
    }

    fn compile(schema: &Tree, has_late_patterns: bool) -> Result<Self, SchemaError> {
        check_expansion(schema)?;
        let options = || if has_late_patterns { options().with_keyword("pattern", late_pattern) } else { options() };
        let as_written = || {
            let compiled = options().build(&serde_form(schema.text())?).map_err(|error| unusable(&error))?;
            Ok(Self { compiled, own: Arc::new([]), fallback: None })
        };
        match standard(schema.root(), &|_| true) {
            Ok(Standard { json, own }) => {
                let own = Arc::<[_]>::from(own);
                // Patterns are costly, so they are tried one by one only to name the one that is at fault.
                let named = |error| standard(schema.root(), &is_pattern).err().map_or(error, Flaw::error);
                let compiled = build_standard(with_own_keywords(options(), Arc::clone(&own)), &serde_form(&json)?);
                Ok(Self { compiled: compiled.map_err(|error| named(unusable(&error)))?, own, fallback: None })
            }
            // The standard form cannot express keywords such as `$dynamicRef`, but the crate can check them.
            Err(Flaw::Beyond(_)) => as_written(),
            Err(flaw) => as_written().map_err(|_| flaw.error()),
        }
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

    /// The violations in `value`. It stops after `budget` of them, counting those inside a union's branches.
    pub fn violations(&self, value: Value, budget: usize) -> Vec<Violation> {
        let diagnose = || self.compiled.iter_errors(value);
        // Each error carries its paths, which grow with its depth.
        let own_budget = budget / (1 + depth(value) / LEVELS_PER_ERROR);
        let (errors, is_decided) = watching(self.address(), || within_error_budget(own_budget, diagnose));
        match &self.fallback {
            Some(fallback) if !is_decided => {
                fallback.as_ref().as_ref().map_or_else(Vec::new, |it| it.violations(value, budget))
            }
            _ => Errors { root: value, own: &self.own }.violations(errors),
        }
    }
}

fn options() -> Options {
    static URI: LazyLock<Compiled> = LazyLock::new(|| format_validator(Draft::Draft202012, "uri"));
    static UUID: LazyLock<Compiled> = LazyLock::new(|| format_validator(Draft::Draft202012, "uuid"));
    static HOSTNAME: LazyLock<Compiled> = LazyLock::new(|| format_validator(Draft::Draft4, "hostname"));
    jsonschema::options_for::<TreeJson>()
        .should_validate_formats(true)
        .with_format(DATE_FORMAT, |text| iso_date(text).is_some())
        // Not every draft defines `url` and `uuid`, but schemas use them under all drafts.
        .with_format("url", |text| URI.is_valid(Tree::of_string(text).root()))
        .with_format("uuid", |text| UUID.is_valid(Tree::of_string(text).root()))
        // Use draft 4's check. Later drafts apply Punycode rules that reject real names such as `r3---sn.example.com`.
        .with_format("hostname", |text| HOSTNAME.is_valid(Tree::of_string(text).root()))
}

fn serde_form(json: &str) -> Result<serde_json::Value, SchemaError> {
    serde_json::from_str(json).map_err(|why| SchemaError::unreadable(&why))
}

/// Compiles a standard form. The crate checks a schema's root against its draft's meta-schema, and in WebAssembly it
/// compiles that meta-schema every time. A standard form needs no such check, so the root here is just a `$ref` to it,
/// in draft 4, whose meta-schema is the smallest.
fn build_standard(options: Options, schema: &serde_json::Value) -> Result<Compiled, ValidationError<'static>> {
    const NAME: &str = "urn:llmend:schema";
    let registry = Registry::new().add(NAME, Draft::Draft202012.create_resource_ref(schema))?.prepare()?;
    options.with_draft(Draft::Draft4).with_registry(&registry).build(&serde_json::json!({ "$ref": NAME }))
}

fn is_pattern(source: &str) -> bool {
    build_standard(options(), &serde_json::json!({ "pattern": source })).is_ok()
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

fn format_validator(draft: Draft, format: &str) -> Compiled {
    let options = jsonschema::options_for::<TreeJson>().with_draft(draft).should_validate_formats(true);
    options.build(&serde_json::json!({ "format": format })).expect("the format is built in")
}

fn unusable(error: &ValidationError) -> SchemaError {
    let paths = [error.instance_path().as_str(), error.schema_path().as_str()];
    let place = paths.into_iter().find(|path| !path.is_empty());
    let words = match (error.kind(), place) {
        (ValidationErrorKind::Referencing(cause), _) => {
            format!("the schema has a name that cannot be resolved: {cause}")
        }
        (_, Some(place)) => format!("the schema is unusable at {place}: {}", error.masked()),
        (_, None) => format!("the schema is unusable: {}", error.masked()),
    };
    SchemaError(shorten(&words, MAX_SHOWN_CAUSE).replace(char::is_control, " "))
}
