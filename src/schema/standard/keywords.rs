//! Reads the keywords of one subschema, from any draft, and restates them in draft 2020-12. Annotations are dropped.

use std::collections::HashSet;

use super::draft::Draft;
use super::spelling::strict_spelling;
use crate::json::{Kind, Lookup, Object, Paths, Raw, ToJson, Value};
use crate::schema::SchemaError;
use crate::schema::brief::{describe, shorten};
use crate::schema::date::DATE_FORMAT;
use crate::schema::references::References;
use crate::schema::types::{count_of, is_schema, types_named};
use crate::schema::violation::{Limit, Measure};
use crate::words::is_among;

/// The formats that are checked, under every draft. Any other format is ignored.
const FORMATS: &str = "date date-time time duration email hostname ipv4 ipv6 uri url uri-reference uri-template iri \
    iri-reference uuid json-pointer relative-json-pointer regex";
/// An empty list under one of these keywords is ignored. PHP writes an empty object as `[]`.
const MAY_BE_EMPTY: &str =
    "allOf prefixItems properties patternProperties dependencies dependentRequired dependentSchemas";
const MAX_SHOWN_PATH: usize = 120;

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

    /// The operand as JSON. `mention` gives the JSON to write for each subschema.
    pub fn written(self, keyword: &str, mention: &mut dyn FnMut(Value<'s>) -> String) -> String {
        match self {
            Self::Json(json) => json,
            Self::Schema(schema) => mention(schema),
            Self::Target(target) => pointer(target).to_json(),
            Self::List(list) => format!("[{}]", Vec::from_iter(list.into_iter().map(mention)).join(",")),
            Self::Named(named) => {
                let add = |object: Object, (name, inner): (String, _)| match is_list_of_dependencies(keyword, inner) {
                    true => object.with(&name, distinct(&mut inner.children())),
                    false => object.with(&name, Raw(&mention(inner))),
                };
                named.into_iter().fold(Object::default(), add).to_json()
            }
        }
    }
}

pub struct Keywords<'s> {
    pub kept: Vec<(String, Operand<'s>)>,
    /// The first keyword that could not be kept, although it affects validation.
    pub flaw: Option<Flaw<'s>>,
}

/// A keyword's value, or a subschema, that cannot be checked.
#[derive(Clone, Copy)]
pub enum Flaw<'s> {
    Malformed(Value<'s>),
    Pattern(Value<'s>),
    Unresolved(Value<'s>),
    /// The keyword is valid, but the standard form cannot express it.
    Beyond(Value<'s>),
}

impl Flaw<'_> {
    pub fn error(self) -> SchemaError {
        let (value, why) = match self {
            Self::Malformed(value) => (value, "is not allowed there"),
            Self::Pattern(value) => (value, "is no pattern that can be compiled"),
            Self::Unresolved(value) => (value, "is not in the schema, and remote ones are never fetched"),
            Self::Beyond(value) if cfg!(feature = "full") => (value, "cannot be checked there"),
            Self::Beyond(value) => (value, "cannot be checked there by llmend/lite. Import from \"llmend\""),
        };
        let path = shorten(&Paths::new(value.tree()).shown(value.id()), MAX_SHOWN_PATH);
        let place = if path.is_empty() { "its root" } else { &path };
        SchemaError(format!("the schema is unusable at {place}: {} {why}", describe(value)))
    }
}

pub struct Reader<'r> {
    pub draft: Draft,
    pub references: &'r References,
    /// Whether a `$ref` may point to a draft's meta-schema. The `jsonschema` crate has those built in.
    pub keeps_refs_to_drafts: bool,
    /// Whether a `pattern` can be used. The next field does the same for the keys of `patternProperties`.
    pub takes_pattern: &'r dyn Fn(&str) -> bool,
    pub takes_key_pattern: &'r dyn Fn(&str) -> bool,
}

impl<'s> Keywords<'s> {
    pub fn get(&self, keyword: &str) -> Option<&Operand<'s>> {
        self.kept.iter().find(|(own, _)| own == keyword).map(|(_, operand)| operand)
    }

    pub fn take(&mut self, keyword: &str) -> Option<Operand<'s>> {
        self.kept.iter().position(|(own, _)| own == keyword).map(|place| self.kept.remove(place).1)
    }

    fn set(&mut self, keyword: &str, operand: Operand<'s>) {
        self.take(keyword);
        self.kept.push((keyword.to_owned(), operand));
    }

    fn note(&mut self, flaw: Flaw<'s>) {
        self.flaw.get_or_insert(flaw);
    }
}

