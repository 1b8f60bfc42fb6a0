//! A request's schemas, compiled. An agent sends the same ones with every request, so they are kept.

use std::convert::Infallible;
use std::sync::Arc;

use crate::chat::ToolSpec;
use crate::json::Value;
use crate::rescue::{Tool, Toolbox};
use crate::schema::{Recent, Schema};

/// Larger ones are compiled each time, so that what is kept stays small.
const MAX_KEPT_BYTES: usize = 1024 * 1024;

pub struct Tools {
    pub toolbox: Arc<Toolbox>,
    /// Those whose schema only guides repair.
    pub unchecked: Vec<String>,
}

thread_local! {
    static TOOLS: Recent<String, Tools> = const { Recent::new(16) };
    static FORMATS: Recent<String, Schema> = const { Recent::new(16) };
}

fn kept<T>(recent: &Recent<String, T>, key: String, make: impl FnOnce() -> T) -> Arc<T> {
    if key.len() > MAX_KEPT_BYTES {
        return Arc::new(make());
    }
    let Ok(made) = recent.get(key, |_| Ok::<_, Infallible>(make()));
    made
}

/// One schema that the validator cannot use, such as with a remote `$ref`, should not take a whole agent down.
fn lenient(json: &str) -> Schema {
    Schema::new(json).or_else(|_| Schema::guide(json)).unwrap_or_else(|_| Schema::any())
}

pub fn tools(specs: &[ToolSpec]) -> Arc<Tools> {
    let make = || {
        let mut unchecked = Vec::new();
        let tool = |spec: &ToolSpec| {
            let schema = spec.parameters.map(|schema| Arc::new(lenient(schema.json())));
            unchecked.extend(schema.as_ref().is_some_and(|schema| !schema.validates()).then(|| spec.name.clone()));
            Tool::new(spec.name.clone(), schema)
        };
        Tools { toolbox: Arc::new(Toolbox(specs.iter().map(tool).collect())), unchecked }
    };
    let key = specs.iter().flat_map(|spec| [&*spec.name, "\0", spec.parameters.map_or("", Value::json), "\0"]);
    TOOLS.with(|recent| kept(recent, key.collect(), make))
}

/// Without a schema, the reply has to be an object.
pub fn format(schema: Option<Value>) -> Arc<Schema> {
    let json = schema.map_or(r#"{"type":"object"}"#, Value::json);
    FORMATS.with(|recent| kept(recent, json.to_owned(), || lenient(json)))
}
