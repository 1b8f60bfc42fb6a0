//! Reads one call in Python's notation, `note(text="hi")`, with any quotes or `print(..)` that the model put around it.

use super::Context;
use super::literal::{Notation, arguments, identifier};
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::{Body, RawCall};

pub const QUOTES: [&str; 3] = ["'", "\"", "`"];

/// Reads the call at the cursor, if there is one, and moves the cursor past what was read.
pub fn call(cursor: &mut Cursor, context: Context) -> Peek<Option<RawCall>> {
    let mut ahead = *cursor;
    ahead.eat_any(&QUOTES)?;
    let quote = &ahead.text()[cursor.at..ahead.at];
    let is_printed = ahead.tools.exact("print").is_none() && ahead.eat("print(")?;
    let mut written = identifier(&mut ahead)?;
    // A model writes `func_name=note(..)` when its prompt gave the format as `func_name(..)`.
    if written.starts_with("func") && ahead.eat("=")? {
        written = identifier(&mut ahead)?;
    }
    // The quotes may be around the name alone: `'note'(text="hi")`.
    ahead.eat(quote)?;
    let name = written.strip_suffix(".call").filter(|_| ahead.tools.exact(&written).is_none()).unwrap_or(&written);
    if ahead.peek()? != Some(b'(') || !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Ok(None);
    }
    let mut body = match sole_dict(&mut ahead, name)? {
        Some(body) => body,
        None => arguments(&mut ahead, Notation::Python)?,
    };
    // In `"note(text='a\\n')"`, the doubled backslash may be an escape of the outer string or of the inner one.
    let whole = &ahead.text()[cursor.at..ahead.at];
    if matches!(quote, "'" | "\"") && whole.contains("\\\\") && !whole.contains(&format!("\\{quote}")) {
        body = Body::Malformed("it stands in quotes, which leaves its backslashes in doubt".to_owned());
    }
    if matches!(body, Body::Json(_)) {
        if is_printed {
            ahead.eat(")")?;
        }
        // One pair of quotes may hold several calls: `['ping(), note(text="hi")']`.
        let ends_list = ahead.sees_any(&["']", "\"]"])?;
        ahead.eat_any(if ends_list { &QUOTES } else { std::slice::from_ref(&quote) })?;
    }
    let end = if matches!(body, Body::Cut) { ahead.text().len() } else { ahead.at };
    Ok(Some(RawCall::new(context.dialect, std::mem::replace(&mut cursor.at, end)..end, Some(name), body)))
}

/// Reads arguments that are given as one dict: `note({"text": "hi"})` or `note(**{"text": "hi"})`. A dict with keys
/// that the tool does not declare is refused, since it may be the value of a positional argument.
fn sole_dict(cursor: &mut Cursor, name: &str) -> Peek<Option<Body>> {
    let mut ahead = cursor.moved_to(cursor.at + 1).after_blanks()?;
    ahead.eat("**")?;
    if !ahead.sees("{")? {
        return Ok(None);
    }
    let mut body = arguments(&mut ahead, Notation::Python)?;
    if let Body::Json(parsed) = &body {
        let tool = ahead.tools.find(name).filter(|tool| tool.declares_any());
        let fits = tool.is_none_or(|tool| parsed.tree.root().members().all(|it| tool.declares(&it.key.text())));
        ahead.skip_blanks()?;
        if ahead.is_at_end()? {
            body = Body::Cut;
        } else if !ahead.eat(")")? || !fits {
            body = Body::Malformed("an argument has no name".to_owned());
        }
    }
    *cursor = ahead;
    Ok(Some(body))
}

/// Whether the rest of the text is at most a name, as when a call was cut off before its `(`.
pub fn ends_in_name(mut cursor: Cursor) -> Peek<bool> {
    cursor.eat_any(&QUOTES)?;
    cursor.eat("print(")?;
    identifier(&mut cursor)?;
    cursor.is_at_end()
}

pub fn has_known_tool(calls: &[RawCall], cursor: Cursor) -> bool {
    calls.iter().any(|call| call.name.as_deref().is_some_and(|name| cursor.tools.find(name).is_some()))
}