impl Reader<'_> {
    pub fn read<'s>(&self, schema: Value<'s>) -> Keywords<'s> {
        let mut keywords = Keywords { kept: Vec::new(), flaw: (!is_schema(schema)).then_some(Flaw::Malformed(schema)) };
        let hides_siblings = self.references.hide_siblings && schema.get("$ref").string().is_some();
        for member in schema.entries() {
            let keyword = member.key.text();
            // Some clients write `null` for each keyword that they do not use.
            let is_given = member.value.kind() != Kind::Null || keyword == "const";
            if is_given && self.draft.knows(&keyword) && (!hides_siblings || keyword == "$ref") {
                self.add(&keyword, member.value, schema, &mut keywords);
            }
        }
        if !hides_siblings {
            if schema.get("type").is("Date") {
                keywords.set("format", Operand::Json(DATE_FORMAT.to_json()));
            }
            add_required(schema, &mut keywords);
            close_tuple(schema, &mut keywords);
            self.mind_lost_declarations(schema, &mut keywords);
        }
        keywords
    }

    fn add<'s>(&self, keyword: &str, value: Value<'s>, schema: Value<'s>, keywords: &mut Keywords<'s>) {
        let json_if = |is_sound: bool| is_sound.then(|| Operand::Json(value.json().to_owned()));
        let is_tuple = schema.get("items").of_kind(Kind::Array).is_some();
        let is_empty_list = value.kind() == Kind::Array && value.is_empty();
        let (keyword, operand) = match keyword {
            _ if is_empty_list && (keyword == "items" || is_among(keyword, MAY_BE_EMPTY)) => return,
            "$ref" => match self.references.target(schema) {
                None if is_of_a_draft(value) && self.keeps_refs_to_drafts => (keyword, json_if(true)),
                None if is_of_a_draft(value) => return keywords.note(Flaw::Beyond(value)),
                target => (keyword, target.map(Operand::Target)),
            },
            "type" => (keyword, type_names(value)),
            "const" => (keyword, json_if(true)),
            "enum" => (keyword, json_if(value.kind() == Kind::Array)),
            "uniqueItems" if value.kind() == Kind::False => return,
            "uniqueItems" => (keyword, json_if(value.flag().is_some())),
            "multipleOf" => (keyword, json_if(value.number().is_some_and(|it| it.to_f64() > 0.0))),
            "format" if !value.string().is_some_and(|name| name == DATE_FORMAT || is_among(&name, FORMATS)) => return,
            "format" => (keyword, json_if(true)),
            "pattern" => {
                let source = value.string().filter(|source| (self.takes_pattern)(source));
                (keyword, source.map(|source| Operand::Json(strict_spelling(&source).to_json())))
            }
            "minContains" | "maxContains" => (keyword, json_if(count_of(value).is_some())),
            // In draft 4, these keywords are booleans that modify `minimum` and `maximum`.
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
            "properties" | "dependentSchemas" | "dependencies" => {
                (keyword, named(value, &mut |key| key.string().map(Into::into)))
            }
            "dependentRequired" if !value.entries().all(|it| is_list_of_names(it.value)) => (keyword, None),
            "dependentRequired" => (keyword, named(value, &mut |key| key.string().map(Into::into))),
            "patternProperties" => (keyword, self.key_patterns(value, keywords)),
            "contentEncoding" if value.is("base64") => (keyword, json_if(true)),
            "contentEncoding" if !value.string().is_some_and(|name| name.starts_with("base")) => return,
            "contentMediaType" if !value.is("application/json") => return,
            "contentMediaType" if schema.at("contentEncoding").is_none() => (keyword, json_if(true)),
            "contentEncoding" | "contentMediaType" | "$dynamicRef" | "$recursiveRef" => {
                return keywords.note(Flaw::Beyond(value));
            }
            "extends" | "disallow" | "divisibleBy" => (keyword, None),
            _ => match Limit::named(keyword).map(|limit| limit.measure) {
                Some(Measure::Number) => (keyword, json_if(value.kind() == Kind::Number)),
                Some(_) => (keyword, json_if(count_of(value).is_some())),
                None => return,
            },
        };
        match (operand, keyword) {
            (Some(operand), _) => keywords.set(keyword, operand),
            (None, "$ref") => keywords.note(Flaw::Unresolved(value)),
            (None, "pattern") => keywords.note(Flaw::Pattern(value)),
            (None, _) => keywords.note(Flaw::Malformed(value)),
        }
    }

    fn key_patterns<'s>(&self, value: Value<'s>, keywords: &mut Keywords<'s>) -> Option<Operand<'s>> {
        let mut spellings = HashSet::new();
        named(value, &mut |key| {
            let source = key.characters();
            if !(self.takes_key_pattern)(&source) {
                keywords.note(Flaw::Pattern(key));
                return None;
            }
            // Two patterns may have the same strict spelling, and keys must be unique, so pad with an empty group.
            let mut spelling = strict_spelling(&source);
            while !spellings.insert(spelling.clone()) {
                spelling.push_str("(?:)");
            }
            Some(spelling)
        })
    }

    /// Relaxes keywords that depend on a dropped one. Without `properties`, for example, `additionalProperties: false`
    /// would reject every key.
    fn mind_lost_declarations(&self, schema: Value, keywords: &mut Keywords) {
        let is_lost = |keyword, keywords: &Keywords| {
            let stated =
                schema.at(keyword).filter(|it| self.draft.knows(keyword) && !(it.is_container() && it.is_empty()));
            stated.is_some_and(|stated| keywords.get(keyword).is_none_or(|kept| kept.schemas().len() < stated.len()))
        };
        if is_lost("properties", keywords) || is_lost("patternProperties", keywords) {
            // With `true`, repair also leaves such keys alone.
            keywords.set("additionalProperties", Operand::Json("true".to_owned()));
        }
        if is_lost("prefixItems", keywords) {
            keywords.take("items");
        }
        // The dropped `minContains` may have been 0, and `contains` alone would demand a match.
        if is_lost("minContains", keywords) {
            keywords.take("contains");
        }
    }
}

