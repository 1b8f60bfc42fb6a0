//! Reads the Harmony format of gpt-oss, Muse and Beam, in which each message has a header:
//! `<|channel|>commentary to=functions.note<|message|>{..}`. A message to a tool is a call, whatever its channel.

use super::json_body::read_arguments;
use super::tags::read_announced;
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Body;

/// The tokens and words of a header. If a server strips the tokens, the words run together: `assistantcommentary`.
const HEADER_PARTS: [&str; 11] =
    ["<|start|>", "<|channel|>", "<|constrain|>", "assistant", "commentary", "final", "json", "xml", "code", " ", "\n"];
const MAX_HEADER: usize = 512;

pub fn read(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    let start = cursor.at;
    let (mut recipient, mut is_reasoning) = (None, false);
    while cursor.at - start < MAX_HEADER {
        if cursor.eat("to=")? {
            let name = cursor.name()?;
            is_reasoning |= name == "self";
            recipient = Some(name).filter(|name| !matches!(*name, "assistant" | "user" | "all" | "self"));
        } else if cursor.eat("analysis")? {
            is_reasoning = true;
        } else if !cursor.eat_any(&HEADER_PARTS)? {
            break;
        }
    }
    let has_message = cursor.eat("<|message|>")?;
    let written = &cursor.text()[start..cursor.at];
    // `to=` is common in code and in links, so on its own it does not start a header.
    if written.starts_with("to=") && !written.starts_with("to=functions.") && !written.contains("<|") {
        return Ok(Read::Nothing);
    }
    let Some(name) = recipient else {
        return Ok(if has_message { Read::Message { end: cursor.at, is_reasoning } } else { Read::Nothing });
    };
    (context.closer, context.wrapper) = (Some("<|call|>"), None);
    if has_message && cursor.after_blanks()?.sees("<")? {
        return tags(cursor, context, name, written.contains("xml"));
    }
    match read_arguments(cursor, context, name)? {
        Some(read) => Ok(read),
        None if has_message => context.unreadable(cursor, Some(name), "its arguments are not a JSON object"),
        None if cursor.is_cut_in(&HEADER_PARTS)? || cursor.is_cut_in(&["<|message|>"])? => {
            Ok(context.cut(cursor, name))
        }
        None if written.contains("<|") && cursor.sees("<")? && cursor.tools.find(name).is_some() => {
            context.unreadable(cursor, Some(name), "its header is damaged")
        }
        None => Ok(Read::Nothing),
    }
}

/// Reads a message that starts with a tag, and so holds parameter tags or a whole call in tags.
fn tags<'a>(cursor: Cursor<'a>, context: Context, name: &'a str, is_xml: bool) -> Peek<Read> {
    if cursor.after_blanks()?.ends_turn()? {
        return Ok(match is_xml {
            true => context.one(cursor.at, name, Body::Empty),
            false => context.malformed(cursor.at, Some(name), "its arguments are not a JSON object"),
        });
    }
    read_announced(cursor, context, name)
}
