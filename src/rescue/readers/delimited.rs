//! Reads Gemma's calls, whose strings are between delimiter tokens: `call:note{text:<escape>hi<escape>}`.

use super::literal::{Notation, arguments};
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Body;

pub fn read(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    // The word "call" may be missing: <|tool_call>:note{..}
    if !cursor.eat_any(&["call:", ":"])? {
        return Ok(Read::Nothing);
    }
    let name = cursor.name()?;
    if name.is_empty() || !(context.is_marked || cursor.tools.find(name).is_some()) {
        return Ok(Read::Nothing);
    }
    if context.is_marked {
        cursor.skip_spaces()?;
    }
    let start = cursor.at;
    let body = match cursor.peek()? {
        Some(opener) if opener == b'{' || (opener == b'(' && context.is_marked) => {
            arguments(&mut cursor, Notation::Gemma)?
        }
        None if context.is_marked => Body::Cut,
        _ if context.sees_closer(cursor)? => Body::Empty,
        _ => return Ok(Read::Nothing),
    };
    if !context.is_marked && cursor.text()[start..cursor.at].contains("<escape>") {
        context.dialect.name = "function-gemma";
    }
    match body {
        Body::Cut => Ok(context.cut(cursor, name)),
        Body::Malformed(why) => context.unreadable(cursor, Some(name), &why),
        body => Ok(context.one(cursor.at, name, body)),
    }
}
