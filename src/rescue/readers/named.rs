//! Reads the formats of ReAct and Functionary, which have the tool's name on one line and its JSON arguments below.

use super::json_body::read_arguments;
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;

/// Reads Functionary's `>>>note`. With a space after it, `>>>` is Python's prompt instead.
pub fn read_recipient(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let is_placed = cursor.starts_line() || cursor.text()[..cursor.at].ends_with(['}', '.']);
    cursor.eat(">>>")?;
    let name = cursor.name()?;
    // `>>>all` is a message to the user.
    if !is_placed || matches!(name, "" | "all") || !cursor.ends_line()? {
        return Ok(Read::Nothing);
    }
    let is_known = cursor.tools.find(name).is_some();
    if !is_known && !cursor.after_blanks()?.sees("{\"")? {
        return Ok(Read::Nothing);
    }
    match read_arguments(cursor, context, name)? {
        Some(read) => Ok(read),
        None => context.unreadable(cursor, Some(name), "its arguments are not a JSON object"),
    }
}

/// Reads what follows ReAct's `Action:`. Without an `Action Input:` after the name, it is prose.
pub fn read_action(mut cursor: Cursor, context: Context) -> Peek<Read> {
    const INPUT: &str = "Action Input:";
    cursor.eat_any(&["`", "\""])?;
    let name = cursor.name()?;
    cursor.eat_any(&["`", "\"", "()"])?;
    cursor.skip_blanks()?;
    if name.is_empty() || !cursor.eat(INPUT)? {
        let may_be_cut =
            cursor.tools.find(name).is_some() && cursor.is_cut_in(&[INPUT])? && cursor.finish.is_interrupted();
        return Ok(if may_be_cut { Read::Dangling } else { Read::Nothing });
    }
    match read_arguments(cursor, context, name)? {
        Some(read) => Ok(read),
        None => context.unreadable(cursor, Some(name), "its input is not a JSON object"),
    }
}
