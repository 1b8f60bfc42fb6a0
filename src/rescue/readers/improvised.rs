//! Recognises a call in a notation without tags that the model made up, such as `@@note text=hi`. Its values could be
//! read in several ways, so it is never run. It is rejected, so that its whole batch is refused and the model retries.

use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::Tool;
use crate::rescue::cursor::{Cursor, is_name_char};
use crate::words::is_among;

const CALL_LABELS: &str = "call tool function invoke run use";
const ARGUMENT_LABELS: &str = "parameters params arguments args input";
/// These words in place of a value show a description of a tool, and not a call: `{"text": "string"}`.
const TYPE_NAMES: &str = "string str integer int number float boolean bool array object type";

/// Every such form starts a line, and has a tool's name followed directly by one of that tool's keys.
pub fn read(mut cursor: Cursor, context: Context) -> Peek<Read> {
    if context.nesting > 0 || !cursor.starts_line() {
        return Ok(Read::Nothing);
    }
    let is_directive = cursor.sees(":::")?;
    cursor.take_while(8, |c| "[{⟦⟪【@: ".contains(c))?;
    let mut labelled = cursor;
    let mut tool = cursor.tools.exact(cursor.name_of_tool()?);
    if tool.is_none() && eat_label(&mut labelled, CALL_LABELS)? {
        tool = cursor.tools.exact(labelled.name_of_tool()?);
        cursor = labelled;
    }
    match tool {
        Some(tool) if has_assignment(cursor, tool, is_directive)? || has_labelled_json(cursor, tool)? => {
            context.unreadable(cursor, Some(&tool.name), "it is written in no known form")
        }
        _ => Ok(Read::Nothing),
    }
}

/// Consumes one of `labels`, in upper or lower case, with the colon and the spaces after it.
fn eat_label(cursor: &mut Cursor, labels: &str) -> Peek<bool> {
    let is_label = is_among(&cursor.name()?.to_ascii_lowercase(), labels);
    Ok(is_label && !cursor.take_while(4, |c| c == ':' || c == ' ')?.is_empty())
}

/// Whether a key and its value follow the name: `[[note|text=hi]]`, `@@note text=hi`, or `:::tool note` with `text: hi`
/// on the next line.
fn has_assignment(mut cursor: Cursor, tool: &Tool, is_directive: bool) -> Peek<bool> {
    cursor.take_while(4, |c| " |¦~,:".contains(c) || (is_directive && c.is_whitespace()))?;
    Ok(tool.declares(cursor.name()?) && (cursor.sees_any(&["=", "→"])? || (is_directive && cursor.sees(":")?)))
}

/// Whether labelled JSON is on the next line, as when `Tool: note` is followed by `Arguments: {"text": "hi"}`.
fn has_labelled_json(cursor: Cursor, tool: &Tool) -> Peek<bool> {
    if !cursor.ends_line()? {
        return Ok(false);
    }
    let mut below = cursor.after_blanks()?;
    below.eat_any(&["Tool ", "Function "])?;
    if !eat_label(&mut below, ARGUMENT_LABELS)? || !below.eat("{")? {
        return Ok(false);
    }
    let mut word = || below.take_while(8, |c| !is_name_char(c)).and_then(|_| below.name());
    Ok(tool.declares(word()?) && !is_among(word()?, TYPE_NAMES))
}
