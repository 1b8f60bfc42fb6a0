//! The proxy's state machine, with no host. Its protocols are tested against the real SDKs, in `tests/js/proxy`.

#![cfg(feature = "backends")]

use llmend::internals::backend::Ending;
use llmend::internals::proxy::{Exchange, Setup, Status, Step};
use serde_json::{Value, json};

const CALL: &str = "<tool_call>{\"name\": \"note\", \"arguments\": {\"text\": \"雪\"}}</tool_call>";

fn exchange() -> Exchange {
    let tool = json!({ "name": "note", "parameters": { "type": "object", "required": ["text"] } });
    let request = json!({ "model": "m", "stream": true, "messages": [], "tools": [{ "function": tool }] });
    let mut exchange = Exchange::new(Setup::default(), request.to_string().into_bytes()).expect("the request is sound");
    assert!(matches!(exchange.start(), Step::Send { is_probe: false, .. }));
    exchange
}

fn stream_of(text: &str) -> String {
    let chunks = text.chars().map(|c| json!({ "choices": [{ "delta": { "content": c } }] }));
    chunks.map(|chunk| format!("data: {chunk}\n\n")).chain(["data: [DONE]\n\n".to_owned()]).collect()
}

/// Plays the backend for one model call. Returns its request too.
fn answer(exchange: &mut Exchange, body: &str, piece_len: usize) -> (Value, Step) {
    let request = exchange.request().and_then(|request| request.body).expect("a chat is ready");
    exchange.open(200, None);
    body.as_bytes().chunks(piece_len).for_each(|piece| _ = exchange.push(piece));
    (serde_json::from_str(&request).expect("it is JSON"), exchange.close(Ending::Complete))
}

/// The text and the calls' arguments in a stream.
fn received(exchange: &mut Exchange) -> (String, Vec<String>) {
    let events = exchange.take();
    let chunks = events.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
    let deltas = Vec::from_iter(chunks.map(|chunk| chunk["choices"][0]["delta"].clone()));
    let arguments = deltas.iter().filter_map(|delta| delta["tool_calls"][0]["function"]["arguments"].as_str());
    (deltas.iter().filter_map(|delta| delta["content"].as_str()).collect(), arguments.map(str::to_owned).collect())
}

#[test]
fn the_bytes_of_a_stream_may_be_split_anywhere() {
    let body = stream_of(&format!("Écoute.\n{CALL}"));
    for piece_len in (1..60).chain([body.len()]) {
        let mut exchange = exchange();
        assert!(matches!(answer(&mut exchange, &body, piece_len).1, Step::Done(None)));
        assert_eq!(received(&mut exchange), ("Écoute.".to_owned(), vec![r#"{"text": "雪"}"#.to_owned()]));
    }
}

#[test]
fn a_retry_shows_the_model_its_fault_and_adds_only_calls() {
    let mut exchange = exchange();
    let faulty = stream_of("One.\n<tool_call>{\"name\": \"note\", \"arguments\": {}}</tool_call>");
    assert!(matches!(answer(&mut exchange, &faulty, 99).1, Step::Send { .. }));
    assert_eq!(received(&mut exchange), ("One.".to_owned(), Vec::new()));

    let (request, _) = answer(&mut exchange, &stream_of(&format!("Two.\n{CALL}")), 99);
    assert_eq!(request["messages"][1]["tool_call_id"], request["messages"][0]["tool_calls"][0]["id"]);
    let (text, calls) = received(&mut exchange);
    assert_eq!((&*text, calls.len(), exchange.report.backend_calls), ("", 1, 2));
}

#[test]
fn a_call_in_a_stream_that_never_ends_is_not_delivered() {
    let mut exchange = exchange();
    let body = stream_of(CALL).replace("data: [DONE]", "");
    assert!(matches!(answer(&mut exchange, &body, 99).1, Step::Done(Some(failure)) if failure.error.status == 502));
    assert_eq!((received(&mut exchange).1.len(), exchange.report.outcome), (0, Status::Failed));
}
