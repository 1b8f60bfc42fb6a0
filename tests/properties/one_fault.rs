//! Real text and indented data, printed with one fault. A refusal is allowed, and a wrong value all but never: a few
//! faulty texts are also sound JSON of another meaning.

use fastrand::Rng;
use llmend::internals::repair::{Options, repair};
use llmend::internals::schema::Schema;
use serde_json::{Value, json};

use crate::generate::{self, Strings};
use crate::invariants::data;

const CASES: usize = 6000;
const MOST_WRONG: usize = 30;
const FEWEST_EXACT: usize = 5100;

/// Rust and TypeScript from this project, which is as full of quotes as any code. It is a copy, so that the cases stay
/// the same whatever is edited.
const CODE: &str = include_str!("code.txt");

/// A run of lines that has `mark` in it.
fn passage(rng: &mut Rng, lines: &[&str], mark: char, most_lines: usize) -> String {
    let mut draw = || {
        let start = rng.usize(..=lines.len());
        lines[start..lines.len().min(start + rng.usize(1..=most_lines))].join("\n")
    };
    std::iter::repeat_with(&mut draw).find(|text| text.contains(mark)).unwrap()
}

/// `text` as JSON writes it, but with no backslash before a double quote.
fn with_bare_quotes(text: &str) -> String {
    let parts: Vec<_> = text.split('"').map(|part| json!(part).to_string()).collect();
    parts.iter().map(|part| &part[1..part.len() - 1]).collect::<Vec<_>>().join("\"")
}

fn comes_back(mut make: impl FnMut(&mut Rng, &[&str]) -> (String, Value)) {
    let lines = Vec::from_iter(CODE.lines());
    let (schema, options) = (Schema::any(), Options::default());
    let (mut exact, mut wrong) = (0, Vec::new());
    let mut rng = Rng::with_seed(1);
    let cases = std::iter::repeat_with(|| make(&mut rng, &lines));
    for (text, value) in cases.filter(|(text, _)| serde_json::from_str::<Value>(text).is_err()).take(CASES) {
        let outcome = repair(&text, &schema, &options);
        match data(&outcome).filter(|_| !outcome.is_truncated()) {
            Some(found) if found == value => exact += 1,
            Some(found) => wrong.push(format!("{text}\n  gave {found}")),
            None => {}
        }
    }
    assert!(wrong.len() <= MOST_WRONG, "{}", wrong.join("\n"));
    assert!(exact >= FEWEST_EXACT, "only {exact} of {CASES} came back");
}

#[test]
fn inner_quotes_in_an_object() {
    comes_back(|rng, lines| {
        let code = passage(rng, lines, '"', 12);
        (format!(r#"{{"code": "{}", "lang": "x"}}"#, with_bare_quotes(&code)), json!({ "code": code, "lang": "x" }))
    });
}

#[test]
fn inner_quotes_in_a_list() {
    comes_back(|rng, lines| {
        let line = passage(rng, lines, '"', 2);
        (format!(r#"["one", "{}", "three"]"#, with_bare_quotes(&line)), json!(["one", line, "three"]))
    });
}

#[test]
fn apostrophes_in_single_quotes() {
    comes_back(|rng, lines| {
        let code = passage(rng, lines, '\'', 12);
        (format!("{{'code': '{}'}}", with_bare_quotes(&code)), json!({ "code": code }))
    });
}

#[test]
fn a_closer_lost_from_indented_data() {
    comes_back(|rng, _| {
        let value = generate::object(rng, Strings::Plain, 4);
        let text = serde_json::to_string_pretty(&value).unwrap();
        let mut lines: Vec<_> = text.lines().collect();
        let closers: Vec<_> = (0..lines.len()).filter(|&at| matches!(lines[at].trim(), "}," | "],")).collect();
        if let Some(lost) = rng.choice(closers) {
            lines[lost] = ",";
        }
        (lines.join("\n").replace("\n,", ","), value)
    });
}
