//! Seeded properties. `LLMEND_SEEDS` takes them further.

use fastrand::Rng;
use llmend::internals::rescue::{Finish, RescueOptions, rescue};
use serde_json::{Value, json};

use crate::dialects::{DIALECTS, Dialect};
use crate::invariants::rescue_resumes;
use crate::{calls, tools};

#[rustfmt::skip]
const AWKWARD: [&str; 44] = [
    "{", "}", "}}", "[", "]", "(", ")", ",", "\"", "'", "\\", "\n", "\t", " ", "\0", "=", "<", ">", "&amp;", "null", "007", "...",
    "春", "مرحبا", "🌿", "“", "”", "```", "```json\n", "<think>", "</think>", "<tool_call>", "</tool_call>", "</parameter>",
    "</function>", "</arg_value>", "<escape>", "<|\"|>", "<|im_end|>", "<|call|>", "C:\\new", "[TOOL_CALLS]ping[ARGS]{}",
    "<tool_call>{\"name\": \"ping\", \"arguments\": {}}</tool_call>", "<function=ping>\n</function>",
];

fn for_each_seed(mut property: impl FnMut(&mut Rng, &Dialect)) {
    for seed in 0..std::env::var("LLMEND_SEEDS").map_or(60, |seeds| seeds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        DIALECTS.iter().for_each(|dialect| property(&mut rng, dialect));
    }
}

fn arguments(rng: &mut Rng, dialect: &Dialect) -> Value {
    let mut text = || -> String {
        let pieces = (0..rng.usize(0..5)).map(|_| AWKWARD[rng.usize(..AWKWARD.len())]).collect::<Vec<_>>();
        pieces.into_iter().filter(|piece| !dialect.reserved.contains(piece)).collect()
    };
    let all = json!({ "text": text(), "tags": [text(), text()], "place": { "room": text(), "floor": null }, "pin": true, "rank": -2.5 });
    all.as_object().unwrap().clone().into_iter().filter(|(key, _)| key == "text" || rng.bool()).collect()
}

#[test]
fn a_printed_call_comes_back_exactly() {
    let tools = tools();
    for_each_seed(|rng, dialect| {
        let count = if dialect.name == "react" { 1 } else { rng.usize(1..3) };
        let batch: Vec<_> = (0..count).map(|_| arguments(rng, dialect)).collect();
        let lead = ["", "One moment.\n\n"][rng.usize(..2)];
        let printed: Vec<_> = batch.iter().map(|arguments| (dialect.print)("note", arguments).concat()).collect();
        let text = lead.to_owned() + &printed.join("\n");
        let found = rescue(&text, &tools, &RescueOptions::default());
        assert_eq!(
            calls(&found),
            batch.into_iter().map(|arguments| json!(["note", arguments])).collect::<Value>(),
            "{text}\n{found:?}"
        );
        assert!(
            found.calls().iter().all(|call| call.dialect == dialect.name && call.edits.is_empty()),
            "{text}\n{found:?}"
        );
        assert_eq!((&*found.content, &found.reasoning), (lead.trim(), &None), "{text}");
    });
}

#[test]
fn no_prefix_that_ends_inside_the_arguments_yields_a_call() {
    let tools = tools();
    for_each_seed(|rng, dialect| {
        let values = arguments(rng, dialect);
        let holds_closing_line = ["\\n</", "\"</"].iter().any(|closer| values.to_string().contains(closer));
        let [before, arguments, _] = (dialect.print)("note", &values);
        let text = before + &arguments;
        // Cut right after a line that holds the call's closer, text looks like a call that lacks a value's closer.
        let finish_reason = if rng.bool() && !holds_closing_line { Finish::Unknown } else { Finish::named("length") };
        for (end, _) in text.char_indices() {
            let found = rescue(&text[..end], &tools, &RescueOptions { finish_reason, ..Default::default() });
            assert!(found.calls().is_empty(), "{}\n{found:?}", &text[..end]);
        }
    });
}

/// Calls in two dialects and some prose, with pieces removed and put in.
fn jumble(rng: &mut Rng, dialect: &Dialect) -> String {
    let other = &DIALECTS[rng.usize(..DIALECTS.len())];
    let (first, second) =
        ((dialect.print)("note", &arguments(rng, dialect)), (other.print)("note", &arguments(rng, other)));
    let lead = ["", "So: `note` is [the] {tool}. ", "<think>Hm. ", "```\n"][rng.usize(..4)];
    let mut chars: Vec<_> = format!("{lead}{} then {}", first.concat(), second.concat()).chars().collect();
    for _ in 0..rng.usize(..4) {
        let at = rng.usize(..=chars.len());
        let longest = if rng.bool() { 3 } else { 40 };
        let removed = at..chars.len().min(at + rng.usize(..longest));
        chars.splice(removed, if rng.bool() { AWKWARD[rng.usize(..AWKWARD.len())] } else { "" }.chars());
    }
    chars.into_iter().collect()
}

#[test]
fn no_text_panics_and_no_chunking_changes_the_result() {
    let tools = tools();
    for_each_seed(|rng, dialect| rescue_resumes(&jumble(rng, dialect), &tools, rng.usize(1..8)));
}

#[test]
fn no_chunking_changes_what_is_a_mention() {
    #[rustfmt::skip]
    const PIECES: [&str; 32] = [
        "I won't run ", "I'll call ", "Next:", " because", " and ", ". ", ", ", "? ", "？", "\n", "\n\n", "> ", "1. ", "\"", "'", "`",
        "```\n", "```python\n", "Wait, wrong one:\n", "<scratchpad>", "</scratchpad>", "</think>", "<|im_end|>", "Observation: ",
        "ping", "ping()", "note(text='a')", "other(text='a')", "[ping()]", "\n{}", "Action: ping\nAction Input: {}",
        "<tool_call>{\"name\": \"ping\"}</tool_call>",
    ];
    let tools = tools();
    for_each_seed(|rng, _| {
        let text = String::from_iter((0..rng.usize(2..12)).map(|_| PIECES[rng.usize(..PIECES.len())]));
        rescue_resumes(&text, &tools, rng.usize(1..4));
    });
}

#[test]
fn a_call_in_a_sentence_is_prose_in_every_dialect() {
    let tools = tools();
    for_each_seed(|_, dialect| {
        let call = (dialect.print)("note", &json!({ "text": "hi" })).concat();
        let text = format!("En aio ajaa {call}, koska se on vaarallista.");
        let found = rescue(&text, &tools, &RescueOptions::default());
        assert!(found.calls().is_empty(), "{text}\n{found:?}");
    });
}

#[test]
fn no_chunking_changes_where_fences_and_reasoning_are() {
    #[rustfmt::skip]
    const PIECES: [&str; 22] = [
        "```", "```json\n", "```python\n", "\n```\n", "~~~", "`", " ", "\n", " and ", "é", "\"", "(", "<think>", "</think>",
        "[/THINK]", "◁think▷", "<|channel|>analysis<|message|>", "<|channel|>final<|message|>", "<|end|>", "<tool_response>",
        "{\"name\": \"ping\", \"arguments\": {}}", "<function=ping>\n</function>",
    ];
    let tools = tools();
    for_each_seed(|rng, _| {
        let text = String::from_iter((0..rng.usize(2..12)).map(|_| PIECES[rng.usize(..PIECES.len())]));
        rescue_resumes(&text, &tools, rng.usize(1..4));
    });
}
