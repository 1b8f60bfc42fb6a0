//! Readers: one small parser for each family of call formats, and the dispatch from a marker in the text to them.
//!
//! Terms used in this folder:
//!
//! - An opener is text that may start a call, such as `<tool_call>` or `{`. `dialects.rs` lists them.
//! - A call is marked if it follows a token that only calls use. Text that then cannot be read is a malformed call,
//!   whereas without such a token it would be prose.
//! - An envelope is JSON that names its tool: `{"name": "note", "arguments": {"text": "hi"}}`.
//! - A wrapper is a tag or a JSON key that holds calls: `<tool_calls>` or `"tool_calls"`.
//! - The floor is the earliest offset at which a call may start, for readers that look back for a tool's name.
//!
//! The examples call a tool named `note`, which has a parameter named `text`.

mod arrow;
mod collector;
mod context;
mod delimited;
mod envelope;
mod envelope_keys;
mod harmony;
mod improvised;
mod json_body;
mod literal;
mod name_line;
mod named;
mod python;
mod python_call;
mod python_string;
mod remnant;
mod tags;

pub use context::Read;
pub use envelope::may_name_its_tool_later;
pub use envelope_keys::{ARGUMENT_KEYS, NAME_KEYS, is_envelope_key};
pub use json_body::TWO_SETS;
pub use literal::python_container;
pub use remnant::remnant;
pub use tags::is_start_of_opener;

use super::cursor::{Cursor, name_before};
use super::dialects::{Dialect, Kind, OPENERS, Opener, Reader};
use crate::json::Peek;
use context::Context;

/// Tries each opener that matches at the cursor, and returns the first result. No call starts before `floor`.
pub fn read_at(cursor: Cursor, floor: usize) -> Peek<Read> {
    read_within(cursor, floor, None)
}

fn read_within(cursor: Cursor, floor: usize, outer: Option<Context>) -> Peek<Read> {
    let Some(first) = cursor.peek()? else { return Ok(Read::Nothing) };
    for opener in OPENERS.iter().filter(|opener| opener.marker.as_bytes()[0] == first) {
        if cursor.sees(opener.marker)? {
            match read_opener(opener, cursor, floor, outer)? {
                Read::Nothing => {}
                read => return Ok(read),
            }
        }
    }
    Ok(Read::Nothing)
}

fn read_opener(opener: &Opener, marker: Cursor, floor: usize, outer: Option<Context>) -> Peek<Read> {
    let body = match opener.kind {
        Kind::Token | Kind::Word => marker.moved_to(marker.at + opener.marker.len()).after_blanks()?,
        Kind::Prefix => marker,
        Kind::AfterName => marker.moved_to(name_before(marker.text(), marker.at).max(floor)),
    };
    let context = Context {
        dialect: opener.readings[0].0,
        start: outer.map_or(marker.at.min(body.at), |outer| outer.start),
        is_marked: opener.kind == Kind::Token || outer.is_some_and(|outer| outer.is_marked),
        closer: opener.closer.or(outer.and_then(|outer| outer.closer)),
        wrapper: outer.and_then(|outer| outer.wrapper).filter(|_| opener.closer.is_none()),
        nesting: outer.map_or(0, |outer| outer.nesting + 1),
        dispatch: read_within,
    };
    if opener.kind == Kind::Token && body.is_at_end()? {
        return Ok(Read::Dangling);
    }
    for &(dialect, reader) in opener.readings {
        let dialect = match outer {
            // Plain JSON inside another opener is reported under that opener's dialect.
            Some(outer) if dialect.is_plain_json => outer.dialect,
            _ => Dialect { has_markup: dialect.has_markup || context.is_marked, ..dialect },
        };
        match read(reader, body, floor, Context { dialect, ..context })? {
            Read::Nothing => {}
            read => return Ok(read),
        }
    }
    if opener.kind == Kind::Token { tags::unread_block(marker, body, context) } else { Ok(Read::Nothing) }
}

fn read(reader: Reader, mut cursor: Cursor, floor: usize, context: Context) -> Peek<Read> {
    match reader {
        Reader::Envelope => envelope::read(cursor, context, b'{'),
        Reader::EnvelopeList => envelope::read(cursor, context, b'['),
        Reader::Recipient => named::read_recipient(cursor, context),
        Reader::ActionInput => named::read_action(cursor, context),
        Reader::Harmony => harmony::read(cursor, context),
        Reader::Tagged => tags::read(cursor, floor, context),
        Reader::Wrapped => tags::read_body(cursor, context),
        Reader::Improvised => improvised::read(cursor, context),
        Reader::PythonCalls => python::read_calls(cursor, context),
        Reader::PythonProgram => python::read_program(cursor, context),
        Reader::BarePython => python::read_bare(cursor, context),
        Reader::PythonFence => python::read_fence(cursor, context),
        Reader::NameLine => name_line::read(cursor, context),
        Reader::Delimited => delimited::read(cursor, context),
        Reader::Fenced if cursor.fence()?.is_some_and(|fence| fence.holds_data()) => {
            context.read_inner(cursor.after_blanks()?, cursor.at)
        }
        Reader::Fenced => Ok(Read::Nothing),
    }
}
