//! Finds the calls in one parsed JSON value, in any of the shapes that models use, and tells calls from mere data.

use super::Context;
use super::envelope_keys::{
    ARGUMENT_KEYS, ID_KEYS, NAME_KEYS, RESULT_KEYS, WRAPPER_KEYS, is_definition, is_misplaced, is_usual, says_more,
    string_under, with_key,
};
use super::json_body::body_of;
use crate::json::{Excerpts, Kind, Lookup, Member, Parsed, Risk, Transcript, Value};
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::{Body, MAX_CALLS, RawCall};
use crate::schema::shorten;

/// The pseudo-tools that some prompts tell a model to name when it wants to answer without a tool.
const NO_TOOL: [&str; 3] = ["directly-answer", "directly_answer", "Final Answer"];

pub struct Collected {
    pub calls: Vec<RawCall>,
    /// The value held a tool's definition or a final answer, so it is not a fault that it has no call.
    pub is_excused: bool,
}

pub fn collect(parsed: &Parsed, cursor: Cursor, context: Context) -> Collected {
    let excerpts = Excerpts::new(parsed);
    let mut collector =
        Collector { cursor, context, parsed, excerpts, calls: Vec::new(), fixes_told: 0, is_excused: false };
    collector.collect(parsed.tree.root(), 0);
    let Collector { mut calls, fixes_told, is_excused, .. } = collector;
    if let Some(last) = calls.last_mut() {
        tell(last, parsed, fixes_told..parsed.fixes.len());
    }
    Collected { calls, is_excused }
}

/// Attaches these fixes of the envelope's syntax to `call`. A missing closer is reported as forgotten and not as a cut,
/// because the arguments themselves are complete.
fn tell(call: &mut RawCall, parsed: &Parsed, fixes: std::ops::Range<usize>) {
    for fix in parsed.fixes.among(fixes) {
        call.fixes.get_or_insert_default().add(fix.span(), parsed.fixes.replacement(fix), fix.tag.uncut());
    }
}

struct Collector<'p> {
    cursor: Cursor<'p>,
    context: Context,
    parsed: &'p Parsed<'p>,
    excerpts: Excerpts<'p>,
    calls: Vec<RawCall>,
    /// How many of the parser's fixes are already attached to a call.
    fixes_told: usize,
    is_excused: bool,
}

