//! The functions that JavaScript calls. The host may replace the instance between any two calls.
//! Streams, model calls, workflow runs and proxy exchanges are objects, which stay with the instance that made them.

#[cfg(feature = "backends")]
mod client;
mod compiled;
mod guardrails;
#[cfg(feature = "backends")]
mod http;
#[cfg(not(feature = "full"))]
mod lent;
#[cfg(feature = "backends")]
mod middleware;
mod offsets;
#[cfg(feature = "backends")]
mod proxy;
#[cfg(feature = "backends")]
mod record;
mod repair;
mod rescue;
#[cfg(feature = "backends")]
mod runner;
mod stream;
#[cfg(all(test, feature = "backends"))]
mod typescript;

use llmend::internals::json::from_json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

/// `talc` is quicker and smaller than the standard library's allocator.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    #[cfg(not(feature = "full"))]
    lent::lend();
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|_| unreachable!("TextEncoder writes UTF-8"))
}

fn type_error(message: &str) -> JsValue {
    js_sys::TypeError::new(message).into()
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T, JsValue> {
    from_json(json).map_err(|error| type_error(&error.0))
}

/// Like `read`, but returns the default value if there is no JSON.
fn read_optional<T: DeserializeOwned + Default>(json: Option<String>) -> Result<T, JsValue> {
    json.map_or_else(|| Ok(T::default()), |json| read(&json))
}

/// Like `read`, but uses `serde_json`, for types that have floats or are tagged or flattened.
#[cfg(feature = "backends")]
fn read_any<'a, T: serde::Deserialize<'a>>(json: &'a str) -> Result<T, JsValue> {
    serde_json::from_str(json).map_err(|error| type_error(&error.to_string()))
}

fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| unreachable!("every key is a string"))
}
