//! Builds a request's `Demand`. An agent sends the same schemas with every request, so the compiled ones are cached.

use std::convert::Infallible;
use std::sync::Arc;

use super::{Chat, ToolSpec};
use crate::json::{Lookup, Value};
use crate::reply::{Demand, Terms, ToolChoice};
use crate::rescue::{Tool, Toolbox};
use crate::schema::{Recent, Schema};

/// Larger schemas are compiled each time, so that the cache stays small.
const MAX_KEPT_BYTES: usize = 1024 * 1024;

thread_local! {
    static TOOLS: Recent<String, Toolbox> = const { Recent::new(16) };
    static FORMATS: Recent<String, Schema> = const { Recent::new(16) };
}

/// The error says what is wrong with the request.
pub fn demand_of(chat: &Chat) -> Result<Demand, &'static str> {
    let choice = chat.tool_choice.clone().unwrap_or_default();
    if chat.tools.iter().any(|tool| tool.name.is_empty()) {
        return Err("Each of `tools` has to be a function with a name.");
    }
    if matches!(&choice, ToolChoice::Named(name) if chat.tools.iter().all(|tool| tool.name != *name)) {
        return Err("`tool_choice` names a tool that is not among `tools`.");
    }
    if choice == ToolChoice::Required && chat.tools.is_empty() {
        return Err("`tool_choice` requires a call, and there is no tool that the backend can call.");
    }
    let tools = tools(if choice == ToolChoice::None { &[] } else { &chat.tools });
    let format = chat.json_format().map(format);
    Ok(Demand {
        tools,
        needs_call: matches!(choice, ToolChoice::Required | ToolChoice::Named(_)),
        needs_whole_answer: false,
        format,
        shows_prose: true,
        allows_parallel_calls: chat.setting("parallel_tool_calls").flag() != Some(false),
        terms: Terms { choice, wants_text_call: false, has_stop_strings: chat.stop().is_some() },
        own_schemas: Default::default(),
    })
}

fn kept<T>(recent: &Recent<String, T>, key: String, make: impl FnOnce() -> T) -> Arc<T> {
    if key.len() > MAX_KEPT_BYTES {
        return Arc::new(make());
    }
    let Ok(made) = recent.get(key, |_| Ok::<_, Infallible>(make()));
    made
}

fn tools(specs: &[ToolSpec]) -> Arc<Toolbox> {
    let tool = |spec: &ToolSpec| Tool::from_request(spec.name.clone(), spec.parameters.map(Value::json));
    let make = || Toolbox::of(specs.iter().map(tool).collect());
    let key = specs.iter().flat_map(|spec| [&*spec.name, "\0", spec.parameters.map_or("", Value::json), "\0"]);
    TOOLS.with(|recent| kept(recent, key.collect(), make))
}

/// The schema for a JSON format. If the request gave none, any object will do.
fn format(schema: Option<Value>) -> Arc<Schema> {
    let json = schema.map_or(r#"{"type":"object"}"#, Value::json);
    FORMATS.with(|recent| kept(recent, json.to_owned(), || Schema::from_request(json)))
}
