//! JavaScript's own routines, which `llmend/lite` uses in place of Rust's.

use js_sys::RegExp;
use llmend::internals::borrowed::{self, Routines};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = RegExp)]
    fn compile(pattern: &str, flags: &str) -> Result<RegExp, JsValue>;
    #[wasm_bindgen(js_name = Number)]
    fn parse_double(number: &str) -> f64;
    #[wasm_bindgen(js_name = String)]
    fn shortest_form(double: f64) -> String;
    #[wasm_bindgen(js_name = String)]
    fn print(value: &JsValue) -> String;
    #[wasm_bindgen(js_name = BigInt)]
    fn big_integer(whole: f64) -> JsValue;
}

pub fn lend() {
    borrowed::lend(Routines { parse_double, shortest_form, exact_digits, matches });
}

fn exact_digits(whole: f64) -> String {
    print(&big_integer(whole))
}

/// A pattern that does not compile matches.
fn matches(pattern: &str, text: &str) -> bool {
    compile(pattern, "u").or_else(|_| compile(pattern, "")).map_or(true, |pattern| pattern.test(text))
}
