//! Reads a tool's name at the start of a line, followed by its arguments as JSON. GLM-4 writes calls this way.

use super::envelope_keys::NAME_KEYS;
use super::json_body::read_arguments;
use super::literal::identifier;
use super::{Context, Read};
use crate::json::{Lookup, Peek};
use crate::rescue::Tool;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::{Body, RawCall, add_calls};
use crate::text::opens_reply;

pub fn read(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let (first, mut calls) = (cursor, Vec::new());
    let mut next = cursor;
    while !calls.is_empty() || next.starts_line() {
        let start = next.at;
        let name = identifier(&mut next)?;
        let tool = first.tools.find(&name);
        // After the first call, an unknown name counts too, so that a call to a missing tool blocks the batch.
        let may_be_call = tool.is_some() || (!calls.is_empty() && !name.is_empty() && next.sees("\n{")?);
        if !may_be_call || (!calls.is_empty() && !next.ends_line()?) {
            break;
        }
        let Some(Read::Calls(more, end)) = read_arguments(next, Context { start, ..context }, &name)? else { break };
        let is_sure = opens_reply(first.text(), first.at);
        if calls.is_empty() && tool.is_some_and(|tool| !are_arguments(&more[0], tool, is_sure)) {
            break;
        }
        add_calls(&mut calls, more);
        cursor.at = end;
        next = cursor.after_blanks()?;
    }
    Ok(if calls.is_empty() { Read::Nothing } else { Read::Calls(calls, cursor.at) })
}

/// Whether the JSON under a tool's name is its arguments. It could also be the tool's definition, its result or a whole
/// envelope. If the name opens the reply (`is_sure`), one declared key is enough. Otherwise all must be declared.
fn are_arguments(call: &RawCall, tool: &Tool, is_sure: bool) -> bool {
    let Body::Json(parsed) = &call.body else { return true };
    let root = parsed.tree.root();
    let is_envelope = NAME_KEYS.iter().any(|key| root.get(key).is_some_and(|name| name.is(&tool.name)));
    let mut declared = root.members().map(|member| tool.declares(&member.key.text()));
    let fits = match is_sure {
        true => root.is_empty() || !tool.declares_any() || declared.any(|is_declared| is_declared),
        false => declared.all(|is_declared| is_declared),
    };
    fits && !is_envelope
}
