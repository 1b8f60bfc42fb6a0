//! The smallest input that shows each rule. `tests/cases` has the realistic ones.

use llmend::internals::json::Risk;
use llmend::internals::repair::{Options, Reason, repair};
use llmend::internals::schema::Schema;
use serde_json::{Value, json};

fn run(schema: &Value, input: &str) -> Result<(Value, Risk), Reason> {
    let (schema, options) = (Schema::new(&schema.to_string()).unwrap(), Options::default());
    let outcome = repair(input, &schema, &options);
    match &outcome.failure {
        Some(failure) => Err(failure.reason),
        None => Ok((serde_json::from_str(&outcome.json().unwrap()).unwrap(), outcome.summary.risk)),
    }
}

#[track_caller]
fn fits(schema: &Value, input: &str, expected: Value, risk: Risk) {
    assert_eq!(run(schema, input), Ok((expected, risk)));
}

#[track_caller]
fn reads(input: &str, expected: Value) {
    assert_eq!(run(&json!(true), input).map(|(value, _)| value), Ok(expected));
}

#[track_caller]
fn refuses(schema: &Value, input: &str, reason: Reason) {
    assert_eq!(run(schema, input), Err(reason));
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

#[test]
fn inner_quotes() {
    reads(r#"{"a": "s.split(",")", "n": 1}"#, json!({ "a": "s.split(\",\")", "n": 1 }));
    reads(r#"{"a": "{"b": "c", "d": ["e"]}", "n": 1}"#, json!({ "a": r#"{"b": "c", "d": ["e"]}"#, "n": 1 }));
    reads(r#"{"a": ""Hi" she said", "b": "12""}"#, json!({ "a": "\"Hi\" she said", "b": "12\"" }));
    reads("{'a': 'it's the dogs' bowl'}", json!({ "a": "it's the dogs' bowl" }));
}

#[test]
fn missing_quotes() {
    reads(r#"{"a": "one, "b": "two"}"#, json!({ "a": "one", "b": "two" }));
    reads(r#"{"name: "Tove", "age": 3}"#, json!({ "name": "Tove", "age": 3 }));
    reads("{\"a\": \"x\n}", json!({ "a": "x" }));
    reads("```json\n{\"a\": \"x}\n```", json!({ "a": "x" }));
    reads(r#"{"a”: "x"}"#, json!({ "a": "x" }));
    for unclear in [r#"{"a": "x}"#, r#"["a, "b"]"#, r#"{"a": "x" (about), "b": "y"}"#] {
        refuses(&json!(true), unclear, Reason::Syntax);
    }
}

#[test]
fn a_comment_ends_at_any_line_break() {
    reads("[\"a\" // one\r, 2, # two\r\n3]", json!(["a", 2, 3]));
}

#[test]
fn backslashes() {
    reads(r#"["C:\temp\", "src\utils\new.ts"]"#, json!(["C:\\temp\\", "src\\utils\\new.ts"]));
    reads(r#"["So:\n\frac{1}{\alpha} \neq \beta"]"#, json!(["So:\n\\frac{1}{\\alpha} \\neq \\beta"]));
    reads(r#"["\bword\s+\n"]"#, json!(["\\bword\\s+\n"]));
    reads(r#"['C:\\', "C:\new"]"#, json!(["C:\\", "C:\\new"]));
}

#[test]
fn brackets() {
    reads(r#"{"a": [1}, "b": 2}"#, json!({ "a": [1], "b": 2 }));
    reads(r#"{"a": ["x", "b": 2}"#, json!({ "a": ["x"], "b": 2 }));
    reads(r#"{"o": {"t": [1}], "b": 2}"#, json!({ "o": { "t": [1] }, "b": 2 }));
    reads(r#"{"a": {"b": 1}}}, "c": 2}"#, json!({ "a": { "b": 1 }, "c": 2 }));
    reads(r#"[{"a": 1}, "b": 2}, {"a": 3}, "a": 4}]"#, json!([{ "a": 1, "b": 2 }, { "a": 3 }, { "a": 4 }]));
    reads(r#"[{"a": 1}], {"a": 2}]"#, json!([{ "a": 1 }, { "a": 2 }]));
}

#[test]
fn what_is_not_a_value_is_never_guessed_at() {
    for value in ["1,000", "5 kg", "3 + 4", "new Date()", "<name>", "...", "", "\"x\" + y", "0x1F"] {
        refuses(&json!(true), &format!(r#"{{"inner": {{"ok": 1}}, "a": {value}, "b": [1]}}"#), Reason::Syntax);
    }
}

#[test]
fn brackets_in_prose() {
    for prose in [
        "See [1].",
        "- [ ] to do",
        "Use row[\"id\"] or {name: string}.",
        "[Smith, 2020]",
        "[#12] and {...}",
        "Error: 404",
    ] {
        refuses(&json!(true), prose, Reason::NoJson);
    }
    reads("{\"a\": 1} lies in [0, 1], as in [2].", json!({ "a": 1 }));
    reads("A lone { in the text. Anyway:\n\n{\"a\": 1}", json!({ "a": 1 }));
}

#[test]
fn an_unfinished_draft_does_not_swallow_the_end_of_reasoning() {
    reads("Maybe {\"a\": \"dra\n</think>\n{\"a\": \"final\"}", json!({ "a": "final" }));
    reads("{\"a\": \"ends at </think> 1", json!({ "a": "ends at </think> 1" }));
}

#[test]
fn candidates() {
    let pet = object(json!({ "age": { "type": "integer" } }), &[]);
    fits(&pet, r#"{"age": "4"} Usage: {"tokens": 3}"#, json!({ "age": 4 }), Risk::Safe);
    fits(&pet, r#"{"age": 3} No, {"age": 4}"#, json!({ "age": 4 }), Risk::Guess);
    refuses(&pet, r#"Empty is {}. Mine is {"age": "old"}"#, Reason::SchemaMismatch);
    refuses(&pet, &pet.to_string(), Reason::SchemaEcho);
    fits(&list(pet.clone()), "1. {\"age\": 1}\n2. {\"age\": 2}", json!([{ "age": 1 }, { "age": 2 }]), Risk::Safe);
    refuses(&list(pet.clone()), r#"First {"age": 1}, then {"age": 2}"#, Reason::Ambiguous);
    refuses(&list(pet), "{\"age\": 1}\n{\"age\": ?}", Reason::Syntax);
}

#[test]
fn coercion_keeps_what_was_written() {
    fits(&list(json!({ "type": "string" })), "[+4712, 2.10]", json!(["+4712", "2.10"]), Risk::Safe);
    refuses(&json!({ "type": "integer" }), "\"9007199254740993\"", Reason::SchemaMismatch);
    fits(&list(json!({ "type": "string" })), "\"see ['a'] below\"", json!(["see ['a'] below"]), Risk::Guess);
    refuses(&list(list(json!({ "type": "integer" }))), "[1, 2]", Reason::SchemaMismatch);
    refuses(&list(json!({ "type": "string" })), "\"\"", Reason::SchemaMismatch);
}

#[test]
fn removal_never_empties_an_object() {
    let schema = closed(json!({ "size": { "type": "integer" } }), &[]);
    refuses(&schema, r#"{"error": "no data"}"#, Reason::SchemaMismatch);
    refuses(&schema, r#"{"output": {"size": "big"}}"#, Reason::SchemaMismatch);
}

#[test]
fn loss_does_not_choose_a_branch() {
    let branch = |key: &str| closed(json!({ key: { "type": "string" } }), &[key]);
    let contact = json!({ "anyOf": [branch("email"), branch("phone")] });
    refuses(&contact, r#"{"email": "a", "phone": "b"}"#, Reason::SchemaMismatch);
    fits(&contact, r#"{"email": "a", "note": "b"}"#, json!({ "email": "a" }), Risk::Lossy);
}

#[test]
#[cfg(feature = "full")]
fn a_cut_value_that_only_the_validator_refuses_is_dropped() {
    let schema = json!({ "type": "array", "items": { "type": "string" }, "uniqueItems": true });
    fits(&schema, r#"["oak", "oak"#, json!(["oak"]), Risk::Lossy);
    let emails = list(json!({ "type": "string", "format": "email" }));
    fits(&emails, r#"["a@example.com", "b@"#, json!(["a@example.com"]), Risk::Lossy);
    refuses(&object(json!({ "to": emails }), &[]), r#"{"to": ["nobody", "b@"#, Reason::SchemaMismatch);
}

/// With exponential work, this would never end.
#[test]
fn nested_unions_are_fitted_and_explained() {
    let node = |key: &str| object(json!({ "x": { "$ref": "#" }, key: { "type": "integer" } }), &[key]);
    let schema = json!({ "anyOf": [node("a"), node("b"), { "type": "boolean" }] });
    let nest = |leaf: &str| r#"{"a": 1, "b": 2, "x": "#.repeat(60) + leaf + &"}".repeat(60);
    fits(&schema, &nest("\"true\""), serde_json::from_str(&nest("true")).unwrap(), Risk::Safe);

    let (schema, options, input) = (Schema::new(&schema.to_string()).unwrap(), Options::default(), nest("\"no\""));
    let failure = repair(&input, &schema, &options).failure.unwrap();
    assert_eq!(failure.field_errors[0].path, ["x"; 60].join("."));
}

#[test]
fn an_example_is_not_the_answer() {
    let person = object(json!({ "name": { "type": "string" }, "age": { "type": "integer" } }), &["name", "age"]);
    let ann = || json!({ "name": "Ann", "age": 3 });
    let example = r#"For example: {"name": "John", "age": 30}"#;
    refuses(&person, &format!("{example}\nAnswer: {{\"name\": \"Ann\", \"age\":"), Reason::SchemaMismatch);
    fits(&person, &format!("{example}\nAnswer: {{name: \"Ann\", age: \"3\"}}"), ann(), Risk::Safe);
    fits(&person, "{\"name\": \"Ann\", \"age\": 3}\nShape: {\"name\": \"...\", \"age\": 0}", ann(), Risk::Safe);
    fits(&person, "Here is an example:\n```json\n{\"name\": \"Ann\", \"age\": 3}\n```", ann(), Risk::Safe);
    refuses(&person, r#"I cannot. It would be {"name": "<name>", "age": 0} otherwise."#, Reason::NoAnswer);
    refuses(&person, r#"{"name": string, "age": 3}"#, Reason::NoJson);
    refuses(&person, "```python\nprint({\"name\": result, \"age\": 3})\n```", Reason::NoJson);
    for tail in ["Sources: [1]", "Scores lie in [0, 10].", "With none, I would return: []"] {
        fits(&list(json!({ "type": "integer" })), &format!("[3, 5]\n{tail}"), json!([3, 5]), Risk::Safe);
    }
}

#[test]
fn data_next_to_the_value_is_not_prose() {
    for members in [r#"{"a": 1}，"b": 2}"#, "{'a': 1} 'b': 2}", "{\"a\": 1} // c\n, \"b\": 2}"] {
        reads(members, json!({ "a": 1, "b": 2 }));
    }
    let item = object(json!({ "a": { "type": "integer" } }), &["a"]);
    let both = || json!([{ "a": 1 }, { "a": 2 }]);
    fits(&list(item.clone()), "[{\"a\": 1}],\n{\"a\": 2}", both(), Risk::Safe);
    fits(&list(item.clone()), "{\"a\": 1} # one\n{\"a\": 2}\n...", both(), Risk::Lossy);
    fits(&list(item.clone()), "[{\"a\": 1}, {\"a\": 2}]\n{\"tokens\": 9}", both(), Risk::Safe);
    fits(&json!({ "anyOf": [item, list(item.clone())] }), "{\"a\": 1}\n{\"a\": 2}", both(), Risk::Safe);
    refuses(&list(json!({ "type": "integer" })), "[1, 2]\n[3, 4]", Reason::SchemaMismatch);
    fits(&json!(true), r#"["a"], "b""#, json!(["a"]), Risk::Lossy);
}

#[test]
fn paths_and_latex_are_told_from_text() {
    for literal in [r"src\components\test", r"cd c:\Users\tom", r"Program Files (x86)\App\run.exe", r"\textrm{a} \, b"]
    {
        reads(&format!("[\"{literal}\"]"), json!([literal]));
    }
    for lines in [r"Plan A:\nGo\-now", r"Q:\nWhat is \d?", r"costs \$5\nSee a.com"] {
        reads(&format!("[\"{lines}\"]"), json!([lines.replace(r"\n", "\n")]));
    }
    reads(r#"["a\n\text = \d"]"#, json!(["a\n\text = \\d"]));
}

#[test]
fn neither_a_string_nor_a_comment_swallows_data() {
    for unclear in [
        r#"{"a": "x". "b": "y"}"#,
        r#"{"a": "x"), "b": "y"}"#,
        r#"["a", "b", and "c"]"#,
        r#"{"a": ("x" "y")}"#,
        "{'a': u'x'}",
    ] {
        refuses(&json!(true), unclear, Reason::Syntax);
    }
    reads("{\"a\": \"x = \"1\"  # note\",\n\"b\": 1}", json!({ "a": "x = \"1\"  # note", "b": 1 }));
    reads("{\"a\": issue #5,\n\"b\": [#fff, #000]}", json!({ "a": "issue #5", "b": ["#fff", "#000"] }));
    fits(&json!(true), r#"{"a": 1 // note}"#, json!({ "a": 1 }), Risk::Safe);
    fits(&json!(true), r#"<answer>{"a": "x"</answer>"#, json!({ "a": "x" }), Risk::Guess);
    fits(&json!(true), r#"{"a": 1<|im_end|>"#, json!({ "a": 1 }), Risk::Guess);
    for open_ended in [r#"["a", etc.]"#, r#"["a" ...]"#] {
        fits(&json!(true), open_ended, json!(["a"]), Risk::Lossy);
    }
}

#[test]
fn echoes_of_many_shapes() {
    let article = object(json!({ "title": { "type": "string" }, "pages": { "type": "integer" } }), &[]);
    for ending in [r#""prop"#, r#""properties": {"title": "Ferry"}}"#] {
        refuses(&article, &format!(r#"{{"title": "Article", "type": "object", {ending}"#), Reason::SchemaEcho);
    }
    refuses(&article, &format!("[{article}]"), Reason::SchemaEcho);
    let either = json!({ "anyOf": [article, { "type": "null" }] });
    refuses(&either, &either.to_string(), Reason::SchemaEcho);
    let beside = json!({ "type": "object", "properties": article["properties"], "pages": 3 });
    fits(&article, &beside.to_string(), beside, Risk::None);
}

#[test]
fn a_marker_in_a_sentence_is_only_mentioned() {
    reads("I use <think> tags. {\"a\": 1}\nThe </think> tag ends them.", json!({ "a": 1 }));
}
