//! Escaping a string's text for JSON, and reading it back.

use std::borrow::Cow;
use std::ops::Range;

use super::backslashes::{Backslashes, Meaning, Unescaped, valid_escape_len};
use super::source::Quote;
use super::{Fix, Fixes};

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_else(|_| unreachable!("a string is JSON"))
}

/// Calls `change` for each replacement that `content` needs to be valid between double quotes. `quote` is the kind of
/// quote that the model put around it.
pub fn escape_content(
    content: &str,
    quote: Quote,
    earlier: &mut Unescaped,
    mut change: impl FnMut(Range<usize>, &str, Fix),
) {
    let bytes = content.as_bytes();
    let backslashes = content.contains('\\').then(|| Backslashes::of(content, earlier));
    let is_doubtful = backslashes.as_ref().is_some_and(Backslashes::is_doubtful);
    let mut at = 0;
    while let Some(offset) = bytes[at..].iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        let start = at + offset;
        at = start + 1;
        match (bytes[start], bytes.get(at)) {
            (b'"', _) => change(start..at, "\\\"", Fix::InnerQuote),
            (b'\n', _) => change(start..at, "\\n", Fix::ControlChar),
            (b'\r', _) => change(start..at, "\\r", Fix::ControlChar),
            (b'\t', _) => change(start..at, "\\t", Fix::ControlChar),
            (control @ ..b' ', _) => change(start..at, &format!("\\u{control:04x}"), Fix::ControlChar),
            (_, Some(b'"')) => at += 1,
            (_, Some(b'\'')) => change(start..at, "", Fix::NeedlessEscape),
            (_, Some(b'`')) if quote == Quote::Backtick => change(start..at, "", Fix::NeedlessEscape),
            (_, next) => match (backslashes.as_ref().map(|it| it.meaning(start)), code_escape(&content[start..])) {
                (Some(Meaning::Markdown), _) => change(start..at, "", Fix::MarkdownEscape),
                (Some(Meaning::Text), _) if next == Some(&b'\\') => {
                    at += 1;
                    change(start..at, "\\\\\\\\", Fix::TextBackslash);
                }
                (Some(Meaning::Text), _) => change(start..at, "\\\\", Fix::TextBackslash),
                (_, Some(_)) if quote == Quote::Double => change(start..at, "\\\\", Fix::TextBackslash),
                (_, Some((len, c))) => {
                    at = start + len;
                    let json = quoted(c.encode_utf8(&mut [0; 4]));
                    change(start..at, &json[1..json.len() - 1], Fix::CodeEscape);
                }
                _ => match valid_escape_len(&bytes[start..]) {
                    Some(len) => at = start + len,
                    None => {
                        change(start..at, "\\\\", if is_doubtful { Fix::TextBackslash } else { Fix::InvalidEscape })
                    }
                },
            },
        }
    }
}

/// If `text` starts with an escape such as `\xa0` or `\U0001f600`, returns its length and its character. These are
/// decoded only in strings that are not double-quoted, where the model was writing Python or JavaScript.
///
/// ```example
/// {'python': 'a\xa0b', "pattern": "[\x00-\x1f]"}
/// => {"python": "a\u00a0b", "pattern": "[\\x00-\\x1f]"}
/// ```
pub fn code_escape(text: &str) -> Option<(usize, char)> {
    let len = match text.as_bytes().get(1)? {
        b'x' => 4,
        b'U' => 10,
        _ => return None,
    };
    let hex = text.get(2..len).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((len, char::from_u32(u32::from_str_radix(hex, 16).ok()?)?))
}

/// Trims an unfinished escape, or the first half of a surrogate pair, from the end of a string that was cut off.
pub fn without_cut_escape(mut content: &str) -> &str {
    for _ in 0..2 {
        let Some(backslash) = content.rfind('\\') else { break };
        let (before, escape) = content.split_at(backslash);
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        let is_unfinished = match escape.strip_prefix("\\u") {
            Some(hex) if hex.len() == 4 => code_unit(escape).is_some_and(|unit| (0xd800..0xdc00).contains(&unit)),
            Some(hex) => hex.len() < 4 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()),
            None => escape.len() == 1,
        };
        if is_escaped || !is_unfinished {
            break;
        }
        content = before;
    }
    content
}

fn code_unit(escape: &str) -> Option<u16> {
    let hex = escape.strip_prefix("\\u")?.get(..4)?;
    u16::from_str_radix(hex, 16).ok().filter(|_| !hex.starts_with('+'))
}

/// What to do with half of a surrogate pair, which a Rust string cannot hold.
#[derive(Clone, Copy)]
pub enum LoneSurrogate {
    Replace,
    KeepEscape,
}

/// Decodes the JSON escapes in `content`. An invalid escape is left as it is.
pub fn unescape(content: &str, lone: LoneSurrogate) -> Cow<'_, str> {
    let mut out = String::with_capacity(content.len());
    let mut rest = content;
    while let Some(backslash) = memchr::memchr(b'\\', rest.as_bytes()) {
        out.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let mut len = valid_escape_len(rest.as_bytes()).unwrap_or(1);
        match (rest.as_bytes()[len - 1], code_unit(rest)) {
            (_, Some(unit)) => {
                match (char::decode_utf16([Some(unit), code_unit(&rest[6..])].into_iter().flatten()).next(), lone) {
                    (Some(Ok(c)), _) => {
                        out.push(c);
                        len *= c.len_utf16();
                    }
                    (_, LoneSurrogate::Replace) => out.push(char::REPLACEMENT_CHARACTER),
                    (_, LoneSurrogate::KeepEscape) => out.push_str(&format!("\\u{unit:04x}")),
                }
            }
            (b'b', _) => out.push('\u{8}'),
            (b'f', _) => out.push('\u{c}'),
            (b'n', _) => out.push('\n'),
            (b'r', _) => out.push('\r'),
            (b't', _) => out.push('\t'),
            (itself, _) => out.push(char::from(itself)),
        }
        rest = &rest[len..];
    }
    out.push_str(rest);
    Cow::Owned(out)
}

/// Applies [`escape_content`] to `content`. Also returns whether the meaning of any backslash had to be guessed.
pub fn escaped<'a>(content: &'a str, quote: Quote, earlier: &mut Unescaped) -> (Cow<'a, str>, bool) {
    const GUESSES: [Fix; 3] = [Fix::TextBackslash, Fix::MarkdownEscape, Fix::CodeEscape];
    let mut changes = Fixes::default();
    escape_content(content, quote, earlier, |span, text, fix| changes.add(span, text, fix));
    let is_guess = changes.iter().any(|change| GUESSES.contains(&change.tag));
    (changes.apply(content, 0..content.len()), is_guess)
}

/// Makes a JSON string of `content`, whose backslashes are already escapes. Also returns whether that took a guess.
pub fn quoted_as_written(content: &str) -> (String, bool) {
    let (content, is_guess) = escaped(content, Quote::Double, &mut Unescaped::default());
    (format!("\"{content}\""), is_guess)
}
