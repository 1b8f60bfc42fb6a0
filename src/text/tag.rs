//! Lexes one tag or special token, in whatever brackets a chat template uses. It describes how the tag is written, and
//! knows nothing of what it means.

use std::ops::Range;

use crate::json::{Peek, Source};

/// Limits in bytes on a tag's name and on a whole tag. Both are small, because a stream holds back a possible tag.
const MAX_NAME: usize = 80;
const MAX_TAG: usize = 512;

const ORNATE_BRACKETS: [(&str, &str); 4] = [("◁", "▷"), ("⟪", "⟫"), ("⟦", "⟧"), ("⟨", "⟩")];
const BARS: [char; 3] = ['|', '｜', '‖'];
const OPENING_WORDS: [&str; 3] = ["begin", "start", "prefix"];
const CLOSING_WORDS: [&str; 2] = ["end", "suffix"];
/// In square brackets, any other name that is not in capitals is far more often a link or an index.
const LOWER_CASE_SQUARES: [&str; 4] = ["tool_call", "tool_use", "tool_request", "function_call"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `<x>` and `<ns:x>`, as in HTML and XML.
    Angle,
    /// `[X]` in capitals, and `[tool_call]`.
    Square,
    /// `<|x|>`, `<ns|x>`, `<<x>>` and `◁x▷`, which only chat templates write.
    Special,
    /// `<|open|>x<|sep|>` and `<|close|>x<|sep|>`
    Spelt,
    /// `]<]ns[>[<x>`
    Escaped,
}

#[derive(Clone, Copy, Debug)]
pub struct Tag<'a> {
    pub start: usize,
    pub end: usize,
    pub style: Style,
    /// The name as written, without brackets, slash or outer bars: `ns:tool_call`.
    pub name: &'a str,
    pub name_start: usize,
    /// Punctuation makes the tag a closer, as in `</x>` and `<x|>`. This is false for `<end_date>`, which may be a key.
    pub has_closing_mark: bool,
    /// The tag closes itself: `<x/>`.
    pub is_empty: bool,
    text: &'a str,
    attributes_start: usize,
}

pub struct Attribute<'a> {
    /// The attribute's key, which is empty in `<function=note>`.
    pub key: &'a str,
    pub key_start: usize,
    /// The range of the value, without its quotes.
    pub value: Range<usize>,
}

impl<'a> Tag<'a> {
    /// Whether the tag is a closer, by its punctuation or its words: `</x>`, `<x|>`, `<|x_end|>`, `[END_X]` or
    /// `<|x_suffix|>`.
    pub fn is_closer(&self) -> bool {
        self.has_closing_mark || split_words(self.name).any(|word| is_one_of(word, &CLOSING_WORDS))
    }

    /// The words of the tag's name, except those such as `begin` and `end`. Compare them without regard to case.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        split_words(self.name).filter(|word| !is_one_of(word, &OPENING_WORDS) && !is_one_of(word, &CLOSING_WORDS))
    }

    pub fn has_word(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| is_one_of(word, wanted))
    }

    /// Whether both tags have the same words, and so the same prefix and suffix.
    pub fn has_words_of(&self, other: &Tag) -> bool {
        let mut theirs = other.words();
        self.name == other.name
            || (self.words().all(|word| theirs.next().is_some_and(|it| it.eq_ignore_ascii_case(word)))
                && theirs.next().is_none())
    }

    pub fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let source = Source { text: &self.text[..self.end], complete: true };
        let mut lexer = Lexer { source, at: self.attributes_start, limit: self.end, has_attribute: false };
        std::iter::from_fn(move || if lexer.at + 1 < lexer.limit { lexer.attribute().ok()? } else { None })
    }

    /// The value of the first attribute that has one of `keys`.
    pub fn attribute(&self, keys: &[&str]) -> Option<Range<usize>> {
        self.attributes().find(|attribute| is_one_of(attribute.key, keys)).map(|attribute| attribute.value)
    }
}

fn is_one_of(word: &str, options: &[&str]) -> bool {
    options.iter().any(|option| option.eq_ignore_ascii_case(word))
}

