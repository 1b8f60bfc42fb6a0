//! Finds where a string ends, given that any quote in it may be unescaped text, as in `"print("a")"`.
//!
//! Most strings end at their first quote, and the next few bytes confirm it. For the others, [`search`] follows each
//! possible end through the text that comes next, and adds up the [`evidence`] against it.

mod end;
mod evidence;
mod gap;
mod hypothesis;
mod key;
mod quotations;
mod search;
mod unclosed;
mod valid;

pub use end::{Ending, StringEnd};
pub use evidence::Habits;
pub use valid::valid_string;

use super::backslashes::Escapes;
use super::nesting::Frame;
use super::source::{Bracket, Peek, Quote, Source};
use search::Search;

/// A string being read. It is kept while the parser waits for text, so no byte is scanned twice.
pub struct StringScan {
    quote: Quote,
    content_start: usize,
    /// How far the scan for the first quote has come.
    at: usize,
    search: Option<Search>,
}

impl StringScan {
    pub fn new(quote: Quote, content_start: usize) -> Self {
        Self { quote, content_start, at: content_start, search: None }
    }

    /// How far the string extends, on the best reading so far.
    pub fn reach(&self) -> usize {
        self.search.as_ref().map_or(self.at, Search::reach)
    }

    /// The earliest offset at which the string could end. It is `None` unless a search is under way.
    pub fn least_reach(&self) -> Option<usize> {
        self.search.as_ref().map(Search::least_reach)
    }

    pub fn key_end(&mut self, source: &Source) -> Peek<StringEnd> {
        let closer_len = source.seek_closer(&mut self.at, self.quote)?;
        key::end(source, self.quote, self.content_start..self.at, closer_len)
    }

    /// Finds the end of a string value. `frames` are the containers around it.
    pub fn value_end(&mut self, source: &Source, frames: &[Frame], habits: Habits) -> Peek<StringEnd> {
        if self.search.is_none()
            && let Some(len) = source.seek_closer(&mut self.at, self.quote)?
            && ends_plainly(source, self.at, len, frames.last().map(|frame| frame.bracket))?
        {
            return Ok(StringEnd::plain(Ending::Closed, self.at, self.at + len));
        }
        let search = self.search.get_or_insert_with(|| Search::new(self.quote, self.content_start, frames.len()));
        search.run(source, frames, habits)
    }
}

/// The fast path for a valid string that plainly ends at its first unescaped quote. Returns its end and its escapes.
#[cfg_attr(feature = "full", inline(always))]
pub fn routine_string(
    source: &Source,
    start: usize,
    container: Option<Bracket>,
    is_key: bool,
) -> Option<(usize, Escapes)> {
    let (end, escapes) = valid_string(source.bytes(), start)?;
    let closes = match is_key {
        true => source.bytes().get(end) == Some(&b':'),
        false => ends_plainly(source, end - 1, 1, container).ok()?,
    };
    closes.then_some((end, escapes))
}

/// Whether the string plainly ends at its first quote, at offset `quote`. That quote must not look like an opening one.
/// It must be followed by the container's closer, or by a comma and then the same kind of quote or a bare key.
#[cfg_attr(feature = "full", inline(always))]
fn ends_plainly(source: &Source, quote: usize, len: usize, container: Option<Bracket>) -> Peek<bool> {
    let bytes = source.bytes();
    let closer = match container {
        _ if quotations::leads_into_quote(bytes[quote - 1]) => return Ok(false),
        Some(Bracket::Object) => b'}',
        Some(Bracket::Array) => b']',
        _ => return Ok(false),
    };
    Ok(match source.next_byte(quote + len)? {
        (Some(b','), comma) => match source.next_byte(comma + 1)? {
            (Some(mark @ (b'"' | b'\\')), _) => bytes[quote] == mark,
            // In `'Some(b',')'`, no name follows the next quote.
            (Some(b'\''), at) => {
                bytes[quote] == b'\'' && source.byte(at + 1)?.is_some_and(|it| it.is_ascii_alphanumeric())
            }
            (Some(b'a'..=b'z' | b'A'..=b'Z'), at) if closer == b'}' => is_bare_key(source, at)?,
            (next, _) => next == Some(closer),
        },
        // In `"count(b"}]") > 1"` and `"f(b"}")"`, code goes on after the bracket.
        (Some(next), at) if next == closer => match source.byte(at + 1)? {
            Some(b'}' | b']') => !matches!(source.byte(at + 2)?, Some(b'"' | b'\'')),
            after => matches!(after, None | Some(b',' | b' ' | b'\n' | b'\r')),
        },
        _ => false,
    })
}

fn is_bare_key(source: &Source, at: usize) -> Peek<bool> {
    let name = source.window(at).bytes()[at..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    source.has(at + name.count(), ": ")
}
