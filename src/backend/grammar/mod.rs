//! Rewrites a JSON Schema into a simpler one that a server can compile to a grammar, which then restricts each token
//! that the model may write.
//!
//! The grammar enforces only the form of a value: types, keys, choices and simple patterns. Everything else is left to
//! the validator, so the grammar accepts every value that the schema does. The exception is an object that lists its
//! keys and says nothing about others. It is limited to those keys, as grammar engines do by default, since the model
//! was not asked for more.
//!
//! Sizes and ranges are left out even where a server takes them. A grammar enforces them by changing the answer: under
//! `maximum: 100`, a model that means 150 writes 100 or 15, which is valid and wrong.
//! The validator refuses 150 instead, and the model is told why.

mod held;
mod pattern;

use std::collections::{HashMap, HashSet, VecDeque};

pub use held::Held;

use crate::json::{Kind, Lookup, Object, Raw, ToJson, Value, object, quoted};
use crate::schema::{References, Types};

/// A value that is nested deeper than this, or has more parts than `MAX_PARTS`, is left unconstrained.
const MAX_DEPTH: usize = 32;
const MAX_PARTS: usize = 64;
/// A limit on the work, counted in members read and bytes written, since references can multiply both. Once it is
/// spent, the remaining values are left unconstrained.
const BUDGET: usize = 8 << 20;

const TYPES: [(&str, Types); 7] = [
    ("object", Types::OBJECT),
    ("array", Types::ARRAY),
    ("string", Types::STRING),
    ("number", Types::NUMBER),
    ("integer", Types::INTEGER),
    ("boolean", Types::BOOLEAN),
    ("null", Types::NULL),
];
/// How "any value" is written. llama.cpp reads `{}` as an object, and refuses `true`.
const ANY_TYPE: &str = r#"["object","array","string","number","boolean","null"]"#;
/// The formats that are passed on. `time` and `date-time` are not, because llama.cpp's grammars for them allow only
/// exactly three decimals of a second, or none.
const FORMATS: [&str; 2] = ["date", "uuid"];
const UNIONS: [&str; 2] = ["anyOf", "oneOf"];
const LISTING_KEYS: [&str; 3] = ["properties", "required", "additionalProperties"];
/// An object with one of these may be meant to have keys that it does not list.
const IMPLYING_KEYS: [&str; 3] = ["propertyNames", "minProperties", "dependentRequired"];
/// These keywords hold schemas that are not read here, and that may require more keys at any depth.
const UNREAD: [&str; 7] = [
    "patternProperties",
    "unevaluatedProperties",
    "dependentSchemas",
    "dependencies",
    "if",
    "$dynamicRef",
    "$recursiveRef",
];
/// A schema with only these keywords puts no constraint of its own on a value.
const POINTING: [&str; 6] = ["$ref", "allOf", "title", "description", "default", "examples"];

/// One grammar, to which one or more schemas are added.
pub(super) struct Grammar {
    definitions: Object,
    /// The number of the `$defs` entry for each list of parts, keyed by the parts' ids.
    numbers: HashMap<Vec<u32>, usize>,
    budget: usize,
    /// No value is left unconstrained, and no object may have keys that it does not list.
    pub is_closed: bool,
    pub has_optional_keys: bool,
}

impl Grammar {
    pub fn new() -> Self {
        Self {
            definitions: object! {},
            numbers: HashMap::new(),
            budget: BUDGET,
            is_closed: true,
            has_optional_keys: false,
        }
    }

    /// Returns the simplified form of `schema`, limited to `types`. All schemas that are added must come from one tree.
    pub fn add(&mut self, schema: Value, types: Types) -> Object {
        let (references, pending) = (References::new(schema), VecDeque::new());
        let mut writer = Writer { grammar: self, references, pending, depth: 0, knows_all_keys: true };
        // The root is never a reference, since llama.cpp resolves none in the `$defs` beside one.
        let (parts, _) = writer.parts_of(&[schema]).unwrap_or_default();
        let root = writer.write(&parts, types);
        while let Some((number, parts)) = writer.pending.pop_front() {
            let definition = writer.write(&parts, Types::ALL);
            let written = std::mem::take(&mut writer.grammar.definitions);
            writer.grammar.definitions = written.with(&definition_name(number), definition);
        }
        root
    }

    pub fn into_json(self, root: Object) -> String {
        root.with("$defs", self.definitions.unless_empty()).to_json()
    }
}

/// llama.cpp names its rules after definitions and after keys alike, so this must not be a likely key.
fn definition_name(number: usize) -> String {
    format!("llmend-{number}")
}

