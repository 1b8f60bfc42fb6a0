//! A cache of recently compiled schemas, keyed by their JSON text.

use std::sync::Arc;

use crate::json::quoted;
use crate::rescue::Tool;
use crate::schema::{Recent, Schema, SchemaError};

thread_local! {
    static ANY: Arc<Schema> = Arc::new(Schema::any());
    static SCHEMAS: Recent<(bool, String), Schema> = const { Recent::new(128) };
}

pub fn schema(json: Option<String>, is_guide: bool) -> Result<Arc<Schema>, SchemaError> {
    let Some(json) = json else { return Ok(ANY.with(Arc::clone)) };
    SCHEMAS.with(|schemas| {
        schemas.get((is_guide, json), |(_, json)| if is_guide { Schema::guide(json) } else { Schema::new(json) })
    })
}

pub fn tool(name: String, parameters: Option<String>, is_guide: bool) -> Result<Tool, SchemaError> {
    match schema(parameters, is_guide) {
        Ok(parameters) => Ok(Tool::new(name, Some(parameters))),
        Err(SchemaError(why)) => Err(SchemaError(format!("the tool {} cannot be used: {why}", quoted(&name)))),
    }
}
