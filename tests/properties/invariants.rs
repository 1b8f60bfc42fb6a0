//! What holds for any text. The seeded properties and the fuzzers both check it.

#![allow(dead_code, reason = "each fuzzer takes what it needs")]

use llmend::internals::json::{Parser, Progress};
use llmend::internals::repair::{Options, Outcome, needs_no_repair, repair};
use llmend::internals::rescue::{LiveProse, RescueOptions, Scanner, Toolbox, rescue, rescue_with_prose};
use llmend::internals::schema::Schema;
use serde_json::Value;

/// The data of a success, as serde_json reads it.
pub fn data(outcome: &Outcome) -> Option<Value> {
    let json = outcome.json().filter(|_| outcome.failure.is_none())?;
    serde_json::from_str::<serde::de::IgnoredAny>(&json).unwrap_or_else(|why| panic!("{json:?} is not JSON: {why}"));
    // A `Value` holds no lone surrogate, no huge number and no deep nest.
    serde_json::from_str(&json).ok()
}

pub fn edits_give_the_result(text: &str, schema: &Schema) {
    let options = Options::default();
    let outcome = repair(text, schema, &options);
    let edits = outcome.report().edits;
    assert!(edits.iter().all(|edit| text.get(edit.start..edit.end).is_some()), "{text:?}");
    let Some(expected) = data(&outcome) else { return };
    let (mut replayed, mut copied) = (String::new(), 0);
    // Only edits inside a stringified value share their span with an earlier one.
    for edit in &edits {
        if edit.start >= copied {
            replayed = replayed + &text[copied..edit.start] + &edit.replacement;
            copied = edit.end;
        }
    }
    assert_eq!(serde_json::from_str(&(replayed + &text[copied..])).ok(), Some(expected), "{text:?}\n{edits:#?}");
    assert_eq!(edits.len(), outcome.summary.edit_count);
    assert_eq!(edits.iter().map(|edit| edit.risk).max().unwrap_or_default(), outcome.summary.risk);
}

/// Returns whether the quick check passes `text`.
pub fn quick_check_agrees(text: &str, schema: &Schema) -> bool {
    let options = Options::default();
    let passes = needs_no_repair(text, schema, &options);
    if passes {
        let outcome = repair(text, schema, &options);
        assert!(outcome.failure.is_none() && outcome.summary.edit_count == 0, "{text:?}");
        assert!(!outcome.is_misfit() && outcome.revived().is_empty() && !outcome.has_runner_up, "{text:?}");
    }
    passes
}

/// Where a text ends each time that `step` more characters have come.
pub fn prefixes(text: &str, step: usize) -> impl Iterator<Item = &str> {
    text.char_indices().step_by(step).map(|(end, _)| &text[..end])
}

pub fn parser_resumes(text: &str, step: usize) {
    let result = |progress: Progress, parser: Parser| match progress {
        Progress::Done => Ok(parser.finish(text)).map(|parsed| {
            (parsed.tree.text().to_owned(), parsed.span, format!("{:?}", Vec::from_iter(parsed.fixes.iter())))
        }),
        other => Err(other),
    };
    let (mut whole, mut resumed) = (Parser::new(0), Parser::new(0));
    let early = prefixes(text, step).map(|part| resumed.advance(part, false)).find(|it| *it != Progress::NeedsMore);
    let progress = early.unwrap_or_else(|| resumed.advance(text, true));
    assert_eq!(result(progress, resumed), result(whole.advance(text, true), whole), "{text:?}");
}

pub fn rescue_resumes(text: &str, tools: &Toolbox, step: usize) {
    let options = RescueOptions::default();
    let whole = rescue(text, tools, &options);
    let mut spans = whole.attempts.iter().map(|it| it.as_ref().map_or_else(|refused| &refused.span, |call| &call.span));
    assert!(spans.all(|span| text.get(span.clone()).is_some()), "{text:?}");

    let prose = rescue_with_prose(text, tools, &options).1;
    let (mut scanner, mut live, mut shown) = (Scanner::default(), LiveProse::default(), "");
    for part in prefixes(text, step) {
        scanner.advance(part, tools);
        let now = live.advance(part, tools);
        assert!(now.starts_with(shown) && prose.lead().starts_with(now), "{now:?} of {text:?}");
        shown = now;
    }
    assert_eq!(format!("{:?}", scanner.finish(text, tools, &options)), format!("{whole:?}"), "{text:?}");
}
