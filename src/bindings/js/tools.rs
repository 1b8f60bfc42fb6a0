//! Compiled sets of tools, by their text.

use std::rc::Rc;

use super::cache;
use crate::json::{Lookup, Value, parse_strict};
use crate::rescue::Toolbox;
use crate::schema::{Recent, SchemaError};

thread_local! {
    static TOOLBOXES: Recent<String, Toolbox> = const { Recent::new(16) };
}

/// `json` is a list of `{ name, schema?, isGuide }`.
pub fn toolbox(json: String) -> Result<Rc<Toolbox>, SchemaError> {
    let tool = |spec: Value| {
        let parameters = spec.at("schema").map(|schema| schema.json().to_owned());
        cache::tool(spec.get("name").word().unwrap_or_default(), parameters, spec.get("isGuide").flag() == Some(true))
    };
    let build = |json: &String| match parse_strict(json) {
        Ok(specs) => specs.root().items().map(tool).collect::<Result<_, _>>().map(Toolbox),
        Err(error) => Err(SchemaError(format!("`tools` cannot be read: {}", error.problem))),
    };
    TOOLBOXES.with(|toolboxes| toolboxes.get(json, build))
}
