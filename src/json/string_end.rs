//! Where a string ends, when a quote may as well be part of its text.

use super::backslashes::ends_in_path_separator;
use super::sequel::{Place, Sequel, is_routine, may_be_inch_mark, sequel, value_follows_key};
use super::source::{Bracket, Key, Peek, Quote, Source, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Closed,
    /// The closing quote is missing, escaped or of another kind.
    Guessed,
    Cut,
    Unclear,
}

#[derive(Clone, Copy)]
pub struct StringEnd {
    pub ending: Ending,
    pub content_end: usize,
    pub end: usize,
    pub has_inner_quotes: bool,
}

/// A string being read. It is kept while the parser waits for text, so no byte is scanned twice.
#[derive(Clone)]
pub struct StringScan {
    quote: Quote,
    content_start: usize,
    at: usize,
    has_inner_quotes: bool,
    /// An inner quote is waiting for its partner.
    quoting: bool,
    /// An inner quote could have been a boundary between values.
    doubted: bool,
    brackets: InnerBrackets,
}

/// The brackets in the string's own text, outside its inner quotes.
#[derive(Clone, Default)]
struct InnerBrackets {
    counted_to: usize,
    open: u32,
    /// Where the first closer without an opener stands.
    stray: Option<usize>,
}

/// Whether a quote after this byte would more naturally open something than close it.
#[inline]
pub fn leads_into_quote(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'(' | b'[' | b'{' | b'=' | b',' | b':')
}

/// The end of a double-quoted string that needs no thought, and whether it has escapes.
#[inline(always)]
pub fn routine_string(
    source: &Source,
    start: usize,
    container: Option<Bracket>,
    is_key: bool,
) -> Option<(usize, bool)> {
    let bytes = source.bytes();
    let (end, escaped) = valid_string(bytes, start)?;
    let closes = match is_key {
        true => bytes.get(end) == Some(&b':'),
        false => !leads_into_quote(bytes[end - 2]) && is_routine(source, end, container).ok()?,
    };
    closes.then_some((end, escaped))
}

/// The end of the valid JSON string that opens at `start`, and whether it has an escape.
#[inline(always)]
pub fn valid_string(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    let (mut at, mut escaped) = (start + 1, false);
    loop {
        at = skip_plain_text(bytes, at);
        match *bytes.get(at)? {
            b'"' => return Some((at + 1, escaped)),
            // Code and JSON inside a string have one of these every few bytes.
            b'\\' if matches!(bytes.get(at + 1), Some(b'"' | b'\\' | b'n')) => at += 2,
            b'\\' => at += super::escapes::valid_escape_len(&bytes[at..])?,
            _ => return None,
        }
        escaped = true;
    }
}

/// Finds the next quote, backslash or control character, eight bytes at a time.
#[inline(always)]
fn skip_plain_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let found = (equal(b'"') | equal(b'\\') | below(word, b' ')) & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|&&byte| byte != b'"' && byte != b'\\' && byte >= b' ').count()
}

impl StringScan {
    pub fn new(quote: Quote, content_start: usize) -> Self {
        let brackets = InnerBrackets { counted_to: content_start, ..Default::default() };
        Self {
            quote,
            content_start,
            at: content_start,
            has_inner_quotes: false,
            quoting: false,
            doubted: false,
            brackets,
        }
    }

    /// How far the string is known to go.
    pub fn reach(&self) -> usize {
        self.at
    }

    fn ends(&self, ending: Ending, content_end: usize, end: usize) -> StringEnd {
        StringEnd { ending, content_end, end, has_inner_quotes: self.has_inner_quotes }
    }

    pub fn key_end(&mut self, source: &Source) -> Peek<StringEnd> {
        let Some(len) = source.seek_closer(&mut self.at, self.quote)? else {
            return Ok(self.cut_key(source));
        };
        let mut ahead = source.ahead(self.at + len);
        if matches!(ahead.peek()?, Token::Colon | Token::End) {
            return Ok(self.ends(Ending::Closed, self.at, self.at + len));
        }
        // {"back”: "the dog"}
        if let Some(offset) = source.text[self.content_start..self.at].find("”:") {
            let closer = self.content_start + offset;
            return Ok(self.ends(Ending::Guessed, closer, closer + '”'.len_utf8()));
        }
        if let Some(colon) = self.colon_in_key(source) {
            return Ok(self.ends(Ending::Guessed, colon, colon));
        }
        // {"the "best" one": 1}
        let mut at = self.at + len;
        let lacks_colon = ahead.at > at && ahead.plain_value()?;
        while let Some(len) = ahead.source.seek_closer(&mut at, self.quote)? {
            if lacks_colon
                || self.at == self.content_start
                || source.text[self.at..at].contains([',', ':', '{', '}', '[', ']', '\n'])
            {
                break;
            }
            if ahead.source.has(at + len, ":")? {
                return Ok(StringEnd {
                    ending: Ending::Closed,
                    content_end: at,
                    end: at + len,
                    has_inner_quotes: true,
                });
            }
            at += len;
        }
        Ok(self.ends(Ending::Closed, self.at, self.at + len))
    }

