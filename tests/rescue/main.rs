//! The smallest text that shows each rule. `tests/cases` has the realistic ones.

mod dialects;
#[path = "../properties/invariants.rs"]
mod invariants;
mod markup;
mod properties;

use llmend::internals::rescue::{
    Finish, LiveProse, Refusal, Rescue, RescueOptions, Tool, Toolbox, rescue, rescue_with_prose, verify_native,
};
use llmend::internals::schema::Schema;
use serde_json::{Value, json};

fn tools() -> Toolbox {
    let note = json!({
        "type": "object",
        "properties": {
            "text": { "type": "string" },
            "pin": { "type": "boolean" },
            "rank": { "type": "number" },
            "due": { "type": ["string", "null"] },
            "tags": { "type": "array", "items": { "type": "string" } },
            "place": { "type": "object", "properties": { "room": { "type": "string" }, "floor": { "type": ["integer", "null"] } } },
        },
        "required": ["text"],
        "additionalProperties": false,
    });
    let note = Tool::new("note".to_owned(), Some(Schema::new(&note.to_string()).unwrap().into()));
    Toolbox::of(vec![note, Tool::new("ping".to_owned(), None)])
}

fn calls(rescue: &Rescue) -> Value {
    rescue.calls().iter().map(|call| json!([call.tool, serde_json::from_str::<Value>(&call.args).unwrap()])).collect()
}

fn run(text: &str, finish_reason: Finish) -> Rescue {
    rescue(text, &tools(), &RescueOptions { finish_reason, ..Default::default() })
}

#[track_caller]
fn gives(text: &str, expected: Value) {
    let found = run(text, Finish::Unknown);
    assert_eq!(calls(&found), expected, "{found:?}");
}

#[track_caller]
fn rejects(text: &str, reason: Refusal) {
    let found = run(text, Finish::Unknown);
    let reasons: Vec<_> = found.attempts.iter().filter_map(|attempt| Some(attempt.as_ref().err()?.reason)).collect();
    assert_eq!((reasons, calls(&found)), (vec![reason], json!([])), "{text}");
}

#[track_caller]
fn is_prose(text: &str) {
    let found = run(text, Finish::Stopped);
    assert!(found.attempts.is_empty() && found.content == text, "{found:?}");
}

const PING: &str = r#"<tool_call>{"name": "ping"}</tool_call>"#;

