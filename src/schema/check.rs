//! The keywords that look at one scalar: its bounds, its length, `multipleOf`, `pattern` and `format`.

use std::cmp::Ordering;
use std::sync::OnceLock;

use super::Validator;
use super::violation::{Bound, Limit, Measure};
use crate::json::{Kind, Number, Object, ToJson, Tree, Value, object};
use crate::words::is_among;

const BOUNDS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength";
const FOR_THE_VALIDATOR: &str = "multipleOf pattern format";

pub(super) struct Check {
    /// As a JSON Schema.
    pub keywords: String,
    /// See `Validator::with_late_patterns`.
    pub has_late_patterns: bool,
    bounds: Vec<Bounded>,
    /// The other keywords, as a JSON Schema. They are compiled when first needed.
    rest: Option<String>,
    validator: OnceLock<Option<Validator>>,
}

/// A keyword such as `minimum`, with its number.
struct Bounded {
    limit: &'static Limit,
    digits: String,
    double: f64,
}

impl Check {
    /// `None` if `schema` has no such keyword.
    pub fn of(schema: Value) -> Option<Self> {
        let among = |is_wanted: &dyn Fn(&str) -> bool| {
            Object::default().with_members(Some(schema), is_wanted).unless_empty().map(|it| it.to_json())
        };
        let keywords = among(&|keyword| is_among(keyword, BOUNDS) || is_among(keyword, FOR_THE_VALIDATOR))?;
        let bounds = schema.members().filter(|member| is_among(&member.key.text(), BOUNDS)).filter_map(|member| {
            let (limit, number) = (Limit::named(&member.key.text())?, member.value.number()?);
            Some(Bounded { limit, digits: number.0.to_owned(), double: number.to_f64() })
        });
        Some(Self::new(keywords, bounds.collect(), among(&|keyword| is_among(keyword, FOR_THE_VALIDATOR))))
    }

    pub fn of_pattern(source: Value) -> Self {
        let keywords = object! { "pattern": source }.to_json();
        Self::new(keywords.clone(), Vec::new(), Some(keywords))
    }

    fn new(keywords: String, bounds: Vec<Bounded>, rest: Option<String>) -> Self {
        Self { keywords, has_late_patterns: false, bounds, rest, validator: OnceLock::new() }
    }

    /// Keywords that do not compile pass: they come from a guide, whose own validator will check them.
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

impl Bounded {
    fn admits(&self, value: Value) -> bool {
        let order = match (self.limit.measure, value.kind()) {
            (Measure::Number, Kind::Number) => self.order_of(Number(value.json())),
            (Measure::Characters, Kind::String) => {
                (value.characters().chars().count() as f64).partial_cmp(&self.double)
            }
            _ => None,
        };
        order.is_none_or(|order| match self.limit.bound {
            Bound::AtLeast => order.is_ge(),
            Bound::AtMost => order.is_le(),
            Bound::MoreThan => order.is_gt(),
            Bound::LessThan => order.is_lt(),
        })
    }

    /// The caller gets a fraction as a double, so that is what has to be within the bound. An integer keeps its digits.
    fn order_of(&self, number: Number) -> Option<Ordering> {
        match number.is_long() && number.is_plain_integer() {
            true => Some(number.compare(Number(&self.digits))),
            false => number.to_f64().partial_cmp(&self.double),
        }
    }
}