fn is_of_a_draft(reference: Value) -> bool {
    reference.string().is_some_and(|uri| uri.contains("://json-schema.org/draft"))
}

/// The `$ref` pointer to `target` in the rewritten schema.
pub fn pointer(target: Value) -> String {
    format!("#/$defs/{}", target.id())
}

/// Whether `inner` is a list of property names rather than a schema. `dependencies` can hold both.
pub fn is_list_of_dependencies(keyword: &str, inner: Value) -> bool {
    matches!(keyword, "dependencies" | "dependentRequired") && is_list_of_names(inner)
}

fn is_list_of_names(value: Value) -> bool {
    value.kind() == Kind::Array && value.children().all(|name| name.kind() == Kind::String)
}

/// The strings among `names`, each once.
fn distinct<'s>(names: &mut dyn Iterator<Item = Value<'s>>) -> Vec<Value<'s>> {
    let mut seen = HashSet::<String>::new();
    names.filter(|name| name.string().is_some_and(|name| seen.insert(name.into_owned()))).collect()
}

fn list(value: Value<'_>) -> Option<Operand<'_>> {
    Some(Vec::from_iter(value.items())).filter(|list| !list.is_empty()).map(Operand::List)
}

fn named<'s>(value: Value<'s>, spelling: &mut dyn FnMut(Value<'s>) -> Option<String>) -> Option<Operand<'s>> {
    let members = value.of_kind(Kind::Object)?.members();
    Some(Operand::Named(members.filter_map(|it| Some((spelling(it.key)?, it.value))).collect()))
}

/// Normalises `type`. TypeBox's `bigint` and `Date` become `integer` and `string`, but are not valid inside a list.
fn type_names(value: Value<'_>) -> Option<Operand<'_>> {
    let is_standard = |name: Value| types_named(name).is_some() && !name.is("bigint") && !name.is("Date");
    Some(Operand::Json(match value.string().as_deref() {
        Some("bigint") => "integer".to_json(),
        Some("Date") => "string".to_json(),
        _ if is_standard(value) => value.to_json(),
        _ if is_list_of_names(value) && !value.is_empty() && value.children().all(is_standard) => {
            distinct(&mut value.children()).to_json()
        }
        _ => return None,
    }))
}

/// Rewrites `additionalItems: false` as `maxItems`, which gives one error instead of one for each surplus item.
fn close_tuple(schema: Value, keywords: &mut Keywords) {
    let is_closed = schema.get("additionalItems").flag() == Some(false);
    if let Some(tuple) = schema.get("items").of_kind(Kind::Array).filter(|_| is_closed) {
        let most = schema.get("maxItems").and_then(count_of).map_or(tuple.len(), |most| most.min(tuple.len()));
        keywords.take("items");
        keywords.set("maxItems", Operand::Json(most.to_string()));
    }
}

/// Adds `required`, including the properties that have draft 3's `required: true` in their own schema.
fn add_required<'s>(schema: Value<'s>, keywords: &mut Keywords<'s>) {
    let stated = schema.at("required").filter(|it| it.flag().is_none());
    if let Some(malformed) = stated.filter(|&it| !is_list_of_names(it)) {
        keywords.note(Flaw::Malformed(malformed));
    }
    let flagged = schema.get("properties").entries().filter(|it| it.value.get("required").flag() == Some(true));
    let names = distinct(&mut stated.items().chain(flagged.map(|it| it.key)));
    if !names.is_empty() {
        keywords.set("required", Operand::Json(names.to_json()));
    }
}
