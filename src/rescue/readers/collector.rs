//! The calls in one parsed JSON value: what each key of an envelope is, and whether the whole is a call or only data.

use super::Context;
use super::json_body::body_of;
use crate::json::{Excerpts, Kind, Lookup, Member, Parsed, Value};
use crate::repair::Edit;
use crate::rescue::Tool;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::{Body, RawCall};

pub const NAME_KEYS: [&str; 6] = ["name", "tool", "tool_name", "function", "function_name", "action"];
pub const ARGUMENT_KEYS: [&str; 7] =
    ["arguments", "args", "parameters", "input", "action_input", "tool_input", "params"];
pub const WRAPPER_KEYS: [&str; 4] = ["tool_calls", "function", "function_call", "tool_call"];
pub const ID_KEYS: [&str; 3] = ["id", "tool_call_id", "call_id"];
pub const NOISE_KEYS: [&str; 6] = ["type", "index", "thought", "reasoning", "reason", "description"];
/// A call with one of these is the record of one that has run.
const RESULT_KEYS: [&str; 5] = ["result", "output", "response", "content", "status"];
/// How prompts tell a model to answer without a tool.
const NO_TOOL: [&str; 3] = ["directly-answer", "directly_answer", "Final Answer"];

const CALL_TYPES: [&str; 5] = ["function", "function_call", "tool", "tool_call", "tool_use"];
const OUTSIDE: &str = "it has arguments outside its arguments object";

pub struct Collected {
    pub calls: Vec<RawCall>,
    /// It held a definition or a final answer, so having no call is no fault.
    pub is_excused: bool,
}

pub fn collect(parsed: &Parsed, cursor: Cursor, context: Context) -> Collected {
    let excerpts = Excerpts::new(parsed);
    let mut collector =
        Collector { cursor, context, parsed, excerpts, calls: Vec::new(), fixes_told: 0, is_excused: false };
    collector.collect(parsed.tree.root(), 0);
    let Collector { mut calls, fixes_told, is_excused, .. } = collector;
    if let Some(last) = calls.last_mut() {
        last.edits.extend(edits(parsed, fixes_told..parsed.fixes.len()));
    }
    Collected { calls, is_excused }
}

/// Closers that the envelope lacks are reported as forgotten and not as a cut, because the arguments are whole.
fn edits<'p>(parsed: &'p Parsed, fixes: std::ops::Range<usize>) -> impl Iterator<Item = Edit> + 'p {
    parsed.fixes[fixes].iter().map(|fix| Edit::of_fix(fix.tag.uncut(), fix.span(), parsed.fixes.replacement(fix)))
}

struct Collector<'p> {
    cursor: Cursor<'p>,
    context: Context,
    parsed: &'p Parsed<'p>,
    excerpts: Excerpts<'p>,
    calls: Vec<RawCall>,
    /// How many fixes already belong to a call.
    fixes_told: usize,
    is_excused: bool,
}

fn with_key<'t>(object: Value<'t>, keys: &'static [&str]) -> impl Iterator<Item = Member<'t>> {
    object.written_members().filter(|member| keys.contains(&&*member.key.text()))
}

fn string_under(object: Value, keys: &'static [&str]) -> Option<String> {
    let mut strings =
        with_key(object, keys).filter(|member| member.value.kind() == Kind::String && !member.value.is_cut());
    strings.next().map(|member| member.value.characters().into_owned())
}

