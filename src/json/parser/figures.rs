//! Numbers that have separators and no quotes. Only a lenient repair reads them.

use std::ops::Range;

use super::{Expect, Parser, Stop};
use crate::json::escapes::quoted;
use crate::json::figure::{figure, without_currency};
use crate::json::source::{Peek, Source};
use crate::json::{Fix, Kind, Problem};

/// No amount is longer, so the search for its end stops here.
const MAX_FIGURE_BYTES: usize = 64;

impl Parser {
    /// Reads a number with separators, if one comes next. With a currency it becomes a string, as a bare `$5` does.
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
        if self.frames.is_empty() {
            return Ok(false);
        }
        let is_member = self.expect == Expect::MemberValue;
        let Some(end) = figure_end(source, self.at, is_member)? else { return Ok(false) };
        let text = source.text[self.at..end].trim_end();
        let unsigned = text.trim_start_matches('-');
        let has_currency = without_currency(unsigned) != unsigned;
        // In `[$1,200.50]`, the comma could separate two items or group the digits of one amount.
        if !is_member && has_currency && touches_digit_comma(source, self.at..self.at + text.len())? {
            return self.fail(Problem::ExpectedValue).map(|()| false);
        }
        let is_grouped = text.contains('_') || (is_member && text.contains([',', ' ']));
        let json = is_grouped.then(|| figure(text, true)).flatten();
        // `1,20` may be the start of `1,200`, and `1,200,` of `1,200,000`.
        if matches!(&source.text[self.at + text.len()..], "" | ",") && (json.is_some() || text.contains(',')) {
            self.cut(source);
            return Ok(true);
        }
        let Some(json) = json else { return Ok(false) };
        if has_currency {
            self.take_as(source, self.at + text.len(), Kind::String, &quoted(text), Some(Fix::BareWord));
        } else {
            // This flag makes fitting visit the number under any schema. Fitting decides whether it is ambiguous.
            self.has_long_numbers = true;
            self.spellings.push(self.nodes.len() as u32, text);
            self.take_as(source, self.at + text.len(), Kind::Number, &json, Some(Fix::Separators));
        }
        self.end_value();
        Ok(true)
    }
}

/// The end of the unquoted value at `start`, or `None` if the value is too long or runs into a key. In an object, a
/// comma between digits belongs to the value, because a key would follow a comma that separates members.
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

/// Whether a comma between two digits stands at either end of `span`.
fn touches_digit_comma(source: &Source, span: Range<usize>) -> Peek<bool> {
    Ok((span.start > 1 && is_comma_between_digits(source, span.start - 1)?)
        || is_comma_between_digits(source, span.end)?)
}
