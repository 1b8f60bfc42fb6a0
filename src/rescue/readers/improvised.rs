//! A call in a notation that the model made up, with no tags. It is never run, since its values could be read in several
//! ways. It is rejected, so that the model is asked again and the rest of its batch waits.

use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::Tool;
use crate::rescue::cursor::{Cursor, is_name_char};
use crate::words::is_among;

const CALL_LABELS: &str = "call tool function invoke run use";
const ARGUMENT_LABELS: &str = "parameters params arguments args input";
/// A list of tools gives these where a call gives values.
const TYPE_NAMES: &str = "string str integer int number float boolean bool array object type";

/// Each form starts its line, and has a tool's name with one of its keys straight after it.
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

/// Takes one of `labels` in any case, with the colon and the spaces after it.
fn eat_label(cursor: &mut Cursor, labels: &str) -> Peek<bool> {
    let is_label = is_among(&cursor.name()?.to_ascii_lowercase(), labels);
    Ok(is_label && !cursor.take_while(4, |c| c == ':' || c == ' ')?.is_empty())
}

/// `[[note|text=hi]]`, `@@note text=hi`, and `:::tool note` with `text: hi` below it.
fn has_assignment(mut cursor: Cursor, tool: &Tool, is_directive: bool) -> Peek<bool> {
    cursor.take_while(4, |c| " |¦~,:".contains(c) || (is_directive && c.is_whitespace()))?;
    Ok(tool.declares(cursor.name()?) && (cursor.sees_any(&["=", "→"])? || (is_directive && cursor.sees(":")?)))
}

/// `Tool: note` with `Arguments: {"text": "hi"}` below it.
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