#[test]
fn nothing_is_lost_on_the_way_to_a_tool() {
    for lossy in [
        r#"{"text": "a", "colour": 1}"#,
        r#"{"text": "a", "text": "b"}"#,
        r#"{"text": "a", "tags": ["x", ...]}"#,
        r#"{"text": "a", "rank": 12345678901234567891}"#,
    ] {
        rejects(&format!("[TOOL_CALLS]note[ARGS]{lossy}"), Refusal::InvalidArguments);
    }
    rejects(r#"{"name": "note", "arguments": {"text": "a"}, "pin": true}"#, Refusal::Malformed);
    rejects(r#"<tool_call>{"name": "ping", "host": "a"}</tool_call>"#, Refusal::Malformed);
    rejects(r#"note[ARGS]{"text": "a"}{"text": "b"}"#, Refusal::Malformed);
    rejects(r#"{"name": "note", "arguments": "{\"text\": \"a\"} or {\"text\": \"b\"}"}"#, Refusal::InvalidArguments);
    rejects(r#"{"name": "note", "arguments": "{\"text\": \"a"}"#, Refusal::Truncated);
}

#[test]
fn one_faulty_call_blocks_its_batch() {
    rejects(&format!("{PING}\n<tool_call>\nI forget how this goes.\n</tool_call>"), Refusal::Malformed);
    rejects(&format!("{PING}\n<function=pong></function>"), Refusal::UnknownTool);
    rejects(r#"[{"name": "ping", "arguments": {}}, {"name": "note"}]"#, Refusal::Malformed);
    rejects(r#"[TOOL_CALLS][{"name": "ping", "arguments": {}},"#, Refusal::Truncated);
    rejects("[ping(), no", Refusal::Truncated);
}

#[test]
fn the_finish_reason_decides_only_what_the_text_cannot() {
    let unclosed = "<function=note>\n<parameter=text>\na\n</parameter>\n";
    assert_eq!(calls(&run(unclosed, Finish::Stopped)), json!([["note", { "text": "a" }]]));
    rejects(unclosed, Refusal::Truncated);
    assert_eq!(calls(&run("<function=note>\n<parameter=text>\na", Finish::Stopped)), json!([]));

    let reopened = format!("{PING}\n<tool_call>");
    gives(&reopened, json!([["ping", {}]]));
    assert_eq!(calls(&run(&reopened, Finish::named("length"))), json!([]));
}

#[test]
fn text_values_take_their_declared_types() {
    let xml = |name: &str, key: &str, value: &str| {
        format!("<function={name}><parameter=text>x</parameter><parameter={key}>{value}</parameter></function>")
    };
    gives(&xml("note", "due", "None"), json!([["note", { "text": "x", "due": null }]]));
    gives(&xml("note", "due", "12"), json!([["note", { "text": "x", "due": "12" }]]));
    gives(&xml("note", "tags", "solo"), json!([["note", { "text": "x", "tags": ["solo"] }]]));
    gives(&xml("ping", "n", "12"), json!([["ping", { "text": "x", "n": 12 }]]));
    gives(&xml("ping", "n", "007"), json!([["ping", { "text": "x", "n": "007" }]]));
}

#[test]
fn a_whole_call_inside_a_text_value_is_data() {
    let quoted = "<tool_call>\n<function=ping>\n<parameter=pin>\n1\n</parameter>\n</function>\n</tool_call>";
    gives(
        &format!("<function=note>\n<parameter=text>\n{quoted}\n</parameter>\n</function>"),
        json!([["note", { "text": quoted }]]),
    );
    let quoted = "<tool_call>ping<arg_key>n</arg_key><arg_value>1</arg_value></tool_call>";
    gives(
        &format!("<tool_call>note<arg_key>text</arg_key><arg_value>{quoted}</arg_value></tool_call>"),
        json!([["note", { "text": quoted }]]),
    );
}

#[test]
fn a_value_that_lacks_its_closer_swallows_no_parameter() {
    let both = || json!([["note", { "text": "a", "pin": true }]]);
    gives(
        "<tool_call>note<arg_key>text</arg_key><arg_value>a<arg_key>pin</arg_key><arg_value>true</arg_value></tool_call>",
        both(),
    );
    let xml = |rest: &str| format!("<function=note>\n<parameter=text>\na\n{rest}\n</parameter>\n</function>");
    gives(&xml("<parameter=pin>\ntrue"), both());
    rejects(&xml("<parameter=colour>\nred"), Refusal::InvalidArguments);
    let example = "<parameter=pin>\ntrue\n</parameter>\nis how to pin it";
    gives(&xml(example), json!([["note", { "text": format!("a\n{example}") }]]));
}

#[test]
fn talk_and_code_are_left_as_they_are() {
    is_prose(r#"Send `<tool_call>{"name": "ping"}</tool_call>` to try it."#);
    is_prose(r#"request = {"name": "ping", "arguments": {}}"#);
    is_prose(r#"{"name": "ping", "arguments": {}, "result": "pong"}"#);
    is_prose(r#"{"name": "build", "args": ["-v"], "cwd": "."}"#);
    is_prose("```tool_code\nhosts = load()\nping()\n```");
    is_prose("I may call:ping() later. <tool_call>[]</tool_call>");
    is_prose("[ping(host=h) for h in hosts]");
    is_prose("The <think> tag and the [ARGS] token are <s>not</s> calls.\nAction: ping");
}

#[test]
fn reasoning_is_set_apart() {
    let found = run(&format!("<think>Maybe {PING}?</think>\nLooking.\n{PING}<|im_end|>"), Finish::Stopped);
    assert_eq!((calls(&found), &*found.content), (json!([["ping", {}]]), "Looking."));
    assert_eq!(found.reasoning, Some(format!("Maybe {PING}?")));
    gives(
        &format!("<think>First {{\"name\": \"note\", \"arguments\": {{\"text\": \"dra\n</think>\n{PING}"),
        json!([["ping", {}]]),
    );
    gives("Plan:\n```json\n{\"name\": \"ping\", \"arguments\": {}}\n</think>\nNo.", json!([]));
    gives(r#"<think>Perhaps {"name": "ping", "arguments": {}}"#, json!([]));

    let options = RescueOptions { reasoning: Some(format!("So: {PING}")), ..Default::default() };
    assert_eq!(calls(&rescue("", &tools(), &options)), json!([["ping", {}]]));
    assert_eq!(calls(&rescue("No need.", &tools(), &options)), json!([]));
}

#[test]
fn prose_is_released_as_it_arrives() {
    let tools = tools();
    let released = |text: &'static str| LiveProse::default().advance(text, &tools);
    assert_eq!(released("Hel"), "Hel");
    assert_eq!(released("If a < b, use {x} or [y] here"), "If a < b, use {x} or [y] here");
    assert_eq!(released("Let me look. <tool_c"), "Let me look.");
    assert_eq!(released("Looking.\n<tool_call>{\"name\": \"ping\"}</tool_call> and more"), "Looking.");
    assert_eq!(released("Data: {\"a\": 1} is no call at all"), "Data: {\"a\": 1} is no call at all");
    assert_eq!(released("<think>Hm, <tool_call>{\"name\": \"ping\"}</tool_call>?</think>\n\nWell"), "Well");
    // `[ARGS]` may follow.
    assert_eq!(released("I will pin"), "I will");
    assert_eq!(released("Pin a"), "Pin");
}

#[test]
fn a_mention_is_released_once_it_shows_itself() {
    let (tools, call) = (tools(), r#"{"name": "ping", "arguments": {}}"#);
    let released = |text: &str| LiveProse::default().advance(text, &tools).to_owned();
    for mention in [
        format!("I will not run {call} because of that"),
        format!("Ich werde {PING} auf keinen Fall"),
        format!("From the log:\n> {PING}\n\nOdd, that"),
        format!("{call}\n\nThat checks the host. Weiter? Dann"),
        "```python\nimport os".to_owned(),
    ] {
        assert_eq!(released(&mention), mention);
    }
    assert_eq!(released(&format!("Next:\n{call}\n\nThat checks the host.")), "Next:");
}

#[test]
fn long_data_is_released_before_it_ends_and_a_long_call_is_not() {
    let records = r#"{"name": "Ada", "age": 36}, "#.repeat(1000);
    let released = |text: &str| LiveProse::default().advance(text, &tools()).len();
    assert!(released(&format!("Here:\n```json\n{{\"users\": [{records}")) > 20_000);
    assert!(released(&format!("<tool_call> tags are how {}", "some models write. ".repeat(1500))) > 20_000);
    assert_eq!(released(&format!(r#"Here: {{"name": "note", "arguments": {{"list": [{records}"#)), 5);
}

#[test]
fn prose_is_the_text_without_its_calls() {
    let stopped = RescueOptions { finish_reason: Finish::Stopped, ..RescueOptions::default() };
    let prose = |text: &str| rescue_with_prose(text, &tools(), &stopped).1;
    let call = "<tool_call>{\"name\": \"ping\"}</tool_call>";
    assert_eq!(prose(&format!("Before.\n{call} After.\n")).text, "Before.\n After.");
    assert_eq!(prose(&format!("\n{call}\n<tool_call>")).text, "");
    assert_eq!(prose(" The token <|im_end|> ends a turn.\n").text, " The token <|im_end|> ends a turn.\n");
    let thought = prose("<think> Hm. </think>\nYes.");
    assert_eq!((&*thought.reasoning, &*thought.text, thought.has_call), ("Hm.", "Yes.", false));
    let opened = prose("Looking.\n<tool_call>");
    assert_eq!((&*opened.text, opened.has_call), ("Looking.", true));
}

#[test]
fn a_value_does_not_swallow_the_next_parameter_or_a_wrong_closer() {
    let both = json!([["note", { "text": "a", "pin": true }]]);
    gives("<function=note><parameter=text>a<parameter=pin>true</parameter></function>", both);
    gives(
        "<function=note><parameter=text><b>a</b><parameter=pin>true</parameter></function>",
        json!([["note", { "text": "<b>a</b>", "pin": true }]]),
    );
    for misclosed in [
        "<function=note><parameter=text>a</param><parameter=pin>true</parameter></function>",
        "<function=note>\n<parameter=text>\na\n</text>\n<parameter=pin>\ntrue\n</parameter>\n</function>",
        r#"<invoke name="note"><parameter name="text">a</parameter>, <parameter name="pin">true</parameter></invoke>"#,
        "<tool_call>note<arg_key>text</arg_key><arg_value>a</arg_value>,<arg_key>pin</arg_key><arg_value>true</arg_value></tool_call>",
    ] {
        rejects(misclosed, Refusal::Malformed);
    }
}

#[test]
fn an_argument_after_the_json_is_not_dropped() {
    rejects(r#"<function=note>{"text": "a"}<parameter=pin>true</parameter></function>"#, Refusal::Malformed);
    rejects(r#"<tool_call>{"name": "note", "arguments": {"text": "a"}} pin=true</tool_call>"#, Refusal::Malformed);
    let native =
        |arguments| verify_native("note", None, arguments, &tools(), &Default::default()).map_err(|it| it.reason);
    assert_eq!(native(r#"{"text": "a"}{"pin": tr"#).err(), Some(Refusal::Truncated));
    for more in [r#"{"text": "a"}{"query": "b", "n": 2}"#, r#"{"text": "a"} pin=true"#] {
        assert_eq!(native(more).err(), Some(Refusal::Malformed), "{more}");
    }
    assert!(native(r#"Arguments: {"text": "a"}</tool_call>"#).is_ok());
}

#[test]
fn an_unreadable_call_blocks_its_batch_even_without_a_wrapper() {
    for body in ["<text>a", "text=a"] {
        rejects(&format!("<function=note>{body}</function>\n\n<function=ping></function>"), Refusal::Malformed);
    }
    is_prose("<function=note> opens a call.");
}

#[test]
fn reasoning_that_was_cut_off_after_a_call_is_a_rehearsal() {
    let text = format!("<think>One way is {PING}");
    assert_eq!(calls(&run(&text, Finish::Stopped)), json!([["ping", {}]]));
    assert!(run(&text, Finish::named("length")).attempts.is_empty());
}