/// Splits a name into words at every separator, and at each change of case, as in `toolCall`.
pub fn split_words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut follows_lower_case = false;
        let ends_word = |c: char| {
            let is_hump = std::mem::replace(&mut follows_lower_case, c.is_ascii_lowercase()) && c.is_ascii_uppercase();
            is_hump || !c.is_alphanumeric()
        };
        let (word, later) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        rest = later;
        Some(word).filter(|word| !word.is_empty())
    })
}

/// The tag at `at`, if there is one. It gives up at the first character that cannot be part of a tag, as in `a < b`,
/// `[1]` and `[link]`.
pub fn tag_at(source: Source<'_>, at: usize) -> Peek<Option<Tag<'_>>> {
    let mut lexer = Lexer { source, at, limit: at + MAX_TAG, has_attribute: false };
    match source.byte(at)? {
        Some(b'<') => plain_tag(source.text, at).map_or_else(|| lexer.angled(), |tag| Ok(Some(tag))),
        Some(b'[') => lexer.squared(),
        Some(b']') => lexer.escaped(),
        Some(0xe2) => lexer.ornate(),
        _ => Ok(None),
    }
}

/// A fast path for `<x>` and `</x>`, which most tags are.
fn plain_tag(text: &str, start: usize) -> Option<Tag<'_>> {
    let has_closing_mark = *text.as_bytes().get(start + 1)? == b'/';
    let name_start = start + 1 + usize::from(has_closing_mark);
    let rest = &text.as_bytes()[name_start..];
    let len = rest.iter().take(MAX_NAME).position(|&byte| !byte.is_ascii_alphabetic() && byte != b'_')?;
    let (attributes_start, style, is_empty) = (name_start + len, Style::Angle, false);
    let (name, end) = (&text[name_start..attributes_start], attributes_start + 1);
    let tag = Tag { start, end, style, name, name_start, has_closing_mark, is_empty, text, attributes_start };
    (len > 0 && rest[len] == b'>').then_some(tag)
}

/// Whether the text ends at `at`, or in what may be a tag that starts there.
pub fn is_cut_in_tag(source: Source, at: usize) -> Peek<bool> {
    tag_at(Source { complete: false, ..source }, at).map_or_else(|_| source.at_end(true), |_| Ok(false))
}

#[derive(Clone, Copy)]
struct Lexer<'a> {
    source: Source<'a>,
    at: usize,
    limit: usize,
    has_attribute: bool,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | ':' | '.' | '▁')
}

impl<'a> Lexer<'a> {
    fn eat(&mut self, expected: &str) -> Peek<bool> {
        let found = self.source.has(self.at, expected)?;
        self.at += if found { expected.len() } else { 0 };
        Ok(found)
    }

