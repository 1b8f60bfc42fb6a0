//! gpt-oss: a header, then a message. A recipient in the header makes it a call, on any channel.

use super::json_body::read_arguments;
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;

/// With special tokens stripped, the words run together.
const HEADER_PARTS: [&str; 10] =
    ["<|start|>", "<|channel|>", "<|constrain|>", "assistant", "commentary", "final", "json", "code", " ", "\n"];
const MAX_HEADER: usize = 512;

pub fn read(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    let start = cursor.at;
    let (mut recipient, mut is_reasoning) = (None, false);
    while cursor.at - start < MAX_HEADER {
        if cursor.eat("to=")? {
            recipient = Some(cursor.name()?).filter(|name| !matches!(*name, "assistant" | "user" | "all"));
        } else if cursor.eat("analysis")? {
            is_reasoning = true;
        } else if !cursor.eat_any(&HEADER_PARTS)? {
            break;
        }
    }
    let has_message = cursor.eat("<|message|>")?;
    let Some(name) = recipient else {
        return Ok(if has_message { Read::Message { end: cursor.at, is_reasoning } } else { Read::Nothing });
    };
    context.closer = Some("<|call|>");
    match read_arguments(cursor, context, name)? {
        Some(read) => Ok(read),
        None if has_message => context.unreadable(cursor, Some(name), "its arguments are not a JSON object"),
        None if cursor.is_cut_in(&HEADER_PARTS)? || cursor.is_cut_in(&["<|message|>"])? => {
            Ok(context.cut(cursor, name))
        }
        None => Ok(Read::Nothing),
    }
}
