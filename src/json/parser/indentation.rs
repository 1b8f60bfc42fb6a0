//! Parses a value a second time, using its indentation to find where a closer is missing.
//!
//! This happens only if the brackets do not pair up. Brackets that do are trusted, however the text is indented.

use super::state::{Expect, Line, Parser, Progress, SecondPass};
use crate::json::Fix;
use crate::json::source::{Peek, Source, Token};

impl Parser {
    /// Given the result of the `first` pass, runs a second pass if that may help, and keeps the better of the two.
    ///
    /// ```example
    /// {
    ///   "owner": {
    ///     "name": "Bo",
    ///   "plan": "free"
    /// }
    /// => {"owner": {"name": "Bo"}, "plan": "free"}
    /// {
    ///   "owner": {
    ///     "name": "Bo",
    ///   "plan": "free"
    ///   },
    /// }
    /// => {"owner": {"name": "Bo", "plan": "free"}}
    /// ```
    pub(super) fn with_second_pass(&mut self, source: &Source, first: Progress) -> Progress {
        let is_sound = first == Progress::Done && self.bracket_faults() == 0;
        let is_indented = || ["\n ", "\n\t"].iter().any(|line| source.text[self.start..self.at].contains(line));
        if first == Progress::NeedsMore || is_sound || self.is_strict || !is_indented() {
            return first;
        }
        let mut parser = self.restarted();
        parser.hints.line = Some(Line::default());
        parser.frames.iter_mut().for_each(|frame| frame.indent = Some(0));
        self.second_pass = Some(Box::new(SecondPass { first, parser }));
        self.go_on_with_second_pass(source)
    }

    pub(super) fn go_on_with_second_pass(&mut self, source: &Source) -> Progress {
        let mut second = self.second_pass.take().expect("a second pass is under way");
        let progress = second.parser.run_to_end(source);
        if progress == Progress::NeedsMore {
            self.second_pass = Some(second);
            return progress;
        }
        let SecondPass { first, parser } = *second;
        let supplied = parser.hints.line.map_or(0, |line| line.supplied);
        let is_contradicted =
            parser.fixes.iter().any(|fix| matches!(fix.tag, Fix::PrematureCloser | Fix::WrongBracket));
        let explains_more = first != Progress::Done || parser.bracket_faults() - supplied < self.bracket_faults();
        if progress == Progress::Done && supplied > 0 && !is_contradicted && explains_more {
            *self = parser;
            return progress;
        }
        self.searched_to = self.searched_to.max(parser.reach());
        first
    }

    fn bracket_faults(&self) -> usize {
        let is_about_brackets = |fix: Fix| {
            matches!(fix, Fix::MissingBrace | Fix::MissingBracket | Fix::CutObject | Fix::CutArray)
                || matches!(fix, Fix::MissingOpener | Fix::WrongBracket | Fix::PrematureCloser)
        };
        let is_root_opener = |start: usize| start == self.start;
        self.fixes.iter().filter(|fix| is_about_brackets(fix.tag) && !is_root_opener(fix.span().start)).count()
    }

    /// Closes the innermost container if the indentation or `outer_keys` shows that it has ended, and returns whether
    /// it did. `blanks` is the start of the whitespace before the next token.
    pub(super) fn close_by_hint(&mut self, source: &Source, blanks: usize) -> Peek<bool> {
        let token = source.token(self.at).inspect_err(|_| self.at = blanks)?.0;
        let is_outer_key = matches!(token, Token::Quote(_) | Token::Word)
            && self.expect == Expect::Next
            && self.hints.outer_keys.last() == Some(&(self.nodes.len() as u32));
        if is_outer_key && self.frames.len() > 1 {
            self.hints.outer_keys.pop();
            self.supply_closer();
            return Ok(true);
        }
        let has_ended = self.is_outdented(source, blanks, token);
        if let Some(line) = self.hints.line.as_mut().filter(|_| has_ended) {
            line.supplied += 1;
            self.supply_closer();
        }
        Ok(has_ended)
    }

    /// Whether the next token starts a line that is indented too little to be inside the innermost container.
    fn is_outdented(&mut self, source: &Source, blanks: usize, token: Token) -> bool {
        let Some(line) = &mut self.hints.line else { return false };
        if let Some(line_break) = source.text[blanks..self.at].rfind('\n') {
            (line.indent, line.first_token) = ((self.at - blanks - line_break - 1) as u32, self.at);
        }
        let [.., parent, frame] = &mut self.frames[..] else { return false };
        let (Some(own), Some(outer)) = (frame.indent, parent.indent) else { return false };
        if line.first_token != self.at || self.expect != Expect::Next || own <= outer {
            return false;
        }
        match token {
            Token::Close(_) => line.indent < own,
            Token::Quote(_) | Token::Word | Token::Open(_) if line.indent <= own => {
                // If even the container's first item is not indented, indentation says nothing about where it ends.
                frame.indent = frame.indent.filter(|_| frame.len > 0);
                frame.len > 0
            }
            _ => false,
        }
    }
}
