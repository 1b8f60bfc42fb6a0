//! Schemas that the shapes hold exactly. They and their values come from a few words, so that many values are valid.

use fastrand::Rng;
use llmend::internals::repair::is_valid;
use llmend::internals::schema::Schema;
use serde_json::{Map, Value, json};

use crate::{compile, for_each_seed, invariants};

const KEYS: [&str; 5] = ["a", "b", "A", "type", "properties"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn some<T>(rng: &mut Rng, least: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(least..4)).map(|_| make(rng)).collect()
}

fn keyed(rng: &mut Rng, make: impl Fn(&mut Rng) -> Value) -> Value {
    Map::from_iter(some(rng, 0, |rng| (pick(rng, &KEYS).to_owned(), make(rng)))).into()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 3 } else { 6 }) {
        0 => pick(rng, &[json!(null), json!(true), json!(false), json!(u64::MAX)]),
        1 => pick(rng, &[json!(0), json!(1), json!(2), json!(2.0), json!(1.5), json!(-1)]),
        2 => pick(rng, &["", "a", "A", "1", "é😀", "object", "null", "[]"]).into(),
        3 => some(rng, 0, |rng| value(rng, depth - 1)).into(),
        _ => keyed(rng, |rng| value(rng, depth - 1)),
    }
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    if rng.usize(..12) == 0 {
        return rng.bool().into();
    }
    let inner = |rng: &mut Rng| schema(rng, depth - 1);
    let keyword = |rng: &mut Rng| match rng.usize(..if depth == 0 { 7 } else { 15 }) {
        0 => ("type", pick(rng, &TYPES).into()),
        1 => ("type", TYPES.into_iter().filter(|name| *name == "object" || rng.bool()).collect()),
        2 => ("enum", TYPES.map(|_| value(rng, 1)).into()),
        3 => {
            (pick(rng, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]), pick(rng, &[1.0, 1.5]).into())
        }
        4 => (pick(rng, &["minLength", "maxLength", "minItems", "maxItems"]), rng.usize(..3).into()),
        5 => (pick(rng, &["minProperties", "maxProperties"]), rng.usize(..3).into()),
        6 => ("required", json!([pick(rng, &KEYS)])),
        7..=9 => ("properties", keyed(rng, inner)),
        10 => (pick(rng, &["items", "additionalProperties"]), json!({ "$ref": "#" })),
        11 | 12 => (pick(rng, &["items", "additionalProperties"]), inner(rng)),
        _ => (pick(rng, &["anyOf", "allOf", "prefixItems"]), some(rng, 1, inner).into()),
    };
    some(rng, 1, keyword).into_iter().collect()
}

#[test]
fn the_shapes_give_the_verdict_of_a_validator() {
    let mut counts = [0, 0];
    for_each_seed(|rng| {
        let json = schema(rng, 3);
        let (ours, theirs) = (compile(&json), jsonschema::validator_for(&json).unwrap());
        for value in (0..30).map(|_| value(rng, 3)) {
            assert_eq!(is_valid(&value.to_string(), &ours), theirs.is_valid(&value), "{value}\n{json}");
            counts[usize::from(theirs.is_valid(&value))] += 1;
        }
    });
    assert!(counts.iter().all(|&count| count > 2000), "the property was hardly exercised: {counts:?}");
}

#[test]
fn the_quick_check_passes_only_what_fits_as_it_stands() {
    let mut passes = 0;
    for_each_seed(|rng| {
        let json = schema(rng, 3);
        let values = Vec::from_iter((0..30).map(|_| value(rng, 3)).chain([json.clone(), json!([json])]));
        for schema in [compile(&json), Schema::guide(&json.to_string()).unwrap()] {
            passes += values.iter().filter(|it| invariants::quick_check_agrees(&it.to_string(), &schema)).count();
        }
    });
    assert!(passes > 1000, "the property was hardly exercised: {passes}");
}
