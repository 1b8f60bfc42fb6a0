//! Decides whether the shapes express (*hold*) all of a schema. If so, it needs no validator, which would take far
//! longer to compile than they do.

use super::References;
use super::types::{count_of, is_schema, types_named};
use super::violation::{Limit, Measure};
use crate::json::{Kind, Lookup, Value};
use crate::words::is_among;

/// The keywords, from any draft, that shapes do not fully express and that affect validation.
const FOR_THE_VALIDATOR: &str = "pattern patternProperties propertyNames format multipleOf uniqueItems contains oneOf \
    not if dependencies dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties additionalItems \
    $dynamicRef $recursiveRef contentMediaType contentEncoding";
const NEWEST_DRAFT: &str = "://json-schema.org/draft/2020-12/schema";
/// Draft 4 is not among these, since it means something else by `exclusiveMinimum`.
const OLDER_DRAFTS: &str =
    "://json-schema.org/draft/2019-09/schema ://json-schema.org/draft-07/schema ://json-schema.org/draft-06/schema";

/// Whether every keyword of `schema` is well formed, and is either expressed by a shape or has no effect. Subschemas
/// are not examined.
pub fn is_held(schema: Value, references: &References) -> bool {
    let root = schema.tree().root();
    let is_root = schema.id() == root.id();
    let is_held_keyword = |keyword: &str, value: Value| match keyword {
        "type" if value.kind() == Kind::Array => !value.is_empty() && value.children().all(is_json_type),
        "type" => is_json_type(value),
        "properties" => value.kind() == Kind::Object && value.members().all(|member| is_schema(member.value)),
        "required" => value.kind() == Kind::Array && value.children().all(|name| name.kind() == Kind::String),
        "items" | "additionalProperties" => is_schema(value),
        "description" | "title" | "const" => true,
        "enum" => value.kind() == Kind::Array,
        "allOf" | "anyOf" => is_list_of_schemas(value),
        "prefixItems" => is_list_of_schemas(value) && draft_of(root).is_none_or(|draft| draft == NEWEST_DRAFT),
        "$ref" => references.target(schema).is_some_and(is_schema),
        "$schema" => is_root && draft_of(root).is_some_and(|it| it == NEWEST_DRAFT || is_among(&it, OLDER_DRAFTS)),
        "$id" => is_root,
        _ => match Limit::named(keyword).map(|limit| limit.measure) {
            Some(Measure::Number) => value.kind() == Kind::Number,
            Some(_) => count_of(value).is_some(),
            None => !is_among(keyword, FOR_THE_VALIDATOR) && !keyword.starts_with("x-llmend-"),
        },
    };
    is_schema(schema) && schema.entries().all(|member| is_held_keyword(&member.key.text(), member.value))
}

fn is_list_of_schemas(value: Value) -> bool {
    value.kind() == Kind::Array && !value.is_empty() && value.children().all(is_schema)
}

fn is_json_type(name: Value) -> bool {
    types_named(name).is_some() && !name.is("bigint") && !name.is("Date")
}

/// The root's `$schema` URI, without its scheme or a trailing `#`.
fn draft_of(root: Value) -> Option<String> {
    let uri = root.get("$schema").string()?;
    Some(uri.trim_start_matches("https").trim_start_matches("http").trim_end_matches('#').to_owned())
}
