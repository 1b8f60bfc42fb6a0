//! Where on its line something stands.

use crate::json::{Peek, Source, is_space};

/// Whether only indentation or a special token stands before `at` on its line.
pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with(['\n', '>']) || before.ends_with("THINK]")
}

/// Whether only blanks or a special token stand after `at` on its line.
pub fn ends_line(source: Source, at: usize) -> Peek<bool> {
    let next = source.text.len() - source.text[at..].trim_start_matches([' ', '\t']).len();
    Ok(matches!(source.byte(next)?, None | Some(b'\n' | b'\r' | b'<')))
}

/// Whether only blanks stand before `at`, since the start of the text or a special token.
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
