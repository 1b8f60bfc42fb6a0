//! One value against one schema, read straight from the schema's tree.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::borrowed;
use crate::json::{Kind, Lookup, Number, Value};
use crate::schema::date::{DATE_FORMAT, iso_date};
use crate::schema::references::References;
use crate::schema::types::{prefix_of, rest_of, types_of};
use crate::schema::violation::{Bound, Fault, Limit, Measure, Violation};

pub struct Walk<'v> {
    references: &'v References,
    /// By the ids of a `$ref`'s target and a value. Without them, nested unions would take exponential time.
    verdicts: HashMap<(u32, u32), bool>,
    /// `None` while only the verdict is wanted.
    found: Option<Vec<Violation>>,
    /// How many more violations may be noted.
    pub budget: usize,
}

impl<'v> Walk<'v> {
    pub fn new(references: &'v References, budget: usize) -> Self {
        Self { references, verdicts: HashMap::new(), found: None, budget }
    }

    pub fn is_valid(&mut self, schema: Value, value: Value) -> bool {
        let outer = self.found.take();
        let is_valid = self.check(schema, value);
        self.found = outer;
        is_valid
    }

    pub fn explain(&mut self, schema: Value, value: Value) -> Vec<Violation> {
        let outer = self.found.replace(Vec::new());
        self.check(schema, value);
        std::mem::replace(&mut self.found, outer).unwrap_or_default()
    }

    /// Whether to look further once a value is known to be invalid.
    fn wants_more(&self) -> bool {
        self.found.is_some() && self.budget > 0
    }

    /// Returns `false`, which is the verdict.
    fn fail(&mut self, value: Value, fault: &dyn Fn() -> Fault) -> bool {
        if let Some(found) = self.found.as_mut().filter(|_| self.budget > 0) {
            self.budget -= 1;
            found.push(Violation { at: value.id(), fault: fault() });
        }
        false
    }

    /// Whether `test` passes each of `items`.
    fn all<T>(&mut self, items: impl Iterator<Item = T>, mut test: impl FnMut(&mut Self, T) -> bool) -> bool {
        let mut is_valid = true;
        for item in items {
            is_valid &= test(self, item);
            if !is_valid && !self.wants_more() {
                break;
            }
        }
        is_valid
    }

    fn check(&mut self, schema: Value, value: Value) -> bool {
        if schema.kind() == Kind::False {
            return self.fail(value, &|| Fault::Nothing);
        }
        if self.references.hide_siblings && schema.get("$ref").is_some() {
            return self.follow(schema, value);
        }
        let is_valid =
            self.all(schema.entries(), |walk, member| walk.keyword(schema, &member.key.text(), member.value, value));
        match value.kind() {
            _ if !is_valid && !self.wants_more() => false,
            Kind::Object => self.members(schema, value) && is_valid,
            Kind::Array => self.items(schema, value) && is_valid,
            _ => is_valid,
        }
    }

    fn keyword(&mut self, schema: Value, keyword: &str, given: Value, value: Value) -> bool {
        match keyword {
            "$ref" => self.follow(schema, value),
            "type" if !types_of(schema).admit(value) => self.fail(value, &|| Fault::Type(type_names(given))),
            "type" if given.is("Date") && iso_date(&value.text()).is_none() => {
                self.fail(value, &|| Fault::Format(DATE_FORMAT.to_owned()))
            }
            "const" => given.equals(value) || self.fail(value, &|| Fault::Const(given.compact())),
            "enum" => {
                given.children().any(|option| option.equals(value))
                    || self.fail(value, &|| Fault::Enum(given.compact()))
            }
            "required" if value.kind() == Kind::Object => self.all(given.children(), |walk, name| {
                value.get(&name.text()).is_some() || walk.fail(value, &|| Fault::Missing(name.text().into_owned()))
            }),
            "allOf" => self.all(given.children(), |walk, part| walk.check(part, value)),
            "anyOf" => self.union(given, value, 1),
            "oneOf" => self.union(given, value, 2),
            // Only a schema from a JavaScript library has a pattern here, so the host's own engine matches it.
            "pattern" => given.string().zip(value.string()).is_none_or(|(own, text)| borrowed::matches(&own, &text)),
            _ => Limit::named(keyword).is_none_or(|limit| {
                is_within(limit, given, value) || self.fail(value, &|| Fault::Limit(limit, given.json().to_owned()))
            }),
        }
    }

