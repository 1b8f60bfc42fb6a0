//! The public library, used as a dependent crate would use it. The doctests show the ordinary paths.

#[cfg(feature = "full")]
#[path = "support/cases.rs"]
mod cases;

use llmend::{Action, Budget, FollowUp, Guardrails, NativeCall, Prerequisite, Reply, Rules};
use llmend::{Finish, Options, Reason, Refusal, RepairStream, RescueOptions, Risk, Schema, Toolbox};
use llmend::{repair, repair_output, repair_with, rescue};
use serde_json::{Value, json};

#[test]
fn bare_data_refuses_a_loss_and_names_the_rust_option() {
    let (input, any) = (r#"{"a": 1, "a": 2}"#, Schema::any());
    let error = repair::<Value>(input, &any).unwrap_err();
    assert_eq!((error.reason, error.json.is_some()), (Reason::TooRisky, true));
    assert!(error.to_string().contains("max_risk: Some(Risk::Lossy)"), "{error}");
    assert!(error.retry_prompt().contains("each key once"), "{}", error.retry_prompt());

    let accept = Options { max_risk: Some(Risk::Lossy), ..Options::default() };
    assert_eq!(repair_with::<Value>(input, &any, &accept).unwrap(), json!({ "a": 2 }));
    assert_eq!(repair_output(input, &any, &Options::default()).unwrap().risk, Risk::Lossy);
}

#[test]
fn each_message_names_its_option_as_rust_spells_it() {
    let message = |input, options| repair_with::<Value>(input, &Schema::any(), &options).unwrap_err().message;
    assert!(message("[1, 2", Options::default()).contains("Some(Truncation::Recover)"));
    assert!(message("[1,]", Options { max_risk: Some(Risk::None), ..Options::default() }).contains("max_risk is"));
    assert!(message("[1]", Options { max_input_bytes: 2, ..Options::default() }).contains("max_input_bytes"));
}

#[test]
fn an_integer_keeps_all_its_digits() {
    let schema = r#"{"type": "object", "properties": {"id": {"type": "integer"}}}"#;
    let (args, expected) = (format!("{{\"id\": \"{}\"}}", u64::MAX), json!({ "id": u64::MAX }));
    assert_eq!(repair::<Value>(&args, &Schema::new(schema).unwrap()).unwrap(), expected);
    let tools = Toolbox::new([("get", schema)]).unwrap();
    let found = rescue(&format!("[TOOL_CALLS]get[ARGS]{args}"), &tools, &RescueOptions::default());
    assert_eq!(found.calls()[0].arguments::<Value>().unwrap(), expected);
}

#[test]
fn a_whole_number_fits_an_integer_type_however_it_is_written() {
    let any = Schema::any();
    let read = repair::<(u8, i64, f64, String, u64)>(r#" [4.0, -1e3, 2.5, "4.0", 9007199254740993.0]"#, &any);
    assert_eq!(read.unwrap(), (4, -1000, 2.5, "4.0".to_owned(), 9007199254740993));
    assert!(repair::<Vec<u8>>("[4.5]", &any).is_err());
    assert!(repair::<Value>("[4.0]", &any).unwrap()[0].is_f64());
}

#[test]
fn a_value_that_the_type_cannot_hold_is_a_mismatch() {
    let error = repair::<Vec<u8>>("[1, 300]", &Schema::any()).unwrap_err();
    assert_eq!(error.reason, Reason::SchemaMismatch);
    assert_eq!(error.message, "invalid value: integer `300`, expected u8");
    assert!(error.retry_prompt().contains(&error.message));
}

#[test]
fn a_toolbox_refuses_a_repeated_name_and_a_bad_schema() {
    let complaint = |tools: &[(&str, Value)]| Toolbox::new(tools.to_vec()).err().unwrap().to_string();
    assert!(complaint(&[("a", json!({})), ("a", json!({}))]).contains("a name of its own"));
    assert!(complaint(&[("a", json!({ "$ref": "#/nowhere" }))]).contains("the tool \"a\""));
}

// An async server holds these across an await, and passes its errors on as `Box<dyn Error + Send + Sync>`.
const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<(Guardrails, RepairStream, llmend::Decision, llmend::Rescue, llmend::Error)>();
};

#[test]
fn threads_share_a_toolbox() {
    let tools = Toolbox::new([("add", json!({ "properties": { "n": { "type": "integer", "maximum": 3 } } }))]).unwrap();
    let refusal = |n: u8| {
        let found = rescue(&format!("[add(n=\"{n}\")]"), &tools, &RescueOptions::default());
        found.rejected().first().map(|rejection| rejection.reason)
    };
    let refusals = std::thread::scope(|scope| [3, 4].map(|n| scope.spawn(move || refusal(n))).map(|it| it.join()));
    assert_eq!(refusals.map(Result::unwrap), [None, Some(Refusal::InvalidArguments)]);
}

#[test]
#[cfg(feature = "full")]
fn every_labelled_call_deserialises() {
    for case in cases::rescue_cases() {
        let tools = case["tools"].as_array().unwrap().iter();
        let tools = Toolbox::new(tools.map(|tool| (tool["name"].as_str().unwrap(), &tool["parameters"]))).unwrap();
        let finish_reason = Finish::named(case["finishReason"].as_str().unwrap_or_default());
        let found =
            rescue(case["text"].as_str().unwrap(), &tools, &RescueOptions { finish_reason, ..Default::default() });
        let calls = found.calls().into_iter();
        let calls = calls.map(|call| json!({ "name": call.tool, "arguments": call.arguments::<Value>().unwrap() }));
        assert!(jsonschema::json::cmp::equal(&calls.collect(), &case["calls"]), "{}", case["id"]);
    }
}

fn views(schema: Schema, chunks: &[&str]) -> Value {
    let mut stream = RepairStream::new(schema, Options::default());
    chunks.iter().map(|chunk| stream.push(chunk).cloned()).collect()
}

#[test]
fn a_stream_shows_the_value_so_far() {
    assert_eq!(
        views(Schema::any(), &["Here: ", "{\"a\": [{\"é\": \"x", "\\ny\"}, 1", "2, [", "]], \"b\": \""]),
        json!([
            null,
            { "a": [{ "é": "x" }] },
            { "a": [{ "é": "x\ny" }] },
            { "a": [{ "é": "x\ny" }, 12, []] },
            { "a": [{ "é": "x\ny" }, 12, []], "b": "" },
        ])
    );
}

#[test]
fn a_stream_takes_back_a_draft() {
    let chunks = ["{\"n\": 1}", "</think>", "{\"m\": \"x"];
    assert_eq!(views(Schema::any(), &chunks), json!([{ "n": 1 }, null, { "m": "x" }]));
}

#[test]
fn a_stream_goes_on_past_a_number_that_no_double_holds() {
    let chunks = ["{\"a\": [1e999, {\"b\": \"x", "y"];
    assert_eq!(views(Schema::any(), &chunks)[1], json!({ "a": [null, { "b": "xy" }] }));
}

#[test]
fn a_stream_stops_at_the_limit_and_heeds_the_finish_reason() {
    let mut long = RepairStream::new(Schema::any(), Options { max_input_bytes: 4, ..Options::default() });
    long.push("[1, 2, ");
    assert_eq!(long.push("3]"), Some(&json!([1, 2])));
    assert_eq!(long.end(Finish::Stopped).unwrap_err().reason, Reason::TooLarge);

    let is_truncated = |reason| {
        let mut stream = RepairStream::new(Schema::any(), Options::default());
        stream.push("[\"a\"");
        stream.end(Finish::named(reason)).unwrap().is_truncated
    };
    assert_eq!([is_truncated("stop"), is_truncated("length")], [false, true]);
}

#[test]
#[cfg(feature = "full")]
fn a_stream_of_any_labelled_case_ends_as_a_whole_repair_does() {
    for case in cases::repair_cases() {
        let (input, options) = (case["input"].as_str().unwrap(), Options::default());
        let schema = std::sync::Arc::new(Schema::new(&case.get("schema").unwrap_or(&json!(true)).to_string()).unwrap());
        let mut stream = RepairStream::new(schema.clone(), options.clone());
        input.split_inclusive(|_| true).for_each(|character| _ = stream.push(character));
        let results = [stream.end(Finish::Unknown), repair_output(input, &schema, &options)];
        let [streamed, whole] = results.map(|result| format!("{result:?}"));
        assert_eq!(streamed, whole, "{}", case["id"]);
    }
}

fn guard(rules: Rules) -> Result<Guardrails, llmend::SetupError> {
    let by_id = json!({ "type": "object", "properties": { "id": { "type": "integer" } }, "required": ["id"] });
    Guardrails::new(Toolbox::new([("read", &by_id), ("delete", &by_id)]).unwrap(), rules)
}

fn read_before_delete() -> Rules {
    let read = Prerequisite { tool: "read".into(), match_arg: Some("id".into()) };
    Rules {
        terminal_tools: vec!["delete".into()],
        prerequisites: [("delete".into(), vec![read])].into(),
        ..Rules::default()
    }
}

fn says(content: &str) -> Reply {
    Reply { content: content.into(), ..Reply::default() }
}

#[test]
fn a_blocked_batch_hands_over_no_call_and_answers_each() {
    let calls = vec![NativeCall::new(None, "read", "{id: 1}"), NativeCall::new(None, "read", "{\"id\": \"x\"}")];
    let decision = guard(read_before_delete()).unwrap().check(&Reply { calls, ..Reply::default() });
    assert_eq!((decision.action, decision.calls.len()), (Action::ToolError, 0));
    assert_eq!((decision.turn.calls.len(), decision.follow_ups.len()), (2, 2));
    for (call, follow_up) in decision.turn.calls.iter().zip(&decision.follow_ups) {
        assert!(matches!(follow_up, FollowUp::Tool { id, .. } if Some(id) == call.id.as_ref()));
    }
}

#[test]
fn a_chat_is_told_of_its_loop_and_then_answers() {
    let mut chat = guard(Rules::default()).unwrap();
    for _ in 0..2 {
        let read = chat.check(&says("[read(id=1)]"));
        chat.record_result(&read.calls[0], "The same text");
    }
    assert_eq!(chat.check(&says("[read(id=1)]")).action, Action::Retry);
    let decision = chat.check(&says("It says the same."));
    assert_eq!((decision.action, decision.answer.as_deref()), (Action::Answer, Some("It says the same.")));
}

#[test]
fn a_restored_task_remembers_an_exact_argument() {
    let mut first = guard(read_before_delete()).unwrap();
    let read = first.check(&says("[read(id=9007199254740993)]"));
    assert_eq!(read.calls[0].arguments::<Value>().unwrap(), json!({ "id": 9007199254740993_u64 }));
    assert!(!first.record(&read.calls));

    let mut second = guard(read_before_delete()).unwrap().restore(&first.save()).unwrap();
    assert_eq!(second.check(&says("[delete(id=9007199254740992)]")).action, Action::StepBlocked);
    let delete = second.check(&says("[delete(id=9007199254740993)]"));
    assert!(second.record(&delete.calls));
    assert!(second.restore("{}").err().unwrap().to_string().contains("version"));
}

#[test]
fn budgets_run_out() {
    let mut guard = guard(read_before_delete()).unwrap();
    let budgets = [(); 4].map(|()| guard.check(&says("Hello.")).exhausted.map(|it| it.budget));
    assert_eq!(budgets, [None, None, None, Some(Budget::Retries)]);
    assert_eq!(
        [true, false, false, false].map(|is_soft| guard.record_failure(is_soft).is_ok()),
        [true, true, true, false]
    );
}

#[test]
fn rules_that_cannot_be_followed_are_refused_by_their_rust_name() {
    let complaint = |rules| guard(rules).err().unwrap().to_string();
    let nope = || vec!["nope".to_owned()];
    assert!(complaint(Rules { terminal_tools: nope(), ..Rules::default() }).starts_with("`terminal_tools`"));
    assert!(complaint(Rules { required_steps: nope(), ..read_before_delete() }).starts_with("`required_steps`"));
    let prerequisites = [("nope".to_owned(), Vec::new())].into();
    assert!(complaint(Rules { prerequisites, ..read_before_delete() }).starts_with("`prerequisites` names"));
}
