//! Any text: the strict parser against serde_json, and a repair with no schema.

#![no_main]

use llmend::internals::json::{Problem, parse_strict};
use llmend::internals::repair::{Options, analyze, repair};
use llmend::internals::schema::Schema;
use llmend_fuzz::{invariants, step_for};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (ours, is_json) = (parse_strict(text), serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    // serde_json skips values at any depth.
    if ours.as_ref().is_err_and(|error| error.problem == Problem::TooDeep) {
        return;
    }
    assert_eq!(ours.is_ok(), is_json, "{text:?}");
    let (schema, options) = (Schema::any(), Options::default());
    if ours.is_ok_and(|tree| !tree.may_hide_loss()) {
        let outcome = repair(text, &schema, &options);
        // In `"D:\backup"` the backslash is text, although the JSON is valid.
        assert!(outcome.failure.is_none() && (outcome.summary.edit_count == 0 || text.contains('\\')), "{text:?}");
    }
    assert!(analyze(text).issues.iter().all(|issue| text.get(issue.start..issue.end).is_some()), "{text:?}");
    invariants::edits_give_the_result(text, &schema);
    invariants::quick_check_agrees(text, &schema);
    invariants::parser_resumes(text, step_for(text.as_bytes()));
});
