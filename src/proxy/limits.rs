//! Limits on the size of one request. The proxy processes requests on one thread, so a huge one would hold up the
//! others. Real agents send far less than these limits.

use super::Failure;
use crate::json::{Kind, Lookup, Value};

const MAX_TOOLS: usize = 5000;
const MAX_TURNS: usize = 50_000;
/// This limit and the next apply to each tool and each JSON format. Objects have the lower one because an object is
/// nearly always a subschema, which costs several times as much to compile as an `enum` value.
const MAX_SCHEMA_OBJECTS: usize = 8000;
const MAX_SCHEMA_VALUES: usize = 50_000;

/// The members that may hold a JSON format, in any protocol.
const FORMATS: [&str; 7] =
    ["response_format", "json_schema", "guided_json", "structured_outputs", "output_config", "output_format", "text"];

/// Checks `request` as the client wrote it, before any conversion, so it may be in any of the protocols.
pub fn check_limits(request: Value) -> Result<(), Failure> {
    let turns = ["messages", "input"].into_iter().filter_map(|key| request.at(key)).map(Value::len).sum();
    at_most(MAX_TURNS, turns, "The request has", "turns")?;
    // In the Responses API, an entry of `tools` may be a namespace with its own list of tools. Count those instead.
    let tools = || {
        let listed = request.at("tools").items();
        listed.flat_map(|tool| {
            tool.at("tools").items().chain(tool.at("tools").of_kind(Kind::Array).is_none().then_some(tool))
        })
    };
    at_most(MAX_TOOLS, tools().count(), "The request has", "tools")?;
    tools().try_for_each(|tool| check_size(tool, "One of `tools` has"))?;
    FORMATS.iter().filter_map(|key| request.at(key)).try_for_each(|format| check_size(format, "The JSON format has"))
}

fn check_size(definition: Value, subject: &str) -> Result<(), Failure> {
    let (mut objects, mut values, mut unread) = (0, 0, vec![definition]);
    while let Some(value) = unread.pop() {
        objects += usize::from(value.kind() == Kind::Object);
        values += value.len();
        unread.extend(value.children().filter(|child| child.is_container()));
    }
    at_most(MAX_SCHEMA_OBJECTS, objects, subject, "JSON objects")?;
    at_most(MAX_SCHEMA_VALUES, values, subject, "JSON values")
}

fn at_most(limit: usize, count: usize, subject: &str, unit: &str) -> Result<(), Failure> {
    match count <= limit {
        true => Ok(()),
        false => Err(Failure::bad_request(format!("{subject} {count} {unit}, and the proxy's limit is {limit}."))),
    }
}
