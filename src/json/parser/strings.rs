//! Keys and strings in quotes.

use super::{Expect, Parser, Step, Stop};
use crate::json::ahead::Key;
use crate::json::backslashes::{Escapes, Unescaped, hides_text};
use crate::json::duplicates::key_bit;
use crate::json::escapes::{LoneSurrogate, escape_content, escaped, unescape, without_cut_escape};
use crate::json::nodes::Flag;
use crate::json::source::{Bracket, Peek, Quote, Source, Token};
use crate::json::string::{Ending, StringEnd, StringScan, routine_string, valid_string};
use crate::json::{Fix, Kind, Problem};

impl Parser {
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn key(&mut self, source: &Source, quote: Quote, len: usize) -> Step {
        let Some((end, escaped)) = self.routine_string(source, quote, true) else {
            return self.doubtful_key(source, quote, len);
        };
        let bit = key_bit(&source.bytes()[self.at..end]);
        self.take(source, end, Kind::String, escaped);
        self.end_key((!escaped).then_some(bit));
        self.colon(1);
        Ok(())
    }

    fn doubtful_key(&mut self, source: &Source, quote: Quote, len: usize) -> Step {
        let found = self.string.get_or_insert_with(|| StringScan::new(quote, self.at + len)).key_end(source)?;
        self.string = None;
        if found.ending == Ending::Cut {
            // {"a": 1, "b}: the model did finish, and a cut would hide that a value is missing.
            if source.text[self.at..].contains('\n') || source.text.trim_end().ends_with('}') {
                return self.fail(Problem::UnclearStringEnd);
            }
            self.cut(source);
            return Ok(());
        }
        self.take_string(source, quote, len, found);
        self.end_key(None);
        Ok(())
    }

    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn string(&mut self, source: &Source, quote: Quote, len: usize) -> Step {
        let Some((end, escaped)) = self.routine_string(source, quote, false) else {
            return self.doubtful_string(source, quote, len);
        };
        self.take(source, end, Kind::String, escaped);
        self.end_value();
        Ok(())
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn routine_string(&self, source: &Source, quote: Quote, is_key: bool) -> Option<(usize, bool)> {
        if quote != Quote::Double || self.string.is_some() {
            return None;
        }
        let (end, escapes) = routine_string(source, self.at, self.frames.last().map(|frame| frame.bracket), is_key)?;
        let escaped = escapes != Escapes::None;
        (!escaped || self.is_read_as_json(source, end, escapes)).then_some((end, escaped))
    }

    /// Whether every backslash in the current string, which is valid and ends at `end`, is meant as an escape.
    fn is_read_as_json(&self, source: &Source, end: usize, escapes: Escapes) -> bool {
        self.is_strict || !hides_text(&source.text[self.at + 1..end - 1], escapes, self.unescaped)
    }

    fn doubtful_string(&mut self, source: &Source, quote: Quote, len: usize) -> Step {
        let ahead = source.ahead(self.at);
        if self.expect == Expect::MemberValue
            && self.string.is_none()
            && ahead.key()? == Key::Quoted
            && ahead.value_follows_key()?
        {
            return self.key_in_place_of_value(source);
        }
        let found = self.find_end(source, quote, self.at + len)?;
        if self.expect == Expect::Next
            && self.frame().bracket == Bracket::Array
            && source.ahead(found.end).peek()? == Token::Colon
        {
            return self.key_in_list(source);
        }
        self.take_string(source, quote, len, found);
        self.end_value();
        self.end_string(source, found);
        Ok(())
    }

    /// Handles a key where a value should be. A repeat of the same key is dropped. Any other means the value is
    /// missing.
    ///
    /// ```example
    /// {"amount": "amount": 22}
    /// => {"amount": 22}
    /// {"amount": "unit": "kg"}
    /// => refused
    /// ```
    fn key_in_place_of_value(&mut self, source: &Source) -> Step {
        let mut ahead = source.ahead(self.at);
        let quote = ahead.peek()?;
        ahead.advance(quote)?;
        let key = source.text[self.at..ahead.at].trim_ascii_end();
        let earlier = source.text[..self.at].trim_ascii_end().trim_end_matches(':').trim_ascii_end();
        if !earlier.ends_with(key) {
            return self.fail(Problem::ExpectedValue);
        }
        ahead.advance(Token::Colon)?;
        self.remove(ahead.at - self.at, Fix::RepeatedKey);
        Ok(())
    }

    /// Whether a `+` and another string follow the double-quoted string that was just read.
    ///
    /// ```example
    /// {"plan": "Boil it. " +
    ///   "Add rice.", "keys": "Press "Ctrl"+"S" now"}
    /// => {"plan": "Boil it. Add rice.", "keys": "Press \"Ctrl\"+\"S\" now"}
    /// {"greeting": "Dear "+name+", welcome"}
    /// => refused
    /// ```
    pub(super) fn joins_strings(&self, source: &Source) -> Peek<bool> {
        let closer = self.settled.at.saturating_sub(1);
        let follows_string = self.frame().len > 0
            && source.bytes()[closer] == b'"'
            && self.fixes.last().is_none_or(|fix| fix.span().end <= closer);
        Ok(follows_string
            && source.has(self.at, "+")?
            && source.token(source.next_byte(self.at + 1)?.1)?.0 == Token::Quote(Quote::Double))
    }

    pub(super) fn joined_string(&mut self, source: &Source) -> Step {
        let content_start = source.next_byte(self.at + 1)?.1 + 1;
        let found = self.find_end(source, Quote::Double, content_start)?;
        self.fixes.add(self.settled.at - 1..content_start, "", Fix::JoinedStrings);
        self.take_content(source, Quote::Double, content_start, found);
        let last = self.nodes.len() - 1;
        let start = self.nodes.span(last as u32).start as u32;
        self.nodes.truncate(last);
        self.push_node(Kind::String, start, true);
        self.settle();
        self.end_string(source, found);
        Ok(())
    }

    fn find_end(&mut self, source: &Source, quote: Quote, content_start: usize) -> Result<StringEnd, Stop> {
        let scan = self.string.get_or_insert_with(|| StringScan::new(quote, content_start));
        let found = scan.value_end(source, &self.frames, self.habits)?;
        if found.ending == Ending::Unclear {
            self.searched_to = found.end;
            self.fail(Problem::UnclearStringEnd)?;
        }
        Ok(found)
    }

    fn end_string(&mut self, source: &Source, found: StringEnd) {
        self.string = None;
        self.habits.leaves_inner_quotes |= found.has_inner_quotes;
        if found.ending == Ending::Cut {
            self.nodes.mark(self.nodes.len() as u32 - 1, Flag::Cut, true);
            self.cut(source);
        }
    }

    fn take_string(&mut self, source: &Source, quote: Quote, len: usize, found: StringEnd) {
        self.separate(source);
        let start = self.fixed_offset();
        let is_whole = |(end, escapes)| end == found.end && self.is_read_as_json(source, end, escapes);
        match quote == Quote::Double && valid_string(source.bytes(), self.at).is_some_and(is_whole) {
            true => self.at = found.end,
            false => self.take_content(source, quote, self.at + len, found),
        }
        self.push_node(Kind::String, start, true);
    }

    fn take_content(&mut self, source: &Source, quote: Quote, content_start: usize, found: StringEnd) {
        let mut content = &source.text[content_start..found.content_end];
        if found.ending == Ending::Cut {
            content = without_cut_escape(content);
        }
        let closer = content_start + content.len()..found.end;
        let closer_fix = match found.ending {
            Ending::Cut => Some(Fix::CutString),
            Ending::Guessed => Some(Fix::MissingQuote),
            _ => None,
        };
        if quote == Quote::Double {
            escape_content(content, quote, &mut self.unescaped, |span, text, fix| {
                self.fixes.add(content_start + span.start..content_start + span.end, text, fix);
            });
        } else {
            let (mut json, fix) = requote(content, quote, found, &mut self.unescaped);
            json.extend(closer_fix.is_none().then_some('"'));
            self.fixes.add(self.at..if closer_fix.is_none() { found.end } else { closer.start }, &json, fix);
        }
        if let Some(fix) = closer_fix {
            self.fixes.add(closer, "\"", fix);
        }
        self.at = found.end;
    }
}

/// Rewrites a string that is not double-quoted as JSON, without the closing quote. All changes count as one fix.
fn requote(content: &str, quote: Quote, found: StringEnd, earlier: &mut Unescaped) -> (String, Fix) {
    let content = if quote == Quote::Escaped { unescape(content, LoneSurrogate::KeepEscape) } else { content.into() };
    let content = if found.ending == Ending::Cut { without_cut_escape(&content) } else { &content };
    let (content, has_guess) = escaped(content, quote, earlier);
    let fix = match quote {
        _ if found.has_inner_quotes || has_guess => Fix::DoubtfulQuotes,
        Quote::Single => Fix::SingleQuotes,
        _ => Fix::OtherQuotes,
    };
    (format!("\"{content}"), fix)
}
