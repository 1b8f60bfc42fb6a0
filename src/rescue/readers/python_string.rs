//! Reads Python's string literals.

use crate::json::{Peek, code_escape, quoted, quoted_as_written};
use crate::rescue::cursor::Cursor;

pub enum Literal {
    /// The literal as a JSON string, and whether reading its backslashes took a guess.
    Found(String, bool),
    Cut,
    Nothing,
}

pub fn read(cursor: &mut Cursor) -> Peek<Literal> {
    if cursor.sees_any(&["\\\"", "\\'"])? {
        return read_escaped(cursor);
    }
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

/// Reads a string that is escaped one extra time, as in a call inside a JSON string: `\"say \\\"hi\\\"\"`.
fn read_escaped(cursor: &mut Cursor) -> Peek<Literal> {
    let mut inside = *cursor;
    let mut next = || -> Peek<Option<char>> {
        let is_escaped = inside.eat("\\")?;
        Ok(inside.take_while(1, |_| true)?.chars().next().map(|c| match c {
            'n' if is_escaped => '\n',
            't' if is_escaped => '\t',
            _ if is_escaped && !"\\\"'/".contains(c) => {
                inside.at -= c.len_utf8();
                '\\'
            }
            _ => c,
        }))
    };
    let (quote, mut content, mut is_escaped) = (next()?, String::new(), false);
    loop {
        match next()? {
            None => return Ok(Literal::Cut),
            c if c == quote && !is_escaped => break,
            Some(c) => {
                is_escaped = c == '\\' && !is_escaped;
                content.push(c);
            }
        }
    }
    *cursor = inside;
    let (json, is_guess) = quoted_as_written(&with_json_escapes(&content));
    Ok(Literal::Found(json, is_guess))
}

/// Rewrites the escapes that Python has and JSON lacks. `\a` and `\1` are left as text, since they are more likely part
/// of a Windows path or a regex.
fn with_json_escapes(content: &str) -> String {
    let mut out = String::with_capacity(content.len());
    let (mut rest, is_path) = (content, content.get(1..3) == Some(":\\"));
    while let Some(backslash) = rest.find('\\') {
        let (before, escape) = rest.split_at(backslash);
        out.push_str(before);
        rest = match code_escape(escape).or_else(|| octal_escape(escape).filter(|_| !is_path)) {
            Some((len, c)) => {
                let json = quoted(c.encode_utf8(&mut [0; 4]));
                out.push_str(&json[1..json.len() - 1]);
                &escape[len..]
            }
            // A backslash at the end of a line joins it to the next.
            None if escape.starts_with("\\\n") => &escape[2..],
            None => {
                let len = escape.chars().take(2).map(char::len_utf8).sum();
                out.push_str(&escape[..len]);
                &escape[len..]
            }
        };
    }
    out + rest
}

/// The length and the character of an octal escape, such as `\0` or `\033`, at the start of `text`.
fn octal_escape(text: &str) -> Option<(usize, char)> {
    let digits = text.bytes().skip(1).take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
    let code = u8::from_str_radix(&text[1..digits + 1], 8).ok().filter(|_| text.starts_with("\\0"))?;
    Some((digits + 1, char::from(code)))
}
