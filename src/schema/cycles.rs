//! Rejects a schema in which a `$ref` leads back to itself without descending into the value. A validator would either
//! loop for ever, or stop early and accept anything there.

use super::SchemaError;
use super::references::{References, has_references, subschemas};
use crate::json::{Paths, Value};
use crate::words::is_among;

/// Keywords whose subschemas apply to the same value as their parent schema.
const IN_PLACE: &str = "allOf anyOf oneOf not if then else dependentSchemas dependencies";
/// Keywords whose subschemas apply to a key or an item of that value.
const DESCENDING: &str = "properties patternProperties additionalProperties unevaluatedProperties propertyNames \
    items prefixItems additionalItems unevaluatedItems contains";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    /// The schema is on the path from the start of this search to the current schema.
    Open,
    Done,
}

/// Fails if `root` has such a cycle. Unused definitions are not checked.
pub fn check(root: Value) -> Result<(), SchemaError> {
    if !has_references(root) {
        return Ok(());
    }
    let references = References::new(root);
    let mut visits = vec![Visit::NotYet; root.tree().values().count()];
    // A depth-first search through the IN_PLACE keywords. Each schema under a DESCENDING one starts a new search.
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
                    if !(references.hide_siblings && schema.get("$ref").is_some()) {
                        in_place.extend(subschemas(schema, &|keyword| is_among(keyword, IN_PLACE)));
                        starts.extend(subschemas(schema, &|keyword| is_among(keyword, DESCENDING)));
                    }
                    stack.extend(in_place.into_iter().map(|inner| (inner, Visit::Open)));
                }
                _ => *visit = Visit::Done,
            }
        }
    }
    Ok(())
}

fn endless(schema: Value) -> SchemaError {
    let path = Paths::new(schema.tree()).shown(schema.id());
    let place = if path.is_empty() { "its root" } else { &path };
    SchemaError(format!(
        "the schema is unusable at {place}: \"$ref\" leads back there without going into a key or an item of the value"
    ))
}
