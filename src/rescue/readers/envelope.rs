//! JSON that names its tool: `{"name": "note", "arguments": {"text": "hi"}}`, and the wrappers round that.

use std::ops::Range;

use super::json_body::{self, TWO_SETS, body_of, has_stray_argument, may_hide_cut};
use super::{Context, Read, is_code_tag};
use crate::json::{Excerpts, Fix, Kind, Member, Parsed, Peek, Value, parse_object};
use crate::repair::Edit;
use crate::rescue::Tool;
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::piece::{Body, RawCall};

const NAME_KEYS: [&str; 6] = ["name", "tool", "tool_name", "function", "function_name", "action"];
const ARGUMENT_KEYS: [&str; 7] = ["arguments", "args", "parameters", "input", "action_input", "tool_input", "params"];
const WRAPPER_KEYS: [&str; 4] = ["tool_calls", "function", "function_call", "tool_call"];
const ID_KEYS: [&str; 3] = ["id", "tool_call_id", "call_id"];
const NOISE_KEYS: [&str; 6] = ["type", "index", "thought", "reasoning", "reason", "description"];
/// A call with one of these is the record of one that has run.
const RESULT_KEYS: [&str; 5] = ["result", "output", "response", "content", "status"];
/// How prompts tell a model to answer without a tool.
const NO_TOOL: [&str; 3] = ["directly-answer", "directly_answer", "Final Answer"];

/// Reads the value that opens with `bracket`, and any envelopes that follow it directly.
pub fn read(mut cursor: Cursor, mut context: Context, bracket: u8) -> Peek<Read> {
    let is_fenced = cursor.fence()?.is_some_and(|tag| !is_code_tag(tag));
    cursor.skip_blanks()?;
    if cursor.peek()? != Some(bracket) || !opens_data(cursor, context)? {
        return Ok(Read::Nothing);
    }
    let (mut calls, mut end) = (Vec::new(), cursor.at);
    loop {
        match read_value(cursor, context)? {
            Read::Calls(more, more_end) => {
                calls.extend(more);
                end = more_end;
            }
            other if calls.is_empty() => return Ok(other),
            _ => break,
        }
        cursor = cursor.moved_to(end);
        if let (true, Some(last)) = (has_stray_argument(cursor)?, calls.last_mut()) {
            last.body = Body::Malformed(TWO_SETS.to_owned());
        }
        cursor.take_while(usize::MAX, |c| c.is_whitespace() || matches!(c, ';' | ',' | '}'))?;
        if cursor.sees_any(&["...", "…"])? && (context.is_marked || cursor.text()[end..cursor.at].contains(',')) {
            calls.push(RawCall::new(context.dialect, cursor.at..cursor.at, None, left_out()));
        }
        if cursor.peek()? != Some(b'{') || !opens_data(cursor, context)? {
            break;
        }
        context.start = cursor.at;
    }
    if is_fenced && cursor.eat("```")? {
        end = cursor.at;
    }
    Ok(Read::Calls(calls, end))
}

/// Ollama hands on `{"tool": "note", "args": {..}}` whole, as the arguments of `note`. This is the span of the real ones.
pub fn enveloped_arguments(arguments: &str, tool: &Tool) -> Option<Range<usize>> {
    let tree = parse_object(arguments)?;
    let find = |keys: &[&str]| {
        let mut members = tree.root().members();
        members.find(|member| keys.contains(&&*member.key.text()) && !tool.declares(&member.key.text()))
    };
    let (name, inner) = (find(&NAME_KEYS)?.value, find(&ARGUMENT_KEYS)?.value);
    let names_tool = name.kind() == Kind::String && name.text() == tool.name;
    let start = arguments.find(inner.json())?;
    (tree.root().len() == 2 && names_tool && inner.kind() == Kind::Object).then(|| start..start + inner.json().len())
}

