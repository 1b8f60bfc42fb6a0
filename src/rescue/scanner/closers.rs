//! The markup that follows a call.

use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{OPENERS, OTHER_CLOSERS};
use crate::rescue::readers::dsml_closer;

/// Where the closers after a call end, and whether the fence round it is among them.
pub(super) fn pass_closers(mut cursor: Cursor, is_in_fence: bool) -> Peek<(usize, bool)> {
    let mut closes_fence = false;
    loop {
        let mut next = cursor.after_blanks()?;
        let mut is_closer = next.eat_any(OTHER_CLOSERS)? || next.eat_any(&["}", ";"])?;
        for closer in OPENERS.iter().filter_map(|opener| opener.closer) {
            is_closer = is_closer || next.eat(closer)?;
        }
        if !is_closer && let Some(end) = dsml_closer(next)? {
            (is_closer, next.at) = (true, end);
        }
        if !is_closer && is_in_fence && !closes_fence && next.eat_fence_closer()? {
            (is_closer, closes_fence) = (true, true);
        }
        if !is_closer {
            return Ok((cursor.at, closes_fence));
        }
        cursor = next;
    }
}
