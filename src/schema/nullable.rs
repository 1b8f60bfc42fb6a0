//! Rewrites `"nullable": true`, from OpenAPI 3.0 and Gemini, as JSON Schema's type `null`. This happens before anything
//! else reads the schema.

use super::references::subschemas;
use crate::json::{Kind, Lookup, Splices, Value};

/// The text of `root` with `null` added to the `type` of each nullable schema. Returns `None` if nothing changes.
pub fn translated(root: Value) -> Option<String> {
    if !root.tree().values().any(|schema| types_without_null(schema).is_some()) {
        return None;
    }
    let mut splices = Splices::default();
    translate(root, &mut splices);
    (!splices.is_empty()).then(|| splices.apply(root.tree().text(), root.span()).into_owned())
}

/// The `type` of a nullable schema, if `null` has to be added to it. As in OpenAPI, `nullable` without a `type` has no
/// effect. TypeBox's `Date` and `bigint` are skipped, since they are not valid in a list of types.
fn types_without_null(schema: Value<'_>) -> Option<Value<'_>> {
    let types = schema.get("type").filter(|_| schema.get("nullable").flag() == Some(true))?;
    let lacks_null = match types.kind() {
        Kind::String => !["null", "Date", "bigint"].iter().any(|name| types.is(name)),
        Kind::Array => !types.is_empty() && !types.items().any(|name| name.is("null")),
        _ => false,
    };
    lacks_null.then_some(types)
}

fn translate(schema: Value, splices: &mut Splices<()>) {
    if let Some(types) = types_without_null(schema) {
        let names = types.json().trim_start_matches('[').trim_end_matches(']');
        splices.add(types.span(), &format!("[{names},\"null\"]"), ());
    }
    subschemas(schema, &|keyword| keyword != "type").into_iter().for_each(|inner| translate(inner, splices));
}
