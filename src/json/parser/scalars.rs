//! Parses unquoted tokens: bare keys, bare strings, numbers and literals.

use super::{Expect, Parser, Step};
use crate::json::bare_text;
use crate::json::escapes::quoted;
use crate::json::number::number_len;
use crate::json::source::Source;
use crate::json::word::{self, Bare};
use crate::json::{Fix, Kind, Number, Problem};

impl Parser {
    pub(super) fn bare_key(&mut self, source: &Source) -> Step {
        match word::key(source, self.at)? {
            Bare::Found { text_end, end } => {
                self.take_as(source, end, Kind::String, &quoted(&source.text[self.at..text_end]), Some(Fix::BareKey));
                self.end_key(None);
            }
            // Neither `{word` nor `{"a": 5 kg` is a key that was cut off.
            Bare::Cut if self.nodes.len() > 1 && (!self.lacks_comma() || self.is_on_new_line(source)) => {
                self.cut(source)
            }
            _ if self.lacks_comma() => return self.fail(Problem::ExpectedComma),
            _ => return self.fail(Problem::ExpectedKey),
        }
        Ok(())
    }

    /// Finishes a key. `bit` is its `key_bit`, or `None` if its bytes may differ from its text, as with an escape.
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn end_key(&mut self, bit: Option<u64>) {
        let frame = self.frames.last_mut().expect("keys are read in objects");
        let bit = bit.unwrap_or(u64::MAX);
        frame.may_repeat_key |= frame.key_bits & bit != 0;
        frame.key_bits |= bit;
        self.expect = Expect::Colon;
    }

    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn word(&mut self, source: &Source) -> Step {
        if self.reads_figures && self.take_figure(source)? {
            return Ok(());
        }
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
            let has_stray_quote = !self.frames.is_empty() && bare_text::has_stray_quote(source, end)?;
            self.has_long_numbers |= scalar.kind == Kind::Number && Number(&scalar.json).is_long();
            if scalar.fix == Some(Fix::NumberForm) {
                self.spellings.push(self.nodes.len() as u32, word);
            }
            self.take_as(source, end, scalar.kind, &scalar.json, scalar.fix);
            if has_stray_quote {
                self.remove(1, Fix::StrayQuote);
            }
        } else if self.is_bare_key_in_list(source)? {
            return self.key_in_list(source);
        } else if self.expect == Expect::Root {
            return self.fail(Problem::ExpectedValue);
        } else if self.expect == Expect::Next && self.lacks_comma() && !self.is_on_new_line(source) {
            return self.fail(Problem::ExpectedComma);
        } else {
            match bare_text::bare_string(source, self.at)? {
                Bare::Found { text_end, end } => {
                    let json = quoted(&source.text[self.at..text_end]);
                    self.take_as(source, end, Kind::String, &json, Some(Fix::BareWord));
                }
                Bare::Cut if self.nodes.len() > 1 => {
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

    /// Adds a node for the token that ends at `end`, which is valid JSON as written.
    #[cfg_attr(feature = "full", inline(always))]
    pub(super) fn take(&mut self, source: &Source, end: usize, kind: Kind, escaped: bool) {
        self.separate(source);
        let start = self.fixed_offset();
        self.at = end;
        self.push_node(kind, start, escaped);
    }

    /// Like `take`, but if there is a `fix`, the token is replaced with `json`.
    pub(super) fn take_as(&mut self, source: &Source, end: usize, kind: Kind, json: &str, fix: Option<Fix>) {
        self.separate(source);
        let start = self.fixed_offset();
        self.pass(end - self.at, json, fix);
        self.push_node(kind, start, json.contains('\\'));
    }
}
