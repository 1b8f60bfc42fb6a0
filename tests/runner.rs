//! The state machines with no host: no socket, no clock and no JavaScript. `tests/js` has the breadth.

#![cfg(feature = "backends")]

use std::sync::Arc;

use llmend::internals::backend::{Backend, Call, Config, Ending, Known, Next, Question, Reason};
use llmend::internals::json::parse_owned;
use llmend::internals::reply::Loss;
use llmend::internals::rescue::{Tool, Toolbox};
use llmend::internals::runner::Run;
use serde_json::{Value, from_value, json, to_value};

fn tools() -> Arc<Toolbox> {
    Arc::new(Toolbox::of(["search", "finish"].map(|name| Tool::new(name.to_owned(), None)).into()))
}

/// Answers each request with the next reply. Returns the routes asked for, with the waits, and how the call ended.
fn exchange(config: Config, replies: &[(u16, &str)]) -> (Vec<String>, Next) {
    let chat =
        json!({ "messages": [{ "role": "user", "content": "Go" }], "tools": [{ "function": { "name": "search" } }] });
    let chat = parse_owned(chat.to_string()).unwrap();
    let question = Question { chat: chat.into(), tools: tools(), constraint: None, is_streamed: false, relay: None };
    let mut call = Call::new(config, Known::default(), Some(question));
    let (mut asked, mut next, mut replies) = (Vec::new(), call.start(), replies.iter());
    while let Next::Send { wait_ms } = next {
        asked.push(format!("{} {wait_ms}", call.request().unwrap().url));
        let (status, body) = replies.next().expect("one request too many");
        call.open(*status, None);
        call.push(body.as_bytes());
        next = call.close(Ending::Complete).0;
    }
    (asked, next)
}

#[test]
fn llama_server_is_asked_about_tools_and_its_500_is_a_lost_call() {
    let config = Config { backend: Backend::LlamaServer, ..Config::default() };
    let (asked, end) = exchange(config, &[(404, ""), (500, "Failed to parse input at pos 0: <tool_call>{")]);
    assert_eq!(asked, ["/props 0", "/v1/chat/completions 0"]);
    assert!(matches!(end, Next::Done(Ok(Some(replied))) if replied.reply.loss == Some(Loss::MalformedCall)));
}

#[test]
fn transport_retries_back_off() {
    let config = Config { backend: Backend::Anthropic, transport_retries: 2, ..Config::default() };
    let (asked, end) = exchange(config, &[(529, ""), (500, ""), (429, "")]);
    assert_eq!(asked, ["/v1/messages 0", "/v1/messages 500", "/v1/messages 1000"]);
    assert!(matches!(end, Next::Done(Err(fault)) if fault.reason == Reason::RateLimited));
}

#[test]
fn a_run_blocks_an_early_finish_and_ends_after_its_step() {
    let rules = json!({ "requiredSteps": ["search"], "terminalTools": ["finish"] });
    let mut run = Run::new(
        from_value(json!({ "rules": rules, "policy": {}, "maxIterations": 3, "constrainRetries": true })).unwrap(),
        tools(),
    );
    let mut on = |event: Value| to_value(run.on(from_value(event).unwrap()).last()).unwrap();
    on(json!({ "type": "started", "ids": ["call_000000007"] }));
    let mut turn = |text: &str| {
        on(json!({ "type": "replied", "reply": { "content": text } }));
        let effect = on(json!({ "type": "validated", "verdicts": [null] }));
        let after =
            (effect["type"] == "run").then(|| on(json!({ "type": "ran", "results": [{ "outcome": "returned" }] })));
        (effect, after.unwrap_or_default())
    };
    assert_eq!(turn("finish[ARGS]{}").0["constrainTo"], json!(["search"]));
    let (effect, after) = turn("search[ARGS]{}");
    assert_eq!([&effect["calls"][0]["id"], &after["stepHint"]], ["call_000000009", "[Steps completed: search]"]);
    assert_eq!(turn("finish[ARGS]{}").1, json!({ "type": "finish", "index": 0 }));
}
