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

/// After this many further calls with no closer for the value, it is taken to have been left out.
const CALLS_TO_WAIT: usize = 4;

/// Where the value ends and where the call goes on, or `None` if the text ends inside it.
pub fn value_end(mut cursor: Cursor, tags: &impl Tags) -> Peek<Option<(usize, usize)>> {
    let start = cursor.at;
    // A whole call inside the value is data, and so are its closers.
    let mut quoted_calls = 0;
    // Where the call ends if this value's closer was left out, and how many calls have opened since.
    let (mut fallback, mut later_calls) = (None, 0);
    while later_calls < CALLS_TO_WAIT && cursor.seek("<")? {
        if tags.opens_call(cursor)? {
            quoted_calls += 1;
            later_calls += usize::from(fallback.is_some());
        } else if let Some(after) = tags.closes_call(cursor)? {
            if quoted_calls > 0 {
                quoted_calls -= 1;
            } else if fallback.is_none() && matches!(cursor.moved_to(after).after_blanks()?.peek()?, None | Some(b'<'))
            {
                fallback = Some(cursor.at);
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
    // Unless the model ended its turn, it may have been about to close the value properly.
    let is_sure = |end: usize| match cursor.finish {
        Finish::Stopped => true,
        Finish::Unknown => cursor.text()[..end].ends_with('\n') && cursor.text().trim_end().ends_with('>'),
        Finish::Interrupted(_) => false,
    };
    cursor.source.at_end(fallback.filter(|&end| is_sure(end)).map(|end| (end, end)))
}
