//! Resolving a local `$ref`: a pointer, an anchor, or the `$id` of a subschema.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

pub struct References<'s> {
    by_id: HashMap<&'s str, &'s Value>,
    by_anchor: HashMap<(*const Value, &'s str), &'s Value>,
    /// For each schema with a `$ref`, the nearest one round it with an `$id`.
    resource_of: HashMap<*const Value, &'s Value>,
}

/// The schemas directly inside `schema`. What stands under any other keyword is data.
pub fn subschemas(schema: &Value) -> impl Iterator<Item = &Value> {
    schema.as_object().into_iter().flatten().flat_map(|(keyword, value)| match (holds(keyword), value) {
        (Holds::Data, _) => Vec::new(),
        (Holds::Named, Value::Object(named)) => named.values().collect(),
        (_, Value::Array(list)) => list.iter().collect(),
        _ => vec![value],
    })
}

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

impl<'s> References<'s> {
    pub fn new(root: &'s Value) -> Self {
        let mut references = Self { by_id: HashMap::new(), by_anchor: HashMap::new(), resource_of: HashMap::new() };
        references.index(root, root);
        references
    }

    fn index(&mut self, schema: &'s Value, mut resource: &'s Value) {
        let id = schema["$id"].as_str();
        if let Some(id) = id.filter(|id| !id.starts_with('#')) {
            resource = schema;
            self.by_id.insert(id.trim_end_matches('#'), schema);
        }
        if let Some(anchor) = schema["$anchor"].as_str().or(id.and_then(|id| id.strip_prefix('#'))) {
            self.by_anchor.insert((resource, anchor), schema);
        }
        if schema["$ref"].is_string() {
            self.resource_of.insert(schema, resource);
        }
        for inner in subschemas(schema) {
            self.index(inner, resource);
        }
    }

    /// What the `$ref` of `schema` points to.
    pub fn target(&self, schema: &'s Value) -> Option<&'s Value> {
        let reference = schema["$ref"].as_str()?;
        let (id, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource =
            *if id.is_empty() { self.resource_of.get(&std::ptr::from_ref(schema)) } else { self.by_id.get(id) }?;
        if fragment.is_empty() || fragment.starts_with('/') {
            return resource.pointer(&percent_decode_str(fragment).decode_utf8_lossy());
        }
        self.by_anchor.get(&(std::ptr::from_ref(resource), fragment)).copied()
    }
}
