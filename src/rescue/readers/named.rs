//! A name in the markup, and then the arguments as JSON: Mistral, DeepSeek, Kimi and ReAct.

use super::json_body::read_arguments;
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Body;

const DEEPSEEK_SEPARATOR: &str = "<｜tool▁sep｜>";
const SEPARATORS: [&str; 4] = ["[ARGS]", "<|tool_call_argument_begin|>", DEEPSEEK_SEPARATOR, "[CALL_ID]"];

pub fn read(mut cursor: Cursor, mut context: Context) -> Peek<Read> {
    let start = cursor.at;
    let mut name = cursor.name()?;
    let mut id = None;
    // Kimi: functions.note:0
    if cursor.eat(":")? {
        cursor.take_while(8, |c| c.is_ascii_digit())?;
        id = Some(&cursor.text()[start..cursor.at]);
    }
    cursor.skip_blanks()?;
    if cursor.eat("[CALL_ID]")? {
        cursor.skip_blanks()?;
        id = Some(cursor.name()?);
        cursor.skip_blanks()?;
    }
    let is_deepseek = cursor.sees(DEEPSEEK_SEPARATOR)?;
    let is_separated = cursor.eat_any(&SEPARATORS)?;
    // V3 has the call's type where V3.1 has its name.
    if is_deepseek && matches!(name, "function" | "") && !cursor.after_blanks()?.name()?.is_empty() {
        cursor.skip_blanks()?;
        (name, context.dialect.name) = (cursor.name()?, "deepseek-v3");
    }
    if name.is_empty() && !(is_separated && context.is_marked) {
        return Ok(Read::Nothing);
    }
    let is_call = (is_separated && context.is_marked) || cursor.tools.find(name).is_some();
    let mut read = if cursor.after_blanks()?.is_cut_in(&SEPARATORS)? && !is_call {
        if context.is_marked { Read::Dangling } else { Read::Nothing }
    } else if let Some(read) = read_arguments(cursor, context, name)? {
        read
    } else {
        without_arguments(cursor.after_blanks()?, context, name, is_separated)?
    };
    if let Read::Calls(calls, _) = &mut read {
        calls[0].id = id.map(str::to_owned);
    }
    Ok(read)
}

fn without_arguments(cursor: Cursor, context: Context, name: &str, is_separated: bool) -> Peek<Read> {
    let closer = context.closer.unwrap_or("</s>");
    if cursor.is_cut_in(&SEPARATORS)? || cursor.is_cut_in(&[closer])? {
        Ok(context.cut(cursor, name))
    } else if !context.is_marked || !is_separated {
        Ok(Read::Nothing)
    } else if cursor.sees(closer)? {
        Ok(context.one(cursor.at, name, Body::Empty))
    } else {
        context.unreadable(cursor, Some(name), "its arguments are not a JSON object")
    }
}

/// `Action:` with no input is prose.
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
