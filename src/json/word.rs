//! One word outside quotes: a number, a literal or a bare key.

use std::borrow::Cow;

use super::number::is_json_number;
use super::source::{Peek, Source, Token};
use super::{Fix, Kind};

const MAX_KEY_WORDS: usize = 4;

/// The end of the word at `start`. A word always has at least one character.
pub fn end(source: &Source, start: usize) -> Peek<usize> {
    let mut at = start;
    while let Some(c) = source.char(at)? {
        if at > start && !c.is_ascii_alphanumeric() && ends_word(source, start, at, c)? {
            break;
        }
        at += c.len_utf8();
    }
    Ok(at)
}

fn ends_word(source: &Source, start: usize, at: usize, c: char) -> Peek<bool> {
    let followed_by_letter = || Ok(source.char(at + c.len_utf8())?.is_some_and(char::is_alphanumeric));
    Ok(match source.token(at)?.0 {
        Token::Word => source.has(at, "<|")? || source.has(at, "</")?,
        // 12:30, https://example.com
        Token::Colon => !followed_by_letter()? && !source.has(at, "://")?,
        Token::LineComment => c == '/' && !source.text[start..at].contains(':'),
        // O'Brien
        Token::Quote(_) if matches!(c, '\'' | '’') => !followed_by_letter()?,
        // C:\new
        Token::Space if c == '\\' => scalar(&source.text[start..at]).is_some(),
        _ => true,
    })
}

/// A number or a literal, in JSON's spelling.
pub struct Scalar<'a> {
    pub kind: Kind,
    pub json: Cow<'a, str>,
    pub fix: Option<Fix>,
}

pub fn scalar(word: &str) -> Option<Scalar<'_>> {
    let literal =
        |kind, json: &'static str, fix| Some(Scalar { kind, json: json.into(), fix: (word != json).then_some(fix) });
    match word {
        _ if is_json_number(word) => Some(Scalar { kind: Kind::Number, json: word.into(), fix: None }),
        _ if word.eq_ignore_ascii_case("true") => literal(Kind::True, "true", Fix::Literal),
        _ if word.eq_ignore_ascii_case("false") => literal(Kind::False, "false", Fix::Literal),
        _ if word.eq_ignore_ascii_case("null") || word == "None" => literal(Kind::Null, "null", Fix::Literal),
        "undefined" => literal(Kind::Null, "null", Fix::Undefined),
        _ if matches!(word.strip_prefix(['-', '+']).unwrap_or(word), "NaN" | "nan" | "Infinity" | "inf") => {
            literal(Kind::Null, "null", Fix::NotFinite)
        }
        _ => {
            loose_number(word).map(|json| Scalar { kind: Kind::Number, json: json.into(), fix: Some(Fix::NumberForm) })
        }
    }
}

/// Converts `+1`, `.5`, `5.` or `−3` to a JSON number. `0471` is not converted: it is a code, and its zero is data.
fn loose_number(word: &str) -> Option<String> {
    let unsigned = word.strip_prefix(['+', '-', '−']).unwrap_or(word);
    let sign = if word.starts_with(['-', '−']) { "-" } else { "" };
    let json = match (unsigned.strip_prefix('.'), unsigned.strip_suffix('.')) {
        (Some(fraction), _) => format!("{sign}0.{fraction}"),
        (_, Some(whole)) if !whole.contains('.') => format!("{sign}{whole}"),
        _ if unsigned.starts_with(|c: char| c.is_ascii_digit()) => format!("{sign}{unsigned}"),
        _ => return None,
    };
    is_json_number(&json).then_some(json)
}

/// The result of looking for an unquoted key or string.
pub enum Bare {
    /// The text ends at `text_end`. `end` also takes in a stray quote after it, as in `age": 31` or `"city": Oslo"`.
    Found {
        text_end: usize,
        end: usize,
    },
    Cut,
    No,
}

pub fn key(source: &Source, start: usize) -> Peek<Bare> {
    let source = source.window(start);
    let (mut at, mut name_end, mut words) = (start, start, 1);
    while let Some(c) = source.char(at)? {
        let is_name = c.is_alphanumeric() || matches!(c, '_' | '$' | '@') || (at > start && matches!(c, '-' | '.'));
        if !is_name && c != ' ' {
            break;
        }
        words += usize::from(is_name && at > name_end);
        at += c.len_utf8();
        name_end = if is_name { at } else { name_end };
    }
    if name_end == start || words > MAX_KEY_WORDS {
        return Ok(Bare::No);
    }
    let end = match source.token(name_end)? {
        (Token::Quote(_), len) => name_end + len,
        _ => name_end,
    };
    let next = source.skip_blanks(end);
    Ok(match source.token(next)?.0 {
        Token::Colon if !source.has(next, "://")? => Bare::Found { text_end: name_end, end },
        Token::End if words == 1 => Bare::Cut,
        _ => Bare::No,
    })
}
