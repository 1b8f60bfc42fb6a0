//! GLM: `<tool_call>note<arg_key>text</arg_key><arg_value>hi</arg_value></tool_call>`.

use super::misclosed::{MISCLOSED, is_misclosed};
use super::tagged_value::{Tags, value_end};
use super::{Context, Read};
use crate::json::Peek;
use crate::rescue::cursor::{Cursor, MAX_NAME};
use crate::rescue::dialects::END_OF_TURN;
use crate::rescue::piece::{Body, Parameter};
use crate::rescue::{Finish, Tool};

const KEY: &str = "<arg_key>";
const KEY_END: &str = "</arg_key>";
const VALUE: &str = "<arg_value>";
const VALUE_END: &str = "</arg_value>";
const CALL: &str = "<tool_call>";
const CALL_END: &str = "</tool_call>";

pub fn read(mut cursor: Cursor, context: Context) -> Peek<Read> {
    let start = cursor.at;
    let mut name = cursor.name()?;
    // <tool_call>notetext</arg_key>
    if cursor.sees(KEY_END)? {
        let known = cursor.tools.0.iter().filter(|tool| name.starts_with(&tool.name)).map(|tool| tool.name.len()).max();
        name = &name[..known.unwrap_or(name.len())];
        cursor.at = start + name.len();
    }
    cursor.skip_blanks()?;
    let is_call = cursor.sees(CALL_END)? || opens_key(cursor)?;
    if name.is_empty() || !is_call || (!context.is_marked && !cursor.sees(KEY)?) {
        return Ok(Read::Nothing);
    }
    let (tool, mut parameters) = (cursor.tools.find(name), Vec::new());
    loop {
        let is_turn_over = cursor.sees_any(END_OF_TURN)? || (cursor.is_at_end()? && cursor.finish == Finish::Stopped);
        if cursor.eat(CALL_END)? || cursor.sees(CALL)? || is_turn_over {
            return Ok(context.one(cursor.at, name, Body::Text(parameters)));
        }
        while cursor.eat(KEY)? {
            cursor.skip_blanks()?;
        }
        let key_start = cursor.at;
        let key = key_start..key_start + cursor.take_while(MAX_NAME, |c| c != '<')?.trim_end().len();
        let mut is_key_closed = false;
        while cursor.after_blanks()?.sees(KEY_END)? {
            cursor.skip_blanks()?;
            is_key_closed = cursor.eat(KEY_END)?;
        }
        if cursor.after_blanks()?.is_cut_in(&[KEY, KEY_END, VALUE, CALL_END])? {
            return Ok(context.cut(cursor, name));
        }
        if cursor.after_blanks()?.sees(VALUE)? {
            cursor.skip_blanks()?;
            cursor.eat(VALUE)?;
        } else if is_key_closed {
            cursor.eat("\n")?;
        } else if context.is_marked || !parameters.is_empty() {
            return context.unreadable(cursor, Some(name), "a key has no value");
        } else {
            return Ok(Read::Nothing);
        }
        let tags = Glm { tool, parameters: &parameters, key: &cursor.text()[key.clone()] };
        let Some((end, resume)) = value_end(cursor, &tags)? else { return Ok(context.cut(cursor, name)) };
        if is_misclosed("arg_value", tags.key, &cursor.text()[cursor.at..end], resume > end, tool) {
            return context.unreadable(cursor.moved_to(end), Some(name), MISCLOSED);
        }
        let layout = usize::from(resume == end && cursor.text()[cursor.at..end].ends_with('\n'));
        parameters.push(Parameter { key, value: cursor.at..end - layout, is_string: None });
        cursor = cursor.moved_to(resume).after_blanks()?;
    }
}

/// Also where the key's opening tag is missing.
fn opens_key(mut cursor: Cursor) -> Peek<bool> {
    Ok(cursor.sees(KEY)? || (!cursor.name()?.is_empty() && cursor.sees(KEY_END)?))
}

struct Glm<'a> {
    tool: Option<&'a Tool>,
    parameters: &'a [Parameter],
    /// That of the value being read.
    key: &'a str,
}

impl Tags for Glm<'_> {
    fn closes_value(&self, mut cursor: Cursor) -> Peek<Option<usize>> {
        if !cursor.eat(VALUE_END)? {
            return Ok(None);
        }
        let next = cursor.after_blanks()?;
        let goes_on = opens_key(next)?
            || next.sees_any(&[CALL_END, CALL])?
            || next.ends_turn()?
            || next.is_cut_in(&[KEY, CALL_END])?;
        Ok(goes_on.then_some(cursor.at))
    }

    fn opens_parameter(&self, mut cursor: Cursor, _: usize) -> Peek<bool> {
        if !cursor.eat(KEY)? {
            return Ok(false);
        }
        let key = cursor.name()?;
        let is_new =
            || !self.parameters.iter().any(|earlier| cursor.text()[earlier.key.clone()] == *key) && key != self.key;
        Ok(self.tool.is_some_and(|tool| tool.declares(key) && is_new())
            && cursor.eat(KEY_END)?
            && cursor.after_blanks()?.sees(VALUE)?)
    }

    fn opens_call(&self, mut cursor: Cursor) -> Peek<bool> {
        Ok(cursor.eat(CALL)? && !cursor.name()?.is_empty() && cursor.after_blanks()?.sees_any(&[KEY, CALL_END])?)
    }

    fn closes_call(&self, mut cursor: Cursor) -> Peek<Option<usize>> {
        Ok(cursor.eat(CALL_END)?.then_some(cursor.at))
    }
}
