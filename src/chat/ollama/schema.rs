//! Rewrites a tool's schema using only the keywords that Ollama shows a model. Ollama drops `$ref`, `allOf`, `oneOf`
//! and `const`, and at the root `anyOf` too. The result only informs the model: calls are still checked against the
//! original.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::json::{Kind, Lookup, Object, Raw, ToJson, Value, object};
use crate::schema::References;

/// Inlining references can grow a schema exponentially, so the copies are limited to this multiple of its size.
const MAX_GROWTH: usize = 8;
/// Well within the limit on a request's nesting, and on Ollama's.
const MAX_DEPTH: usize = 64;
/// The keywords whose value is a schema, or a list of schemas.
const NESTING: [&str; 3] = ["items", "prefixItems", "additionalProperties"];
const REWRITTEN: [&str; 9] =
    ["properties", "required", "anyOf", "oneOf", "allOf", "const", "$ref", "$defs", "definitions"];

pub fn shown(root: Value) -> Object {
    let mut writer = Writer { references: References::new(root), budget: root.json().len() * MAX_GROWTH };
    let layers = writer.layers_of(vec![Layer { schema: root, followed: Rc::new([root.id()]) }]);
    if branches_of(&layers).is_empty() {
        return writer.write(&layers, 0);
    }
    // The root has to be one object. A property that its branches describe in different ways becomes a union itself.
    let (properties, required) = writer.flatten(&layers, 0);
    let properties = grouped(properties).into_iter().fold(object! {}, |all, (name, choices)| {
        match &distinct(choices.iter().map(|json| &**json))[..] {
            [only] => all.with(&name, Raw(only)),
            several => all.with(&name, object! { "anyOf": raw_list(several) }),
        }
    });
    object! { "type": "object", "properties": properties, "required": raw_list(&required) }
}

/// One of the schemas that all apply to a value.
#[derive(Clone)]
struct Layer<'t> {
    schema: Value<'t>,
    /// The targets of the references that led here. Following one of them again would recurse for ever.
    followed: Rc<[u32]>,
}

impl<'t> Layer<'t> {
    fn inner(&self, schema: Value<'t>) -> Self {
        Self { schema, followed: Rc::clone(&self.followed) }
    }
}

struct Writer {
    references: References,
    /// How many more bytes may be copied.
    budget: usize,
}