impl Collector<'_> {
    fn collect(&mut self, value: Value, depth: usize) {
        let before = self.calls.len();
        if value.kind() == Kind::Array && depth < 3 {
            let mut stray = None;
            for element in value.children() {
                let known = (self.calls.len(), std::mem::take(&mut self.is_excused));
                self.collect(element, depth + 1);
                stray = stray.or((self.calls.len() == known.0 && !self.is_excused).then_some(element));
                self.is_excused |= known.1;
            }
            // In a list of calls, an item that is no call counts as a broken one.
            if let Some(stray) = stray.filter(|_| self.calls.len() > before) {
                let body =
                    if stray.is_cut() { Body::Cut } else { Body::Malformed("it lacks a name or arguments".to_owned()) };
                self.calls.push(RawCall::new(self.context.dialect, self.excerpts.source_span(stray), None, body));
            }
        } else if value.kind() == Kind::Object && depth < 4 {
            let containers = |keys| with_key(value, keys).filter(|member| member.value.is_container());
            let mut wrappers = containers(&WRAPPER_KEYS).filter(|member| !member.value.is_empty());
            match wrappers.next().or_else(|| containers(&WRAPPER_KEYS).next()) {
                Some(wrapper) => self.collect(wrapper.value, depth + 1),
                None => self.envelope(value),
            }
            // {"function": {"name": "note"}, "arguments": {..}}
            let is_wrapper = containers(&WRAPPER_KEYS).next().is_some();
            let has_more = wrappers.chain(containers(&ARGUMENT_KEYS)).any(|member| !member.value.is_empty());
            if let (true, [.., last]) = (is_wrapper && has_more, &mut self.calls[before..]) {
                last.body = Body::Malformed("it has a call or arguments beside its wrapper".to_owned());
            }
            if let [only] = &mut self.calls[before..] {
                let tool = only.name.as_deref().and_then(|name| self.cursor.tools.find(name)).filter(|_| is_wrapper);
                let is_argument = |key: &str| !is_usual(key) && tool.is_some_and(|tool| tool.declares(key));
                let mut keys = value.members().map(|member| member.key.text());
                if keys.any(|key| is_argument(&key) && !RESULT_KEYS.contains(&&*key)) {
                    only.body = Body::Malformed(OUTSIDE.to_owned());
                }
                only.id = only.id.take().or_else(|| string_under(value, &ID_KEYS));
            }
        }
    }

    fn envelope(&mut self, object: Value) {
        let Some(name) = string_under(object, &NAME_KEYS) else { return };
        let tool = self.cursor.tools.find(&name);
        let arguments: Vec<_> = with_key(object, &ARGUMENT_KEYS).collect();
        let declares = |key: &str| tool.is_some_and(|tool| tool.declares(key));
        if (tool.is_none() && NO_TOOL.contains(&&*name)) || is_definition(object, &arguments, declares("properties")) {
            self.is_excused = true;
            return;
        }
        let others: Vec<_> = object.members().map(|member| member.key.text()).filter(|key| !is_usual(key)).collect();
        let is_record = tool.is_none() || others.iter().any(|key| RESULT_KEYS.contains(&&**key) && !declares(key));
        let may_be_cut_call = object.is_cut()
            && tool.is_some()
            && others.is_empty()
            && object.len() == 1
            && self.cursor.moved_to(self.context.start).starts_line();
        let given = arguments.first().map(|member| member.value);
        // {"name": "my-app", "args": ["--port", "80"]}
        let is_other_data = tool.is_none() && given.is_some_and(|given| !given.json().contains('{'));
        let is_data = (arguments.is_empty() && !may_be_cut_call) || (is_record && !others.is_empty()) || is_other_data;
        if is_data && !self.context.is_marked {
            return;
        }
        let has_stray = others.iter().any(|key| arguments.is_empty() || declares(key))
            || tool.is_some_and(|tool| {
                object.members().any(|member| is_usual(&member.key.text()) && is_misplaced(member, &name, tool, given))
            });
        let has_second_name = with_key(object, &NAME_KEYS).any(|member| member.key.is_overridden());
        let body = match arguments[..] {
            [] if object.is_cut() => Body::Cut,
            _ if has_second_name || arguments.len() > 1 => {
                Body::Malformed("it has more than one name or set of arguments".to_owned())
            }
            _ if has_stray => Body::Malformed(OUTSIDE.to_owned()),
            [member] => body_of(self.excerpts.take(member.value)),
            _ => Body::Empty,
        };
        let mut call = RawCall::new(self.context.dialect, self.excerpts.source_span(object), Some(&name), body);
        if let [member] = arguments[..] {
            let own = self.excerpts.fixes_in(member.value);
            call.edits.extend(edits(self.parsed, self.fixes_told..own.start));
            self.fixes_told = own.end;
        }
        self.calls.push(call);
    }
}

/// A tool's definition, echoed: its parameters are a schema, and not values.
fn is_definition(object: Value, arguments: &[Member], takes_schemas: bool) -> bool {
    let is_described = object.get("description").is_some();
    let [member] = arguments else { return is_described };
    let is_schema = member.value.get("type").is_some_and(|name| name.json() == "\"object\"")
        && (is_described || (!takes_schemas && member.value.get("properties").is_some()));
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

/// Whether a member with one of the usual keys is rather an argument: `{"name": "delete", "id": "42"}`.
fn is_misplaced(member: Member, name: &str, tool: &Tool, arguments: Option<Value>) -> bool {
    let key = member.key.text();
    let is_the_envelopes = match &*key {
        key if ARGUMENT_KEYS.contains(&key) => true,
        key if NAME_KEYS.contains(&key) => member.value.is(name),
        "type" => CALL_TYPES.iter().any(|kind| member.value.is(kind)),
        // Beside no other argument, an id may be the only one.
        key if ID_KEYS.contains(&key) => arguments
            .is_some_and(|it| !matches!(it.json(), "{}" | "\"{}\"") || member.value.json().starts_with("\"call")),
        key => arguments.is_some() && key == "index",
    };
    let holds_key =
        |it: Value| if it.kind() == Kind::String { it.json().contains(&*key) } else { it.get(&key).is_some() };
    let is_given_inside = || arguments.is_some_and(holds_key);
    !is_the_envelopes && tool.declares(&key) && !is_given_inside()
}
