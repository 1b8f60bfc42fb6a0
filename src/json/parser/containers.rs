//! Opening and closing objects and arrays, however their brackets were written.

use super::{Expect, Parser, Step};
use crate::json::ahead::Key;
use crate::json::brackets::{self, KeyInList, Mismatch};
use crate::json::nesting::{Frame, MAX_DEPTH, Opener};
use crate::json::nodes::Flag;
use crate::json::source::{Bracket, Source, Token};
use crate::json::{Fix, Kind, Problem};

impl Parser {
    #[inline]
    pub(super) fn opener(&mut self, source: &Source, bracket: Bracket, len: usize) -> Step {
        if self.frames.len() == MAX_DEPTH {
            return self.fail(Problem::TooDeep);
        }
        // f(x) is a call, not an element and a tuple.
        if bracket == Bracket::Tuple
            && self.expect == Expect::Next
            && self.comma.is_none()
            && self.nodes.kind(self.nodes.len() as u32 - 1) == Kind::String
        {
            return self.fail(Problem::ExpectedComma);
        }
        self.separate(source);
        self.push_frame(bracket, len, Opener::Single);
        Ok(())
    }

    #[inline]
    pub(super) fn push_frame(&mut self, bracket: Bracket, len: usize, opener: Opener) {
        let (kind, mark) = if bracket == Bracket::Object { (Kind::Object, "{") } else { (Kind::Array, "[") };
        let node = self.nodes.len() as u32;
        self.frames.push(Frame {
            bracket,
            opened_at: self.at,
            len: 0,
            node,
            opener,
            key_bits: 0,
            may_repeat_key: false,
            indent: self.hints.indent(),
        });
        self.push_node(kind, self.fixed_offset(), false);
        match (bracket, len) {
            (Bracket::Tuple, _) => self.replace(len, mark, Fix::Tuple),
            (_, 0) => self.replace(len, mark, Fix::MissingOpener),
            _ => self.pass(len, mark, (len > 1).then_some(Fix::Punctuation)),
        }
        self.settle();
        self.expect = Expect::Next;
    }

    #[inline]
    pub(super) fn closer(&mut self, source: &Source, found: Bracket, len: usize) -> Step {
        let after = self.at + len;
        if found != self.frame().bracket {
            return self.mismatched_closer(source, found, len);
        }
        if found == Bracket::Tuple {
            // (3) is a number in parentheses.
            if self.frame().len == 1 && self.comma.is_none() {
                return self.fail(Problem::ExpectedComma);
            }
            self.close(len, Some(Fix::Tuple));
        } else if self.frame().opener == Opener::Doubled {
            let (Some(b'}'), second) = source.next_byte(after)? else { return self.unpaired_double_brace(source, len) };
            self.close(second + 1 - self.at, Some(Fix::DoubledBrace));
        } else if brackets::is_premature(source, after, &self.frames)? {
            self.remove(len, Fix::PrematureCloser);
        } else {
            self.close(len, (len > 1).then_some(Fix::Punctuation));
        }
        Ok(())
    }

    /// `{{"a": 1}` has one opener too many, but `{{"a": 1}, {"a": 2}}` is a list in the wrong brackets.
    fn unpaired_double_brace(&mut self, source: &Source, len: usize) -> Step {
        if self.frames.len() == 1 && matches!(source.ahead(self.at + len).peek()?, Token::Comma | Token::Open(_)) {
            return self.fail(Problem::UnclearBrackets);
        }
        self.close(len, (len > 1).then_some(Fix::Punctuation));
        Ok(())
    }

    fn mismatched_closer(&mut self, source: &Source, found: Bracket, len: usize) -> Step {
        // [0, 1) is an interval.
        if self.frames.len() == 1
            && self.frame().bracket != Bracket::Object
            && (found == Bracket::Tuple || self.frame().bracket == Bracket::Tuple)
        {
            return self.fail(Problem::UnclearBrackets);
        }
        match brackets::mismatch(source, self.at + len, found, &self.frames)? {
            Mismatch::CloserMissing => {
                while self.frame().bracket != found {
                    self.supply_closer();
                }
            }
            Mismatch::WrongKind => self.close(len, Some(Fix::WrongBracket)),
            Mismatch::Surplus => self.remove(len, Fix::PrematureCloser),
            Mismatch::Unclear => return self.fail(Problem::UnclearBrackets),
        }
        Ok(())
    }