/// The _parts_ of a value are the schemas that all apply to it, through `allOf` and `$ref`.
struct Writer<'g, 's> {
    grammar: &'g mut Grammar,
    references: References,
    /// Definitions that have a number, and are still to be written.
    pending: VecDeque<(usize, Vec<Value<'s>>)>,
    depth: usize,
    /// No skipped schema could require further keys, so it is safe to limit an object to those that it lists.
    knows_all_keys: bool,
}

impl<'s> Writer<'_, 's> {
    /// The parts of `schemas`, and whether a reference was followed to find them. `None` if they cannot all be found.
    fn parts_of(&mut self, schemas: &[Value<'s>]) -> Option<(Vec<Value<'s>>, bool)> {
        let (mut found, mut parts, mut is_referred) = (schemas.to_vec(), Vec::new(), false);
        for index in 0..=MAX_PARTS {
            let Some(&schema) = found.get(index) else { return Some((parts, is_referred)) };
            let size = schema.entries().map(|member| 1 + member.value.len()).sum();
            self.spend(size)?;
            if schema.at("$ref").is_some() {
                found.push(self.references.target(schema)?);
                is_referred = true;
                if self.references.hide_siblings {
                    continue;
                }
            }
            found.extend(schema.at("allOf").items());
            let says_something = schema.entries().any(|member| !POINTING.contains(&&*member.key.text()));
            if says_something && parts.iter().all(|part: &Value| part.id() != schema.id()) {
                parts.push(schema);
            }
        }
        None
    }

    fn spend(&mut self, cost: usize) -> Option<()> {
        self.grammar.budget = self.grammar.budget.saturating_sub(cost);
        (self.grammar.budget > 0).then_some(())
    }

    /// The grammar for a value that has to satisfy all of `schemas`.
    fn value(&mut self, schemas: &[Value<'s>]) -> Object {
        let has_room = self.depth < MAX_DEPTH && self.grammar.budget > 0;
        let Some((parts, is_referred)) = has_room.then(|| self.parts_of(schemas)).flatten() else { return self.any() };
        if !is_referred {
            return self.write(&parts, Types::ALL);
        }
        let next = self.grammar.numbers.len();
        let number = *self.grammar.numbers.entry(parts.iter().map(|part| part.id()).collect()).or_insert(next);
        if number == next {
            self.pending.push_back((number, parts));
        }
        object! { "$ref": format!("#/$defs/{}", definition_name(number)) }
    }

    fn any(&mut self) -> Object {
        self.grammar.is_closed = false;
        object! { "type": Raw(ANY_TYPE) }
    }

    fn write(&mut self, parts: &[Value<'s>], types: Types) -> Object {
        if self.grammar.budget == 0 || (parts.is_empty() && types == Types::ALL) {
            return self.any();
        }
        self.knows_all_keys &= !has_any(parts, &UNREAD);
        self.depth += 1;
        let mut branches = self.union(parts).unwrap_or_else(|| self.by_type(parts, types));
        self.depth -= 1;
        if parts.iter().any(|part| part.at("nullable").flag() == Some(true)) {
            branches.push(object! { "type": "null" });
        }
        let written = match branches.len() {
            0 => self.any(),
            1 => branches.remove(0),
            _ => object! { "anyOf": branches },
        };
        self.spend(written.to_json().len());
        written
    }

    /// The branches of the parts' one union. `None` if there is no such union, or if another keyword may require keys
    /// that a branch does not list, and so would not allow.
    fn union(&mut self, parts: &[Value<'s>]) -> Option<Vec<Object>> {
        let unions = Vec::from_iter(UNIONS.iter().flat_map(|keyword| each(parts, keyword)));
        let stands_alone = unions.len() == 1 && !has_any(parts, &LISTING_KEYS) && !has_any(parts, &IMPLYING_KEYS);
        self.knows_all_keys &= stands_alone || unions.is_empty();
        stands_alone.then(|| unions[0].items().map(|branch| self.value(&[branch])).collect())
    }

    fn by_type(&mut self, parts: &[Value<'s>], types: Types) -> Vec<Object> {
        let mut allowed = Vec::from_iter(TYPES.into_iter().filter(|&(name, own)| {
            types.intersects(own) && each(parts, "type").all(|listed| allows_type(listed, name))
        }));
        if allowed.iter().any(|&(name, _)| name == "number") {
            allowed.retain(|&(name, _)| name != "integer");
        }
        if let Some(choices) = choices_of(parts) {
            let of_type = |(name, own): (&str, Types)| {
                let admitted = Vec::from_iter(choices.iter().filter(|&&choice| own.admit(choice)));
                (!admitted.is_empty()).then(|| object! { "type": name, "enum": admitted })
            };
            return allowed.into_iter().filter_map(of_type).collect();
        }
        let keywords = |(name, _)| {
            object! { "type": name }.and(&match name {
                "object" => self.keys(parts),
                "array" => self.items(parts),
                "string" => string_form(parts),
                _ => object! {},
            })
        };
        allowed.into_iter().map(keywords).collect()
    }

    fn keys(&mut self, parts: &[Value<'s>]) -> Object {
        let (mut keys, mut schemas) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let declared = each(parts, "properties").flat_map(Lookup::entries).map(|it| (it.key.text(), Some(it.value)));
        let needed = Vec::from_iter(each(parts, "required").flat_map(Lookup::items).filter_map(Lookup::string));
        for (key, schema) in declared.chain(needed.iter().map(|key| (key.clone(), None))) {
            if !schemas.contains_key(&key) {
                keys.push(key.clone());
            }
            schemas.entry(key).or_default().extend(schema);
        }
        let unpatterned = parts.iter().filter(|part| part.at("patternProperties").is_none());
        let others = Vec::from_iter(unpatterned.filter_map(|part| part.at("additionalProperties")));
        let lists_all = others.is_empty()
            && schemas.values().any(|declarations| !declarations.is_empty())
            && !has_any(parts, &IMPLYING_KEYS)
            && self.knows_all_keys;
        let is_closed = lists_all || others.iter().any(|schema| schema.kind() == Kind::False);
        let is_spelt_safely = keys.iter().all(|key| is_safe_key(key, is_closed));
        self.grammar.is_closed &= is_closed && is_spelt_safely;
        if !is_spelt_safely {
            return object! {};
        }

        let needed = HashSet::<_>::from_iter(needed);
        self.grammar.has_optional_keys |= needed.len() < keys.len();
        let properties = keys.iter().fold(object! {}, |all, key| {
            let own = &schemas[key];
            all.with(key, self.value(if own.is_empty() { &others } else { own }))
        });
        let required = Vec::from_iter(keys.iter().filter(|&key| needed.contains(key)).map(|key| &**key));
        let listed = object! { "properties": properties, "required": required };
        match is_closed {
            true => listed.with("additionalProperties", false),
            false => listed.with("additionalProperties", self.value(&others)),
        }
    }

    fn items(&mut self, parts: &[Value<'s>]) -> Object {
        let as_tuple = |part: &Value<'s>| match part.at("items").of_kind(Kind::Array) {
            Some(first) => Some((*part, first, part.at("additionalItems"))),
            None => Some((*part, part.at("prefixItems").of_kind(Kind::Array)?, part.at("items"))),
        };
        let Some((tuple, first, rest)) = parts.iter().find_map(as_tuple) else {
            return object! { "items": self.value(&Vec::from_iter(each(parts, "items"))) };
        };
        self.grammar.is_closed = false;
        // Another part may require keys in an item that this tuple does not list.
        if parts.len() > 1 {
            return object! {};
        }
        let count = first.len() as u64;
        let has_rest = rest.flag() != Some(false) && tuple.at("maxItems").count().is_none_or(|most| most > count);
        let mut items = Vec::from_iter(first.items().map(|item| self.value(&[item])));
        // llama.cpp treats `prefixItems` as the whole list, so use it only for a tuple of fixed length.
        if !has_rest && tuple.at("minItems").count() == Some(count) {
            return object! { "prefixItems": items, "minItems": count, "maxItems": count };
        }
        if has_rest || items.is_empty() {
            items.push(self.value(rest.as_slice()));
        }
        object! { "items": object! { "anyOf": items } }
    }
}

fn each<'s>(parts: &[Value<'s>], keyword: &str) -> impl Iterator<Item = Value<'s>> {
    parts.iter().filter_map(move |part| part.at(keyword))
}

fn has_any(parts: &[Value], keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| each(parts, keyword).next().is_some())
}

/// Whether the value of a `type` keyword allows the type `name`. An unknown type name allows every type.
fn allows_type(listed: Value, name: &str) -> bool {
    let is_unknown = |given: Value| TYPES.iter().all(|(known, _)| !given.is(known));
    let mut names = listed.items().chain(listed.of_kind(Kind::String));
    names.any(|given| given.is(name) || (name == "integer" && given.is("number")) || is_unknown(given))
}

/// The values of a `const` or an `enum`, if they are all scalars. None may have a backslash, which Ollama fails to
/// escape.
fn choices_of<'s>(parts: &[Value<'s>]) -> Option<Vec<Value<'s>>> {
    let constant = parts.iter().find_map(|part| part.get("const")).map(|value| vec![value]);
    let choices = constant.or_else(|| Some(each(parts, "enum").next()?.items().collect()))?;
    choices.iter().all(|choice| !choice.is_container() && !choice.json().contains('\\')).then_some(choices)
}

fn string_form(parts: &[Value]) -> Object {
    match each(parts, "pattern").find_map(|source| pattern::simplified(&source.string()?)) {
        Some(pattern) => object! { "pattern": pattern },
        None => object! { "format": each(parts, "format").find(|format| FORMATS.iter().any(|name| format.is(name))) },
    }
}

/// Whether llama.cpp can handle this key. It mistakes the key `$ref` for a reference, and names the rule for an empty
/// key `root`. If other keys are allowed too, it puts each byte of a listed key into a character class, unescaped.
fn is_safe_key(key: &str, is_closed: bool) -> bool {
    let is_plain = match is_closed {
        true => key != "$ref" && !quoted(key).contains('\\'),
        false => key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
    };
    is_plain && !key.is_empty()
}
