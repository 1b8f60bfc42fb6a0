//! Numbers that have separators and no quotes. Only a lenient repair reads them.

use super::{Expect, Parser, Stop};
use crate::json::escapes::quoted;
use crate::json::figure::{figure, without_currency};
use crate::json::source::{Peek, Source};
use crate::json::{Fix, Kind, Problem};

/// No amount is longer, so the search for its end stops here.
const MAX_FIGURE_BYTES: usize = 64;

impl Parser {
    /// Takes the figure at hand, if there is one. One with a currency becomes a string, as `$5` does.
    ///
    /// ```example
    /// lenient: numbers
    /// {"total": -7,250.00, "people": 2_500_000, "ids": [1,200]}
    /// => {"total": -7250.00, "people": 2500000, "ids": [1, 200]}
    /// lenient: numbers
    /// schema: {"items": {"type": "number"}}
    /// [$1,200.50]
    /// => refused
    /// ```
    #[cold]
    pub(super) fn take_figure(&mut self, source: &Source) -> Result<bool, Stop> {
        let is_member = self.expect == Expect::MemberValue;
        let Some(end) = figure_end(source, self.at, is_member)? else { return Ok(false) };
        let text = source.text[self.at..end].trim_end();
        let has_currency = without_currency(text.trim_start_matches('-')) != text.trim_start_matches('-');
        if !is_member {
            // The comma may part two items, or the digits of one amount.
            let (before, after) = (source.text[..self.at].as_bytes(), self.at + text.len());
            let joins_previous = matches!(before, [.., b'0'..=b'9', b',']) && starts_with_digit(text);
            if has_currency && (joins_previous || is_comma_between_digits(source, after)?) {
                return self.fail(Problem::ExpectedValue).map(|()| false);
            }
        }
        let separators: &[char] = if is_member { &[',', '_', ' '] } else { &['_'] };
        if self.frames.is_empty() || !text.contains(separators) {
            return Ok(false);
        }
        let Some(json) = figure(text, true) else { return Ok(false) };
        if end == source.text.len() && !source.text.ends_with(char::is_whitespace) {
            // `1,20` may be the start of `1,200`.
            self.cut(source);
            return Ok(true);
        }
        if has_currency {
            self.take_as(source, self.at + text.len(), Kind::String, &quoted(text), Some(Fix::BareWord));
        } else {
            // Fitting then visits it under any schema, and decides whether this is its only reading.
            self.has_long_numbers = true;
            self.spellings.push((self.nodes.len() as u32, text.to_owned()));
            self.take_as(source, self.at + text.len(), Kind::Number, &json, Some(Fix::Separators));
        }
        self.end_value();
        Ok(true)
    }
}

/// Where the unquoted value at `start` ends. In an object, it takes in a comma between digits, since a key would
/// have to follow any other. `None` if it is too long, or runs into a key.
fn figure_end(source: &Source, start: usize, is_member: bool) -> Peek<Option<usize>> {
    for at in start..start + MAX_FIGURE_BYTES {
        match source.byte(at)? {
            Some(b',') if is_member && is_comma_between_digits(source, at)? => {}
            None | Some(b',' | b'}' | b']' | b')' | b'\n' | b'\r' | b'\t') => return Ok(Some(at)),
            Some(b'"' | b'/' | b'#') => return Ok(source.text[..at].ends_with(' ').then_some(at)),
            Some(b':') => break,
            _ => {}
        }
    }
    Ok(None)
}

fn is_comma_between_digits(source: &Source, at: usize) -> Peek<bool> {
    let is_digit = |at| Ok(source.byte(at)?.is_some_and(|byte| byte.is_ascii_digit()));
    Ok(source.byte(at)? == Some(b',') && is_digit(at - 1)? && is_digit(at + 1)?)
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