/// For the start of a long value: its first key is one that may come before an envelope's name.
pub fn may_name_its_tool_later(start: &str) -> bool {
    let after_brace = start.split_once('{').map_or("", |(_, rest)| rest);
    let key = after_brace.split(':').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
    ARGUMENT_KEYS.contains(&key)
        || WRAPPER_KEYS.contains(&key)
        || (NOISE_KEYS.contains(&key) && !matches!(key, "type" | "index"))
}

fn left_out() -> Body {
    Body::Malformed("an ellipsis stands for something that was left out".to_owned())
}

/// Braces are common in prose and code, so parsing starts only where a quote or an envelope's key follows.
fn opens_data(mut cursor: Cursor, context: Context) -> Peek<bool> {
    // As in [{{
    for _ in 0..3 {
        cursor.eat_any(&["{", "["])?;
        cursor.take_while(MAX_NAME, char::is_whitespace)?;
    }
    if context.is_marked && cursor.is_at_end()? {
        return Ok(true);
    }
    let is_object = cursor.text()[..cursor.at].trim_end().ends_with('{');
    if cursor.sees_any(&["\"", "'", "“", "\\\"", "//", "/*"])? {
        return Ok(is_object || !context.is_marked);
    }
    let key = cursor.name()?;
    let is_known =
        [&NAME_KEYS[..], &ARGUMENT_KEYS, &WRAPPER_KEYS, &ID_KEYS, &["type"]].iter().any(|keys| keys.contains(&key));
    Ok(is_object && (context.is_marked || is_known))
}

fn read_value(cursor: Cursor, mut context: Context) -> Peek<Read> {
    let parsed = match json_body::parse(cursor)? {
        Ok(parsed) => parsed,
        Err(failure) if context.is_marked || mentions_envelope_keys(&cursor.text()[cursor.at..failure.reach]) => {
            return context.unreadable(cursor.moved_to(failure.reach), None, failure.why());
        }
        Err(failure) => return Ok(Read::Prose(failure.reach.max(cursor.at + 1))),
    };
    let end = parsed.span.end;
    if !context.is_marked && cursor.moved_to(end).after_blanks()?.sees("</tool_call>")? {
        (context.is_marked, context.dialect) = (true, "hermes");
    }
    let root = parsed.tree.root();
    let mut collector = Collector {
        cursor,
        context,
        parsed: &parsed,
        excerpts: Excerpts::new(&parsed),
        calls: Vec::new(),
        fixes_told: 0,
        is_excused: false,
    };
    collector.collect(root, context.is_marked, 0);
    let Collector { mut calls, fixes_told, is_excused, .. } = collector;
    if let Some(last) = calls.last_mut() {
        last.edits.extend(edits(&parsed, fixes_told..parsed.fixes.len()));
    } else if is_excused || !context.is_marked || (root.is_empty() && parsed.fixes.is_empty()) {
        return Ok(Read::Prose(end));
    }
    let is_cut = parsed.has_fix(Fix::CutMember) || parsed.has_fix(Fix::CutString) || may_hide_cut(&parsed, cursor)?;
    let fault = match calls.iter().all(RawCall::is_complete) {
        true if is_cut || (calls.is_empty() && root.is_cut()) => Some(Body::Cut),
        true if parsed.has_fix(Fix::Ellipsis) => Some(left_out()),
        true if calls.is_empty() => Some(Body::Malformed("it names no tool".to_owned())),
        _ => None,
    };
    match (fault, &mut calls[..]) {
        (Some(fault), [only]) if root.kind() == Kind::Object => only.body = fault,
        (Some(fault), _) => calls.push(context.call(end, None, fault)),
        (None, _) => {}
    }
    calls[0].span.start = context.start;
    Ok(Read::Calls(calls, end))
}

fn mentions_envelope_keys(text: &str) -> bool {
    let is_key = |key: &&str| {
        text.match_indices(key).any(|(at, _)| text[at + key.len()..].trim_start_matches(['"', '\'']).starts_with(':'))
    };
    NAME_KEYS.iter().any(is_key) && ARGUMENT_KEYS.iter().any(is_key)
}

