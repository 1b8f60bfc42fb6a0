//! What JavaScript calls. Every function stands alone, so the host can swap in a fresh instance between any two calls.
//! A stream, a model call, a workflow's run and a proxy's exchange are objects, which stay with the instance that made them.

mod cache;
mod client;
mod guardrails;
mod http;
mod offsets;
mod proxy;
mod repair;
mod rescue;
mod runner;
mod stream;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("TextEncoder writes UTF-8")
}

fn type_error(message: &str) -> JsValue {
    js_sys::TypeError::new(message).into()
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    serde_wasm_bindgen::from_value(value).map_err(|error| type_error(&error.to_string()))
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, JsValue> {
    serde_json::from_str(json).map_err(|error| type_error(&error.to_string()))
}

fn write(reply: &impl Serialize) -> String {
    serde_json::to_string(reply).expect("every key is a string")
}
