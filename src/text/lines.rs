//! Where on its line something stands.

use crate::json::{Peek, Source};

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
