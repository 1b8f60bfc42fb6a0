//! Why a value is invalid, in a form that both validators share.

/// The most violations that a validator returns, and the most field errors in a result.
pub const MAX_VIOLATIONS: usize = 1000;
/// The most violations that a validator may generate, counting those inside a union's branches.
pub const MAX_WEIGHED: usize = 20_000;

#[derive(Clone)]
pub struct Violation {
    /// The id of the value at fault.
    pub at: u32,
    pub fault: Fault,
}

#[derive(Clone)]
pub enum Fault {
    /// The names of the allowed types.
    Type(Vec<String>),
    /// The allowed values, as a JSON list.
    Enum(String),
    /// The required value, as JSON.
    Const(String),
    /// A keyword such as `minimum` or `maxItems`, and its number.
    Limit(&'static Limit, String),
    Format(String),
    /// A `pattern` or a `multipleOf`, in words.
    Scalar(String),
    /// What was expected, in words, for a keyword that shapes do not express.
    Expected(String),
    Missing(String),
    Unexpected(String),
    /// The schema is `false`.
    Nothing,
    /// More than one branch of a `oneOf` matches.
    Ambiguous,
    /// No branch of a union matches. These are the violations of each.
    NoBranch(Vec<Vec<Violation>>),
}

impl Fault {
    pub fn of_pattern(source: &str) -> Self {
        Self::Scalar(format!("text that matches /{source}/"))
    }

    pub fn of_divisor(number: &str) -> Self {
        Self::Scalar(format!("a multiple of {number}"))
    }

    /// The fault for a keyword that shapes do not express.
    pub fn of_keyword(keyword: &str) -> Self {
        Self::Expected(match keyword {
            "uniqueItems" => "items that all differ".to_owned(),
            _ => format!("a value that satisfies \"{keyword}\""),
        })
    }
}

pub struct Limit {
    pub keyword: &'static str,
    pub measure: Measure,
    pub bound: Bound,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Number,
    Characters,
    Items,
    Keys,
}

#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast,
    AtMost,
    MoreThan,
    LessThan,
}

pub static LIMITS: [Limit; 10] = [
    Limit { keyword: "minimum", measure: Measure::Number, bound: Bound::AtLeast },
    Limit { keyword: "maximum", measure: Measure::Number, bound: Bound::AtMost },
    Limit { keyword: "exclusiveMinimum", measure: Measure::Number, bound: Bound::MoreThan },
    Limit { keyword: "exclusiveMaximum", measure: Measure::Number, bound: Bound::LessThan },
    Limit { keyword: "minLength", measure: Measure::Characters, bound: Bound::AtLeast },
    Limit { keyword: "maxLength", measure: Measure::Characters, bound: Bound::AtMost },
    Limit { keyword: "minItems", measure: Measure::Items, bound: Bound::AtLeast },
    Limit { keyword: "maxItems", measure: Measure::Items, bound: Bound::AtMost },
    Limit { keyword: "minProperties", measure: Measure::Keys, bound: Bound::AtLeast },
    Limit { keyword: "maxProperties", measure: Measure::Keys, bound: Bound::AtMost },
];

impl Limit {
    pub fn named(keyword: &str) -> Option<&'static Self> {
        LIMITS.iter().find(|limit| limit.keyword == keyword)
    }

    /// Describes the limit, as in `at least 3 items`.
    pub fn words(&self, number: &str) -> String {
        let bound = match self.bound {
            Bound::AtLeast => "at least ",
            Bound::AtMost => "at most ",
            Bound::MoreThan => "more than ",
            Bound::LessThan => "less than ",
        };
        let unit = match self.measure {
            Measure::Number => "",
            Measure::Characters => " character",
            Measure::Items => " item",
            Measure::Keys => " key",
        };
        [bound, number, unit, if unit.is_empty() || number == "1" { "" } else { "s" }].concat()
    }
}
