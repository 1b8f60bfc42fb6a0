//! The validator of `llmend/lite`, which is borrowed from the JavaScript host. The host gets the schema's standard
//! form, and reads a value one level at a time, so the whole value is never copied.

use super::SchemaError;
use super::expansion::check_expansion;
use super::standard::{OwnKeyword, Standard, standard};
use super::violation::{Fault, Limit, Violation};
use crate::borrowed::{self, Checker, Subject};
use crate::json::{Kind, Lookup, Tree, Value, parse_strict};

pub struct Validator {
    checker: Box<dyn Checker>,
    own: Vec<OwnKeyword>,
}

impl Validator {
    pub fn new(schema: &Tree) -> Result<Self, SchemaError> {
        check_expansion(schema)?;
        let Some(host) = borrowed::lent() else {
            return Err(SchemaError("the schema has keywords that only the feature `full` can check".to_owned()));
        };
        let Standard { json, own } = standard(schema.root(), &host.is_pattern).map_err(|flaw| flaw.error())?;
        Ok(Self { checker: (host.checker)(&json), own })
    }

    pub fn of_limits(keywords: &str, _has_late_patterns: bool) -> Option<Self> {
        Self::new(&parse_strict(keywords).ok()?).ok()
    }

    pub fn accepts(&self, value: Value) -> bool {
        self.with_subject(value, |subject| self.checker.accepts(subject))
    }

    /// The violations in `value`. It stops after `budget` of them, counting those inside a union's branches.
    pub fn violations(&self, value: Value, budget: usize) -> Vec<Violation> {
        let json = self.with_subject(value, |subject| self.checker.violations(subject, budget));
        let Some(lists) = json.as_deref().and_then(|json| parse_strict(json).ok()) else {
            let fault = Fault::Expected("a value that is small and shallow enough for llmend/lite to check".to_owned());
            return vec![Violation { at: value.id(), fault }];
        };
        self.read_violations(&Vec::from_iter(lists.root().children()), 0)
    }

    fn with_subject<T>(&self, value: Value, ask: impl FnOnce(&Subject) -> T) -> T {
        let tree = value.tree();
        let passes = &|id, place: u32| self.own[place as usize].passes(tree.value(id));
        let after = &|id| id + tree.value(id).values().size_hint().0 as u32;
        ask(&Subject { root: value.id(), read: &|id| top_level(tree.value(id)), after, passes })
    }

    /// Decodes `lists[place]`. Each entry is `[id, keyword, detail]`, as written by `js/wasm/validator/violations.ts`.
    fn read_violations(&self, lists: &[Value], place: usize) -> Vec<Violation> {
        let read = |entry: Value| {
            let mut parts = entry.children();
            let (at, keyword, detail) = (parts.next().count()? as u32, parts.next().string()?, parts.next()?);
            let text = || detail.word().unwrap_or_default();
            let fault = match &*keyword {
                "$own" => self.own.get(detail.count()? as usize)?.fault.clone(),
                "type" => Fault::Type(detail.items().chain([detail]).filter_map(Lookup::word).collect()),
                "required" => Fault::Missing(text()),
                "additionalProperties" => Fault::Unexpected(text()),
                "anyOf" => Fault::NoBranch(
                    detail
                        .items()
                        .filter_map(|branch| Some(self.read_violations(lists, branch.count()? as usize)))
                        .collect(),
                ),
                "oneOf" => Fault::Ambiguous,
                "false" => Fault::Nothing,
                "format" => Fault::Format(text()),
                "pattern" => Fault::of_pattern(&text()),
                "multipleOf" => Fault::of_divisor(detail.json()),
                other => match Limit::named(other) {
                    Some(limit) => Fault::Limit(limit, detail.json().to_owned()),
                    None => Fault::of_keyword(other),
                },
            };
            Some(Violation { at, fault })
        };
        lists.get(place).copied().items().filter_map(read).collect()
    }
}

/// See [`Subject::read`].
fn top_level(value: Value) -> String {
    match value.kind() {
        Kind::Array => format!("[{}]", value.len()),
        Kind::Object => {
            let mut members = String::new();
            value.members().for_each(|it| members.extend([",", it.key.json(), ":", &it.value.id().to_string()]));
            ["{", members.get(1..).unwrap_or_default(), "}"].concat()
        }
        _ => value.json().to_owned(),
    }
}

/// A stand-in for the full build's `Skipped`. This validator never skips a pattern.
pub struct Skipped;

impl Skipped {
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        (work(), Self)
    }

    pub(super) fn has_pattern_of(&self, _: &Validator) -> bool {
        false
    }
}
