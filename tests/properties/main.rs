//! Seeded properties. `LLMEND_SEEDS=100000 cargo test --release --test properties` searches further.

mod generate;
mod invariants;
mod one_fault;
mod shapes;

use fastrand::Rng;
use generate::{Fault, Strings};
use invariants::data;
use llmend::Lenient;
use llmend::internals::json::{Risk, parse_strict};
use llmend::internals::repair::{Options, analyze, repair};
use llmend::internals::schema::Schema;
use serde_json::Value;

fn for_each_seed(mut property: impl FnMut(&mut Rng)) {
    let seeds = std::env::var("LLMEND_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(|seed| property(&mut Rng::with_seed(seed)));
}

fn compile(schema: &Value) -> Schema {
    Schema::new(&schema.to_string()).unwrap()
}

/// A text with faults of any kind, and the value that it started from.
fn damaged(rng: &mut Rng) -> (String, Value) {
    let (fault, strings) = Fault::ALL[rng.usize(..Fault::ALL.len())];
    let value = generate::object(rng, strings, 2);
    let text = fault.print(&value);
    let text = match rng.usize(..4) {
        0 => text,
        1 => text.chars().take(rng.usize(..text.len())).collect(),
        _ => generate::mutate(rng, &text),
    };
    (text, value)
}

#[test]
fn valid_json_comes_back_unchanged() {
    for_each_seed(|rng| {
        let value = generate::value(rng, Strings::Awkward, 4);
        let text = generate::print(rng, &value);
        for schema in [Schema::any(), compile(&generate::schema_of(&value))] {
            let options = Options::default();
            let outcome = repair(&text, &schema, &options);
            assert_eq!(outcome.json().as_deref(), Some(&*text));
            assert!(outcome.failure.is_none() && outcome.summary.edit_count == 0, "{text}");
        }
    });
}

#[test]
fn the_strict_parser_agrees_with_serde_json() {
    for_each_seed(|rng| {
        let (text, _) = damaged(rng);
        let theirs = serde_json::from_str::<serde::de::IgnoredAny>(&text);
        assert_eq!(parse_strict(&text).is_ok(), theirs.is_ok(), "{text}");
    });
}

#[test]
fn the_quick_check_passes_only_what_a_repair_leaves_alone() {
    for_each_seed(|rng| {
        let (text, value) = damaged(rng);
        let valid = generate::print(rng, &value);
        for text in [generate::mutate(rng, &valid), valid, text] {
            invariants::quick_check_agrees(&text, &Schema::any());
            invariants::quick_check_agrees(&text, &compile(&generate::schema_of(&value)));
        }
    });
    let is_plain = |text| invariants::quick_check_agrees(text, &Schema::any());
    let nest = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let (deepest, too_deep) = (nest(512), nest(513));
    for text in [r#" {"a": {"a": [], "b": "\n"}, "b": [0.1234567890123456789, {}, null]} "#, &deepest] {
        assert!(is_plain(text), "{text}");
    }
    let repeated = [r#"{"a": 1, "b": {}, "a": 2}"#, r#"{"a": 1, "\u0061": 2}"#];
    let faulty = ["[1,]", "[,1]", "[1 2]", "[1] 2", r#"{"a": 1,}"#, r#"{"a"}"#, "[01]", "[1}", "[9007199254740993]"];
    for text in repeated.into_iter().chain(faulty).chain([&*too_deep]) {
        assert!(!is_plain(text), "{text}");
    }
}

#[test]
fn a_value_printed_with_one_kind_of_fault_is_recovered() {
    for_each_seed(|rng| {
        for (fault, strings) in Fault::ALL {
            let value = generate::object(rng, strings, 2);
            let schema = if fault.needs_schema() { compile(&generate::schema_of(&value)) } else { Schema::any() };
            let (text, options) = (fault.print(&value), Options::default());
            let outcome = repair(&text, &schema, &options);
            assert_eq!(data(&outcome), Some(fault.meaning(&value)), "{fault:?}: {text}\n{:?}", outcome.failure);
            assert!(!outcome.is_truncated(), "{fault:?}: {text}");
        }
    });
}

#[test]
fn every_success_satisfies_the_schema_and_needs_no_second_repair() {
    let mut successes = 0;
    for_each_seed(|rng| {
        let (text, value) = damaged(rng);
        for schema_json in [true.into(), generate::schema_of(&value), generate::schema(rng, 2)] {
            let (schema, options) = (compile(&schema_json), Options::default());
            let outcome = repair(&text, &schema, &options);
            let Some(first) = data(&outcome) else { continue };
            successes += 1;
            assert!(jsonschema::is_valid(&schema_json, &first), "{text}\n{schema_json}");
            let repaired = outcome.report().repaired_input.unwrap();
            let again = repair(&repaired, &schema, &options);
            assert_eq!((data(&again), again.summary.edit_count), (Some(first), 0), "{text}\n{schema_json}");
        }
    });
    assert!(successes > 300, "the property was hardly exercised");
}

#[test]
fn the_edits_turn_the_input_into_the_result() {
    for_each_seed(|rng| {
        let (text, value) = damaged(rng);
        for schema in [Schema::any(), compile(&generate::schema_of(&value)), compile(&generate::schema(rng, 2))] {
            invariants::edits_give_the_result(&text, &schema);
        }
    });
}

#[test]
fn no_prefix_passes_for_a_whole_value() {
    for_each_seed(|rng| {
        let value = generate::object(rng, Strings::Awkward, 2);
        let text = generate::print(rng, &value);
        let (schema, options) = (Schema::any(), Options::default());
        for (end, _) in text.char_indices() {
            let outcome = repair(&text[..end], &schema, &options);
            // {"a": "b”} is read as a whole value with a curly quote.
            if data(&outcome).is_some()
                && !outcome
                    .report()
                    .edits
                    .iter()
                    .any(|edit| edit.cause.kind() == "missing-quote" && &text[edit.start..edit.end] == "”")
            {
                assert!(outcome.is_truncated() && outcome.summary.risk == Risk::Lossy, "{}", &text[..end]);
            }
        }
    });
}

#[test]
fn no_mutation_panics() {
    for_each_seed(|rng| {
        let schemas = [Schema::any(), compile(&generate::schema(rng, 3))];
        for _ in 0..10 {
            let (text, _) = damaged(rng);
            let (other, _) = damaged(rng);
            let text = generate::mutate(rng, &if text.len() % 2 == 0 { text } else { text + &other });
            assert!(analyze(&text).issues.iter().all(|issue| text.get(issue.start..issue.end).is_some()), "{text}");
            for schema in &schemas {
                let options = Options::default();
                let outcome = repair(&text, schema, &options);
                assert!(outcome.report().edits.iter().all(|edit| text.get(edit.start..edit.end).is_some()), "{text}");
                assert_eq!(data(&outcome).is_some(), outcome.failure.is_none());
            }
        }
    });
}

#[test]
fn lenient_changes_no_success_and_each_of_its_own_fits_strictly() {
    const LOOSE: [&str; 9] = [
        "\"yes\"",
        "0",
        "\"N/A\"",
        "-7,250.00",
        "1,200",
        "2_500",
        "$1,200.5",
        "1 200,5\u{a0}€",
        "\"3 May 2025 10:00 +0100\"",
    ];
    let (strict, lenient) = (Options::default(), Options { lenient: Lenient::ALL, ..Options::default() });
    let mut gains = 0;
    for_each_seed(|rng| {
        let (text, value) = damaged(rng);
        let loosen = |text: String, literal| text.replace(literal, LOOSE[rng.usize(..LOOSE.len())]);
        let loose = ["true", "false", "null", "1"].into_iter().fold(value.to_string(), loosen);
        for text in [text, generate::mutate(rng, &loose), loose] {
            for schema in [Schema::any(), compile(&generate::schema_of(&value)), compile(&generate::schema(rng, 2))] {
                match (data(&repair(&text, &schema, &strict)), data(&repair(&text, &schema, &lenient))) {
                    (None, Some(gained)) => {
                        gains += 1;
                        assert_eq!(data(&repair(&gained.to_string(), &schema, &strict)), Some(gained), "{text}");
                    }
                    (before, after) => assert_eq!(before, after, "{text}"),
                }
            }
        }
    });
    assert!(gains > 10, "the property was hardly exercised");
}

#[test]
fn the_parser_resumes_at_any_split() {
    for_each_seed(|rng| {
        for _ in 0..10 {
            invariants::parser_resumes(&damaged(rng).0, rng.usize(1..6));
        }
    });
}
