//! Keys, strings, numbers and literals.

use super::{Expect, Parser, Starved, Step};
use crate::json::duplicates::key_bit;
use crate::json::escapes::{LoneSurrogate, escape_content, quoted, unescape, without_cut_escape};
use crate::json::number::number_len;
use crate::json::sequel::Place;
use crate::json::source::{Bracket, Key, Quote, Source, Token};
use crate::json::string_end::{Ending, StringEnd, StringScan, routine_string};
use crate::json::word::{self, BareKey, BareString};
use crate::json::{Fix, Fixes, Kind, Number, Problem};

impl Parser {
    #[inline(always)]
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
        let found = self.scan_string(source, quote, len, |scan| scan.key_end(source))?;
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

    pub(super) fn bare_key(&mut self, source: &Source) -> Step {
        match word::key(source, self.at)? {
            BareKey::Found { name_end, end } => {
                self.take_as(source, end, Kind::String, &quoted(&source.text[self.at..name_end]), Some(Fix::BareKey));
                self.end_key(None);
            }
            // Neither `{word` nor `{"a": 5 kg` is a key that was cut off.
            BareKey::Cut
                if self.nodes.len() > 1
                    && (self.comma.is_some() || self.frame().len == 0 || self.is_on_new_line(source)) =>
            {
                self.cut(source)
            }
            _ if self.comma.is_none() && self.frame().len > 0 => return self.fail(Problem::ExpectedComma),
            _ => return self.fail(Problem::ExpectedKey),
        }
        Ok(())
    }

    /// `bit` is absent when the key's spelling may differ from its text.
    #[inline(always)]
    fn end_key(&mut self, bit: Option<u64>) {
        let frame = self.frames.last_mut().expect("keys are read in objects");
        let bit = bit.unwrap_or(u64::MAX);
        frame.may_repeat_key |= frame.key_bits & bit != 0;
        frame.key_bits |= bit;
        self.expect = Expect::Colon;
    }

    #[inline(always)]
    pub(super) fn string(&mut self, source: &Source, quote: Quote, len: usize) -> Step {
        let Some((end, escaped)) = self.routine_string(source, quote, false) else {
            return self.doubtful_string(source, quote, len);
        };
        self.take(source, end, Kind::String, escaped);
        self.end_value();
        Ok(())
    }

    fn doubtful_string(&mut self, source: &Source, quote: Quote, len: usize) -> Step {
        let mut brackets = self.frames.iter().rev().map(|frame| frame.bracket);
        let place = Place { container: brackets.next(), parent: brackets.next(), depth: self.frames.len() };
        // {"a": "b": 1}: the value is missing, and what stands here is the next key.
        if self.expect == Expect::MemberValue
            && self.string.is_none()
            && source.ahead(self.at).key()? == Key::Quoted
            && crate::json::sequel::value_follows_key(source.ahead(self.at))?
        {
            return self.fail(Problem::ExpectedValue);
        }
        let found = self.scan_string(source, quote, len, |scan| scan.value_end(source, place))?;
        if found.ending == Ending::Unclear {
            return self.fail(Problem::UnclearStringEnd);
        }
        if self.expect == Expect::Next
            && place.container == Some(Bracket::Array)
            && source.ahead(found.end).peek()? == Token::Colon
        {
            return self.key_in_list(source);
        }
        self.string = None;
        self.take_string(source, quote, len, found);
        self.end_value();
        if found.ending == Ending::Cut {
            self.nodes.last_mut().expect("the string was just added").cut = true;
            self.cut(source);
        }
        Ok(())
    }

    #[inline(always)]
    fn routine_string(&self, source: &Source, quote: Quote, is_key: bool) -> Option<(usize, bool)> {
        if quote != Quote::Double || self.string.is_some() {
            return None;
        }
        routine_string(source, self.at, self.frames.last().map(|frame| frame.bracket), is_key)
    }

    fn scan_string(
        &mut self,
        source: &Source,
        quote: Quote,
        len: usize,
        scan_on: impl FnOnce(&mut StringScan) -> Result<StringEnd, Starved>,
    ) -> Result<StringEnd, Starved> {
        let scan = self.string.get_or_insert_with(|| StringScan::new(quote, self.at + len));
        let found = scan_on(scan)?;
        self.searched_to = if found.ending == Ending::Unclear { found.end.min(source.text.len()) } else { self.at };
        Ok(found)
    }

