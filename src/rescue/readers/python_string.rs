//! Python's string literals.

use crate::json::{Peek, quoted, quoted_as_written};
use crate::rescue::cursor::Cursor;

pub enum Literal {
    /// As a JSON string, and whether its backslashes took a guess.
    Found(String, bool),
    Cut,
    Nothing,
}

pub fn read(cursor: &mut Cursor) -> Peek<Literal> {
    let mut inside = *cursor;
    let is_raw = inside.eat_any(&["r", "R"])?;
    let mut quotes = ["\"\"\"", "'''", "\"", "'", "“"].into_iter();
    let quote = loop {
        let Some(quote) = quotes.next() else { return Ok(Literal::Nothing) };
        if inside.eat(quote)? {
            break if quote == "“" { "”" } else { quote };
        }
    };
    let start = inside.at;
    while !inside.sees(quote)? {
        inside.eat("\\")?;
        if inside.take_while(1, |_| true)?.is_empty() {
            return Ok(Literal::Cut);
        }
        inside.take_while(usize::MAX, |c| c != '\\' && !quote.starts_with(c))?;
    }
    let content = &inside.text()[start..inside.at];
    cursor.at = inside.at + quote.len();
    if is_raw {
        return Ok(Literal::Found(quoted(content), false));
    }
    let (json, is_guess) = quoted_as_written(&with_json_escapes(content));
    Ok(Literal::Found(json, is_guess))
}

/// Rewrites the escapes that Python has and JSON lacks. In a Windows path or a pattern, `\a` and `\1` are text.
fn with_json_escapes(content: &str) -> String {
    let mut out = String::with_capacity(content.len());
    let mut rest = content;
    while let Some((before, escape)) = rest.split_once('\\') {
        out.push_str(before);
        let hex = |digits: usize| {
            escape
                .get(1..=digits)
                .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .and_then(|hex| u32::from_str_radix(hex, 16).ok())
        };
        let octal = escape
            .get(..3)
            .filter(|digits| digits.starts_with('0'))
            .and_then(|digits| u32::from_str_radix(digits, 8).ok());
        let (len, code) = match escape.chars().next() {
            Some('x') => (3, hex(2)),
            Some('U') => (9, hex(8)),
            Some('0') => octal.map_or((1, Some(0)), |code| (3, Some(code))),
            _ => (0, None),
        };
        rest = match code.and_then(char::from_u32) {
            Some(c) => {
                let json = quoted(c.encode_utf8(&mut [0; 4]));
                out.push_str(&json[1..json.len() - 1]);
                &escape[len..]
            }
            // A backslash at the end of a line joins it to the next.
            None if escape.starts_with('\n') => &escape[1..],
            None => {
                let kept = escape.chars().next().map_or(0, char::len_utf8);
                out.push('\\');
                out.push_str(&escape[..kept]);
                &escape[kept..]
            }
        };
    }
    out + rest
}