    fn cut_key(&self, source: &Source) -> StringEnd {
        match self.colon_in_key(source) {
            Some(colon) if source.text.trim_end().ends_with('}') => self.ends(Ending::Guessed, colon, colon),
            _ => self.ends(Ending::Cut, self.at, self.at),
        }
    }

    /// `{"name: "Tove"}` and `{"age: 31}`: the key has run past its colon.
    fn colon_in_key(&self, source: &Source) -> Option<usize> {
        let content = &source.text[self.content_start..self.at];
        let after_name = content.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
        let value = after_name.strip_prefix(':').filter(|_| after_name.len() < content.len())?;
        (!value.starts_with(char::is_alphabetic)).then_some(self.at - after_name.len())
    }

    pub fn value_end(&mut self, source: &Source, place: Place) -> Peek<StringEnd> {
        while let Some(len) = source.seek_closer(&mut self.at, self.quote)? {
            let after = self.at + len;
            let leads_in = self.at > self.content_start && leads_into_quote(source.bytes()[self.at - 1]);
            if !self.has_inner_quotes && !leads_in && is_routine(source, after, place.container)? {
                return Ok(self.ends(Ending::Closed, self.at, after));
            }
            self.count_brackets(source);
            let mut sequel = sequel(source, after, place)?;
            // "x = "a"  # note",
            if self.quoting && matches!(source.next_byte(after)?.0, Some(b'#' | b'/')) {
                sequel = sequel.min(Sequel::Possible);
            }
            if self.closes(sequel, leads_in) {
                let has_swallowed_structure = self.has_inner_quotes && self.brackets.stray.is_some();
                // "git commit -m "fix": one quote cannot close both. An escaped one may be the missing partner.
                let content = &source.text[self.content_start..self.at];
                let pairs_up = || content.contains("\\\"") && content.matches('"').count().is_multiple_of(2);
                let is_unpaired = self.quoting && (self.doubted || !pairs_up());
                let unclear = has_swallowed_structure
                    || is_unpaired
                    || (sequel == Sequel::Possible && may_be_inch_mark(source, self.at, place)?);
                return Ok(self.ends(if unclear { Ending::Unclear } else { Ending::Closed }, self.at, after));
            }
            if let Some(end) = self.missed_end(source, place)? {
                return Ok(end);
            }
            self.pass_inner_quote(source, after, sequel, place)?;
        }
        self.count_brackets(source);
        Ok(match self.other_closer(source, place, Sequel::Certain)? {
            Some(end) => end,
            None => self.unclosed(source, place),
        })
    }

    fn closes(&self, sequel: Sequel, leads_in: bool) -> bool {
        let in_embedded_code = self.has_inner_quotes && self.brackets.open > 0;
        match sequel {
            // "{"a": "b", "c": "d"}"
            _ if self.quoting && in_embedded_code => false,
            Sequel::Certain => true,
            _ if self.quoting => false,
            Sequel::Likely => !(leads_in && in_embedded_code),
            Sequel::Possible => !leads_in,
            Sequel::Unlike => false,
        }
    }

    fn pass_inner_quote(&mut self, source: &Source, after: usize, sequel: Sequel, place: Place) -> Peek<()> {
        let before = &source.text[self.content_start..self.at];
        let previous = before.chars().next_back().unwrap_or(' ');
        let next = source.char(after)?.unwrap_or(' ');
        let is_apostrophe = matches!(self.quote, Quote::Single | Quote::CurlySingle)
            && previous.is_alphanumeric()
            && (next.is_alphanumeric() || !self.quoting);
        // An inch mark, or what would have closed the string but for the stray character after it.
        let trails_word = !previous.is_ascii() || !leads_into_quote(previous as u8);
        let is_unpaired = !self.quoting
            && (previous.is_ascii_digit() || (trails_word && previous != '"' && " \n.,)>。".contains(next)));
        self.doubted |= is_unpaired && next == ',';
        if !is_apostrophe && !is_unpaired {
            self.quoting = !self.quoting;
        }
        self.doubted |= sequel >= Sequel::Likely || next == ':' || before.trim_end().ends_with(',');
        // "Yes" is what I would say, "always"
        self.doubted |= place.container.is_none();
        self.has_inner_quotes = true;
        self.at = after;
        self.brackets.counted_to = after;
        Ok(())
    }