impl Collector<'_> {
    fn collect(&mut self, value: Value, depth: usize) {
        match value.kind() {
            _ if self.calls.len() > MAX_CALLS => {}
            Kind::Array if depth < 3 => self.list(value, depth),
            Kind::Object if depth < 4 => self.object(value, depth),
            _ => {}
        }
    }

    fn list(&mut self, list: Value, depth: usize) {
        // ["note", {..}], or a list of nothing but such pairs.
        if self.pair(list).is_some() {
            return self.pairs([list].into_iter());
        } else if !list.is_empty() && list.children().all(|item| self.pair(item).is_some()) {
            return self.pairs(list.children());
        }
        let (before, mut stray) = (self.calls.len(), None);
        for element in list.children() {
            let known = (self.calls.len(), std::mem::take(&mut self.is_excused));
            if self.pair(element).is_none() {
                self.collect(element, depth + 1);
            }
            stray = stray.or((self.calls.len() == known.0 && !self.is_excused).then_some(element));
            self.is_excused |= known.1;
        }
        // In a list of calls, an item that is not a call counts as a broken call.
        if let Some(stray) = stray.filter(|_| self.calls.len() > before) {
            let body =
                if stray.is_cut() { Body::Cut } else { Body::Malformed("it lacks a name or arguments".to_owned()) };
            self.calls.push(RawCall::new(self.context.dialect, self.excerpts.source_span(stray), None, body));
        }
    }

    fn pair<'t>(&self, list: Value<'t>) -> Option<(Value<'t>, Value<'t>)> {
        let mut items = list.of_kind(Kind::Array).filter(|list| list.len() == 2)?.children();
        let (name, arguments) = (items.next()?.of_kind(Kind::String)?, items.next()?.of_kind(Kind::Object)?);
        self.cursor.tools.find(&name.text()).map(|_| (name, arguments))
    }

    fn pairs<'t>(&mut self, lists: impl Iterator<Item = Value<'t>>) {
        for list in lists {
            if let Some((name, arguments)) = self.pair(list) {
                self.add(list, &name.text(), arguments);
            }
        }
    }

    fn object(&mut self, object: Value, depth: usize) {
        let before = self.calls.len();
        let containers = |keys| with_key(object, keys).filter(|member| member.value.is_container());
        let mut wrappers = containers(&WRAPPER_KEYS).filter(|member| !member.value.is_empty());
        match wrappers.next().or_else(|| containers(&WRAPPER_KEYS).next()) {
            Some(wrapper) => {
                let mut beside = containers(&ARGUMENT_KEYS).filter(|member| !member.value.is_empty());
                // {"function": {"name": "note"}, "parameters": {..}}
                let name = wrapper.value.of_kind(Kind::Object).filter(|inner| inner.len() == 1);
                match (name.and_then(|inner| string_under(inner, &NAME_KEYS)), containers(&ARGUMENT_KEYS).next()) {
                    (Some(name), Some(arguments)) => {
                        beside.next();
                        self.add(object, &name, arguments.value);
                    }
                    _ => self.collect(wrapper.value, depth + 1),
                }
                let has_second = wrappers.chain(beside).next().is_some();
                self.check_wrapper(object, before, has_second);
            }
            None if string_under(object, &NAME_KEYS).is_some() => self.envelope(object),
            None => self.keyed_by_name(object),
        }
        if let [only] = &mut self.calls[before..] {
            only.id = only.id.take().or_else(|| string_under(object, &ID_KEYS));
        }
    }

    /// Marks the last of the calls from `first` on as malformed, if their `wrapper` holds anything else that was meant
    /// for a tool. `has_second` means that it has a second wrapper key, or arguments beside the first.
    fn check_wrapper(&mut self, wrapper: Value, first: usize, has_second: bool) {
        let [.., last] = &mut self.calls[first..] else { return };
        if has_second {
            last.body = Body::Malformed("it has a call or arguments beside its wrapper".to_owned());
        } else if let Some(member) = wrapper.members().find(|&member| says_more(member, true)) {
            last.body = outside(member);
        }
    }

    /// Reads `{"note": {"text": "hi"}}`. Unless the call is marked, every key has to be a declared tool's name.
    fn keyed_by_name(&mut self, object: Value) {
        let holds_object =
            |member: Member| member.value.kind() == Kind::Object || member.value.json().starts_with("\"{");
        let is_tool = |member: Member| self.cursor.tools.find(&member.key.text()).is_some();
        let is_call = |member: Member| holds_object(member) && !is_usual(&member.key.text());
        let has_tools = object.members().all(is_tool) || (self.context.is_marked && object.len() == 1);
        let is_echo =
            |member: Member| member.value.get("description").is_some() && member.value.get("parameters").is_some();
        if has_tools && object.members().all(is_call) && !object.members().any(is_echo) {
            for member in object.written_members() {
                self.add(object, &member.key.text(), member.value);
            }
        }
    }

    fn envelope(&mut self, object: Value) {
        let Some(name) = string_under(object, &NAME_KEYS) else { return };
        let tool = self.cursor.tools.find(&name);
        let arguments: Vec<_> = with_key(object, &ARGUMENT_KEYS).collect();
        let declares = |key: &str| tool.is_some_and(|tool| tool.declares(key));
        let is_echo = is_definition(object, &arguments, || declares("properties"));
        if (tool.is_none() && NO_TOOL.contains(&&*name)) || (is_echo && !self.context.is_marked) {
            self.is_excused = true;
            return;
        }
        let others: Vec<_> = object.members().filter(|member| !is_usual(&member.key.text())).collect();
        let is_declared = |member: &Member| declares(&member.key.text());
        let given = arguments.first().map(|member| member.value);
        let misplaced = tool.and_then(|tool| {
            object.members().find(|&member| is_usual(&member.key.text()) && is_misplaced(member, &name, tool, given))
        });
        // The arguments are beside the name: {"name": "note", "text": "hi"}
        let is_flat = given.is_none() && !others.is_empty() && others.iter().all(is_declared);
        let is_result = |member: &Member| RESULT_KEYS.contains(&&*member.key.text()) && !is_declared(member);
        let is_record = tool.is_none() || others.iter().any(is_result);
        let may_be_cut_call = object.is_cut()
            && tool.is_some()
            && object.len() == 1
            && self.cursor.moved_to(self.context.start).starts_line();
        // Data that only looks like a call: {"name": "my-app", "args": ["--port", "80"]}
        let is_other_data = tool.is_none() && given.is_some_and(|given| !given.json().contains('{'));
        let has_no_arguments = given.is_none() && !is_flat && !may_be_cut_call;
        if (has_no_arguments || (is_record && !others.is_empty()) || is_other_data) && !self.context.is_marked {
            return;
        }
        let is_stray = |member: &&Member| given.is_none() || is_declared(member) || says_more(**member, false);
        let stray = misplaced.or(others.iter().find(is_stray).copied().filter(|_| !is_flat));
        let has_second_name = with_key(object, &NAME_KEYS).any(|member| member.key.is_overridden());
        let body = match (given, stray) {
            (None, _) if object.is_cut() => Body::Cut,
            _ if is_echo => Body::Malformed("it is the tool's definition, with no values".to_owned()),
            _ if has_second_name || arguments.len() > 1 => {
                Body::Malformed("it has more than one name or set of arguments".to_owned())
            }
            (_, Some(member)) => outside(member),
            (Some(given), None) => return self.add(object, &name, given),
            (None, None) if is_flat => self.flat_arguments(object),
            (None, None) => Body::Empty,
        };
        self.calls.push(RawCall::new(self.context.dialect, self.excerpts.source_span(object), Some(&name), body));
    }

    /// Builds the arguments of a flat call from the members of `object` that are not the envelope's own.
    fn flat_arguments(&mut self, object: Value) -> Body {
        let (span, own) = (self.excerpts.source_span(object), self.excerpts.fixes_in(object));
        // A risky fix between the members, such as a supplied closer, could not be reported on the new object. So count
        // the risky fixes inside the members, and refuse the call if there are any others.
        let (mut transcript, mut told, mut separator) = (Transcript::new(span.start), 0, "{");
        for member in object.written_members().filter(|member| !is_usual(&member.key.text())) {
            transcript.write(self.excerpts.source_span(member.key).start, separator);
            for (part, after) in [(member.key, ":"), (member.value, "")] {
                let excerpt = self.excerpts.take(part);
                transcript.embed(&excerpt);
                transcript.write(excerpt.span.end, after);
                told += excerpt.fixes.iter().filter(|fix| fix.tag.risk() > Risk::Safe).count();
            }
            separator = ",";
        }
        transcript.write(span.end, "}");
        let doubts = self.parsed.fixes.among(own.clone()).filter(|fix| fix.tag.risk() > Risk::Safe).count();
        self.fixes_told = own.end;
        match transcript.finish(self.cursor.text()) {
            Ok(arguments) if doubts == told => body_of(arguments),
            _ => Body::Malformed("it has no arguments object".to_owned()),
        }
    }

    fn add(&mut self, whole: Value, name: &str, arguments: Value) {
        if self.calls.len() > MAX_CALLS {
            return;
        }
        let (span, own) = (self.excerpts.source_span(whole), self.excerpts.fixes_in(arguments));
        let mut call = RawCall::new(self.context.dialect, span, Some(name), body_of(self.excerpts.take(arguments)));
        tell(&mut call, self.parsed, self.fixes_told.min(own.start)..own.start);
        self.fixes_told = own.end;
        self.calls.push(call);
    }
}

fn outside(member: Member) -> Body {
    Body::Malformed(format!("it has {} outside its arguments object", shorten(member.key.json(), 60)))
}
