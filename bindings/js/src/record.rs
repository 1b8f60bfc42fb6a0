//! What a client of the proxy was given, read back from the response's body. The other side is `js/proxy/record`.

use llmend::internals::chat::{Decoder, Delta, Wire};
use llmend::internals::json::{Lookup, ToJson, Value, parse_strict};
use llmend::internals::proxy::Protocol;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{read_any, write};

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
struct Delivered {
    text: String,
    calls: Vec<DeliveredCall>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct DeliveredCall {
    name: String,
    /// As text, so that a long number keeps its digits.
    arguments: String,
}

/// Reads the text and calls from a response's body. For a stream that failed, it returns the text that was sent.
#[wasm_bindgen(js_name = proxyDelivered)]
pub fn proxy_delivered(protocol: &str, is_streamed: bool, body: &str) -> Result<String, JsValue> {
    Ok(write(&match read_any(&protocol.to_json())? {
        Protocol::Chat => decoded(Wire::OpenAi, is_streamed, body),
        Protocol::Messages => decoded(Wire::Anthropic, is_streamed, body),
        Protocol::Responses if is_streamed => in_response_events(body),
        Protocol::Responses => in_response(body),
    }))
}

fn decoded(wire: Wire, is_streamed: bool, body: &str) -> Delivered {
    let mut decoder = Decoder::new(wire, is_streamed, false);
    let deltas = decoder.push(body.as_bytes());
    let Ok((reply, _)) = decoder.finish() else {
        let text = deltas.into_iter().filter_map(|delta| if let Delta::Text(text) = delta { Some(text) } else { None });
        return Delivered { text: text.collect(), calls: Vec::new() };
    };
    let calls = reply.calls.into_iter().map(|call| DeliveredCall { name: call.name, arguments: call.arguments });
    Delivered { text: reply.content, calls: calls.collect() }
}

fn in_response(body: &str) -> Delivered {
    let Ok(tree) = parse_strict(body) else { return Delivered::default() };
    let items = || tree.root().at("output").items();
    let parts = items().filter(|item| item.at("type").is("message")).flat_map(|item| item.at("content").items());
    let text = parts.filter_map(|part| part.at("text").word()).collect();
    Delivered { text, calls: items().filter_map(call_in).collect() }
}

/// The proxy writes each event's data on one line.
fn in_response_events(body: &str) -> Delivered {
    let mut delivered = Delivered::default();
    for tree in body.lines().filter_map(|line| parse_strict(line.strip_prefix("data: ")?).ok()) {
        let event = tree.root();
        if event.at("type").is("response.output_text.delta") {
            delivered.text.extend(event.at("delta").word());
        } else if event.at("type").is("response.output_item.done") {
            delivered.calls.extend(event.at("item").and_then(call_in));
        }
    }
    delivered
}

/// A custom tool has `input` in the place of `arguments`.
fn call_in(item: Value) -> Option<DeliveredCall> {
    let arguments = item.at("arguments").or(item.at("input")).string()?.into_owned();
    Some(DeliveredCall { name: item.at("name").word()?, arguments })
}
