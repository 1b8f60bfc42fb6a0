//! Compiled schemas and sets of tools, by their text.

use std::rc::Rc;

use serde::Deserialize;
use wasm_bindgen::JsValue;

use super::type_error;
use crate::rescue::{Tool, Toolbox};
use crate::schema::{Recent, Schema, SchemaError};

thread_local! {
    static ANY: Rc<Schema> = Rc::new(Schema::any());
    static SCHEMAS: Recent<(bool, String), Schema> = const { Recent::new(128) };
    static TOOLBOXES: Recent<String, Toolbox> = const { Recent::new(16) };
}

fn compiled(json: String, is_guide: bool) -> Result<Rc<Schema>, SchemaError> {
    SCHEMAS.with(|schemas| {
        schemas.get((is_guide, json), |(_, json)| if is_guide { Schema::guide(json) } else { Schema::new(json) })
    })
}

pub fn schema(json: Option<String>, is_guide: bool) -> Result<Rc<Schema>, JsValue> {
    json.map_or_else(|| Ok(ANY.with(Rc::clone)), |json| compiled(json, is_guide).map_err(|error| type_error(&error.0)))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolSpec {
    name: String,
    schema: Option<serde_json::Value>,
    is_guide: bool,
}

/// `json` is a list of [`ToolSpec`]s.
pub fn toolbox(json: String) -> Result<Rc<Toolbox>, JsValue> {
    let tool = |ToolSpec { name, schema, is_guide }| match schema
        .map(|schema| compiled(schema.to_string(), is_guide))
        .transpose()
    {
        Ok(parameters) => Ok(Tool::new(name, parameters)),
        Err(SchemaError(why)) => Err(type_error(&format!("the tool {name:?} cannot be used: {why}"))),
    };
    let build = |json: &String| {
        let specs: Vec<ToolSpec> =
            serde_json::from_str(json).map_err(|error| type_error(&format!("`tools` cannot be read: {error}")))?;
        specs.into_iter().map(tool).collect::<Result<_, _>>().map(Toolbox)
    };
    TOOLBOXES.with(|toolboxes| toolboxes.get(json, build))
}
