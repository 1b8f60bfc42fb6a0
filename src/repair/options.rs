use serde::{Deserialize, Serialize};

use super::Finish;
use crate::json::{Fix, Risk};
use crate::sort::sort_by;

pub const DEFAULT_MAX_INPUT_BYTES: usize = 16 << 20;

/// A permission to make one family of edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Strategy {
    /// Removes a Markdown code fence.
    StripFences,
    /// Takes the value out of prose and reasoning.
    ExtractJson,
    /// Fixes quotes, commas, brackets and escapes, and closes output that was cut off.
    FixJsonSyntax,
    /// Converts a value to the type that the schema asks for, as `"3"` to `3`.
    CoerceTypes,
    /// Renames a key that differs from a declared one in case or separators.
    FuzzyMatchKeys,
    /// Removes a key that the schema forbids.
    RemoveExtraFields,
}

impl Strategy {
    pub(crate) const ALL: [Self; 6] = [
        Self::StripFences,
        Self::ExtractJson,
        Self::FixJsonSyntax,
        Self::CoerceTypes,
        Self::FuzzyMatchKeys,
        Self::RemoveExtraFields,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::StripFences => "strip-fences",
            Self::ExtractJson => "extract-json",
            Self::FixJsonSyntax => "fix-json-syntax",
            Self::CoerceTypes => "coerce-types",
            Self::FuzzyMatchKeys => "fuzzy-match-keys",
            Self::RemoveExtraFields => "remove-extra-fields",
        }
    }

    pub(crate) fn of(fix: Fix) -> Self {
        if fix == Fix::Sequence { Self::ExtractJson } else { Self::FixJsonSyntax }
    }

    pub(crate) fn edits_text(self) -> bool {
        matches!(self, Self::StripFences | Self::ExtractJson | Self::FixJsonSyntax)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StrategySet(u8);

impl StrategySet {
    #[inline]
    pub fn contains(self, strategy: Strategy) -> bool {
        self.0 & (1 << strategy as u8) != 0
    }

    #[inline]
    pub fn insert(&mut self, strategy: Strategy) {
        self.0 |= 1 << strategy as u8;
    }

    pub fn iter(self) -> impl Iterator<Item = Strategy> {
        Strategy::ALL.into_iter().filter(move |&strategy| self.contains(strategy))
    }
}

/// What to do with input that is cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Truncation {
    /// Keep what arrived.
    Recover,
    /// Fail, even if only closing braces are missing.
    Refuse,
}

/// How to read a date-time that names no zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum TimeZone {
    Local,
    Utc,
}

/// The kinds of looser reading that are allowed. Each is a [`Risk::Guess`], made only if the repair fails without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<String>")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(as = "Vec<String>"))]
pub struct Lenient {
    /// Reads `"yes"`, `"no"`, 1 and 0 as booleans.
    pub booleans: bool,
    /// Reads `"$1,200.50"` and `2_500_000` as numbers.
    pub numbers: bool,
    /// Reads `"N/A"`, `"none"` and `""` as no value, and adds null for a missing key that is required and nullable.
    pub nulls: bool,
    /// Reads dates in words, such as `"March 3, 2025"`, and RFC 2822 dates.
    pub dates: bool,
}

impl Lenient {
    /// Every kind.
    pub const ALL: Self = Self { booleans: true, numbers: true, nulls: true, dates: true };

    #[inline]
    pub(crate) fn is_on(self) -> bool {
        self != Self::default()
    }
}

/// Builds it from a list of field names, which is how a host passes the option.
#[doc(hidden)]
impl From<Vec<String>> for Lenient {
    fn from(names: Vec<String>) -> Self {
        let has = |kind: &str| names.iter().any(|name| name == kind);
        Self { booleans: has("booleans"), numbers: has("numbers"), nulls: has("nulls"), dates: has("dates") }
    }
}

/// What the user gets, which decides whether a loss is refused by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handover {
    /// The data with its risk and its edits beside it, so a loss can be seen.
    #[default]
    Result,
    /// The data alone.
    BareData,
}

/// What the caller will do with the JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Output {
    /// Parse it into doubles, which cannot hold every integer.
    #[default]
    Data,
    /// Keep it as text, with its layout and its digits.
    Text,
}

/// What a repair may do. Set the fields that you need, and take the rest from `..Default::default()`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Options {
    /// The strategies that may make edits. By default, all of them may.
    pub strategies: Vec<Strategy>,
    /// Refuses any riskier repair. If unset, functions that return bare data refuse a loss, and the others accept it.
    pub max_risk: Option<Risk>,
    /// What to do with input that is cut off. If unset, a cut is treated like any other loss.
    pub truncation: Option<Truncation>,
    /// The looser readings to allow. By default there are none.
    pub lenient: Lenient,
    #[serde(skip)]
    #[doc(hidden)]
    pub handover: Handover,
    /// The longest input that is accepted. The default is 16 MiB.
    pub max_input_bytes: usize,
    #[doc(hidden)]
    pub output: Output,
    /// Why the model stopped. Pass it whenever the server reports it.
    pub finish_reason: Finish,
    #[doc(hidden)]
    pub time_zone: Option<TimeZone>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            strategies: Strategy::ALL.to_vec(),
            max_risk: None,
            truncation: None,
            lenient: Lenient::default(),
            handover: Handover::Result,
            max_input_bytes: DEFAULT_MAX_INPUT_BYTES,
            output: Output::Data,
            finish_reason: Finish::Unknown,
            time_zone: None,
        }
    }
}

impl Options {
    #[inline]
    pub(crate) fn allows(&self, strategy: Strategy) -> bool {
        self.strategies.contains(&strategy)
    }

    /// Whether `max_risk` permits an edit with this risk.
    pub(crate) fn allows_risk(&self, risk: Risk) -> bool {
        self.max_risk.is_none_or(|max_risk| risk <= max_risk)
    }

    /// The listed strategies without duplicates: the text strategies first, and otherwise in the caller's order.
    pub(crate) fn pipeline(&self) -> Vec<Strategy> {
        let mut pipeline = Vec::new();
        for &strategy in &self.strategies {
            pipeline.extend((!pipeline.contains(&strategy)).then_some(strategy));
        }
        sort_by(&mut pipeline, |one, other| other.edits_text().cmp(&one.edits_text()));
        pipeline
    }
}

impl FromIterator<Strategy> for StrategySet {
    fn from_iter<I: IntoIterator<Item = Strategy>>(strategies: I) -> Self {
        Self(strategies.into_iter().fold(0, |bits, strategy| bits | 1 << strategy as u8))
    }
}
