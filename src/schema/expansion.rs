//! Limits how many subschemas one value may be checked against. Unions of references multiply, so a schema of a few
//! lines can expand to billions, and a validator would try them all.

use super::SchemaError;
use super::references::References;
use crate::json::{Kind, Lookup, MAX_DEPTH, Tree, Value};

/// How many subschemas a value may meet, beyond the size of the schema as written.
const MAX_REPEATED: usize = 10_000;
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

struct Expansion {
    references: References,
    /// The count for each subschema, indexed by its id. It is 0 until computed.
    counts: Vec<usize>,
}

pub fn check_expansion(schema: &Tree) -> Result<(), SchemaError> {
    let size = schema.values().count();
    let mut expansion = Expansion { references: References::new(schema.root()), counts: vec![0; size] };
    let limit = MAX_REPEATED + size;
    if schema.values().filter(|value| value.kind() == Kind::Object).all(|value| expansion.count(value, 0) <= limit) {
        return Ok(());
    }
    Err(SchemaError(format!(
        "the schema is too costly: through \"$ref\", one value meets more than {MAX_REPEATED} subschemas, \
        or a chain of more than {MAX_DEPTH}"
    )))
}

impl Expansion {
    fn count(&mut self, schema: Value, depth: usize) -> usize {
        let id = schema.id() as usize;
        if self.counts[id] > 0 {
            return self.counts[id];
        }
        if depth > MAX_DEPTH {
            return usize::MAX;
        }
        // Set a provisional count to stop the recursion, since an unused definition may have a cycle.
        self.counts[id] = 1;
        let mut inner = Vec::from_iter(self.references.target(schema));
        for given in IN_PLACE.iter().filter_map(|keyword| schema.get(keyword)) {
            inner.extend(given.of_kind(Kind::Object).into_iter().chain(given.items()));
        }
        let count = inner.into_iter().map(|part| self.count(part, depth + 1)).fold(1, usize::saturating_add);
        self.counts[id] = count;
        count
    }
}
