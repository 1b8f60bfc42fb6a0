//! The keywords of one schema, from whichever draft, as draft 2020-12 says them. Annotations are passed over.

use std::collections::BTreeSet;

use jsonschema::Draft;

use super::key_patterns::KeyPatterns;
use crate::json::{Kind, Lookup, ToJson, Value};
use crate::schema::full::is_known_format;
use crate::schema::references::References;
use crate::schema::types::{count_of, types_named};
use crate::schema::violation::{Limit, Measure};

/// The value of a keyword.
pub enum Operand<'s> {
    Json(String),
    Schema(Value<'s>),
    List(Vec<Value<'s>>),
    Named(Vec<(String, Value<'s>)>),
    /// What a `$ref` points to.
    Target(Value<'s>),
}

impl<'s> Operand<'s> {
    pub fn schemas(&self) -> Vec<Value<'s>> {
        match self {
            Self::Json(_) => Vec::new(),
            Self::Schema(schema) | Self::Target(schema) => vec![*schema],
            Self::List(list) => list.clone(),
            Self::Named(named) => named.iter().map(|(_, schema)| *schema).collect(),
        }
    }
}

#[derive(Default)]
pub struct Keywords<'s> {
    pub kept: Vec<(String, Operand<'s>)>,
    /// The schema asserts something that is not among them.
    pub lacks_a_check: bool,
}

pub struct Reader<'r> {
    pub draft: Draft,
    pub references: &'r References,
    pub key_patterns: &'r KeyPatterns,
}

impl<'s> Keywords<'s> {
    pub fn get(&self, keyword: &str) -> Option<&Operand<'s>> {
        self.kept.iter().find(|(own, _)| own == keyword).map(|(_, operand)| operand)
    }

    pub fn take(&mut self, keyword: &str) -> Option<Operand<'s>> {
        self.kept.iter().position(|(own, _)| own == keyword).map(|place| self.kept.remove(place).1)
    }

    fn set(&mut self, keyword: &str, operand: Option<Operand<'s>>) {
        self.take(keyword);
        self.lacks_a_check |= operand.is_none();
        self.kept.extend(operand.map(|operand| (keyword.to_owned(), operand)));
    }
}

