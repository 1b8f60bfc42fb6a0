//! Resolving a local `$ref`: a pointer, an anchor, or the `$id` of a subschema.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::json::{Kind, Lookup, Value};

/// An object with more members than this has them indexed.
const FEW_MEMBERS: usize = 16;

/// Something that can be looked up in a schema. Each `u32` is the id of the value that the lookup is relative to.
#[derive(PartialEq, Eq, Hash)]
enum Name {
    Resource(String),
    Anchor(u32, String),
    Member(u32, String),
    /// The resource of a schema that has a `$ref`: the nearest enclosing schema with an `$id`, or else the root.
    ResourceOf(u32),
}

pub struct References {
    /// The id of the value that each name resolves to.
    ids: HashMap<Name, u32>,
    /// The id and the URI of each schema that has an `$id`, sorted by id.
    uris: Vec<(u32, String)>,
    /// Whether keywords beside a `$ref` are ignored, as they are up to draft 7.
    pub hide_siblings: bool,
}

/// The schemas directly inside `schema`, under the keywords that are wanted.
pub fn subschemas<'s>(schema: Value<'s>, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Value<'s>> {
    let mut inner = Vec::new();
    for member in schema.entries().filter(|member| is_wanted(&member.key.text())) {
        match (holds(&member.key.text()), member.value.kind()) {
            (Holds::Data, _) => {}
            (Holds::Named, Kind::Object) => inner.extend(member.value.members().map(|named| named.value)),
            (_, Kind::Array) => inner.extend(member.value.children()),
            _ => inner.push(member.value),
        }
    }
    inner
}

/// What a keyword's value holds: plain data, an object of named subschemas, or one or more subschemas.
pub enum Holds {
    Data,
    Named,
    Schemas,
}

pub fn holds(keyword: &str) -> Holds {
    match keyword {
        "enum" | "const" | "default" | "examples" => Holds::Data,
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas" | "dependencies" => {
            Holds::Named
        }
        _ => Holds::Schemas,
    }
}

pub fn has_references(root: Value) -> bool {
    root.values().any(|value| value.get("$ref").is_some())
}

/// Whether the schema declares draft 7 or earlier.
pub fn is_old_draft(root: Value) -> bool {
    root.get("$schema").string().is_some_and(|draft| draft.contains("draft-0"))
}

/// Resolves `reference` against the URI `base`. Neither may have a fragment.
fn resolved(base: &str, reference: &str) -> String {
    let has_scheme = reference.split('/').next().is_some_and(|first| first.contains(':'));
    let mut segments = Vec::from_iter(base.split('/'));
    // Splitting `https://host/a` at slashes gives three segments for the origin: `https:`, an empty one and the host.
    let origin = if base.contains("://") { 3 } else { 0 };
    let (kept, relative) = match reference.strip_prefix('/') {
        _ if has_scheme => (0, reference),
        Some(rest) => (if rest.starts_with('/') { 1 } else { origin }, rest),
        None => (origin.max(segments.len() - 1), reference),
    };
    segments.truncate(kept);
    for segment in relative.split('/').filter(|&segment| segment != ".") {
        match segment {
            ".." => segments.truncate(origin.max(segments.len().saturating_sub(1))),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

impl References {
    pub fn new(root: Value) -> Self {
        let mut references = Self { ids: HashMap::new(), uris: Vec::new(), hide_siblings: is_old_draft(root) };
        if has_references(root) {
            references.index(root, root.id());
        }
        for object in root.values().filter(|value| value.len() > FEW_MEMBERS) {
            for member in object.entries() {
                references.ids.insert(Name::Member(object.id(), member.key.text().into_owned()), member.value.id());
            }
        }
        references
    }

    fn index(&mut self, schema: Value, mut resource: u32) {
        let root = schema.tree().root();
        let has_old_ids = || root.get("$schema").string().is_some_and(|draft| draft.contains("draft-04"));
        let id = schema.get("$id").word().or_else(|| schema.get("id").word());
        let (uri, fragment) = id.as_deref().map_or(("", ""), |id| id.split_once('#').unwrap_or((id, "")));
        let is_hidden = self.hide_siblings && schema.get("$ref").is_some() && schema.id() != root.id();
        if !uri.is_empty() && fragment.is_empty() && !is_hidden {
            let uri = resolved(self.uri_of(resource), uri);
            self.ids.entry(Name::Resource(uri.clone())).or_insert(schema.id());
            // Outside draft 4, `id` names a schema but does not change the base URI of a `$ref` inside it.
            if schema.id() == root.id() || schema.get("$id").is_some() || has_old_ids() {
                resource = schema.id();
                self.uris.push((resource, uri));
            }
        }
        let anchors = [schema.get("$anchor").word(), schema.get("$dynamicAnchor").word()];
        for anchor in anchors.into_iter().flatten().chain((!fragment.is_empty()).then(|| fragment.to_owned())) {
            self.ids.insert(Name::Anchor(resource, anchor), schema.id());
        }
        if schema.get("$ref").string().is_some() {
            self.ids.insert(Name::ResourceOf(schema.id()), resource);
        }
        for inner in subschemas(schema, &|_| true) {
            self.index(inner, resource);
        }
    }

    /// What the `$ref` of `schema` points to.
    pub fn target<'s>(&self, schema: Value<'s>) -> Option<Value<'s>> {
        let reference = schema.get("$ref").string()?;
        let (id, fragment) = reference.split_once('#').unwrap_or((&reference, ""));
        let own = self.find(schema, &Name::ResourceOf(schema.id()))?;
        if !id.is_empty() {
            return self.within(self.find(schema, &Name::Resource(resolved(self.uri_of(own.id()), id)))?, fragment);
        }
        // Many schemas give their parts an `$id`, and still point from the root.
        self.within(own, fragment).or_else(|| self.within(schema.tree().root(), fragment))
    }

    fn uri_of(&self, resource: u32) -> &str {
        self.uris.binary_search_by_key(&resource, |(id, _)| *id).map_or("", |place| &self.uris[place].1)
    }

    fn within<'s>(&self, resource: Value<'s>, fragment: &str) -> Option<Value<'s>> {
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return self.find(resource, &Name::Anchor(resource.id(), fragment.to_owned()));
        }
        let pointer = percent_decode_str(fragment).decode_utf8().ok()?;
        pointer.split('/').skip(1).try_fold(resource, |parent, token| match parent.kind() {
            Kind::Array => parent.children().nth(token.parse::<u32>().ok()? as usize),
            _ => self.member(parent, &token.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// Like [`Value::get`], but in constant time.
    pub fn member<'s>(&self, object: Value<'s>, key: &str) -> Option<Value<'s>> {
        if object.len() <= FEW_MEMBERS {
            return object.get(key);
        }
        self.find(object, &Name::Member(object.id(), key.to_owned()))
    }

    fn find<'s>(&self, near: Value<'s>, name: &Name) -> Option<Value<'s>> {
        self.ids.get(name).map(|&id| near.tree().value(id))
    }
}
