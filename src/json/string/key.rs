//! Finds where a quoted key ends. A key is short and a colon follows it, so the text nearby is enough to decide.

use std::ops::Range;

use super::{Ending, StringEnd};
use crate::json::source::{Peek, Quote, Source, Token};

/// Finds the end of a key. `content` runs up to the first possible closing quote, whose length is `closer_len`. If
/// there is no such quote, it runs to the end of the text.
pub fn end(source: &Source, quote: Quote, content: Range<usize>, closer_len: Option<usize>) -> Peek<StringEnd> {
    let Some(len) = closer_len else {
        let is_finished = source.text.trim_end().ends_with('}');
        let cut = StringEnd::plain(Ending::Cut, content.end, content.end);
        return Ok(run_past_colon(source, content).filter(|_| is_finished).unwrap_or(cut));
    };
    let closed = StringEnd::plain(Ending::Closed, content.end, content.end + len);
    let mut ahead = source.ahead(closed.end);
    if matches!(ahead.peek()?, Token::Colon | Token::End) {
        return Ok(closed);
    }
    if let Some(guessed) = curly_closer(source, content.clone()).or_else(|| run_past_colon(source, content.clone())) {
        return Ok(guessed);
    }
    let lacks_colon = ahead.at > closed.end && ahead.plain_value()?;
    if lacks_colon || content.is_empty() {
        return Ok(closed);
    }
    Ok(inner_quotes(&source.window(closed.end), quote, closed)?.unwrap_or(closed))
}

/// Finds the end of a key that is closed by a curly quote.
///
/// ```example
/// {"back”: "the dog"}
/// => {"back": "the dog"}
/// ```
fn curly_closer(source: &Source, content: Range<usize>) -> Option<StringEnd> {
    let closer = content.start + source.text[content].find("”:")?;
    Some(StringEnd::plain(Ending::Guessed, closer, closer + '”'.len_utf8()))
}

/// Finds the end of a key whose closing quote is missing before the colon.
///
/// ```example
/// {"name: "Tove", "age: 31}
/// => {"name": "Tove", "age": 31}
/// ```
fn run_past_colon(source: &Source, content: Range<usize>) -> Option<StringEnd> {
    let text = &source.text[content.clone()];
    let after_name = text.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
    let value = after_name.strip_prefix(':').filter(|_| after_name.len() < text.len())?;
    let colon = content.end - after_name.len();
    (!value.starts_with(char::is_alphabetic)).then_some(StringEnd::plain(Ending::Guessed, colon, colon))
}

/// Finds the end of a key that has unescaped quotes inside it.
///
/// ```example
/// {"the "best" one": 1}
/// => {"the \"best\" one": 1}
/// ```
fn inner_quotes(source: &Source, quote: Quote, first: StringEnd) -> Peek<Option<StringEnd>> {
    let mut at = first.end;
    while let Some(len) = source.seek_closer(&mut at, quote)? {
        if source.text[first.content_end..at].contains([',', ':', '{', '}', '[', ']', '\n']) {
            break;
        }
        if source.has(at + len, ":")? {
            return Ok(Some(StringEnd { content_end: at, end: at + len, has_inner_quotes: true, ..first }));
        }
        at += len;
    }
    Ok(None)
}
