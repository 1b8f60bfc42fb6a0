//! Decides whether an escape in a streamed string is *settled*: safe to pass on before the rest of the string arrives.

use super::backslashes::{Unescaped, may_be_text, valid_escape_len};

/// How far the word after an escape is read. No LaTeX command is longer.
const MAX_WORD_BYTES: usize = 32;

/// The length of the escape at `at` in unfinished `text`. Returns `None` if the escape is incomplete, or if later text
/// could show that the backslash is literal, as in `\frac` or `src\test\main.c`.
pub fn settled_escape_len(text: &str, at: usize, earlier: Unescaped) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_settled = match &bytes[at + 1..] {
        _ if earlier.has_any() => false,
        [b'"' | b'\'' | b'/', ..] => true,
        // The first half of a surrogate pair waits for the second.
        [b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => {
            return valid_escape_len(bytes.get(at + 6..)?)
                .filter(|&len| len == 6 && bytes[at + 6] == b'\\')
                .map(|_| 12);
        }
        [b'u', ..] => return valid_escape_len(&bytes[at..]),
        // `\\server` opens an unescaped path, and `\\ ` ends a row of unescaped LaTeX.
        [b'\\', next, ..] => !b"\"'".contains(&bytes[at - 1]) && !next.is_ascii_whitespace() && *next != b'\\',
        [b'n' | b'r' | b't', rest @ ..] => !may_be_text(bytes, at) && is_word_outside_path(rest),
        _ => false,
    };
    is_settled.then_some(2)
}

/// Whether the word at the start of `text` is complete, and is not followed by a backslash that may separate folders.
fn is_word_outside_path(text: &[u8]) -> bool {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    match text.iter().take(MAX_WORD_BYTES).take_while(is_in_word).count() {
        0 => !text.is_empty(),
        len => !matches!(&text[len..], [] | [b'\\']) && (text[len] != b'\\' || b"n\"".contains(&text[len + 1])),
    }
}
