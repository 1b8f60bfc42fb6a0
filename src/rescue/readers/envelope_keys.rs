//! What each key of a JSON envelope is for.

use crate::json::{Kind, Lookup, Member, Value};
use crate::rescue::Tool;

pub const NAME_KEYS: [&str; 10] = [
    "name",
    "tool",
    "tool_name",
    "function",
    "function_name",
    "action",
    "func",
    "func_name",
    "api_name",
    "recipient_name",
];
pub const ARGUMENT_KEYS: [&str; 10] = [
    "arguments",
    "args",
    "parameters",
    "input",
    "action_input",
    "tool_input",
    "params",
    "kwargs",
    "tool_args",
    "function_args",
];
pub const WRAPPER_KEYS: [&str; 7] =
    ["tool_calls", "function", "function_call", "tool_call", "function_calls", "tool_uses", "tool_use"];
pub const ID_KEYS: [&str; 3] = ["id", "tool_call_id", "call_id"];
/// Keys that models add to an envelope, and that can be ignored because they mean nothing to the tool.
pub const NOISE_KEYS: [&str; 12] = [
    "type",
    "index",
    "thought",
    "thoughts",
    "thinking",
    "reasoning",
    "reason",
    "rationale",
    "explanation",
    "description",
    "confidence",
    "role",
];
/// An envelope with one of these keys describes a call that has already run.
pub const RESULT_KEYS: [&str; 5] = ["result", "output", "response", "content", "status"];
/// Keys that hold the model's words to the user, next to a wrapper of calls.
const SPEECH_KEYS: [&str; 5] = ["content", "message", "response", "text", "plan"];
const CALL_TYPES: [&str; 5] = ["function", "function_call", "tool", "tool_call", "tool_use"];

pub fn with_key<'t>(object: Value<'t>, keys: &'static [&str]) -> impl Iterator<Item = Member<'t>> {
    object.written_members().filter(|member| keys.contains(&&*member.key.text()))
}

pub fn string_under(object: Value, keys: &'static [&str]) -> Option<String> {
    let mut strings =
        with_key(object, keys).filter(|member| member.value.kind() == Kind::String && !member.value.is_cut());
    strings.next().map(|member| member.value.characters().into_owned())
}

/// Whether the model has echoed a tool's definition, whose `parameters` are a schema and not values.
pub fn is_definition(object: Value, arguments: &[Member], takes_schemas: impl Fn() -> bool) -> bool {
    let is_described = object.get("description").is_some();
    let [member] = arguments else { return is_described };
    let is_schema = member.value.get("type").is_some_and(|name| name.json() == "\"object\"")
        && (is_described || (member.value.get("properties").is_some() && !takes_schemas()));
    let lists_types = || {
        member.value.kind() == Kind::Object
            && member.value.members().all(|parameter| parameter.value.get("type").is_some())
    };
    member.key.text() == "parameters" && (is_schema || (is_described && lists_types()))
}

/// Whether envelopes are known to have `key`.
pub fn is_usual(key: &str) -> bool {
    [&NAME_KEYS[..], &ARGUMENT_KEYS, &ID_KEYS, &NOISE_KEYS].iter().any(|keys| keys.contains(&key))
}

/// Whether an envelope, or a wrapper of envelopes, is known to have `key`.
pub fn is_envelope_key(key: &str) -> bool {
    is_usual(key) || WRAPPER_KEYS.contains(&key)
}

/// Whether a member with a usual envelope key is really one of the tool's arguments: `id` in
/// `{"name": "delete", "id": "42"}`.
pub fn is_misplaced(member: Member, name: &str, tool: &Tool, arguments: Option<Value>) -> bool {
    let key = member.key.text();
    let is_the_envelopes = match &*key {
        key if ARGUMENT_KEYS.contains(&key) => true,
        key if NAME_KEYS.contains(&key) => member.value.is(name),
        "type" => CALL_TYPES.iter().any(|kind| member.value.is(kind)),
        // If there are no other arguments, the id may be the tool's only one, unless it looks like "call_1".
        key if ID_KEYS.contains(&key) => arguments
            .is_some_and(|it| !matches!(it.json(), "{}" | "\"{}\"") || member.value.json().starts_with("\"call")),
        key => arguments.is_some() && key == "index",
    };
    let holds_key =
        |it: Value| if it.kind() == Kind::String { it.json().contains(&*key) } else { it.get(&key).is_some() };
    let is_given_inside = || arguments.is_some_and(holds_key);
    !is_the_envelopes && tool.declares(&key) && !is_given_inside()
}

/// Whether ignoring this member of an envelope or its wrapper could change what the tool does, as with
/// `"simulate": true`.
pub fn says_more(member: Member, is_wrapper: bool) -> bool {
    let key = member.key.text();
    let is_known = is_envelope_key(&key) || (is_wrapper && SPEECH_KEYS.contains(&&*key));
    !is_known && !matches!(member.value.json(), "null" | "\"\"" | "[]" | "{}")
}
