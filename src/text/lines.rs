//! Tests for where an offset is on its line.

use crate::json::{Peek, Source, is_space};

/// Whether `at` starts its line, or follows a tag or special token, ignoring indentation.
pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with(['\n', '>']) || before.ends_with("THINK]")
}

/// Whether `at` ends its line, or comes just before a tag or special token, ignoring spaces.
pub fn ends_line(source: Source, at: usize) -> Peek<bool> {
    let next = source.text.len() - source.text[at..].trim_start_matches([' ', '\t']).len();
    Ok(matches!(source.byte(next)?, None | Some(b'\n' | b'\r' | b'<')))
}

/// Whether `at` starts the text, or follows a tag or special token, ignoring all whitespace.
pub fn opens_reply(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(is_space);
    before.is_empty() || before.ends_with('>') || before.ends_with("THINK]")
}

/// Where the text of the list item at `at` starts, after `- ` or `2. `. If there is no item, that is `at`.
pub fn list_marker(source: Source, at: usize) -> Peek<usize> {
    let digits = source.bytes()[at..].iter().take(2).take_while(|byte| byte.is_ascii_digit()).count();
    for marker in if digits > 0 { &[". ", ") "][..] } else { &["- ", "* ", "• "] } {
        if source.has(at + digits, marker)? {
            return Ok(at + digits + marker.len());
        }
    }
    Ok(at)
}