    fn take_string(&mut self, source: &Source, quote: Quote, len: usize, found: StringEnd) {
        self.separate(source);
        let start = self.fixed_offset();
        let content_start = self.at + len;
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
            escape_content(content, false, |span, text, fix| {
                self.fixes.add(content_start + span.start..content_start + span.end, text, fix);
            });
        } else {
            let (mut json, fix) = requote(content, quote, found);
            json.extend(closer_fix.is_none().then_some('"'));
            self.fixes.add(self.at..if closer_fix.is_none() { found.end } else { closer.start }, &json, fix);
        }
        if let Some(fix) = closer_fix {
            self.fixes.add(closer, "\"", fix);
        }
        self.at = found.end;
        self.push_node(Kind::String, start, true);
    }

    #[inline(always)]
    pub(super) fn word(&mut self, source: &Source) -> Step {
        let rest = &source.bytes()[self.at..];
        let (kind, len) = match rest[0] {
            b't' if rest.starts_with(b"true") => (Kind::True, 4),
            b'f' if rest.starts_with(b"false") => (Kind::False, 5),
            b'n' if rest.starts_with(b"null") => (Kind::Null, 4),
            _ => (Kind::Number, number_len(rest).unwrap_or(0)),
        };
        if len == 0 || !matches!(rest.get(len), Some(b',' | b'}' | b']' | b' ' | b'\n' | b'\r')) {
            return self.doubtful_word(source);
        }
        self.has_long_numbers |= kind == Kind::Number && Number(&source.text[self.at..self.at + len]).is_long();
        self.take(source, self.at + len, kind, false);
        self.end_value();
        Ok(())
    }

    fn doubtful_word(&mut self, source: &Source) -> Step {
        let end = word::end(source, self.at)?;
        let word = &source.text[self.at..end];
        let may_be_cut = end == source.text.len() && !self.frames.is_empty();
        if let Some(scalar) = word::scalar(word).filter(|_| !(may_be_cut && word.ends_with('.'))) {
            self.has_long_numbers |= scalar.kind == Kind::Number && Number(&scalar.json).is_long();
            if scalar.fix == Some(Fix::NumberForm) {
                self.spellings.push((self.nodes.len() as u32, word.to_owned()));
            }
            self.take_as(source, end, scalar.kind, &scalar.json, scalar.fix);
        } else if self.is_bare_key_in_list(source)? {
            return self.key_in_list(source);
        } else if self.expect == Expect::Root {
            return self.fail(Problem::ExpectedValue);
        } else if self.expect == Expect::Next
            && self.comma.is_none()
            && self.frame().len > 0
            && !self.is_on_new_line(source)
        {
            return self.fail(Problem::ExpectedComma);
        } else {
            match word::bare_string(source, self.at)? {
                BareString::Found { text_end, end } => {
                    self.take_as(
                        source,
                        end,
                        Kind::String,
                        &quoted(&source.text[self.at..text_end]),
                        Some(Fix::BareWord),
                    );
                }
                BareString::Cut if self.nodes.len() > 1 => {
                    self.cut(source);
                    return Ok(());
                }
                _ => return self.fail(Problem::ExpectedValue),
            }
        }
        self.end_value();
        Ok(())
    }

    fn is_on_new_line(&self, source: &Source) -> bool {
        source.text[self.settled.at..self.at].contains('\n')
    }

    /// Adds the valid token that ends at `end`.
    #[inline(always)]
    fn take(&mut self, source: &Source, end: usize, kind: Kind, escaped: bool) {
        self.separate(source);
        let start = self.fixed_offset();
        self.at = end;
        self.push_node(kind, start, escaped);
    }

    fn take_as(&mut self, source: &Source, end: usize, kind: Kind, json: &str, fix: Option<Fix>) {
        self.separate(source);
        let start = self.fixed_offset();
        self.replace_if(fix.is_some(), end - self.at, json, fix.unwrap_or(Fix::Literal));
        self.push_node(kind, start, json.contains('\\'));
    }
}

/// A string in other quotes as JSON, less its closing quote. All that it needs is reported as one fix.
fn requote(content: &str, quote: Quote, found: StringEnd) -> (String, Fix) {
    let content = if quote == Quote::Escaped { unescape(content, LoneSurrogate::KeepEscape) } else { content.into() };
    let content = if found.ending == Ending::Cut { without_cut_escape(&content) } else { &content };
    let mut changes = Fixes::default();
    escape_content(content, quote == Quote::Backtick, |span, text, fix| changes.add(span, text, fix));
    let fix = match quote {
        _ if found.has_inner_quotes || changes.iter().any(|change| change.tag == Fix::TextBackslash) => {
            Fix::DoubtfulQuotes
        }
        Quote::Single => Fix::SingleQuotes,
        _ => Fix::OtherQuotes,
    };
    (format!("\"{}", changes.apply(content, 0..content.len())), fix)
}
