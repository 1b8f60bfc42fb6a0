//! JavaScript's own routines, which `llmend/lite` uses in place of Rust's.

use llmend::internals::borrowed::{self, Checker, Routines, Subject};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = RegExp)]
    fn compile(pattern: &str, flags: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = Number)]
    fn parse_double(number: &str) -> f64;
    #[wasm_bindgen(js_name = String)]
    fn shortest_form(double: f64) -> String;
    #[wasm_bindgen(js_name = String)]
    fn print(value: &JsValue) -> String;
    #[wasm_bindgen(js_name = BigInt)]
    fn big_integer(whole: f64) -> JsValue;
}

// These are in `js/wasm/validator`. `catch` turns an exception into an `Err`, so it never unwinds through Rust.
#[wasm_bindgen(raw_module = "#validator")]
extern "C" {
    fn prepare(schema: &str) -> JsValue;
    #[wasm_bindgen(catch)]
    fn accepts(
        schema: &JsValue,
        root: u32,
        read: &dyn Fn(u32) -> String,
        after: &dyn Fn(u32) -> u32,
        passes: &dyn Fn(u32, u32) -> bool,
    ) -> Result<bool, JsValue>;
    #[wasm_bindgen(catch)]
    fn violations(
        schema: &JsValue,
        root: u32,
        read: &dyn Fn(u32) -> String,
        after: &dyn Fn(u32) -> u32,
        passes: &dyn Fn(u32, u32) -> bool,
        budget: usize,
    ) -> Result<String, JsValue>;
}

/// A schema prepared by JavaScript. The instance's own table holds it, so it is freed along with the instance.
struct Prepared(JsValue);

impl Checker for Prepared {
    fn accepts(&self, subject: &Subject) -> bool {
        accepts(&self.0, subject.root, &subject.read, &subject.after, &subject.passes).unwrap_or(false)
    }

    fn violations(&self, subject: &Subject, budget: usize) -> Option<String> {
        violations(&self.0, subject.root, &subject.read, &subject.after, &subject.passes, budget).ok()
    }
}

pub fn lend() {
    borrowed::lend(Routines { parse_double, shortest_form, exact_digits, is_pattern, checker });
}

fn exact_digits(whole: f64) -> String {
    print(&big_integer(whole))
}

fn is_pattern(source: &str) -> bool {
    compile(source, "u").is_ok()
}

fn checker(schema: &str) -> Box<dyn Checker> {
    Box::new(Prepared(prepare(schema)))
}
