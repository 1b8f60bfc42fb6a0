//! Detects an object that the model abandoned in the middle of a string, and then started again.

use std::ops::Range;

use super::Locator;
use crate::json::leading_key;

impl Locator<'_, '_> {
    /// Finds where the object at `span` starts again: on a new line, with the same first key. If the first object is
    /// closed later after all, the second is only text inside its string.
    ///
    /// ```example
    /// {
    ///   "why": "Let me start over:
    ///
    /// {
    ///   "why": "It is even.",
    ///   "n": 2
    /// }
    /// => {"why": "It is even.", "n": 2}
    /// ```
    pub(super) fn restart_in(&mut self, span: Range<usize>) -> Option<usize> {
        let key = first_key(&self.text[span.start..]).filter(|_| self.rereading > 0)?;
        let opens_again = |&brace: &usize| {
            let before = self.text[..brace].trim_end_matches([' ', '\t']);
            let earlier = before.trim_ascii_end();
            let is_nested = earlier.ends_with(['[', ',']) || earlier.ends_with("\":");
            before.ends_with('\n') && !is_nested && first_key(&self.text[brace..]) == Some(key)
        };
        let inside = span.start + 1..span.end.max(span.start + 1);
        let mut braces = self.text.get(inside.clone())?.match_indices('{').map(|(offset, _)| inside.start + offset);
        let restart = braces.find(opens_again)?;
        let (is_enclosed, searched) = find_surplus_closer(&self.text[restart..]);
        (self.reread(restart..restart + searched) && !is_enclosed).then_some(restart)
    }
}

fn first_key(text: &str) -> Option<&str> {
    leading_key(text.strip_prefix('{')?.trim_start())
}

/// Whether a surplus `}` follows the first object in `text`, before any other object. Also returns how far it searched.
fn find_surplus_closer(text: &str) -> (bool, usize) {
    let (mut depth, mut searched) = (0, 0);
    for line in text.split_inclusive('\n') {
        let (is_first, line_len, line) = (searched == 0, line.len(), line.trim());
        let closes = line.starts_with('}') || (line.ends_with("\"}") && !line.starts_with('{'));
        let opens = line.ends_with('{') || (line.starts_with("{\"") && !line.ends_with('}'));
        searched += line_len;
        if depth == 0 && !is_first && (closes || line.starts_with('{')) {
            return (closes, searched);
        }
        depth += i32::from(opens) - i32::from(closes);
    }
    (false, searched)
}
