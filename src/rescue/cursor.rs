//! The cursor that every reader moves through the text. As in the JSON parser, looking past the end of text that is
//! still streaming gives `Starved`, and the read is tried again when more has arrived.

use super::dialects::END_OF_TURN;
use super::roles::Markup;
use super::{Finish, Toolbox};
use crate::json::{Peek, Source};
use crate::text::tag::{is_cut_in_tag, tag_at};
use crate::text::{Fence, ends_line, fence_at, starts_line};

pub const MAX_NAME: usize = 128;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub source: Source<'a>,
    pub at: usize,
    pub tools: &'a Toolbox,
    pub finish: Finish,
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

impl<'a> Cursor<'a> {
    pub fn text(&self) -> &'a str {
        self.source.text
    }

    pub fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    pub fn moved_to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub fn peek(&self) -> Peek<Option<u8>> {
        self.source.byte(self.at)
    }

    pub fn is_at_end(&self) -> Peek<bool> {
        Ok(self.peek()?.is_none())
    }

    pub fn sees(&self, expected: &str) -> Peek<bool> {
        self.source.has(self.at, expected)
    }

    pub fn sees_any(mut self, options: &[&str]) -> Peek<bool> {
        self.eat_any(options)
    }

    /// Whether the text ends here, or part-way through one of `options`.
    pub fn is_cut_in(&self, options: &[&str]) -> Peek<bool> {
        let rest = self.rest();
        if options.iter().any(|option| rest.len() < option.len() && option.starts_with(rest)) {
            self.source.at_end(true)
        } else {
            Ok(false)
        }
    }

    pub fn eat(&mut self, expected: &str) -> Peek<bool> {
        let found = self.sees(expected)?;
        self.at += if found { expected.len() } else { 0 };
        Ok(found)
    }

    pub fn eat_any(&mut self, options: &[&str]) -> Peek<bool> {
        for option in options {
            if self.eat(option)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Consumes characters while they are `wanted`, up to `limit` bytes.
    pub fn take_while(&mut self, limit: usize, wanted: impl Fn(char) -> bool) -> Peek<&'a str> {
        let start = self.at;
        while let Some(c) = self.source.char(self.at)?.filter(|&c| wanted(c) && self.at - start < limit) {
            self.at += c.len_utf8();
        }
        Ok(&self.text()[start..self.at])
    }

    pub fn name(&mut self) -> Peek<&'a str> {
        self.take_while(MAX_NAME, is_name_char)
    }

    /// Consumes a word that starts some tool's name. It gives up with `""` as soon as no name can match, so that a
    /// stream does not wait for the end of other words.
    pub fn name_of_tool(&mut self) -> Peek<&'a str> {
        let start = self.at;
        while !self.take_while(1, is_name_char)?.is_empty() {
            if !self.tools.has_name_starting_with(&self.text()[start..self.at]) {
                return Ok("");
            }
        }
        Ok(&self.text()[start..self.at])
    }

    pub fn tag(&self) -> Peek<Option<Markup<'a>>> {
        Ok(tag_at(self.source, self.at)?.map(Markup::of))
    }

    /// Whether the text ends here, or part-way through a tag.
    pub fn is_cut_in_tag(&self) -> Peek<bool> {
        is_cut_in_tag(self.source, self.at)
    }

    /// Moves to the next tag that starts with the same bracket as `model`, or to the end.
    pub fn seek_tag_like(&mut self, model: &Markup) -> Peek<Option<Markup<'a>>> {
        let bracket = self.source.bytes()[model.start];
        for offset in memchr::memchr_iter(bracket, self.rest().as_bytes()) {
            if let Some(tag) = self.moved_to(self.at + offset).tag()? {
                self.at = tag.start;
                return Ok(Some(tag));
            }
        }
        self.at = self.source.at_end(self.text().len())?;
        Ok(None)
    }

    /// Moves past the closer of `opener`, or to the end.
    pub fn pass_closer_of(&mut self, opener: &Markup) -> Peek<bool> {
        while let Some(tag) = self.seek_tag_like(opener)? {
            self.at = tag.end;
            if tag.closes(opener) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Skips spaces and tabs.
    pub fn skip_spaces(&mut self) -> Peek<()> {
        self.take_while(usize::MAX, |c| c == ' ' || c == '\t').map(drop)
    }

    /// Skips whitespace, line breaks included.
    pub fn skip_blanks(&mut self) -> Peek<()> {
        self.take_while(usize::MAX, crate::json::is_space).map(drop)
    }

    pub fn after_blanks(mut self) -> Peek<Self> {
        self.skip_blanks()?;
        Ok(self)
    }

    /// Consumes the marks that open a fence, and its language tag.
    pub fn fence(&mut self) -> Peek<Option<Fence<'a>>> {
        Ok(fence_at(self.source, self.at)?.inspect(|fence| self.at = fence.end))
    }

    pub fn eat_fence_closer(&mut self) -> Peek<bool> {
        self.eat_any(&["```", "~~~"])
    }

    /// Moves to the next `needle`, or to the end.
    pub fn seek(&mut self, needle: &str) -> Peek<bool> {
        let found = self.rest().find(needle);
        self.at = found.map_or_else(|| self.source.at_end(self.text().len()), |offset| Ok(self.at + offset))?;
        Ok(found.is_some())
    }

    pub fn starts_line(&self) -> bool {
        starts_line(self.text(), self.at)
    }

    /// Whether an end-of-turn token comes next, and really ends the turn instead of being text inside a value.
    pub fn ends_turn(mut self) -> Peek<bool> {
        let start = self.at;
        while self.eat_any(END_OF_TURN)? {
            self.skip_blanks()?;
        }
        let is_over = |it: Self| Ok(it.sees_any(&["<|", "<｜"])? || (it.is_at_end()? && !it.finish.is_interrupted()));
        Ok(self.at > start && is_over(self)?)
    }

    pub fn ends_line(&self) -> Peek<bool> {
        ends_line(self.source, self.at)
    }
}

/// The start of the name that ends at `end`, or just before the whitespace there.
pub fn name_before(text: &str, end: usize) -> usize {
    let mut start = end;
    let mut previous = text[..end].chars().rev().peekable();
    for wanted in [char::is_whitespace as fn(char) -> bool, |c| is_name_char(c) || c == ':' || c == '\\'] {
        while let Some(c) = previous.next_if(|&c| wanted(c) && end - start < 2 * MAX_NAME) {
            start -= c.len_utf8();
        }
    }
    start
}
