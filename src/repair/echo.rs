//! Small models often write the schema back instead of an answer, and that can even be valid under it.

use super::fit::Task;
use crate::json::{Kind, Value};
use crate::schema::{Branch, Types};

const TYPE_NAMES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

fn type_name(value: Value) -> Option<&'static str> {
    let stated = value.get("type")?;
    let first = if stated.kind() == Kind::Array { stated.children().next()? } else { stated };
    TYPE_NAMES.into_iter().find(|name| first.kind() == Kind::String && first.text() == *name)
}

fn is_subschema(value: Value) -> bool {
    type_name(value).is_some()
        || ["$ref", "enum", "const", "anyOf", "oneOf", "allOf"].iter().any(|keyword| value.get(keyword).is_some())
}

/// Whether `properties` gives a schema, and not a value, for keys that one of `branches` declares.
fn describes_keys(properties: Value, branches: &[Branch]) -> bool {
    let is_declared = |key: Value| branches.iter().any(|branch| branch.property(&key.text()).is_some());
    properties.kind() == Kind::Object
        && properties.members().any(|member| is_declared(member.key) && is_subschema(member.value))
}

/// Whether `value` is the task's schema, more or less as it was given.
pub fn is_echo(value: Value, task: Task) -> bool {
    let branches = task.branches();
    if value.kind() != Kind::Object || branches.iter().any(|branch| branch.property("properties").is_some()) {
        return false;
    }
    let describes = |schema: Value, branches| {
        schema.get("properties").is_some_and(|properties| describes_keys(properties, branches))
    };
    let is_list_schema = type_name(value) == Some("array") && value.get("items").is_some_and(is_subschema);
    let describes_items = || branches.iter().any(|branch| describes(value, task.schema.branches(branch.item(0))));
    describes(value, branches)
        || (!task.schema.admits(task.shape, Types::OBJECT) && (is_list_schema || describes_items()))
}

/// Whether `value`, which does not fit, is a piece of a schema: `{"name": {"type": "string"}}`.
pub fn is_partial_echo(value: Value, task: Task) -> bool {
    let is_all_schemas = || value.members().all(|member| type_name(member.value).is_some());
    (describes_keys(value, task.branches()) && is_all_schemas())
        || (value.len() == 1 && type_name(value).is_some() && !task.schema.admits(task.shape, Types::OBJECT))
}