/// With its arguments closed, an envelope that lacks its own closers has lost nothing.
fn edits<'p>(parsed: &'p Parsed, fixes: std::ops::Range<usize>) -> impl Iterator<Item = Edit> + 'p {
    parsed.fixes[fixes].iter().map(|fix| {
        let tag = match fix.tag {
            Fix::CutObject => Fix::MissingBrace,
            Fix::CutArray => Fix::MissingBracket,
            tag => tag,
        };
        Edit::of_fix(tag, fix.span(), parsed.fixes.replacement(fix))
    })
}

struct Collector<'p> {
    cursor: Cursor<'p>,
    context: Context,
    parsed: &'p Parsed<'p>,
    excerpts: Excerpts<'p>,
    calls: Vec<RawCall>,
    /// How many fixes already belong to a call.
    fixes_told: usize,
    /// It held a definition or a final answer, so having no call is no fault.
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
    fn collect(&mut self, value: Value, is_marked: bool, depth: usize) {
        let before = self.calls.len();
        if value.kind() == Kind::Array && depth < 3 {
            let mut stray = None;
            for element in value.children() {
                let known = (self.calls.len(), std::mem::take(&mut self.is_excused));
                self.collect(element, is_marked, depth + 1);
                stray = stray.or((self.calls.len() == known.0 && !self.is_excused).then_some(element));
                self.is_excused |= known.1;
            }
            // Among calls, whatever is no call is one that went wrong.
            if let Some(stray) = stray.filter(|_| self.calls.len() > before) {
                let body =
                    if stray.is_cut() { Body::Cut } else { Body::Malformed("it lacks a name or arguments".to_owned()) };
                self.calls.push(RawCall::new(self.context.dialect, self.excerpts.source_span(stray), None, body));
            }
        } else if value.kind() == Kind::Object && depth < 4 {
            match with_key(value, &WRAPPER_KEYS).find(|member| member.value.is_container()) {
                Some(wrapper) => self.collect(wrapper.value, is_marked, depth + 1),
                None => self.envelope(value, is_marked),
            }
            if let [only] = &mut self.calls[before..] {
                only.id = only.id.take().or_else(|| string_under(value, &ID_KEYS));
            }
        }
    }

    fn envelope(&mut self, object: Value, is_marked: bool) {
        let Some(name) = string_under(object, &NAME_KEYS) else { return };
        let tool = self.cursor.tools.find(&name);
        let arguments: Vec<_> = with_key(object, &ARGUMENT_KEYS).collect();
        let declares = |key: &str| tool.is_some_and(|tool| tool.declares(key));
        if (tool.is_none() && NO_TOOL.contains(&&*name)) || is_definition(object, &arguments, declares("properties")) {
            self.is_excused = true;
            return;
        }
        let is_usual =
            |key: &str| [&NAME_KEYS[..], &ARGUMENT_KEYS, &ID_KEYS, &NOISE_KEYS].iter().any(|keys| keys.contains(&key));
        let others: Vec<_> = object.members().map(|member| member.key.text()).filter(|key| !is_usual(key)).collect();
        let is_record = tool.is_none() || others.iter().any(|key| RESULT_KEYS.contains(&&**key) && !declares(key));
        let may_be_cut_call = object.is_cut()
            && tool.is_some()
            && others.is_empty()
            && object.len() == 1
            && self.cursor.moved_to(self.context.start).starts_line();
        if !is_marked && ((arguments.is_empty() && !may_be_cut_call) || (is_record && !others.is_empty())) {
            return;
        }
        let has_second_name = with_key(object, &NAME_KEYS).any(|member| member.key.is_overridden());
        let body = match arguments[..] {
            [] if object.is_cut() => Body::Cut,
            _ if has_second_name || arguments.len() > 1 => {
                Body::Malformed("it has more than one name or set of arguments".to_owned())
            }
            _ if others.iter().any(|key| arguments.is_empty() || declares(key)) => {
                Body::Malformed("it has arguments outside its arguments object".to_owned())
            }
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
