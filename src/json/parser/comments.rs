//! Removes comments, and detects a line comment that may have swallowed data.

use super::{Expect, Parser, Step};
use crate::json::bare_text;
use crate::json::source::{Bracket, Source, Starved, Token};
use crate::json::{Fix, Problem, SyntaxError};

impl Parser {
    pub(super) fn is_hash_value(&self, source: &Source) -> Result<bool, Starved> {
        let wants_element = || self.frame().bracket != Bracket::Object && !self.lacks_comma();
        match self.expect {
            Expect::MemberValue => bare_text::is_hash_value(source, self.at, false),
            Expect::Next if wants_element() => bare_text::is_hash_value(source, self.at, true),
            _ => Ok(false),
        }
    }

    pub(super) fn comment(&mut self, source: &Source, token: Token, len: usize) -> Step {
        let from = self.searched_to.saturating_sub(1).max(self.at + len);
        let rest = &source.bytes()[from..];
        let (found, kept) = match token {
            Token::LineComment => (memchr::memchr2(b'\n', b'\r', rest), 0),
            _ => (rest.windows(2).position(|pair| pair == b"*/"), 2),
        };
        self.searched_to = found.map_or(source.text.len(), |offset| from + offset);
        let end = found.map_or_else(|| source.at_end(source.text.len()), |_| Ok(self.searched_to + kept))?;
        let mut comment = &source.text[self.at..end];
        // In `{"a": 1 // note}`, the last brace closes the object and is not part of the comment.
        if found.is_none() && token == Token::LineComment && !comment.contains(['{', '[']) {
            comment = comment.trim_end_matches(['}', ']']);
        }
        if token == Token::LineComment && !self.frames.is_empty() && may_hide_rest(&source.text[self.at..end]) {
            if found.is_none() {
                return self.fail(Problem::UnclearCommentEnd);
            }
            self.doubtful_comment.get_or_insert(self.settled.at..self.at);
        }
        // A comment such as the one in `[1, 2, /* ... */]` stands for data that was left out.
        let stands_for_data =
            comment[len..].trim_start().starts_with("...") || comment[len..].trim_start().starts_with('…');
        self.remove(comment.len(), if stands_for_data { Fix::Ellipsis } else { Fix::Comment });
        Ok(())
    }

    /// The error to report if a doubtful comment hid the end of the value. That is so if a closer had to be supplied
    /// later.
    pub(super) fn hidden_end(&self) -> Option<SyntaxError> {
        let gap = self.doubtful_comment.as_ref()?;
        let mut later = self.fixes.iter().filter(|fix| fix.span().end >= gap.start);
        later
            .any(|fix| matches!(fix.tag, Fix::MissingBrace | Fix::MissingBracket | Fix::CutObject | Fix::CutArray))
            .then_some(SyntaxError { problem: Problem::UnclearCommentEnd, at: gap.end })
    }
}

/// Whether a line comment seems to hold more data and the value's closer, as in `{"a": 5 // five, "b": 6}`.
fn may_hide_rest(comment: &str) -> bool {
    let bytes = comment.as_bytes().trim_ascii_end();
    let count = |marks: &[u8; 2]| bytes.iter().filter(|byte| marks.contains(byte)).count();
    let is_item = |part: &[u8]| match part.trim_ascii_start() {
        [b'0'..=b'9' | b'"' | b'\'' | b'-' | b'{' | b'[', ..] => true,
        part => part.contains(&b':') || ["true", "false", "null"].iter().any(|word| part.starts_with(word.as_bytes())),
    };
    matches!(bytes, [.., b'}' | b']'])
        && count(b"}]") > count(b"{[")
        && (comment.contains("\":") || bytes.split(|&byte| byte == b',').skip(1).any(is_item))
}
