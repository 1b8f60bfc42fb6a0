//! Finds the places where a string may end without a proper closing quote. Each is an `Offer` for the search to weigh.

use super::evidence::Sign;
use super::quotations::{Quotations, leads_into_quote};
use crate::json::ahead::Key;
use crate::json::backslashes::ends_in_path_separator;
use crate::json::source::{Bracket, Peek, Quote, Source, Token};

/// A string as far as it has been read.
#[derive(Clone, Copy, Default)]
pub struct Text {
    pub quote: Quote,
    pub start: usize,
    pub quotations: Quotations,
    pub has_inner_quotes: bool,
    pub has_stray_quote: bool,
    /// The offset of the first closing bracket that nothing in the string has opened.
    pub stray_closer: Option<usize>,
    /// The string has a quote of another kind, so a later one is that quote's partner and cannot close the string.
    pub has_other_quote: bool,
    /// The end of the last quote of another kind, if that quote may have closed the string.
    pub other_closer_end: Option<usize>,
}

impl Text {
    pub fn new(quote: Quote, start: usize) -> Self {
        Self { quote, start, ..Self::default() }
    }

    /// Whether `content`, the text so far, has no quote that may have been meant to close it.
    fn may_lack_closer(&self, content: &str) -> bool {
        let own = if self.quote == Quote::Single { '\'' } else { '"' };
        let ends_in_inner_quote = content.ends_with(own) && !ends_in_escaped_quote(content);
        let ends_in_other_closer = self.other_closer_end == Some(self.start + content.len());
        !self.quotations.needs_partner() && !self.has_stray_quote && !ends_in_inner_quote && !ends_in_other_closer
    }
}

pub struct Offer {
    pub content_end: usize,
    pub end: usize,
    pub sign: Sign,
}

/// Text that looks like the container's next member or item, although the string has not been closed.
pub struct NextItem {
    /// Where the string's text would end.
    end: usize,
    /// The item has the same indentation as the line on which the string opens.
    pub is_aligned: bool,
}

/// The next member or item, if the quote at `quote` may open one.
pub fn next_item(source: &Source, text: &Text, quote: usize, container: Bracket) -> Peek<Option<NextItem>> {
    let content = &source.text[text.start..quote];
    let trimmed = content.trim_ascii_end();
    let starts_line = content[trimmed.len()..].contains('\n');
    let kept = trimmed.strip_suffix(',').unwrap_or(trimmed);
    let is_in_code = text.quotations.open_brackets > 0 && (text.has_inner_quotes || kept.ends_with(['{', '[', '(']));
    if !(starts_line || kept.len() < trimmed.len()) || is_in_code {
        return Ok(None);
    }
    let is_aligned = starts_line && source.indent_at(quote) == source.indent_at(text.start);
    let ahead = source.ahead(quote);
    let is_next = match ahead.key()? {
        Key::Quoted => ahead.value_follows_key()? && (starts_line || text.stray_closer.is_none()),
        _ => container == Bracket::Array && is_aligned && source.starts_line(text.start - 1),
    };
    Ok(is_next.then_some(NextItem { end: text.start + kept.len(), is_aligned }))
}

/// Offers to end the string just before the `next` member or item.
///
/// ```example
/// {
///   "why": "It returns `"ab"` twice.
///   "sum": "It is 25.\",
///   "n": 2
/// }
/// => {"why": "It returns `\"ab\"` twice.", "sum": "It is 25.", "n": 2}
/// ```
pub fn before_next_item(source: &Source, text: &Text, next: &NextItem) -> Option<Offer> {
    let kept = &source.text[text.start..next.end];
    // The quote is there, and only its backslash is a mistake.
    let is_escaped_closer = ends_in_escaped_quote(kept) && text.quotations.is_quoting();
    let content_end = if is_escaped_closer { next.end - 2 } else { next.end };
    let sign = if next.is_aligned { Sign::CloserMissingAtLineEnd } else { Sign::CloserMissing };
    text.may_lack_closer(kept).then_some(Offer { content_end, end: next.end, sign })
}

