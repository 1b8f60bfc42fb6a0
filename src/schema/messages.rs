//! Converts JSON Schema violations to objections, the form that a schema library's issues are converted to as well.

use super::FORBIDDEN_KEY;
use super::brief::{MAX_LISTED, shorten};
use super::expectation::{TYPES, format_words};
use super::explain::{MISSING_KEY, Objection, Rule};
use super::violation::{Fault, MAX_VIOLATIONS, Violation};
use crate::json::{Paths, Segment, Value};
use crate::sort::sort_by;

pub fn objections(violations: &[Violation], root: Value) -> Vec<Objection> {
    let mut collector = Collector { root, paths: Paths::new(root.tree()), found: Vec::new() };
    violations.iter().for_each(|violation| collector.add(violation));
    // The two validators go through the keywords in different orders.
    sort_by(&mut collector.found, |one, other| one.message.cmp(&other.message));
    collector.found
}

struct Collector<'t> {
    root: Value<'t>,
    paths: Paths<'t>,
    found: Vec<Objection>,
}

impl Collector<'_> {
    fn add(&mut self, Violation { at, fault }: &Violation) {
        match fault {
            Fault::Missing(key) => self.push(*at, Some(key), Rule::Shape, MISSING_KEY.to_owned()),
            Fault::Unexpected(key) => self.push(*at, Some(key), Rule::Other, FORBIDDEN_KEY.to_owned()),
            Fault::NoBranch(branches) => self.add_union(self.root.tree().value(*at), branches),
            Fault::Expected(words) => self.push_expected(*at, Rule::Other, words),
            Fault::Ambiguous => self.push_expected(*at, Rule::Other, &expected(fault)),
            _ => self.push_expected(*at, Rule::Shape, &expected(fault)),
        }
    }

    /// Reports on the one branch that the value's type and tag point to, or else lists the options.
    fn add_union(&mut self, value: Value, branches: &[Vec<Violation>]) {
        let is_wrong_sort = |violation: &&Violation| match violation.fault {
            Fault::Type(_) | Fault::Enum(_) => violation.at == value.id(),
            Fault::Const(_) => violation.at == value.id() || value.children().any(|child| child.id() == violation.at),
            _ => false,
        };
        let (mut reasons, mut possible) = (Vec::new(), Vec::new());
        for violations in branches {
            match violations.iter().filter(is_wrong_sort).min_by_key(|violation| violation.at) {
                Some(reason) => reasons.push(reason),
                None => possible.push(violations),
            }
        }
        match possible[..] {
            [violations] => violations.iter().for_each(|violation| self.add(violation)),
            [] => {
                let deepest = reasons.iter().map(|reason| reason.at).max().unwrap_or(value.id());
                let there = reasons.iter().filter(|reason| reason.at == deepest);
                let mut options: Vec<_> = there.map(|reason| expected(&reason.fault)).collect();
                options.dedup();
                self.push_expected(deepest, Rule::Shape, &shorten(&options.join(" or "), MAX_LISTED));
            }
            _ => {
                let wanted = format!("one of the schema's {} alternatives", branches.len());
                self.push_expected(value.id(), Rule::Union, &wanted);
            }
        }
    }

    fn push_expected(&mut self, at: u32, rule: Rule, wanted: &str) {
        self.push(at, None, rule, format!("expected {wanted}"));
    }

    fn push(&mut self, at: u32, key: Option<&str>, rule: Rule, message: String) {
        if self.found.len() < MAX_VIOLATIONS {
            let mut segments = self.paths.of(at);
            segments.extend(key.map(|key| Segment::Key(key.to_owned())));
            // The key is at fault here and not its value, so the message needs no "got …".
            let is_stock = message != FORBIDDEN_KEY;
            self.found.push(Objection { is_stock, ..Objection::stock(segments, message, rule) });
        }
    }
}

/// Describes what was expected. It is shown where the shapes cannot say, as under `then`.
fn expected(fault: &Fault) -> String {
    match fault {
        Fault::Type(names) => {
            let phrases = TYPES.into_iter().map(|(_, phrase)| phrase);
            Vec::from_iter(phrases.filter(|phrase| names.iter().any(|name| phrase.ends_with(name.as_str()))))
                .join(" or ")
        }
        Fault::Enum(options) => format!("one of {}", shorten(options, MAX_LISTED)),
        Fault::Const(value) => shorten(value, MAX_LISTED),
        Fault::Limit(limit, number) => limit.words(number),
        Fault::Format(format) => format_words(format),
        Fault::Scalar(words) => words.clone(),
        Fault::Ambiguous => "a value that matches only one of the schema's alternatives".to_owned(),
        _ => "nothing here".to_owned(),
    }
}