impl Reader<'_> {
    pub fn read<'s>(&self, schema: Value<'s>) -> Keywords<'s> {
        let mut keywords = Keywords { kept: Vec::new(), lacks_a_check: !is_schema(schema) };
        let hides_siblings = self.references.hide_siblings && schema.get("$ref").string().is_some();
        for member in schema.entries() {
            let keyword = member.key.text();
            // Some clients write `null` for each keyword that they do not use.
            let is_given = member.value.kind() != Kind::Null || keyword == "const";
            if is_given && self.knows(&keyword) && (!hides_siblings || keyword == "$ref") {
                self.add(&keyword, member.value, schema, &mut keywords);
            }
        }
        if !hides_siblings {
            add_required(schema, &mut keywords);
            self.mind_lost_declarations(schema, &mut keywords);
        }
        keywords
    }

    fn knows(&self, keyword: &str) -> bool {
        self.draft.is_known_keyword(keyword)
    }

    fn add<'s>(&self, keyword: &str, value: Value<'s>, schema: Value<'s>, keywords: &mut Keywords<'s>) {
        let json_if = |is_sound: bool| is_sound.then(|| Operand::Json(value.json().to_owned()));
        let is_tuple = schema.get("items").of_kind(Kind::Array).is_some();
        let (keyword, operand) = match keyword {
            "$ref" => (keyword, self.references.target(schema).map(Operand::Target)),
            "type" => (keyword, type_names(value)),
            "const" => (keyword, json_if(true)),
            "enum" => (keyword, json_if(value.kind() == Kind::Array)),
            "uniqueItems" => (keyword, json_if(value.flag().is_some())),
            "multipleOf" => (keyword, json_if(value.number().is_some_and(|it| it.to_f64() > 0.0))),
            "format" if value.string().is_some_and(|name| !is_known_format(self.draft, &name)) => return,
            "pattern" | "format" => (keyword, json_if(value.kind() == Kind::String)),
            "minContains" | "maxContains" => (keyword, json_if(count_of(value).is_some())),
            // Draft 4 has a flag beside the bound.
            "exclusiveMinimum" | "exclusiveMaximum" if value.flag().is_some() => {
                let bound = schema.get(if keyword == "exclusiveMinimum" { "minimum" } else { "maximum" });
                let Some(bound) = bound.of_kind(Kind::Number).filter(|_| value.kind() == Kind::True) else { return };
                (keyword, Some(Operand::Json(bound.json().to_owned())))
            }
            "items" if is_tuple => ("prefixItems", list(value)),
            "additionalItems" if is_tuple => ("items", Some(Operand::Schema(value))),
            "prefixItems" if is_tuple => (keyword, None),
            "allOf" | "anyOf" | "oneOf" | "prefixItems" => (keyword, list(value)),
            "not"
            | "if"
            | "then"
            | "else"
            | "items"
            | "contains"
            | "unevaluatedItems"
            | "propertyNames"
            | "additionalProperties"
            | "unevaluatedProperties" => (keyword, Some(Operand::Schema(value))),
            "properties" | "dependentSchemas" | "dependencies" => (keyword, named(value, |name| Some(name.to_owned()))),
            "patternProperties" => (keyword, named(value, |source| self.key_patterns.spelling(source))),
            "dependentRequired" => {
                (keyword, json_if(value.kind() == Kind::Object && value.members().all(|it| is_name_set(it.value))))
            }
            "$dynamicRef" | "$recursiveRef" => (keyword, None),
            "contentMediaType" | "contentEncoding" if self.draft <= Draft::Draft7 => (keyword, None),
            _ => match Limit::named(keyword).map(|limit| limit.measure) {
                Some(Measure::Number) => (keyword, json_if(value.kind() == Kind::Number)),
                Some(_) => (keyword, json_if(count_of(value).is_some())),
                None => return,
            },
        };
        keywords.set(keyword, operand);
    }

    /// Some keywords apply to what their neighbours do not describe, so they cannot stay when a neighbour has gone.
    fn mind_lost_declarations(&self, schema: Value, keywords: &mut Keywords) {
        let is_lost = |keyword, keywords: &Keywords| {
            let stated = schema.at(keyword).filter(|it| self.knows(keyword) && !(it.is_container() && it.is_empty()));
            stated.is_some_and(|stated| keywords.get(keyword).is_none_or(|kept| kept.schemas().len() < stated.len()))
        };
        if is_lost("properties", keywords) || is_lost("patternProperties", keywords) {
            // With `true`, repair also leaves such keys alone.
            keywords.set("additionalProperties", Some(Operand::Json("true".to_owned())));
            keywords.lacks_a_check = true;
        }
        if is_lost("prefixItems", keywords) {
            keywords.set("items", None);
        }
        // Without `minContains: 0`, one item would have to match.
        if is_lost("minContains", keywords) {
            keywords.set("contains", None);
        }
    }
}

fn is_schema(value: Value) -> bool {
    matches!(value.kind(), Kind::Object | Kind::True | Kind::False)
}

/// A list of different strings.
pub fn is_name_set(value: Value) -> bool {
    value.kind() == Kind::Array && BTreeSet::from_iter(value.children().filter_map(Lookup::string)).len() == value.len()
}

fn list(value: Value<'_>) -> Option<Operand<'_>> {
    Some(Vec::from_iter(value.items())).filter(|list| !list.is_empty()).map(Operand::List)
}

fn named(value: Value<'_>, spelling: impl Fn(&str) -> Option<String>) -> Option<Operand<'_>> {
    let members = value.of_kind(Kind::Object)?.members();
    Some(Operand::Named(members.filter_map(|it| Some((spelling(&it.key.characters())?, it.value))).collect()))
}

fn type_names(value: Value<'_>) -> Option<Operand<'_>> {
    if types_named(value).is_some() {
        return Some(Operand::Json(value.json().to_owned()));
    }
    let known = |name: Value| name.word().filter(|name| name.parse::<jsonschema::JsonType>().is_ok());
    let names: BTreeSet<String> = value.items().map(known).collect::<Option<_>>()?;
    (!names.is_empty()).then(|| Operand::Json(Vec::from_iter(names).to_json()))
}

/// Draft 3 has `required: true` in the property's own schema.
fn add_required(schema: Value, keywords: &mut Keywords) {
    let stated = schema.at("required").filter(|it| it.flag().is_none());
    keywords.lacks_a_check |= stated.is_some_and(|it| it.kind() != Kind::Array);
    keywords.lacks_a_check |= stated.items().any(|name| name.kind() != Kind::String);
    let flagged = schema.get("properties").entries().filter(|it| it.value.get("required").flag() == Some(true));
    let mut seen = BTreeSet::new();
    let names = stated.items().chain(flagged.map(|it| it.key));
    let names = Vec::from_iter(names.filter(|name| name.string().is_some_and(|name| seen.insert(name))));
    if !names.is_empty() {
        keywords.set("required", Some(Operand::Json(names.to_json())));
    }
}