fn ends_in_escaped_quote(text: &str) -> bool {
    text.strip_suffix('"').is_some_and(|before| (before.len() - before.trim_end_matches('\\').len()) % 2 == 1)
}

/// Offers to end the string before the bracket at `closer`, if that starts a line or a closing fence follows it.
///
/// ````example
/// {"a": "x
/// }
/// => {"a": "x"}
/// ```json
/// {"a": "x}
/// ```
/// => {"a": "x"}
/// ````
pub fn before_closer(source: &Source, text: &Text, closer: usize) -> Peek<Option<Offer>> {
    let kept = || source.text[text.start..closer].trim_ascii_end();
    if text.stray_closer != Some(closer) || !text.may_lack_closer(kept()) {
        return Ok(None);
    }
    let mut ahead = source.ahead(closer);
    let mut token = ahead.peek()?;
    while matches!(token, Token::Close(_)) {
        token = ahead.advance(token)?;
    }
    let kept = kept();
    let ends_fence = token == Token::Fence && ahead.lines > 0 && !kept.contains("```");
    let end = text.start + kept.len();
    // Over several lines, the text may be a program that was cut off.
    let is_layout = source.starts_line(closer) && !kept.contains('\n');
    Ok((ends_fence || is_layout).then_some(Offer { content_end: end, end, sign: Sign::CloserMissingAtLineEnd }))
}

/// Offers to end the string at `mark`, a quote of another kind at offset `at`.
///
/// ```example
/// {"a": "call it 'x', "b": 1}
/// => {"a": "call it 'x'", "b": 1}
/// ```
pub fn at_other_quote(source: &Source, text: &Text, at: usize, mark: char) -> Option<Offer> {
    let follows_word = at > text.start && !leads_into_quote(source.bytes()[at - 1]);
    let is_first = !text.has_inner_quotes && !text.has_other_quote && text.quotations.open_brackets == 0;
    let may_close = follows_word && is_first && matches!(text.quote, Quote::Double | Quote::Single);
    (may_close && !matches!(mark, '“' | '‘')).then_some(Offer {
        content_end: at,
        end: at + mark.len_utf8(),
        sign: if mark.is_ascii() { Sign::OtherCloser } else { Sign::CurlyCloser },
    })
}

/// Offers to end the string at the `\"` at `at`, if the backslash could be the end of a Windows path.
///
/// ```example
/// ["C:\Temp\", "E:\Data\"]
/// => ["C:\\Temp\\", "E:\\Data\\"]
/// ```
pub fn at_escaped_quote(source: &Source, text: &Text, at: usize) -> Option<Offer> {
    let is_first = !text.has_inner_quotes && !text.has_other_quote;
    (is_first && ends_in_path_separator(&source.text[text.start..at + 1])).then_some(Offer {
        content_end: at + 1,
        end: at + 2,
        sign: Sign::ExpectedInnerQuote,
    })
}

/// Whether an unterminated string seems to hold the end of the value, as in `{"a": "x}`. If so, it may not be a cut.
pub fn has_swallowed_end(source: &Source, text: &Text) -> bool {
    let content = source.text[text.start..].trim_end();
    let has_lone_fence = content.ends_with("\n```") && content.matches("```").count() == 1;
    let Some(closer) = text.stray_closer else {
        let ends_in_closer = content.trim_end_matches('`').trim_end().ends_with(['}', ']']);
        return has_lone_fence || (text.has_inner_quotes && ends_in_closer);
    };
    let after_closers = source.text[closer..].trim_start_matches(['}', ']', ' ']);
    let goes_on = !after_closers.is_empty() && !after_closers.starts_with(['\n', '\r', '`']);
    !(goes_on && text.quote == Quote::Double && !text.has_inner_quotes)
}