    fn take(&mut self, most: usize, mut wanted: impl FnMut(char) -> bool) -> Peek<&'a str> {
        let (start, limit) = (self.at, self.limit.min(self.at + most));
        let rest = &self.source.text[start..];
        let end = rest.char_indices().find(|&(offset, c)| start + offset >= limit || !wanted(c));
        let len = end.map_or_else(|| self.source.at_end(rest.len()), |(offset, _)| Ok(offset))?;
        self.at += len;
        Ok(&rest[..len])
    }

    fn bars(&mut self) -> Peek<bool> {
        Ok(!self.take(8, |c| BARS.contains(&c))?.is_empty())
    }

    /// Reads a tag up to the end of its name, which has to start with a letter or `_`.
    fn named(&mut self, start: usize, style: Style, wanted: impl FnMut(char) -> bool) -> Peek<Option<Tag<'a>>> {
        let (has_closing_mark, name_start) = (self.eat("/")?, self.at);
        if !self.source.char(self.at)?.is_some_and(|c| c.is_alphabetic() || c == '_') {
            return Ok(None);
        }
        let (name, text, end) = (self.take(MAX_NAME, wanted)?, self.source.text, self.at);
        let (is_empty, attributes_start) = (false, end);
        Ok(Some(Tag { start, end, style, name, name_start, has_closing_mark, is_empty, text, attributes_start }))
    }

    fn closed_by(&mut self, closer: &str, tag: Option<Tag<'a>>) -> Peek<Option<Tag<'a>>> {
        let Some(tag) = tag else { return Ok(None) };
        Ok(self.eat(closer)?.then_some(Tag { end: self.at, ..tag }))
    }

    /// Reads `<x>` or `<|x|>`, with up to three angle brackets on each side.
    fn angled(&mut self) -> Peek<Option<Tag<'a>>> {
        let start = self.at;
        let brackets = self.take(3, |c| c == '<')?.len();
        let (has_slash, has_first_bar) = (self.eat("/")?, self.bars()?);
        let mut follows_bar = false;
        // A space may follow a bar inside a name: <｜DSML｜ invoke
        let in_name = |c: char| {
            let may_be_space = std::mem::replace(&mut follows_bar, BARS.contains(&c));
            is_name_char(c) || follows_bar || (may_be_space && c == ' ')
        };
        let Some(mut tag) = self.named(start, Style::Angle, in_name)? else { return Ok(None) };
        let has_attributes = !self.source.has(self.at, ">")? && self.attributes()?;
        let has_last_bar = self.bars()? || tag.name.ends_with(BARS);
        if brackets > 1 || has_first_bar || has_last_bar || tag.name.contains(BARS) {
            tag.style = Style::Special;
        }
        tag.name = tag.name.trim_end_matches(BARS);
        tag.has_closing_mark |= has_slash || (has_last_bar && !has_first_bar);
        tag.is_empty = self.eat("/")?;
        // Accept a missing `>`, as in <function=note={"text": ..} and <function=note\n<parameter=text>
        let is_whole = self.eat(&">>>"[..brackets])?
            || (has_attributes
                && (self.eat("=")? || self.source.has(self.at, "{")? || self.source.has(self.at, "\n<")?));
        if !is_whole {
            return Ok(None);
        }
        tag.end = self.at;
        let is_spelt = has_first_bar && matches!(tag.name, "open" | "close");
        Ok(if is_spelt { self.spelt(tag)? } else { None }.or(Some(tag)))
    }

    /// Reads the rest of `<|open|>x<|sep|>`. `side` is the `<|open|>` or `<|close|>` token that has been read.
    fn spelt(&mut self, side: Tag) -> Peek<Option<Tag<'a>>> {
        let Some(tag) = self.named(side.start, Style::Spelt, is_name_char)? else { return Ok(None) };
        self.attributes()?;
        self.closed_by("<|sep|>", Some(Tag { has_closing_mark: side.name == "close", ..tag }))
    }

    fn squared(&mut self) -> Peek<Option<Tag<'a>>> {
        let start = self.at;
        let brackets = self.take(2, |c| c == '[')?.len();
        let is_any_case = self.sees_lower_case_square()?;
        let in_name = |c: char| {
            matches!(c, 'A'..='Z' | '0'..='9' | '_' | '-' | ':' | ' ') || (is_any_case && c.is_ascii_lowercase())
        };
        let tag = self.named(start, Style::Square, in_name)?.filter(|tag| tag.name.len() > 1);
        self.closed_by(&"]]"[..brackets], tag)
    }

    fn sees_lower_case_square(mut self) -> Peek<bool> {
        self.eat("/")?;
        let rest = &self.source.bytes()[self.at..];
        for name in LOWER_CASE_SQUARES {
            let len = name.len().min(rest.len());
            if rest[..len].eq_ignore_ascii_case(&name.as_bytes()[..len]) {
                return if len == name.len() { Ok(true) } else { self.source.at_end(false) };
            }
        }
        Ok(false)
    }

    fn escaped(&mut self) -> Peek<Option<Tag<'a>>> {
        let start = self.at;
        let is_escape = self.eat("]<]")? && !self.take(MAX_NAME, is_name_char)?.is_empty() && self.eat("[>[")?;
        if !is_escape || !self.source.has(self.at, "<")? {
            return Ok(None);
        }
        Ok(self.angled()?.map(|tag| Tag { start, style: Style::Escaped, ..tag }))
    }

    fn ornate(&mut self) -> Peek<Option<Tag<'a>>> {
        let start = self.at;
        for (opener, closer) in ORNATE_BRACKETS {
            if self.eat(opener)? {
                let tag = self.named(start, Style::Special, is_name_char)?;
                return self.closed_by(closer, tag);
            }
        }
        Ok(None)
    }

    /// Passes over the attributes and the spaces after them, and says whether there were any.
    fn attributes(&mut self) -> Peek<bool> {
        while self.attribute()?.is_some() {}
        self.take(4, |c| c == ' ')?;
        Ok(self.has_attribute)
    }

    /// Reads ` key="value"`, or `=value` straight after the name.
    fn attribute(&mut self) -> Peek<Option<Attribute<'a>>> {
        let mut ahead = *self;
        ahead.take(16, |c| c.is_ascii_whitespace())?;
        let (key_start, key) = (ahead.at, ahead.take(MAX_NAME, is_name_char)?);
        ahead.take(1, |c| c == ' ')?;
        // In <parameter=pin=true the second `=` takes the place of `>`, and does not start an attribute.
        if (key.is_empty() && self.has_attribute) || ahead.at >= self.limit || !ahead.eat("=")? {
            return Ok(None);
        }
        ahead.take(1, |c| c == ' ')?;
        let value = ahead.value()?;
        *self = Self { has_attribute: true, ..ahead };
        Ok(Some(Attribute { key, key_start, value }))
    }

    fn value(&mut self) -> Peek<Range<usize>> {
        let quote = self.take(1, |c| c == '"' || c == '\'')?;
        let (start, mut ahead) = (self.at, *self);
        if !quote.is_empty() {
            ahead.take(MAX_TAG, |c| !quote.contains(c) && c != '<' && c != '\n')?;
            if ahead.eat(quote)? && ahead.source.char(ahead.at)?.is_none_or(|c| " \t\r\n/<>|｜{=".contains(c)) {
                *self = ahead;
                return Ok(start..self.at - 1);
            }
        }
        // There are no quotes, or they do not pair up: name="note>
        let value = self.take(MAX_TAG, |c| !"\"'<>{\n= ".contains(c) && !BARS.contains(&c))?;
        self.at -= usize::from(value.ends_with('/'));
        let end = self.at;
        self.take(1, |c| c == '"' || c == '\'')?;
        Ok(start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that all of `text` is one tag. `expected` has "opens" or "closes", then its words and its attributes.
    #[track_caller]
    fn check(text: &str, expected: &str) {
        let tag = tag_at(Source { text, complete: true }, 0).ok().flatten().expect("a tag");
        let mut parts = vec![if tag.is_closer() { "closes" } else { "opens" }.to_owned()];
        parts.extend(tag.words().map(str::to_lowercase));
        parts.extend(tag.attributes().map(|it| format!("{}={}", it.key, &text[it.value])));
        assert_eq!((&*parts.join(" "), tag.end), (expected, text.len()));
    }

    #[test]
    fn reads_every_style() {
        check("<ns:toolCall>", "opens ns tool call");
        check("</ifm|think>", "closes ifm think");
        check("<tool_call|>", "closes tool call");
        check("<｜tool▁call▁begin｜>", "opens tool call");
        check("<|plamo:end_think:plamo|>", "closes plamo think plamo");
        check("<｜DSML｜invoke name=\"a > b\" string='true' />", "opens dsml invoke name=a > b string=true");
        check("<function=note>", "opens function =note");
        check("<parameter=pin=", "opens parameter =pin");
        check("[END_TOOL_REQUEST]", "closes tool request");
        check("<|open|>call tool=\"note\"<|sep|>", "opens call tool=note");
        check("<|close|>think<|sep|>", "closes think");
        check("]<]ns[>[</item>", "closes item");
        check("[/tool_call]", "closes tool call");
        check("<<function>>", "opens function");
        check("◁/think▷", "closes think");
    }

    #[test]
    fn gives_up_on_prose_without_waiting_for_more() {
        for text in ["< b", "<3", "<= n", "[1", "[li", "[A]", "] ", "<b and c", "<b, ", "—"] {
            assert!(matches!(tag_at(Source { text, complete: false }, 0), Ok(None)), "{text}");
        }
    }
}
