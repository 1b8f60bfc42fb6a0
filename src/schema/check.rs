//! The keywords that look at one scalar: its bounds, its length, `multipleOf`, `pattern` and `format`.

use std::sync::OnceLock;

use super::Validator;
use super::bounds::Bounded;
use crate::json::{Object, ToJson, Tree, Value, object};
use crate::words::is_among;

const BOUNDS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength";
const FOR_THE_VALIDATOR: &str = "multipleOf pattern format";

pub(super) struct Check {
    /// All of the keywords, as a JSON Schema.
    pub keywords: String,
    /// See `Validator::with_late_patterns`.
    pub has_late_patterns: bool,
    bounds: Vec<Bounded>,
    /// The keywords other than bounds, as a JSON Schema. They are compiled when first needed.
    rest: Option<String>,
    validator: OnceLock<Option<Validator>>,
}

impl Check {
    /// Returns `None` if `schema` has none of these keywords.
    pub fn of(schema: Value) -> Option<Self> {
        let among = |is_wanted: &dyn Fn(&str) -> bool| {
            Object::default().with_members(Some(schema), is_wanted).unless_empty().map(|it| it.to_json())
        };
        let keywords = among(&|keyword| is_among(keyword, BOUNDS) || is_among(keyword, FOR_THE_VALIDATOR))?;
        let bounds = schema.members().filter_map(|member| Bounded::of(&member.key.text(), member.value));
        Some(Self::new(keywords, bounds.collect(), among(&|keyword| is_among(keyword, FOR_THE_VALIDATOR))))
    }

    pub fn of_pattern(source: Value) -> Self {
        let keywords = object! { "pattern": source }.to_json();
        Self::new(keywords.clone(), Vec::new(), Some(keywords))
    }

    fn new(keywords: String, bounds: Vec<Bounded>, rest: Option<String>) -> Self {
        Self { keywords, has_late_patterns: false, bounds, rest, validator: OnceLock::new() }
    }

    /// Whether `value` satisfies the keywords. Those that fail to compile are skipped, and left to the schema's
    /// validator.
    pub fn passes(&self, value: Value) -> bool {
        self.bounds.iter().all(|bound| bound.admits(value))
            && self.compiled().is_none_or(|validator| validator.accepts(value))
    }

    pub fn compiled(&self) -> Option<&Validator> {
        let rest = self.rest.as_ref()?;
        self.validator.get_or_init(|| Validator::of_limits(rest, self.has_late_patterns)).as_ref()
    }

    pub fn passes_key(&self, key: &str) -> bool {
        self.passes(Tree::of_string(key).root())
    }
}
