//! Caches compiled schemas and sets of tools by their text. One that cannot be used gives a `TypeError`.

use std::cell::RefCell;
use std::sync::Arc;

use llmend::internals::cache;
use llmend::internals::json::{Lookup, Value, parse_strict};
use llmend::internals::rescue::Toolbox;
use llmend::internals::schema::{Recent, Schema, SchemaError};
use wasm_bindgen::prelude::*;

use super::{decode, type_error};

thread_local! {
    static NUMBERED: RefCell<Vec<Arc<Schema>>> = const { RefCell::new(Vec::new()) };
    static TOOLBOXES: Recent<String, Toolbox> = const { Recent::new(16) };
}

pub fn schema(json: Option<String>, is_guide: bool) -> Result<Arc<Schema>, JsValue> {
    cache::schema(json, is_guide).map_err(|SchemaError(why)| type_error(&why))
}

/// Compiles a schema and stores it under `number`, which is the next free one, or 0 to discard all the others.
/// `is_guide` means that the host validates, and the schema only guides repair.
#[wasm_bindgen(js_name = numberSchema)]
pub fn number_schema(number: usize, json: Vec<u8>, is_guide: bool) -> Result<(), JsValue> {
    let compiled = schema(Some(decode(json)), is_guide)?;
    NUMBERED.with_borrow_mut(|numbered| {
        numbered.truncate(number);
        numbered.push(compiled);
    });
    Ok(())
}

/// Returns the schema stored under `number`. With no number, it returns one that accepts everything.
pub fn numbered(number: Option<usize>) -> Result<Arc<Schema>, JsValue> {
    number.map_or_else(|| schema(None, false), |number| Ok(NUMBERED.with_borrow(|all| Arc::clone(&all[number]))))
}

/// `json` is a list of `{ name, schema?, isGuide }`.
pub fn toolbox(json: String) -> Result<Arc<Toolbox>, JsValue> {
    let tool = |spec: Value| {
        let parameters = spec.at("schema").map(|schema| schema.json().to_owned());
        cache::tool(spec.get("name").word().unwrap_or_default(), parameters, spec.get("isGuide").flag() == Some(true))
    };
    let build = |json: &String| match parse_strict(json) {
        Ok(specs) => specs.root().items().map(tool).collect::<Result<_, _>>().map(Toolbox::of),
        Err(error) => Err(SchemaError(format!("`tools` cannot be read: {}", error.problem))),
    };
    TOOLBOXES.with(|toolboxes| toolboxes.get(json, build)).map_err(|SchemaError(why)| type_error(&why))
}
