//! Recognises markers, brackets and calls that the model only quotes or talks about.

use std::ops::Range;

use super::lines::starts_line;
use crate::json::{Peek, Source};

/// The text between these markers is a tool's result, which the model is repeating or making up.
const QUOTATIONS: [(&str, &str); 2] = [("<tool_response>", "</tool_response>"), ("[TOOL_RESULTS]", "[/TOOL_RESULTS]")];

/// How far before a marker the start of a code span is looked for.
const SPAN_BYTES: usize = 256;

/// Whether the marker at `span` is between the words of a sentence.
///
/// ```example
/// I never write <think> tags. {"n": 1}
/// => {"n": 1}
/// ```
pub fn is_between_words(source: Source, span: Range<usize>) -> Peek<bool> {
    Ok(matches!(source.bytes()[..span.start], [.., earlier, b' '] if earlier.is_ascii_alphabetic())
        && source.has(span.end, " ")?
        && source.byte(span.end + 1)?.is_some_and(|later| later.is_ascii_lowercase()))
}

/// Where the code span that opens at `at` ends, and whether it is closed. If not, it ends at a line break or another
/// backtick.
pub fn code_span(source: Source, at: usize) -> Peek<(usize, bool)> {
    let marks = if source.has(at, "``")? { "``" } else { "`" };
    let inside = at + marks.len();
    let end = inside + memchr::memchr2(b'`', b'\n', &source.bytes()[inside..]).unwrap_or(source.text.len() - inside);
    Ok(if source.has(end, marks)? { (end + marks.len(), true) } else { (end, false) })
}

/// Whether the marker at `span` is inside a code span. Backticks that follow a word are taken to close a span, unless
/// they directly enclose the marker.
///
/// ```example
/// {"n": 1} Reasoning looks like `<think>this</think>`.
/// => {"n": 1}
/// Perhaps {"n": 1}, given `n`</think>I cannot tell `n`.
/// => refused
/// ```
pub fn is_in_code_span(source: Source, span: Range<usize>) -> Peek<bool> {
    let near = span.start.saturating_sub(SPAN_BYTES);
    let Some(last) = memchr::memrchr2(b'`', b'\n', &source.bytes()[near..span.start]) else { return Ok(false) };
    let marks_end = near + last + 1;
    let before = source.text[..marks_end].trim_end_matches('`');
    let opens = matches!(marks_end - before.len(), 1 | 2)
        && (!before.ends_with(|c: char| !c.is_whitespace() && c != '(')
            || (marks_end == span.start && source.has(span.end, "`")?));
    Ok(opens && code_span(source.window(before.len()), before.len())?.1)
}

/// Whether the bracket at `at` is only being talked about, because it has matching quotes on both sides.
///
/// ```example
/// Every "{" needs a partner, and so does a '[['.
/// {"balanced": false}
/// => {"balanced": false}
/// ```
pub fn is_quoted_bracket(source: Source, at: usize) -> Peek<bool> {
    let is_bracket = |byte: &&u8| b"{[(".contains(byte);
    let (before, after) = source.bytes().split_at(at);
    let start = at - before.iter().rev().take(4).take_while(is_bracket).count();
    let end = at + after.iter().take(4).take_while(is_bracket).count();
    let closers = match source.text[..start].chars().next_back() {
        Some('"' | '\'' | '`') => &source.text[start - 1..start],
        Some('“' | '„' | '‘') => "”“’",
        _ => return Ok(false),
    };
    let Some(closer) = source.char(end)?.filter(|&next| closers.contains(next)) else { return Ok(false) };
    Ok(!source.char(end + closer.len_utf8())?.is_some_and(|c| c.is_alphanumeric() || "_$@".contains(c)))
}

/// Whether the marker at `at` is quoted or is part of code, as in `"<tool_call>`, `x = {` and `f({`. What starts there
/// may be a value, but is never a call.
pub fn is_quoted_or_code(text: &str, at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    let is_bracket = rest.starts_with(['{', '[']) && !rest.starts_with("[T");
    let opens_quote = before.strip_suffix(['"', '\'']).is_some_and(|earlier| earlier.ends_with([' ', '(', '=', '\n']));
    opens_quote || (is_bracket && before.trim_end_matches(' ').ends_with(['=', '(']))
}

/// Where the tool's result that opens at `at` ends, if one does.
pub fn quotation_end(source: Source, at: usize) -> Peek<Option<usize>> {
    for (opener, closer) in QUOTATIONS {
        if source.has(at, opener)?
            && (starts_line(source.text, at) || matches!(source.next_byte(at + opener.len())?.0, Some(b'{' | b'[')))
        {
            let found = source.text[at..].find(closer);
            return found.map_or_else(|| source.at_end(Some(source.text.len())), |offset| Ok(Some(at + offset)));
        }
    }
    Ok(None)
}
