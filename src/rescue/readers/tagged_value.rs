//! Where raw text between tags ends. Nothing in it is escaped, so a tag counts only by what follows it.

use crate::json::Peek;
use crate::rescue::Finish;
use crate::rescue::cursor::Cursor;

/// A family's tags. Each test is made at a `<`, and those that give a place give the one after the tag.
pub trait Tags {
    /// The closer of a value, if the call goes on or ends after it.
    fn closes_value(&self, cursor: Cursor) -> Peek<Option<usize>>;
    /// The next parameter of this call, although the value was not closed.
    fn opens_parameter(&self, cursor: Cursor, value_start: usize) -> Peek<bool>;
    fn opens_call(&self, cursor: Cursor) -> Peek<bool>;
    fn closes_call(&self, cursor: Cursor) -> Peek<Option<usize>>;
}

/// Where the value ends and where the call goes on, or `None` if the text ends inside it.
pub fn value_end(mut cursor: Cursor, tags: &impl Tags) -> Peek<Option<(usize, usize)>> {
    let start = cursor.at;
    // A whole call inside the value is data, and so are its closers.
    let mut quoted_calls = 0;
    // Where the call ends if this value's closer was left out.
    let mut fallback = None;
    while cursor.seek("<")? {
        if tags.opens_call(cursor)? {
            if fallback.is_some() {
                return Ok(fallback);
            }
            quoted_calls += 1;
        } else if let Some(after) = tags.closes_call(cursor)? {
            if quoted_calls > 0 {
                quoted_calls -= 1;
            } else if fallback.is_none() && is_end_of_call(cursor.moved_to(after))? {
                fallback = Some((cursor.at, cursor.at));
            }
        } else if quoted_calls == 0 {
            if let Some(after) = tags.closes_value(cursor)? {
                return Ok(Some((cursor.at, after)));
            }
            if fallback.is_none() && tags.opens_parameter(cursor, start)? {
                return Ok(Some((cursor.at, cursor.at)));
            }
        }
        cursor.at += 1;
    }
    // Text that stops here may have been about to close the value properly.
    Ok(fallback.filter(|_| cursor.finish != Finish::Interrupted))
}

fn is_end_of_call(cursor: Cursor) -> Peek<bool> {
    Ok(matches!(cursor.after_blanks()?.peek()?, None | Some(b'<')))
}
