//! A JSON Schema, a zero byte and any text: a success satisfies the schema, and its edits account for it.

#![no_main]

use llmend::internals::repair::{Options, is_valid, repair};
use llmend::internals::schema::Schema;
use llmend_fuzz::invariants;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((json, text)) = input.split_once('\0') else { return };
    if let Ok(guide) = Schema::guide(json) {
        invariants::quick_check_agrees(text, &guide);
        invariants::edits_give_the_result(text, &guide);
    }
    let Ok(schema) = Schema::new(json) else { return };
    invariants::quick_check_agrees(text, &schema);
    invariants::edits_give_the_result(text, &schema);
    let options = Options::default();
    let outcome = repair(text, &schema, &options);
    match outcome.failure {
        None => assert!(is_valid(outcome.value().expect("a success has a value"), &schema), "{input:?}"),
        Some(failure) => assert!(!failure.message.is_empty(), "{input:?}"),
    }
});