    /// Handles a `{` where a key should be. Either the brace is doubled, or the previous object lacks its closer.
    pub(super) fn object_in_place_of_key(&mut self, source: &Source) -> Step {
        let opened_at = self.frame().opened_at;
        match &mut self.frames[..] {
            [.., frame] if frame.len == 0 && frame.opener == Opener::Single => {
                let braces =
                    source.window(opened_at).text[opened_at..].bytes().take_while(|&byte| byte == b'{').count();
                if braces > MAX_DEPTH {
                    return self.fail(Problem::TooDeep);
                }
                let len = source.token(self.at)?.1;
                if !matches!(source.ahead(self.at + len).peek()?, Token::Quote(_) | Token::Word | Token::Close(_)) {
                    source.byte(opened_at + braces)?;
                    return self.fail(Problem::ExpectedKey);
                }
                frame.opener = Opener::Doubled;
                self.remove(len, Fix::DoubledBrace);
                self.settle();
            }
            // [{"sku": "F6", {"sku": "G7"}]
            [.., parent, frame] if parent.bracket == Bracket::Array && frame.len > 0 => self.supply_closer(),
            _ => return self.fail(Problem::ExpectedKey),
        }
        Ok(())
    }

    pub(super) fn key_in_list(&mut self, source: &Source) -> Step {
        match brackets::key_in_list(source, self.at, &self.frames)? {
            KeyInList::CloserMissing => self.supply_closer(),
            KeyInList::OpenerMissing => self.opener(source, Bracket::Object, 0)?,
            KeyInList::IsObject if source.bytes()[self.frame().opened_at] == b'[' => {
                let frame = self.frames.last_mut().expect("a list is open");
                frame.bracket = Bracket::Object;
                self.nodes.make_object(frame.node);
                self.fixes.add(frame.opened_at..frame.opened_at + 1, "{", Fix::WrongBracket);
                self.settled.fixes += 1;
            }
            _ => return self.fail(Problem::ExpectedComma),
        }
        self.string = None;
        Ok(())
    }

    /// Closes the innermost container, consuming the next `len` bytes. With a `fix`, the right closer replaces them.
    #[cfg_attr(feature = "full", inline(always))]
    fn close(&mut self, len: usize, fix: Option<Fix>) {
        if let Some(comma) = self.comma.take() {
            self.fixes.add(comma, "", Fix::TrailingComma);
        }
        let frame = self.frames.pop().expect("a container is open");
        let mark = if frame.bracket == Bracket::Object { "}" } else { "]" };
        self.pass(len, mark, fix);
        self.nodes.close(frame.node, self.fixed_offset(), frame.len);
        if matches!(fix, Some(Fix::CutObject | Fix::CutArray)) {
            self.nodes.mark(frame.node, Flag::Cut, true);
        }
        if frame.may_repeat_key {
            self.objects_to_check.push(frame.node);
        }
        self.end_value();
    }

    /// Goes back to the last complete value. Whatever came after it will be read again, or dropped.
    fn rewind(&mut self) {
        self.at = self.settled.at;
        self.nodes.truncate(self.settled.nodes);
        self.fixes.truncate(self.settled.fixes);
        self.comma = None;
        self.searched_to = self.at;
    }

    pub(super) fn supply_closer(&mut self) {
        self.rewind();
        let fix = if self.frame().bracket == Bracket::Object { Fix::MissingBrace } else { Fix::MissingBracket };
        self.close(0, Some(fix));
    }

    /// Closes all open containers, because a fence or prose follows. The closers were forgotten, so this is not a cut.
    pub(super) fn abandon_containers(&mut self) -> Step {
        if self.frame().len == 0 {
            return self.fail(Problem::ExpectedValue);
        }
        // Keep the fixes after the last value, such as for an ellipsis, so that they are still reported.
        if let Some(comma) = self.comma.take() {
            self.fixes.add(comma.clone(), "", Fix::TrailingComma);
        }
        self.at = self.fixes.last().map_or(0, |fix| fix.span().end).max(self.settled.at);
        self.settle();
        while !self.frames.is_empty() {
            self.supply_closer();
        }
        Ok(())
    }

    pub(super) fn end_of_text(&mut self, source: &Source) -> Step {
        let is_whole = self.expect == Expect::Next && self.comma.is_none();
        if is_whole && matches!(&self.frames[..], [only] if only.opener == Opener::Absent) {
            return self.abandon_containers();
        }
        self.cut(source);
        Ok(())
    }

    /// The text ends inside the value: drop what is unfinished and close the rest.
    pub(super) fn cut(&mut self, source: &Source) {
        self.rewind();
        let unfinished = source.text[self.at..].trim_ascii_end();
        if !unfinished.is_empty() {
            self.remove(source.text.len() - self.at, Fix::CutMember);
        }
        while let Some(frame) = self.frames.last() {
            self.close(0, Some(if frame.bracket == Bracket::Object { Fix::CutObject } else { Fix::CutArray }));
        }
    }

    /// Whether the next bare word is a key inside a list, as in `[1, total: 2]`.
    pub(super) fn is_bare_key_in_list(&self, source: &Source) -> Result<bool, super::Starved> {
        Ok(self.expect == Expect::Next
            && source.ahead(self.at).key()? == Key::Bare
            && source.token(crate::json::word::end(source, self.at)?)?.0 == Token::Colon)
    }
}