    fn count_brackets(&mut self, source: &Source) {
        let brackets = &mut self.brackets;
        for at in brackets.counted_to..if self.quoting { 0 } else { self.at } {
            match source.bytes()[at] {
                b'{' | b'[' | b'(' => brackets.open += 1,
                b'}' | b']' | b')' if brackets.open > 0 => brackets.open -= 1,
                b'}' | b']' => brackets.stray = brackets.stray.or(Some(at)),
                _ => {}
            }
        }
        brackets.counted_to = self.at;
    }

    /// The quote at hand does not close the string. Perhaps it opens the next one, and this one ended earlier.
    fn missed_end(&self, source: &Source, place: Place) -> Peek<Option<StringEnd>> {
        if let Some(end) = self.other_closer(source, place, Sequel::Likely)? {
            return Ok(Some(end));
        }
        if self.quoting || self.brackets.open > 0 || place.container.is_none() {
            return Ok(None);
        }
        // {"a": "one, "b": 2}
        let content = &source.text[self.content_start..self.at];
        let trimmed = content.trim_end();
        let follows_separator = trimmed.ends_with(',') || content[trimmed.len()..].contains('\n');
        let ahead = source.ahead(self.at);
        if !follows_separator || ahead.key()? != Key::Quoted || !value_follows_key(ahead)? {
            return Ok(None);
        }
        let end = self.content_start + trimmed.strip_suffix(',').unwrap_or(trimmed).len();
        let is_clear = !self.has_inner_quotes && self.brackets.stray.is_none();
        Ok(Some(self.ends(if is_clear { Ending::Guessed } else { Ending::Unclear }, end, end)))
    }

    /// A closer that the scan went past: `"train”}`, or the `\"` of `"F:\Music\"`. Tried once for each string.
    fn other_closer(&self, source: &Source, place: Place, needed: Sequel) -> Peek<Option<StringEnd>> {
        if self.has_inner_quotes || !matches!(self.quote, Quote::Double | Quote::Single) {
            return Ok(None);
        }
        let content = &source.text[self.content_start..self.at];
        let own = if self.quote == Quote::Double { '"' } else { '\'' };
        let is_at_end = self.at == source.text.len();
        let mut is_first_escaped = true;
        for (offset, mark) in content.match_indices(['"', '\'', '“', '”', '‘', '’']) {
            let (before, at) = (&content[..offset], self.content_start + offset);
            let may_close = match mark {
                _ if mark.starts_with(own) => std::mem::take(&mut is_first_escaped) && ends_in_path_separator(before),
                "“" | "‘" => break,
                _ if before.bytes().next_back().is_none_or(leads_into_quote) => break,
                // In text that was cut off, a straight quote before a brace is more likely code.
                _ => !(is_at_end && mark.is_ascii()),
            };
            if may_close && sequel(source, at + mark.len(), place)? >= needed {
                return Ok(Some(self.ends(Ending::Guessed, at, at + mark.len())));
            }
        }
        Ok(None)
    }

    /// The text ends inside the string. That is a cut, unless the string has swallowed the end of the value.
    fn unclosed(&self, source: &Source, place: Place) -> StringEnd {
        let content = &source.text[self.content_start..];
        let cut = self.ends(Ending::Cut, self.at, self.at);
        let unclear = self.ends(Ending::Unclear, self.at, self.at);
        if place.container.is_none() {
            return if self.has_inner_quotes { unclear } else { cut };
        }
        let trimmed = content.trim_end();
        let swallowed_fence = trimmed.ends_with("\n```") && content.matches("```").count() == 1;
        let Some(stray) = self.brackets.stray else {
            let swallowed_closer =
                self.has_inner_quotes && trimmed.trim_end_matches('`').trim_end().ends_with(['}', ']']);
            return if swallowed_fence || swallowed_closer { unclear } else { cut };
        };
        let after_closers = source.text[stray..].trim_start_matches(['}', ']', ' ']);
        if self.quote == Quote::Double
            && !self.has_inner_quotes
            && !after_closers.is_empty()
            && !after_closers.starts_with(['\n', '\r', '`'])
        {
            return cut;
        }
        // A closer on the next line, or before a closing fence, is layout: only the quote is missing. Otherwise it may be text.
        let before_closers = &source.text[self.content_start..stray];
        let below = if swallowed_fence && after_closers.trim() == "```" { "" } else { content };
        let (line, below) = before_closers.split_once('\n').unwrap_or((before_closers, below));
        if self.has_inner_quotes || !below.trim().is_empty() {
            return unclear;
        }
        let end = self.content_start + line.trim_end().len();
        self.ends(Ending::Guessed, end, end)
    }
}