impl Writer {
    /// `layers`, plus all the layers that they include through `$ref` and `allOf`.
    fn layers_of<'t>(&mut self, mut layers: Vec<Layer<'t>>) -> Vec<Layer<'t>> {
        let mut next = 0;
        while let Some(layer) = layers.get(next).cloned() {
            layers.extend(layer.schema.at("allOf").items().map(|part| layer.inner(part)));
            let is_new = |target: &Value| layer.followed.len() < MAX_DEPTH && !layer.followed.contains(&target.id());
            let target = self.references.target(layer.schema).filter(is_new);
            if let Some(schema) = target.filter(|target| target.json().len() <= self.budget) {
                self.budget -= schema.json().len();
                layers.push(Layer { schema, followed: layer.followed.iter().copied().chain([schema.id()]).collect() });
            }
            next += 1;
        }
        layers
    }

    fn schema(&mut self, layers: Vec<Layer>, depth: usize) -> Object {
        let layers = self.layers_of(layers);
        if depth > MAX_DEPTH {
            object! {}
        } else {
            self.write(&layers, depth + 1)
        }
    }

    /// Merges the layers into one schema. If two have the same keyword, the outer one wins.
    fn write(&mut self, layers: &[Layer], depth: usize) -> Object {
        let first = |key: &str| layers.iter().find_map(|layer| layer.schema.get(key));
        let (mut written, mut seen) = (object! {}, BTreeSet::from_iter(REWRITTEN.map(Into::into)));
        for (layer, member) in layers.iter().flat_map(|layer| layer.schema.entries().map(move |it| (layer, it))) {
            let (key, value) = (member.key.text(), member.value);
            let mut inner = |schema| self.schema(vec![layer.inner(schema)], depth);
            written = match value.kind() {
                _ if !seen.insert(key.clone()) => written,
                Kind::Object if NESTING.contains(&&*key) => written.with(&key, inner(value)),
                Kind::Array if NESTING.contains(&&*key) => {
                    written.with(&key, Vec::from_iter(value.children().map(inner)))
                }
                _ => written.with(&key, value),
            };
        }
        // Even if a reference is not followed, tell the model that it refers to an object.
        let is_object = |layer: &Layer| self.references.target(layer.schema).at("type").is("object");
        let kind = (first("type").is_none() && layers.iter().any(is_object)).then_some("object");
        let properties =
            self.properties(layers, depth).into_iter().fold(object! {}, |all, it| all.with(&it.0, Raw(&it.1)));
        let branches = Vec::from_iter(branches_of(layers).into_iter().map(|branch| self.schema(vec![branch], depth)));
        written
            .with("type", kind)
            .with("enum", first("const").filter(|_| first("enum").is_none()).map(|value| vec![value]))
            .with("properties", first("properties").map(|_| properties))
            .with("required", first("required").of_kind(Kind::Array).map(|_| raw_list(&required_by(layers))))
            .with("anyOf", (!branches.is_empty()).then_some(branches))
    }

    /// Each property's name, with the JSON of its schema merged from all the layers.
    fn properties(&mut self, layers: &[Layer], depth: usize) -> Vec<(String, String)> {
        let members = layers.iter().flat_map(|layer| {
            layer.schema.at("properties").entries().map(|it| (it.key.text().into_owned(), layer.inner(it.value)))
        });
        grouped(members).into_iter().map(|(name, layers)| (name, self.schema(layers, depth).to_json())).collect()
    }

    /// The properties of `layers` and of their branches, and the names that are required whichever branch is taken.
    fn flatten<'t>(&mut self, layers: &[Layer<'t>], depth: usize) -> (Vec<(String, String)>, Vec<&'t str>) {
        let mut properties = self.properties(layers, depth);
        let declared = BTreeSet::from_iter(properties.iter().map(|(name, _)| name.clone()));
        let mut in_all: Option<BTreeSet<_>> = None;
        // The arguments of a call are never `null`.
        for branch in branches_of(layers).into_iter().filter(|it| depth < MAX_DEPTH && !it.schema.at("type").is("null"))
        {
            let branch = self.layers_of(vec![branch]);
            let (more, required) = self.flatten(&branch, depth + 1);
            properties.extend(more.into_iter().filter(|(name, _)| !declared.contains(name)));
            in_all = Some(
                required.into_iter().filter(|name| in_all.as_ref().is_none_or(|all| all.contains(name))).collect(),
            );
        }
        (properties, distinct(required_by(layers).into_iter().chain(in_all.into_iter().flatten())))
    }
}

fn branches_of<'t>(layers: &[Layer<'t>]) -> Vec<Layer<'t>> {
    let of = |layer: &Layer<'t>| {
        Vec::from_iter(["anyOf", "oneOf"].iter().flat_map(|key| layer.schema.at(key).items()).map(|it| layer.inner(it)))
    };
    layers.iter().flat_map(of).collect()
}

/// The names of the required properties, each as JSON.
fn required_by<'t>(layers: &[Layer<'t>]) -> Vec<&'t str> {
    distinct(layers.iter().flat_map(|layer| layer.schema.at("required").items()).map(Value::json))
}

fn raw_list<'a>(jsons: &[&'a str]) -> Vec<Raw<'a>> {
    jsons.iter().map(|json| Raw(json)).collect()
}

/// Groups the values by name, in the order in which the names first appear.
fn grouped<T>(pairs: impl IntoIterator<Item = (String, T)>) -> Vec<(String, Vec<T>)> {
    let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
    for (name, value) in pairs {
        let place = *places.entry(name.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[place].1.push(value);
    }
    groups
}

fn distinct<'a>(items: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(*item)).collect()
}
