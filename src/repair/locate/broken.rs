//! Skips a value that cannot be parsed, so that none of its parts is mistaken for the answer.

use crate::json::valid_string;

/// Returns where the value ends, and how far the search went. `depth` containers are open at `from`. Unless
/// `may_search_far` is set, the search stops at the first line that looks as if it is outside the value.
pub fn end_of_broken(text: &str, from: usize, mut depth: usize, may_search_far: bool) -> (usize, usize) {
    let bytes = text.as_bytes();
    let quote = if bytes.get(from) == Some(&b'\'') { b'\'' } else { b'"' };
    let is_in_word = |at: usize| bytes[..at].last().into_iter().chain(bytes.get(at + 1)).all(u8::is_ascii_alphabetic);
    let mut by_layout = None;
    let (mut at, mut in_string) = (from, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\n' => {
                in_string = false;
                by_layout = by_layout.or(leaves_value(&bytes[at..]).then_some(at));
                if by_layout.is_some() && !may_search_far {
                    break;
                }
            }
            b'\\' if matches!(bytes.get(at), Some(b'"' | b'\'' | b'\\')) => at += 1,
            b'\'' if is_in_word(at - 1) => {}
            _ if byte == quote => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth > 1 => depth -= 1,
            b'}' | b']' if !goes_on(&bytes[at..]) => return (at, at),
            _ => {}
        }
    }
    (by_layout.unwrap_or(at), at)
}

/// Whether more members or closers follow what seemed to be the last closer, which means that it was not.
fn goes_on(rest: &[u8]) -> bool {
    match rest.trim_ascii_start() {
        [b',', more @ ..] => matches!(more.trim_ascii_start(), [b'"' | b'{' | b'[', ..]),
        rest @ [b'"', ..] => valid_string(rest, 0).is_some_and(|(end, _)| rest.get(end) == Some(&b':')),
        rest => matches!(rest, [b'}' | b']', ..]),
    }
}

/// Whether `line` seems to be outside the value: it is a fence, or it is blank and unindented prose follows.
fn leaves_value(line: &[u8]) -> bool {
    let after_blank = line.strip_prefix(b"\n").or(line.strip_prefix(b"\r\n"));
    line.starts_with(b"```") || after_blank.is_some_and(|next| !matches!(next, [b' ' | b'\t' | b'"' | b'}' | b']', ..]))
}
