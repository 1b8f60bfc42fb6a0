//! The keywords that llmend checks itself, because the validator would be slow or inexact. In the standard form they
//! are replaced by `"$own": [0, 1]`, which lists their indices in `Standard::own`.

use std::collections::HashSet;

use crate::json::{Kind, Lookup, Value, canonical, parse_strict};
use crate::schema::bounds::Bounded;
use crate::schema::brief::{MAX_LISTED, shorten};
use crate::schema::date::{DATE_FORMAT, iso_date};
use crate::schema::violation::Fault;

/// An `enum` longer than this is checked here unless it is all strings, since `jsonschema` would search it linearly.
const FEW_OPTIONS: usize = 64;

pub struct OwnKeyword {
    test: Test,
    /// The fault to report for a value that fails the test.
    pub fault: Fault,
}

enum Test {
    /// The [`canonical`] form of each value that is allowed, and whether any is a container.
    Listed(HashSet<String>, bool),
    Unique,
    Bound(Bounded),
    Text(fn(&str) -> bool),
}

impl OwnKeyword {
    /// `None` for a keyword that is left to the validator.
    pub fn of(keyword: &str, json: &str) -> Option<Self> {
        // In lite, more is checked here: its validator sees every number as a double, and `uniqueItems` is quadratic.
        let is_lent = cfg!(not(feature = "full"));
        let is_content = keyword.starts_with("content");
        let tree = (is_lent || is_content || keyword == "enum").then(|| parse_strict(json).ok())??;
        let operand = tree.root();
        let is_mixed = || operand.len() > FEW_OPTIONS && operand.items().any(|it| it.kind() != Kind::String);
        let shown = || shorten(&operand.compact(), MAX_LISTED + 1);
        let (test, fault) = match keyword {
            "enum" if is_lent || is_mixed() => (Test::listing(&mut operand.children()), Fault::Enum(shown())),
            "const" => (Test::listing(&mut std::iter::once(operand)), Fault::Const(shown())),
            "uniqueItems" => (Test::Unique, Fault::of_keyword(keyword)),
            "contentEncoding" => (Test::Text(is_base64), Fault::of_keyword(keyword)),
            "contentMediaType" => (Test::Text(|text| parse_strict(text).is_ok()), Fault::of_keyword(keyword)),
            "format" if operand.is(DATE_FORMAT) => {
                (Test::Text(|text| iso_date(text).is_some()), Fault::Format(DATE_FORMAT.to_owned()))
            }
            _ => {
                let bound = Bounded::of(keyword, operand)?;
                let fault = Fault::Limit(bound.limit, json.to_owned());
                (Test::Bound(bound), fault)
            }
        };
        Some(Self { test, fault })
    }

    pub fn passes(&self, value: Value) -> bool {
        match &self.test {
            Test::Listed(forms, has_container) => {
                (*has_container || !value.is_container()) && forms.contains(&canonical(value))
            }
            Test::Unique => has_unique_items(value),
            Test::Bound(bound) => bound.admits(value),
            Test::Text(passes) => value.string().is_none_or(|text| passes(&text)),
        }
    }
}

impl Test {
    fn listing(options: &mut dyn Iterator<Item = Value>) -> Self {
        let (mut forms, mut has_container) = (HashSet::new(), false);
        for option in options {
            forms.insert(canonical(option));
            has_container |= option.is_container();
        }
        Self::Listed(forms, has_container)
    }
}

pub fn has_unique_items(value: Value) -> bool {
    let mut seen = HashSet::new();
    value.len() < 2 || value.items().all(|item| seen.insert(canonical(item)))
}

fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    text.len().is_multiple_of(4) && digits.bytes().all(|it| it.is_ascii_alphanumeric() || matches!(it, b'+' | b'/'))
}
