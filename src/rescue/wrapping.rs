//! Unwraps arguments that are inside a second envelope. Ollama passes on `{"tool": "note", "args": {..}}` whole as the
//! arguments, and models write `{"arguments": {..}}`. If every parameter is optional, that would be valid, and the tool
//! would run on its defaults.

use std::ops::Range;

use super::Tool;
use super::readers::{ARGUMENT_KEYS, NAME_KEYS};
use crate::json::{Excerpts, Kind, Lookup, Member, Parsed, Risk, Value, parse_object};
use crate::repair::{Cause, Change, Edit, Strategy};

/// The real arguments, if `written` holds nothing but them and perhaps the tool's name.
pub fn wrapped_arguments<'t>(written: Value<'t>, tool: &Tool) -> Option<Value<'t>> {
    let is_under = |keys: &[&str], member: &Member| {
        let key = member.key.text();
        keys.contains(&&*key) && !tool.declares(&key)
    };
    let members = Vec::from_iter(written.of_kind(Kind::Object)?.written_members().take(3));
    let inner = members.iter().find(|member| is_under(&ARGUMENT_KEYS, member) || is_under(&["properties"], member))?;
    let inner = inner.value;
    let has_key = |object: Value| object.members().any(|member| tool.declares(&member.key.text()));
    let holds_arguments = match inner.kind() {
        Kind::Object => has_key(inner),
        // {"arguments": "{\"text\": \"hi\"}"}
        Kind::String => has_key(parse_object(&inner.characters())?.root()),
        _ => return None,
    };
    // If the tool has a `name` parameter, its own name there may be a real argument, so more evidence is needed.
    let is_name = |member: &Member| {
        let key = member.key.text();
        NAME_KEYS.contains(&&*key) && member.value.is(&tool.name) && (!tool.declares(&key) || holds_arguments)
    };
    let is_wrapper = match members.len() {
        1 => holds_arguments,
        2 => members.iter().any(is_name),
        _ => false,
    };
    is_wrapper.then_some(inner)
}

/// The arguments without their envelope, if they have one. Its removal is added to `edits`.
pub fn unwrap(written: Parsed<'static>, tool: &Tool, edits: &mut Vec<Edit>) -> Parsed<'static> {
    let has_loss = || written.fixes.iter().any(|fix| fix.tag.risk() == Risk::Lossy);
    let Some(inner) = wrapped_arguments(written.tree.root(), tool).filter(|_| !has_loss()) else { return written };
    let inner = Excerpts::new(&written).take(inner);
    edits.extend([written.span.start..inner.span.start, inner.span.end..written.span.end].map(unwrapping));
    inner
}

pub fn unwrapping(span: Range<usize>) -> Edit {
    Edit {
        strategy: Strategy::FuzzyMatchKeys,
        cause: Cause::Patch(Change::UnwrapKey),
        risk: Risk::Safe,
        start: span.start,
        end: span.end,
        replacement: String::new(),
        path: None,
        message: "Took the arguments out of the envelope around them.".to_owned(),
    }
}