    fn follow(&mut self, schema: Value, value: Value) -> bool {
        let Some(target) = self.references.target(schema) else { return true };
        let pair = (target.id(), value.id());
        let is_valid = self.verdicts.get(&pair).copied().unwrap_or_else(|| {
            let is_valid = self.is_valid(target, value);
            self.verdicts.insert(pair, is_valid);
            is_valid
        });
        if !is_valid && self.wants_more() {
            self.check(target, value);
        }
        is_valid
    }

    /// Passes if exactly one branch matches, and stops at `sought` matches: 1 for `anyOf`, and 2 for `oneOf`.
    fn union(&mut self, branches: Value, value: Value, sought: usize) -> bool {
        match branches.children().filter(|&branch| self.is_valid(branch, value)).take(sought).count() {
            1 => true,
            0 if self.wants_more() => {
                let each = branches.children().map(|branch| self.explain(branch, value)).collect();
                let each = std::cell::Cell::new(each);
                self.fail(value, &|| Fault::NoBranch(each.take()))
            }
            0 => false,
            _ => self.fail(value, &|| Fault::Ambiguous),
        }
    }

    fn members(&mut self, schema: Value, object: Value) -> bool {
        let (named, others) = (schema.get("properties"), schema.get("additionalProperties"));
        self.all(object.members(), |walk, member| {
            let key = member.key.text();
            match (named.and_then(|named| walk.references.member(named, &key)), others) {
                (None, Some(others)) if others.kind() == Kind::False => {
                    walk.fail(object, &|| Fault::Unexpected(member.key.characters().into_owned()))
                }
                (own, _) => own.or(others).is_none_or(|schema| walk.check(schema, member.value)),
            }
        })
    }

    fn items(&mut self, schema: Value, list: Value) -> bool {
        let (mut prefix, rest) = (prefix_of(schema).items(), rest_of(schema));
        self.all(list.children(), |walk, item| prefix.next().or(rest).is_none_or(|schema| walk.check(schema, item)))
    }
}

fn type_names(given: Value) -> Vec<String> {
    let name = |name: Value| match &*name.text() {
        "bigint" => "integer".to_owned(),
        "Date" => "string".to_owned(),
        own => own.to_owned(),
    };
    if given.kind() == Kind::Array { given.children().map(name).collect() } else { vec![name(given)] }
}

fn is_within(limit: &Limit, given: Value, value: Value) -> bool {
    let count = match (limit.measure, value.kind()) {
        (Measure::Number, Kind::Number) => None,
        (Measure::Characters, Kind::String) => Some(value.characters().chars().count().to_string()),
        (Measure::Items, Kind::Array) | (Measure::Keys, Kind::Object) => Some(value.len().to_string()),
        _ => return true,
    };
    let Some(given) = given.number() else { return true };
    let own = Number(count.as_deref().unwrap_or(value.json()));
    // The caller gets a fraction as a double, so that is what has to be within the bound.
    let order = match own.is_plain_integer() {
        true => own.compare(given),
        false => own.to_f64().partial_cmp(&given.to_f64()).unwrap_or(Ordering::Equal),
    };
    match limit.bound {
        Bound::AtLeast => order != Ordering::Less,
        Bound::AtMost => order != Ordering::Greater,
        Bound::MoreThan => order == Ordering::Greater,
        Bound::LessThan => order == Ordering::Less,
    }
}
