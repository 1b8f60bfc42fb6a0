//! Reads the JSON inside a call. The JSON ends where its value ends, and not at the first closing marker, which could
//! be inside a string.

use super::{Context, Read};
use crate::json::{Fix, Parsed, Parser, Peek, Progress, Starved, SyntaxError};
use crate::rescue::Finish;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::Body;
use crate::rescue::roles::Role;

pub struct Unreadable {
    pub error: SyntaxError,
    /// Where the parser got to, which may be well past the error.
    pub reach: usize,
}

pub fn parse<'a>(cursor: Cursor<'a>) -> Peek<Result<Parsed<'a>, Unreadable>> {
    let mut parser = Parser::new(cursor.at);
    match parser.advance(cursor.text(), cursor.source.complete) {
        Progress::NeedsMore => Err(Starved),
        Progress::Done => Ok(Ok(parser.finish(cursor.text()))),
        Progress::Failed(error) => Ok(Err(Unreadable { error, reach: parser.reach() })),
    }
}

impl Unreadable {
    pub fn why(&self) -> String {
        format!("its JSON cannot be read: {}", self.error.problem)
    }
}

/// Whether the parser had to guess where a string ends, in a text that may simply have been cut off inside it.
pub fn may_hide_cut(parsed: &Parsed, cursor: Cursor) -> Peek<bool> {
    // If a string has unescaped quotes, the `"}}` where a token limit stopped the model may be part of the string.
    if parsed.has_fix(Fix::InnerQuote)
        && cursor.moved_to(parsed.span.end).is_at_end()?
        && cursor.finish.is_interrupted()
    {
        return Ok(true);
    }
    let Some(guess) = parsed.fixes.iter().filter(|fix| fix.tag == Fix::MissingQuote).last() else { return Ok(false) };
    // The string could really go on to the end of the text, unless a line break or a closing quote comes first.
    let mut rest = cursor.moved_to(guess.span().end);
    loop {
        rest.take_while(usize::MAX, |c| !matches!(c, '\n' | '"' | '\\'))?;
        if !rest.eat("\\")? {
            return Ok(rest.is_at_end()? && cursor.finish != Finish::Stopped);
        }
        rest.take_while(1, |_| true)?;
    }
}

/// Turns parsed arguments into a call's body. They count as cut off unless the model itself closed them.
pub fn body_of(arguments: Parsed) -> Body {
    let is_closer_supplied =
        |fix: crate::json::Splice<Fix>| fix.span().start == arguments.span.end && fix.tag == Fix::MissingBrace;
    match arguments.tree.root().json() {
        _ if arguments.tree.root().is_cut() || arguments.fixes.last().is_some_and(is_closer_supplied) => Body::Cut,
        "null" | "\"\"" | "[]" if !arguments.has_fix(Fix::Ellipsis) => Body::Empty,
        _ => Body::Json(Box::new(arguments.into_owned())),
    }
}

pub const TWO_SETS: &str = "it has more than one set of arguments";

/// Whether a parameter's tag follows a call's arguments.
pub fn has_stray_tag(after: Cursor) -> Peek<bool> {
    Ok(after.after_blanks()?.tag()?.is_some_and(|tag| tag.key().is_some() || (tag.opens(Role::Key) && tag.is_sure)))
}

/// Whether another argument follows a call's JSON: a parameter's tag, or `key=` on the same line.
pub fn has_stray_argument(mut after: Cursor) -> Peek<bool> {
    if has_stray_tag(after)? {
        return Ok(true);
    }
    after.take_while(8, |c| c == ' ' || c == ',')?;
    Ok(!after.name()?.is_empty() && after.sees("=")?)
}

/// Reads the JSON arguments of a call to `name`, which may be in a fence. Returns `None` if no JSON starts here.
pub fn read_arguments(cursor: Cursor, context: Context, name: &str) -> Peek<Option<Read>> {
    let mut cursor = cursor.after_blanks()?;
    let is_fenced = cursor.fence()?.is_some();
    cursor.skip_blanks()?;
    if cursor.is_cut_in(&["```"])? {
        return Ok(Some(context.cut(cursor, name)));
    }
    if !cursor.sees_any(&["{", "[{", "\"{"])? {
        return Ok(None);
    }
    let parsed = match parse(cursor)? {
        Ok(parsed) => parsed,
        Err(failure) => {
            return context.unreadable(cursor.moved_to(failure.reach), Some(name), &failure.why()).map(Some);
        }
    };
    if may_hide_cut(&parsed, cursor)? {
        return Ok(Some(context.cut(cursor, name)));
    }
    let mut end = parsed.span.end;
    let mut after = cursor.moved_to(end).after_blanks()?;
    let is_second_set = after.sees("{\"")? && !cursor.text()[end..after.at].contains("\n\n");
    if is_second_set || has_stray_argument(cursor.moved_to(end))? {
        return context.unreadable(after, Some(name), TWO_SETS).map(Some);
    }
    if is_fenced && after.eat_fence_closer()? {
        end = after.at;
    }
    Ok(Some(context.one(end, name, body_of(parsed))))
}
