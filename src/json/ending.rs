//! How a text ends when its value is still open.

use super::nodes::Flag;
use super::{Fix, Kind, Parsed, Value};

impl<'t> Value<'t> {
    /// This value and those inside it that the text ended in, outermost first.
    pub(crate) fn open_values(self) -> impl Iterator<Item = Value<'t>> {
        std::iter::successors(Some(self), |value| value.children().last()).take_while(|value| value.is_cut())
    }
}

impl Parsed<'_> {
    /// The last value in the text, if nothing is missing after it but the closers of the containers round it.
    pub fn value_before_missing_closers(&self) -> Option<Value<'_>> {
        let innermost = self.tree.root().open_values().last()?;
        let is_unfinished = self.has_fix(Fix::CutString) || self.has_fix(Fix::CutMember);
        innermost.children().last().filter(|_| !is_unfinished)
    }

    /// As [`Self::value_before_missing_closers`], and that value shows its own end. `12` may be the start of `125`, and
    /// a string with no closing quote may be the start of a longer one.
    pub fn ends_after_finished_value(&self) -> bool {
        let end = self.fixes.iter().find(|fix| fix.tag.is_cut()).map(|closer| closer.span().start);
        let has_no_closing_quote = self
            .fixes
            .iter()
            .any(|fix| matches!(fix.tag, Fix::BareWord | Fix::MissingQuote) && Some(fix.span().end) == end);
        self.value_before_missing_closers().is_some_and(|last| last.kind() != Kind::Number && !has_no_closing_quote)
    }

    /// For a text that is known to be complete: closers that are missing at its end were forgotten, and not cut off.
    pub fn known_complete(mut self) -> Self {
        if self.value_before_missing_closers().is_some() {
            (0..self.tree.nodes.len() as u32).for_each(|id| self.tree.nodes.mark(id, Flag::Cut, false));
            self.fixes.retag(Fix::uncut);
        }
        self
    }
}

impl Fix {
    /// The same fix, where the closer that it supplies was forgotten and not cut off.
    pub fn uncut(self) -> Self {
        match self {
            Self::CutObject => Self::MissingBrace,
            Self::CutArray => Self::MissingBracket,
            other => other,
        }
    }

    pub fn is_cut(self) -> bool {
        matches!(self, Self::CutString | Self::CutMember | Self::CutObject | Self::CutArray)
    }
}
