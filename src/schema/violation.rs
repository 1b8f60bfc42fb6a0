//! Why a value is invalid, in a form that both validators share.

/// A validator lists no more than this many, and neither does a result.
pub const MAX_VIOLATIONS: usize = 1000;
/// Nor does it make more than this many, counting those of a union's branches.
pub const MAX_WEIGHED: usize = 20_000;

#[derive(Clone)]
pub struct Violation {
    /// The id of the value at fault.
    pub at: u32,
    pub fault: Fault,
}

#[derive(Clone)]
pub enum Fault {
    /// The names of the types that would do.
    Type(Vec<String>),
    /// The list, as JSON.
    Enum(String),
    /// The value, as JSON.
    Const(String),
    /// A keyword such as `minimum` or `maxItems`, and its number.
    Limit(&'static Limit, String),
    Format(String),
    /// A `pattern` or a `multipleOf`, in words.
    Scalar(String),
    /// A keyword that no shape holds: what was expected instead, in words.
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

    /// For a keyword that no shape holds.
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

    /// Such as `at least 3 items`.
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
