//! Refusing a `$ref` that leads back to itself on the same value. No validator can finish checking such a schema, and
//! one that stops going round would accept anything there.

use super::SchemaError;
use super::references::{Holds, References, holds, is_old_draft};
use crate::json::{Kind, Lookup, Paths, Value};

/// Their schemas apply to the same value as the schema that has them.
const IN_PLACE: &str = "allOf anyOf oneOf not if then else dependentSchemas dependencies";
/// Their schemas apply to a part of it.
const DESCENDING: &str = "properties patternProperties additionalProperties unevaluatedProperties propertyNames \
    items prefixItems additionalItems unevaluatedItems contains";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    /// It is on the way from the start of this search to the schema at hand.
    Open,
    Done,
}

/// A definition that nothing uses is not looked at.
pub fn check(root: Value) -> Result<(), SchemaError> {
    let (references, ref_hides_siblings) = (References::new(root), is_old_draft(root));
    let mut visits = vec![Visit::NotYet; root.tree().values().count()];
    // A depth-first search along what applies in place. What descends starts a search of its own, later.
    let mut starts = vec![root];
    while let Some(start) = starts.pop() {
        let mut stack = vec![(start, Visit::Open)];
        while let Some((schema, next_state)) = stack.pop() {
            let visit = &mut visits[schema.id() as usize];
            match (*visit, next_state) {
                (Visit::Open, Visit::Open) => return Err(endless(schema)),
                (Visit::NotYet, _) => {
                    *visit = Visit::Open;
                    stack.push((schema, Visit::Done));
                    let mut in_place = Vec::from_iter(references.target(schema));
                    if !(ref_hides_siblings && schema.get("$ref").is_some()) {
                        in_place.extend(schemas_under(schema, IN_PLACE));
                        starts.extend(schemas_under(schema, DESCENDING));
                    }
                    stack.extend(in_place.into_iter().map(|inner| (inner, Visit::Open)));
                }
                _ => *visit = Visit::Done,
            }
        }
    }
    Ok(())
}

fn schemas_under<'s>(schema: Value<'s>, keywords: &str) -> Vec<Value<'s>> {
    let mut inner = Vec::new();
    for member in schema.entries().filter(|member| keywords.split(' ').any(|keyword| member.key.is(keyword))) {
        match (holds(&member.key.text()), member.value.kind()) {
            (Holds::Named, _) => inner.extend(member.value.entries().map(|named| named.value)),
            (_, Kind::Array) => inner.extend(member.value.children()),
            _ => inner.push(member.value),
        }
    }
    inner
}

fn endless(schema: Value) -> SchemaError {
    let path = Paths::new(schema.tree()).shown(schema.id());
    let place = if path.is_empty() { "its root" } else { &path };
    SchemaError(format!(
        "the schema is unusable at {place}: \"$ref\" leads back there without going into a key or an item of the value"
    ))
}
