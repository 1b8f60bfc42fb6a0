//! Reads unquoted text whose extent or meaning depends on what follows: bare strings, stray quotes and ellipses.

use super::ahead::Key;
use super::source::{Bracket, Peek, Source, Token};
use super::word::{Bare, end};

/// Whether an unmatched quote follows the number or literal that ends at `end`.
///
/// ```example
/// {"open": true", "floor": 3"}
/// => {"open": true, "floor": 3}
/// ```
pub fn has_stray_quote(source: &Source, end: usize) -> Peek<bool> {
    if !source.has(end, "\"")? {
        return Ok(false);
    }
    let mut ahead = source.ahead(end + 1);
    Ok(match ahead.peek()? {
        Token::Comma => {
            ahead.advance(Token::Comma).and_then(|_| Ok(ahead.plain_value()? || ahead.key()? != Key::No))?
        }
        Token::Close(_) => true,
        _ => ahead.lines > 0,
    })
}

/// Whether the `#` at `at` starts a value rather than a comment. In a list, only a colour or a hashtag is a value.
///
/// ```example
/// {"colour": #33aa77, "tags": [#ai, #ml], "sizes": [1, #small first
/// 2]}
/// => {"colour": "#33aa77", "tags": ["#ai", "#ml"], "sizes": [1, 2]}
/// ```
pub fn is_hash_value(source: &Source, at: usize, is_element: bool) -> Peek<bool> {
    if !source.has(at, "#")? || !source.char(at + 1)?.is_some_and(char::is_alphanumeric) {
        return Ok(false);
    }
    let word_end = end(&source.window(at), at + 1)?;
    let is_colour = source.text[at + 1..word_end].bytes().all(|byte| byte.is_ascii_hexdigit());
    let earlier = source.text[..at].trim_ascii_end().trim_end_matches(',');
    let follows_tag = earlier.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').ends_with('#');
    let is_only_item = earlier.ends_with('[') && source.next_byte(word_end)?.0 == Some(b']');
    Ok(match source.byte(word_end)? {
        _ if !is_element || is_only_item => true,
        Some(b',' | b']') => true,
        Some(b' ') => matches!(source.next_byte(word_end)?.0, Some(b'#' | b']')),
        _ => is_colour || follows_tag,
    })
}

/// Finds the end of an unquoted string: the words up to the next comma, closer or line break. Code, arithmetic and
/// placeholders are not accepted as strings.
pub fn bare_string(source: &Source, start: usize) -> Peek<Bare> {
    let window = source.window(start);
    let mut text_end = end(&window, start)?;
    let first = &source.text[start..text_end];
    if text_end == source.text.len() {
        return Ok(Bare::Cut);
    }
    if !can_open_string(first) {
        return Ok(Bare::No);
    }
    loop {
        let next = text_end + window.bytes()[text_end..].iter().take_while(|&&byte| byte == b' ').count();
        if matches!(window.byte(next)?, Some(b'\n' | b'\r' | b'\t')) {
            return Ok(Bare::Found { text_end, end: text_end });
        }
        // In `issue #5`, the `#` is part of the text and does not start a comment.
        let is_number_sign = window.has(next, "#")? && window.byte(next + 1)?.is_some_and(|byte| byte.is_ascii_digit());
        return Ok(match if is_number_sign { (Token::Word, 0) } else { window.token(next)? } {
            (Token::Word, _) if !matches!(&window.text[next..end(&window, next)?], "+" | "*" | "=" | "|" | "||") => {
                text_end = end(&window, next)?;
                continue;
            }
            (Token::End, _) if next == source.text.len() => Bare::Cut,
            (Token::Quote(_), len) if next == text_end => match window.ahead(next + len).peek()? {
                Token::Comma | Token::Close(_) => Bare::Found { text_end, end: next + len },
                _ => Bare::No,
            },
            (Token::Comma | Token::Close(_) | Token::LineComment | Token::BlockComment | Token::Space, _) => {
                Bare::Found { text_end, end: text_end }
            }
            _ => Bare::No,
        });
    }
}

fn can_open_string(word: &str) -> bool {
    // 0x1F, 1_000 and 3*4 are meant as numbers, so reading them as strings would give the wrong type.
    let is_other_number = word.starts_with(|c: char| c.is_ascii_digit())
        && (word.starts_with("0x")
            || word.contains(['*', '^'])
            || word.bytes().all(|b| b.is_ascii_digit() || b == b'_') && word.contains('_'));
    let opens_well = word.starts_with(|c: char| c.is_alphanumeric() || "_/$#@+-.~€£¥".contains(c));
    // u'Oslo', f'{x}'
    let is_prefixed_string = matches!(word.as_bytes(), [b'u' | b'b' | b'r' | b'f', b'\'', ..]);
    opens_well && !is_other_number && !is_prefixed_string && word.contains(char::is_alphanumeric)
}

/// The end of an ellipsis and of any remark that belongs to it, as in `... (97 more)`.
pub fn ellipsis_end(source: &Source, start: usize) -> Peek<usize> {
    let source = source.window(start);
    let dots_end = source.text.len() - source.text[start..].trim_start_matches(['.', '…']).len();
    let next = source.text.len() - source.text[dots_end..].trim_start_matches(' ').len();
    let opens_remark = match source.char(next)? {
        Some(c) if c.is_alphabetic() => source.ahead(next).key()? != Key::Bare && !source.ahead(next).plain_value()?,
        _ => source.token(next)?.0 == Token::Open(Bracket::Tuple),
    };
    if !opens_remark {
        return Ok(dots_end);
    }
    let len = source.text[next..].find([',', '}', ']', '\n', '\r', '"']);
    Ok(next + len.map_or_else(|| source.at_end(source.text.len() - next), Ok)?)
}
