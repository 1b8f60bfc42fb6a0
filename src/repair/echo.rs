//! Detects an *echo*: small models often write the schema back instead of an answer, and it can even pass validation.

use super::fit::layers;
use super::task::Task;
use crate::json::{Kind, Value};
use crate::schema::{Branch, Types};

const TYPE_NAMES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
/// Schema keywords that are also common property names, so finding one does not show that the object is an answer.
const SHARED_KEYS: [&str; 6] = ["title", "description", "type", "required", "id", "default"];

fn type_name(value: Value) -> Option<&'static str> {
    let stated = value.get("type")?;
    let first = if stated.kind() == Kind::Array { stated.children().next()? } else { stated };
    TYPE_NAMES.into_iter().find(|name| first.kind() == Kind::String && first.text() == *name)
}

fn is_subschema(value: Value) -> bool {
    type_name(value).is_some()
        || ["$ref", "enum", "const", "anyOf", "oneOf", "allOf"].iter().any(|keyword| value.get(keyword).is_some())
}

fn is_declared(key: &str, branches: &[Branch]) -> bool {
    branches.iter().any(|branch| branch.property(key).is_some())
}

/// Whether `properties` gives a schema, and not a value, for keys that one of `branches` declares.
fn describes_keys(properties: Value, branches: &[Branch]) -> bool {
    properties.kind() == Kind::Object
        && properties.members().any(|member| is_declared(&member.key.text(), branches) && is_subschema(member.value))
}

/// Whether `object` is a schema for one of `branches`, with no actual answer beside its keywords.
fn describes_object(object: Value, branches: &[Branch]) -> bool {
    let has_keys = branches.iter().any(|branch| !branch.properties.is_empty());
    let says_object = has_keys && type_name(object) == Some("object") && !is_declared("type", branches);
    let is_schema =
        says_object || object.get("properties").is_some_and(|properties| describes_keys(properties, branches));
    let is_answer = |key: &str| !SHARED_KEYS.contains(&key) && branches.iter().any(|branch| branch.declares(key));
    is_schema && !is_declared("properties", branches) && !object.members().any(|member| is_answer(&member.key.text()))
}

/// Whether `value` is the task's schema, more or less as it was given.
pub fn is_echo(value: Value, task: Task) -> bool {
    let branches = task.branches();
    let describes_list = |object: Value| {
        let is_list_schema = type_name(object) == Some("array") && object.get("items").is_some_and(is_subschema);
        is_list_schema
            || branches.iter().any(|branch| {
                object.get("properties").is_some() && describes_object(object, task.schema.branches(branch.item(0)))
            })
    };
    let is_schema = |object: Value| {
        task.schema.is_written_as(object)
            || describes_object(object, branches)
            || (!task.schema.admits(task.shape, Types::OBJECT) && describes_list(object))
    };
    // Under a declared key, a schema may be exactly what was asked for, so do not look inside those.
    let is_own = |layer: Value| {
        layer.kind() == Kind::Object && layer.members().any(|member| is_declared(&member.key.text(), branches))
    };
    let mut outer = None;
    let unclaimed = layers(value).take(3).take_while(|&layer| !outer.replace(layer).is_some_and(is_own));
    unclaimed.filter(|layer| layer.kind() == Kind::Object).any(is_schema)
}

/// Whether `value`, which does not fit, is a piece of a schema: `{"name": {"type": "string"}}`.
pub fn is_partial_echo(value: Value, task: Task) -> bool {
    let is_all_schemas = || value.members().all(|member| type_name(member.value).is_some());
    (describes_keys(value, task.branches()) && is_all_schemas())
        || (value.len() == 1 && type_name(value).is_some() && !task.schema.admits(task.shape, Types::OBJECT))
}
