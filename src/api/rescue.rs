use std::collections::HashSet;

use serde::de::DeserializeOwned;

use super::repair::{Error, deserialize};
use crate::json::quoted;
use crate::repair::Output;
use crate::rescue::{Call, Refusal, Rejection, Rescue, RescueOptions, Toolbox};
use crate::schema::SchemaError;

/// Finds the tool calls that a model wrote as text, in any dialect, and fits their arguments to `tools`.
///
/// ```
/// let tools = llmend::Toolbox::new([("wait", r#"{"properties": {"seconds": {"type": "integer"}}}"#)])?;
/// let found = llmend::rescue("<function=wait><parameter=seconds>5</parameter></function>", &tools, &Default::default());
/// assert_eq!(found.calls()[0].arguments::<serde_json::Value>()?["seconds"], 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn rescue(text: &str, tools: &Toolbox, options: &RescueOptions) -> Rescue {
    let options = RescueOptions { output: Output::Text, lists_mentions: true, ..options.clone() };
    let found = crate::rescue::rescue(text, tools, &options);
    // Text past the limit was not read, and must not be lost.
    let is_unread = found.rejected().iter().any(|rejection| rejection.reason == Refusal::TooLarge);
    if is_unread { Rescue { content: text.to_owned(), ..found } } else { found }
}

impl Toolbox {
    /// Takes each tool's name and the JSON Schema of its arguments, as text or as a `serde_json::Value`.
    pub fn new(tools: impl IntoIterator<Item = (impl Into<String>, impl ToString)>) -> Result<Self, SchemaError> {
        let (mut compiled, mut names) = (Vec::new(), HashSet::new());
        for (name, parameters) in tools {
            let name: String = name.into();
            if name.is_empty() || !names.insert(name.clone()) {
                let why = format!("each of `tools` needs a name of its own, and {} is none", quoted(&name));
                return Err(SchemaError(why));
            }
            compiled.push(crate::cache::tool(name, Some(parameters.to_string()), false)?);
        }
        Ok(Self::of(compiled))
    }
}

impl Call {
    /// Deserialises the arguments. Any that `T` cannot hold are a [`SchemaMismatch`](super::Reason::SchemaMismatch).
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, Error> {
        deserialize(&self.args, false)
    }
}

error_from_message!(Rejection, message);
error_from_message!(SchemaError, 0);
