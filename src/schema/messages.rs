//! Violations as field errors, in words that a person or a model can act on.

use super::violation::{Bound, Fault, MAX_VIOLATIONS, Measure, Violation};
use super::{FORBIDDEN_KEY, FieldError};
use crate::json::{Kind, Number, Paths, Segment, Value, format_path, is_json_number};
use crate::sort::sort_by;

/// `text`, cut to a length that suits a message.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn describe(value: Value) -> String {
    match value.kind() {
        Kind::Array => "an array".to_owned(),
        Kind::Object => "an object".to_owned(),
        _ => shorten(value.json(), 60),
    }
}

pub fn field_errors(violations: Vec<Violation>, root: Value) -> Vec<FieldError> {
    let mut collector = Collector { root, paths: Paths::new(root.tree()), found: Vec::new() };
    violations.iter().for_each(|violation| collector.add(violation));
    sort_by(&mut collector.found, |(one, _), (other, _)| one.cmp(other));
    collector.found.dedup();
    collector.found.into_iter().map(|(_, error)| error).collect()
}

struct Collector<'t> {
    root: Value<'t>,
    paths: Paths<'t>,
    found: Vec<(Place, FieldError)>,
}

/// A value's id, and a fault's rank.
type Place = (u32, usize);

fn place_of(violation: &Violation) -> Place {
    (violation.at, violation.fault.rank())
}

impl Collector<'_> {
    fn add(&mut self, violation: &Violation) {
        let (value, place) = (self.root.tree().value(violation.at), place_of(violation));
        match &violation.fault {
            Fault::Missing(key) => self.push(place, Some(key), "is required, but missing".to_owned()),
            Fault::Unexpected(key) => self.push(place, Some(key), FORBIDDEN_KEY.to_owned()),
            Fault::NoBranch(branches) => self.add_union(value, place.1, branches),
            fault => self.push_expected(place, &expectation(fault), &actual(fault, value)),
        }
    }

    /// Reports on the one branch that the value's type and tag point to, or else lists the options.
    fn add_union(&mut self, value: Value, rank: usize, branches: &[Vec<Violation>]) {
        let is_wrong_sort = |violation: &&Violation| match violation.fault {
            Fault::Type(_) | Fault::Enum(_) => violation.at == value.id(),
            Fault::Const(_) => violation.at == value.id() || value.children().any(|child| child.id() == violation.at),
            _ => false,
        };
        let (mut reasons, mut possible) = (Vec::new(), Vec::new());
        for violations in branches {
            match violations.iter().filter(is_wrong_sort).min_by_key(|violation| place_of(violation)) {
                Some(reason) => reasons.push(reason),
                None => possible.push(violations),
            }
        }
        match possible[..] {
            [violations] => violations.iter().for_each(|violation| self.add(violation)),
            [] => {
                let deepest = reasons.iter().map(|reason| reason.at).max().unwrap_or(value.id());
                let there = reasons.iter().filter(|reason| reason.at == deepest);
                let mut options: Vec<_> = there.map(|reason| expectation(&reason.fault)).collect();
                options.dedup();
                let actual = describe(self.root.tree().value(deepest));
                self.push_expected((deepest, rank), &shorten(&options.join(" or "), 400), &actual);
            }
            _ => self.push_expected(
                (value.id(), rank),
                &format!("one of the schema's {} alternatives", branches.len()),
                &(describe(value) + " that matches none"),
            ),
        }
    }

    fn push_expected(&mut self, place: Place, expected: &str, actual: &str) {
        self.push(place, None, format!("expected {expected}, got {actual}"));
    }

    fn push(&mut self, place: Place, key: Option<&str>, message: String) {
        if self.found.len() < MAX_VIOLATIONS {
            let mut path = self.paths.of(place.0);
            path.extend(key.map(|key| Segment::Key(key.to_owned())));
            self.found.push((place, FieldError { path: format_path(&path), message }));
        }
    }
}

/// With their articles, in the order that a message lists them.
const TYPES: [&str; 7] = ["a boolean", "an integer", "a number", "a string", "an array", "an object", "null"];

fn expectation(fault: &Fault) -> String {
    match fault {
        Fault::Type(names) => {
            let named = TYPES.into_iter().filter(|phrase| names.iter().any(|name| phrase.ends_with(name.as_str())));
            Vec::from_iter(named).join(" or ")
        }
        Fault::Enum(options) => format!("one of {}", shorten(options, 400)),
        Fault::Const(value) => shorten(value, 400),
        Fault::Limit(limit, number) => {
            let bound = match limit.bound {
                Bound::AtLeast => "at least ",
                Bound::AtMost => "at most ",
                Bound::MoreThan => "more than ",
                Bound::LessThan => "less than ",
            };
            let unit = match limit.measure {
                Measure::Number => "",
                Measure::Characters => " characters",
                Measure::Items => " items",
                Measure::Keys => " keys",
            };
            [bound, number, unit].concat()
        }
        Fault::Expected(words) => words.clone(),
        Fault::Ambiguous => "a value that matches only one of the schema's alternatives".to_owned(),
        _ => "nothing here".to_owned(),
    }
}

fn actual(fault: &Fault, value: Value) -> String {
    match fault {
        Fault::Limit(limit, _) if matches!(limit.measure, Measure::Items | Measure::Keys) => value.len().to_string(),
        Fault::Type(_)
            if value.kind() == Kind::String
                && is_json_number(&value.text())
                && Number(&value.text()).loses_digits_as_double() =>
        {
            describe(value) + ", which a JavaScript number cannot hold"
        }
        _ => describe(value),
    }
}
