//! Examines a text that ended while its value was still open, to tell a real cut from forgotten closers.

use super::nodes::Flag;
use super::{Fix, Kind, Parsed, Value};

impl<'t> Value<'t> {
    /// The values that were still open when the text ended, from this one inwards.
    pub(crate) fn open_values(self) -> impl Iterator<Item = Value<'t>> {
        std::iter::successors(Some(self), |value| value.children().last()).take_while(|value| value.is_cut())
    }
}

impl Parsed<'_> {
    /// The last value in the text, if only closing brackets are missing after it, as with `"x"` in `{"a": "x"`.
    pub fn value_before_missing_closers(&self) -> Option<Value<'_>> {
        let innermost = self.tree.root().open_values().last()?;
        let is_unfinished = self.has_fix(Fix::CutString) || self.has_fix(Fix::CutMember);
        innermost.children().last().filter(|_| !is_unfinished)
    }

    /// Whether only closing brackets are missing, and the last value is visibly complete. A number is not, since `12`
    /// may be the start of `125`. Neither is a string with no closing quote.
    pub fn ends_after_finished_value(&self) -> bool {
        let end = self.fixes.iter().find(|fix| fix.tag.is_cut()).map(|closer| closer.span().start);
        let has_no_closing_quote = self
            .fixes
            .iter()
            .any(|fix| matches!(fix.tag, Fix::BareWord | Fix::MissingQuote) && Some(fix.span().end) == end);
        self.value_before_missing_closers().is_some_and(|last| last.kind() != Kind::Number && !has_no_closing_quote)
    }

    /// Reports closers missing at the end as forgotten rather than cut off. Use it when the text is known to be
    /// complete.
    pub fn known_complete(mut self) -> Self {
        if self.value_before_missing_closers().is_some() {
            (0..self.tree.nodes.len() as u32).for_each(|id| self.tree.nodes.mark(id, Flag::Cut, false));
            self.fixes.retag(Fix::uncut);
        }
        self
    }
}

impl Fix {
    /// Turns the fix for a closer that was cut off into the fix for one that was forgotten.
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
