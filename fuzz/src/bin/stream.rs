//! A JSON Schema, a zero byte and any text, in chunks: each change can be made, and valid JSON ends as its whole value.

#![no_main]

use llmend::RepairStream;
use llmend::internals::json::parse_strict;
use llmend::internals::repair::{Action, Options, Stream, ViewChange, repair};
use llmend::internals::schema::Schema;
use llmend_fuzz::{invariants, step_for};
use serde_json::Value;
use std::sync::Arc;

/// `deepest` is the depth of the innermost container that may still change.
fn check(ViewChange { action, slot, json }: ViewChange, deepest: &mut u32, text: &str) {
    assert!(parse_strict(json).is_ok(), "{json} of {text:?}");
    assert!(slot.depth <= *deepest, "{action:?} in a container that has ended, of {text:?}");
    match action {
        Action::Open => *deepest = slot.depth + 1,
        Action::Name | Action::Set | Action::SetDate | Action::SetBigInt | Action::Remove => *deepest = slot.depth,
        Action::Append | Action::Unsettle | Action::Settle | Action::AllowPlain => {}
    }
}

fn last_view(text: &str, schema: Schema, step: usize) -> Option<Value> {
    let schema = Arc::new(schema);
    let mut core = Stream::new(schema.clone(), Options::default());
    let mut stream = RepairStream::new(schema, Options::default());
    let (mut sent, mut deepest) = (0, 0);
    for part in invariants::prefixes(text, step).chain([text]) {
        core.push(&part[sent..], true).for_each(|change| check(change, &mut deepest, text));
        stream.push(&part[sent..]);
        sent = part.len();
    }
    stream.push("").cloned()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((json, text)) = input.split_once('\0') else { return };
    let step = step_for(input.as_bytes());
    if let Ok(guide) = Schema::guide(json) {
        last_view(text, guide, step);
    }
    let shown = last_view(text, Schema::any(), step);
    if let (Some(shown), Ok(tree), Ok(whole)) = (shown, parse_strict(text), serde_json::from_str::<Value>(text))
        && tree.root().is_container()
        && !tree.may_hide_loss()
        // In `"D:\backup"` the backslash is text, although the JSON is valid.
        && repair(text, &Schema::any(), &Options::default()).summary.edit_count == 0
    {
        assert_eq!(shown, whole, "{text:?}");
    }
});
