//! A tool's schema in the keywords that Ollama shows a model. It drops `$ref`, `allOf`, `oneOf` and `const`, and at the
//! root `anyOf` too. The result only informs the model: calls are still checked against the schema as it was written.

use std::collections::{BTreeMap, BTreeSet};

use crate::json::{Kind, Lookup, Object, Raw, ToJson, Value, object};
use crate::schema::References;

/// References that use each other twice over grow exponentially, so the copies may be only so many times the schema.
const MAX_GROWTH: usize = 8;
/// Well within the limit on a request's nesting, and on Ollama's.
const MAX_DEPTH: usize = 64;
const REWRITTEN: [&str; 10] =
    ["properties", "required", "items", "anyOf", "oneOf", "allOf", "const", "$ref", "$defs", "definitions"];

pub fn shown(root: Value) -> Object {
    let budget = root.json().len() * MAX_GROWTH;
    let mut writer = Writer { references: References::new(root), open: vec![root.id()], budget };
    let mut layers = writer.layers_of(&[root]);
    let branches = Vec::from_iter(layers.iter().flat_map(|layer| branches_of(*layer)));
    let branches = Vec::from_iter(branches.into_iter().map(|branch| writer.layers_of(&[branch])));
    if branches.is_empty() {
        return writer.write(&layers, 0);
    }
    // The root has to be one object. It gets the properties of every branch, and requires those that all of them do.
    let in_all = branches.iter().map(|it| BTreeSet::from_iter(required_by(it))).reduce(|all, one| &all & &one);
    let required = distinct(required_by(&layers).into_iter().chain(in_all.into_iter().flatten()));
    layers.extend(branches.into_iter().flatten());
    let properties = by_name(&layers).into_iter().fold(object! {}, |all, (name, schemas)| {
        let choices = distinct(schemas.into_iter().map(|schema| writer.schema(&[schema], 1).to_json()));
        match &choices[..] {
            [only] => all.with(&name, Raw(only)),
            _ => all.with(&name, object! { "anyOf": Vec::from_iter(choices.iter().map(|it| Raw(it))) }),
        }
    });
    object! { "type": "object", "properties": properties, "required": Vec::from_iter(required.into_iter().map(Raw)) }
}

struct Writer {
    references: References,
    /// The schemas that are being copied. A reference back to one of them is recursion.
    open: Vec<u32>,
    /// How many more bytes may be copied.
    budget: usize,
}

impl Writer {
    /// What all of `schemas` together allow.
    fn schema(&mut self, schemas: &[Value], depth: usize) -> Object {
        let open = self.open.len();
        let layers = self.layers_of(schemas);
        let written = self.write(&layers, depth);
        self.open.truncate(open);
        written
    }

    /// `schemas`, and those that they take in by `$ref` and `allOf`.
    fn layers_of<'t>(&mut self, schemas: &[Value<'t>]) -> Vec<Value<'t>> {
        let (mut layers, mut next) = (schemas.to_vec(), 0);
        while let Some(&layer) = layers.get(next) {
            layers.extend(layer.at("allOf").items());
            let target = self.references.target(layer).filter(|_| self.open.len() < MAX_DEPTH);
            if let Some(target) = target.filter(|it| !self.open.contains(&it.id()) && it.json().len() <= self.budget) {
                self.budget -= target.json().len();
                self.open.push(target.id());
                layers.push(target);
            }
            next += 1;
        }
        layers
    }

    /// Of two layers with one keyword, the outer counts.
    fn write(&mut self, layers: &[Value], depth: usize) -> Object {
        if depth > MAX_DEPTH {
            return object! {};
        }
        let first = |key: &str| layers.iter().find_map(|layer| layer.get(key));
        let mut seen = BTreeSet::from_iter(REWRITTEN.map(Into::into));
        let own = layers.iter().flat_map(|layer| layer.entries()).filter(|member| seen.insert(member.key.text()));
        let own = own.fold(object! {}, |own, member| own.with(&member.key.text(), member.value));
        // Of a reference that is not followed, the model is still told the type.
        let unfollowed = || layers.iter().find_map(|layer| self.references.target(*layer).at("type"));
        let kind = first("type").is_none().then(unfollowed).flatten();
        let properties = first("properties").map(|_| {
            let add =
                |all: Object, (name, schemas): (String, Vec<_>)| all.with(&name, self.schema(&schemas, depth + 1));
            by_name(layers).into_iter().fold(object! {}, add)
        });
        let items = first("items").map(|items| match items.kind() {
            Kind::Object => self.schema(&[items], depth + 1).to_json(),
            _ => items.json().to_owned(),
        });
        let branches = layers.iter().map(|layer| Vec::from_iter(branches_of(*layer))).find(|it| !it.is_empty());
        let branches = branches.map(|all| Vec::from_iter(all.into_iter().map(|it| self.schema(&[it], depth + 1))));
        let required = first("required").of_kind(Kind::Array).map(|_| required_by(layers));
        own.with("type", kind)
            .with("enum", first("const").filter(|_| first("enum").is_none()).map(|value| vec![value]))
            .with("properties", properties)
            .with("required", required.map(|names| Vec::from_iter(names.into_iter().map(Raw))))
            .with("items", items.as_deref().map(Raw))
            .with("anyOf", branches)
    }
}

fn branches_of(schema: Value) -> impl Iterator<Item = Value> {
    schema.at("anyOf").or(schema.at("oneOf")).items()
}

/// The names, as JSON.
fn required_by<'t>(layers: &[Value<'t>]) -> Vec<&'t str> {
    distinct(layers.iter().flat_map(|layer| layer.at("required").items()).map(Value::json))
}

/// Each property, in the order written, with what each layer says of it.
fn by_name<'t>(layers: &[Value<'t>]) -> Vec<(String, Vec<Value<'t>>)> {
    let (mut properties, mut places) = (Vec::new(), BTreeMap::new());
    for member in layers.iter().flat_map(|layer| layer.at("properties").entries()) {
        let place = *places.entry(member.key.text()).or_insert(properties.len());
        if place == properties.len() {
            properties.push((member.key.text().into_owned(), Vec::new()));
        }
        properties[place].1.push(member.value);
    }
    properties
}

fn distinct<T: Ord + Clone>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
