//! One request to the proxy, held by the host until it ends. The other side is `js/proxy/relay.ts`.

use js_sys::{Array, Function, Promise, Uint8Array};
use llmend::internals::backend::{Config, Ending, Known};
use llmend::internals::chat::ApiError;
use llmend::internals::json::{Lookup, Object, ToJson};
use llmend::internals::proxy::{
    Exchange, Failure, Protocol, Report, Setup, Status, Step, estimate_tokens, model_for, read_body,
    with_references_resolved,
};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use super::{decode, http, read_any, write};

#[derive(Serialize)]
#[serde(tag = "next", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "ProxyStep"))]
enum Instruction<'a> {
    Send { is_probe: bool, is_streamed: bool, wait_ms: u32 },
    Done { failure: Option<Failure>, report: &'a Report, known: Option<&'a Known>, items: Vec<(String, String)> },
}

#[wasm_bindgen]
pub struct ProxyExchange(Result<Exchange, Failure>);

#[wasm_bindgen]
impl ProxyExchange {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str, body: Vec<u8>) -> Result<Self, JsValue> {
        make_room_for(&body);
        Ok(Self(Exchange::new(read_any(setup)?, body)))
    }

    pub fn start(&mut self) -> String {
        match &mut self.0 {
            Ok(exchange) => instruction(exchange.start(), exchange),
            Err(failure) => {
                let report = &Report { outcome: Status::Refused, ..Report::default() };
                write(&Instruction::Done { failure: Some(failure.clone()), report, known: None, items: Vec::new() })
            }
        }
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Response>")]
    pub fn send(&mut self, signal: AbortSignal, fetch: Option<Function>) -> Promise {
        http::send(self.exchange().request().expect("the host sends once when told to"), signal, fetch)
    }

    pub fn open(&mut self, status: u16, retry_after: Option<f64>) {
        self.exchange().open(status, retry_after);
    }

    pub fn push(&mut self, bytes: &[u8]) -> bool {
        self.exchange().push(bytes)
    }

    pub fn close(&mut self, ending: &str, code: Option<String>) -> String {
        let exchange = self.exchange();
        instruction(exchange.close(http::ending(ending, code)), exchange)
    }

    pub fn beat(&mut self) {
        self.exchange().beat();
    }

    #[wasm_bindgen(unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn take(&mut self) -> Vec<u8> {
        self.0.as_mut().map(Exchange::take).unwrap_or_default().into_bytes()
    }

    /// Returns the report so far, for a request that is abandoned before its end.
    pub fn report(&mut self) -> String {
        write(&self.exchange().report)
    }

    fn exchange(&mut self) -> &mut Exchange {
        self.0.as_mut().expect("a refused request goes no further")
    }
}

/// Grows the memory once for the copies of a large body. The allocator would grow it 64 KB at a time, and each growth
/// can start a garbage collection in the host.
fn make_room_for(body: &[u8]) {
    let mut room = Vec::<u8>::new();
    _ = room.try_reserve_exact(body.len().saturating_mul(4));
    std::hint::black_box(room);
}

fn instruction(step: Step, exchange: &Exchange) -> String {
    let report = &exchange.report;
    write(&match step {
        Step::Send { is_probe, wait_ms } => Instruction::Send { is_probe, is_streamed: report.stream, wait_ms },
        Step::Done(failure) => {
            Instruction::Done { failure, report, known: Some(exchange.known()), items: exchange.stored_items() }
        }
    })
}

/// Replaces a Responses request's item references with the JSON that `recall` returns. `None` means no change.
#[wasm_bindgen(js_name = proxyRecall)]
pub fn proxy_recall(
    body: Vec<u8>,
    #[wasm_bindgen(unchecked_param_type = "(id: string) => string | undefined")] recall: &Function,
) -> Option<Vec<u8>> {
    let recall = |id: &str| recall.call1(&JsValue::UNDEFINED, &id.into()).ok()?.as_string();
    Some(with_references_resolved(body, recall)?.into_bytes())
}

/// An error's body, or with `is_event` the events that end a stream.
#[wasm_bindgen(js_name = proxyError)]
pub fn proxy_error(
    protocol: &str,
    status: u16,
    code: String,
    message: String,
    is_event: bool,
) -> Result<String, JsValue> {
    let (protocol, error) = (read_any::<Protocol>(&protocol.to_json())?, ApiError { status, code, message });
    Ok(if is_event { protocol.error_events(&error) } else { protocol.error_body(&error) })
}

/// Asks the backend for one of its own routes.
#[wasm_bindgen(js_name = proxyForward, unchecked_return_type = "Promise<Response>")]
pub fn proxy_forward(
    config: &str,
    route: &str,
    body: Option<Vec<u8>>,
    signal: AbortSignal,
    fetch: Option<Function>,
) -> Result<Promise, JsValue> {
    Ok(http::send(read_any::<Config>(config)?.request(route, body.map(decode)), signal, fetch))
}

/// Removes the credentials of `config` from `text`. Short ones are kept only if `is_error` is `false`.
#[wasm_bindgen(js_name = proxyRedact)]
pub fn proxy_redact(config: &str, text: &str, is_error: Option<bool>) -> Result<String, JsValue> {
    let config: Config = read_any(config)?;
    Ok(if is_error == Some(false) { config.redact_distinct(text) } else { config.redact(text) })
}

/// Why a forwarded request failed. Without a status, there was no response.
#[wasm_bindgen(js_name = proxyFailure)]
pub fn proxy_failure(
    config: &str,
    ending: &str,
    code: Option<String>,
    status: Option<u16>,
    body: &str,
) -> Result<String, JsValue> {
    let config: Config = read_any(config)?;
    let error = match (http::ending(ending, code), status) {
        (Ending::TimedOut, _) => config.timed_out(),
        (Ending::Complete, Some(status)) => config.refusal(status, body),
        (Ending::Failed(code), _) => config.unreachable(code.as_deref()),
        (Ending::Complete, None) => config.unreachable(None),
    };
    Ok(write(&Failure::of(error, false)))
}

/// For `count_tokens`: `{"Ok": the count to fall back on}` and the body to forward, or `{"Err": the failure}`.
#[wasm_bindgen(js_name = proxyCount, unchecked_return_type = "[string, Uint8Array?]")]
pub fn proxy_count(setup: &str, body: Vec<u8>) -> Result<Array, JsValue> {
    let Setup { settings, config, known, .. } = read_any(setup)?;
    let tree = read_body(body, Protocol::Messages);
    let count = write(&tree.as_ref().map(|tree| estimate_tokens(tree.root()))).into();
    let Ok(tree) = tree else { return Ok(Array::of1(&count)) };
    let model = model_for(tree.root(), &config, &settings).ok().flatten().or(known.model);
    let body = Object::default().with("model", model.or(tree.root().at("model").word()));
    let body = body.with_others(Some(tree.root()), &["model"]).to_json();
    Ok(Array::of2(&count, &Uint8Array::from(body.as_bytes())))
}
