//! One value in the input that may be the answer, with every edit that leads to it.
//!
//! Edits come in three layers. *Trims* remove the text around the value, and *fixes* repair its syntax. Both apply to
//! the input. *Patches* fit the value to the schema. They apply to the fixed text, and are traced back to the input
//! only when a report is wanted.

use std::borrow::Cow;
use std::ops::Range;

use super::fit::{Change, Cost, Patch};
use super::options::StrategySet;
use super::surround::{Outside, Trim};
use super::{Cause, Lenient, Strategy};
use crate::json::{Fix, Parsed, Risk, Splice, Splices};
use crate::schema::{FieldError, ShapeId};

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub risk: Risk,
    pub edit_count: usize,
    /// The strategies that the candidate's edits need.
    pub strategies: StrategySet,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    input: &'a str,
    pub parsed: Parsed<'a>,
    pub fitted: Fitted,
    pub trims: Vec<Trim>,
    /// The ids, in ascending order, of the strings that the host's validator has rejected.
    pub refused_strings: Vec<u32>,
}

/// What fitting has done to a value.
#[derive(Clone, Default)]
pub struct Fitted {
    /// The changes to make to the tree's text.
    pub patches: Splices<Patch>,
    /// One for each [`Change::Unstringify`] whose JSON needed edits of its own, in the order of the text.
    pub inner_repairs: Vec<InnerRepair>,
    /// If there are any of these, the value is a mismatch.
    pub lost_answers: Vec<LostAnswer>,
    /// The ids of the dates that were left as text, because they name no time zone.
    pub zoneless_dates: Vec<u32>,
    pub cost: Cost,
}

/// A record of repairing the JSON inside a string. Its candidate can be fifty times the size of the string, so that is
/// not kept. It is computed again if its edits are wanted.
#[derive(Clone, Copy)]
pub struct InnerRepair {
    /// The id of the string.
    pub subject: u32,
    pub summary: Summary,
    pub circumstances: Circumstances,
}

/// The parts of a `Task` that depend on where a string is, kept so that the JSON inside it can be repaired again.
#[derive(Clone, Copy)]
pub struct Circumstances {
    pub shape: ShapeId,
    pub lenient: Lenient,
    pub fills_keys: bool,
    pub writes_utc: bool,
    pub depth: u16,
}

/// A removed key that may have held the answer, or a number whose separators have two readings.
#[derive(Clone)]
pub struct LostAnswer {
    /// The number of patches at the time it was recorded, so that a rewind drops it along with them.
    pub checkpoint: usize,
    /// The id of the key or number, or of the string whose JSON contains it.
    pub subject: u32,
    /// The error, with a path relative to the subject.
    pub error: FieldError,
}

/// An edit without its message and path, which are costly to make.
pub struct RawEdit<'r> {
    pub span: Range<usize>,
    pub replacement: &'r str,
    pub strategy: Strategy,
    pub risk: Risk,
    /// Whether the edit would be lossy even if nothing had been cut off.
    pub loses_more_than_a_cut: bool,
    pub cause: Cause,
    /// For a patch, the id of the value or key that it is about.
    pub subject: u32,
}

impl<'r> RawEdit<'r> {
    /// For a trim or a fix, which has no subject.
    fn new(span: Range<usize>, replacement: &'r str, strategy: Strategy, risk: Risk, cause: Cause) -> Self {
        let loses_more_than_a_cut = risk == Risk::Lossy && !cause.is_cut();
        Self { span, replacement, strategy, risk, loses_more_than_a_cut, cause, subject: 0 }
    }
}

impl<'a> Candidate<'a> {
    pub fn new(input: &'a str, parsed: Parsed<'a>, fitted: Fitted, trims: Vec<Trim>) -> Self {
        let mut candidate = Self { input, parsed, fitted: Fitted::default(), trims, refused_strings: Vec::new() };
        candidate.refit(fitted);
        candidate
    }

    pub fn refit(&mut self, mut fitted: Fitted) {
        // A key repeated with an equal value is harmless, so if there are no other patches, leave it in.
        if fitted.patches.iter().all(|patch| patch.tag.change == Change::EqualDuplicate) {
            fitted.patches.truncate(0);
        }
        self.fitted = fitted;
    }

    /// Records that the reply was cut off, even if the value looks complete.
    pub fn mark_interrupted(&mut self) {
        if !self.is_truncated() {
            let span = self.input.len()..self.input.len();
            self.trims.push(Trim { span, what: Outside::Interruption, strategy: Strategy::FixJsonSyntax });
        }
    }

    pub fn is_truncated(&self) -> bool {
        self.parsed.tree.root().is_cut() || self.trims.last().is_some_and(|trim| trim.what == Outside::Interruption)
    }

    pub fn drops_prose(&self) -> bool {
        self.trims.iter().any(|trim| matches!(trim.what, Outside::Prose | Outside::Rival | Outside::Data))
    }

    /// Whether the model wrote a list or an object, perhaps encoded inside further strings.
    pub fn holds_container(&self) -> bool {
        let is_unstringified = self.fitted.patches.first().is_some_and(|patch| patch.tag.change == Change::Unstringify);
        self.parsed.tree.root().is_container() || is_unstringified
    }

    pub fn losses(&self) -> u32 {
        self.fitted.cost.losses + u32::from(self.parsed.fixes.iter().any(|fix| fix.tag.risk() == Risk::Lossy))
    }

    /// The repaired value, in the model's own layout.
    pub fn json(&self) -> Cow<'_, str> {
        let text = self.parsed.tree.text();
        self.fitted.patches.apply(text, 0..text.len())
    }

    /// The input after applying only the edits that belong to `strategies`.
    pub fn text_after(&self, strategies: StrategySet) -> String {
        let (span, fixed) = (self.parsed.span.clone(), self.parsed.tree.text());
        let (fixes, patches) = (&self.parsed.fixes, &self.fitted.patches);
        let value = match fixes.iter().all(|fix| strategies.contains(Strategy::of(fix.tag))) {
            true => patches.apply_where(fixed, 0..fixed.len(), |patch| strategies.contains(patch.change.strategy())),
            false => fixes.apply_where(self.input, span.clone(), |fix| strategies.contains(Strategy::of(fix))),
        };
        let untrimmed = |side: Range<usize>| {
            let trims =
                self.trims.iter().filter(|trim| side.contains(&trim.span.start) && strategies.contains(trim.strategy));
            let (mut text, mut copied) = (String::new(), side.start);
            for trim in trims {
                text.push_str(&self.input[copied..trim.span.start]);
                copied = trim.span.end;
            }
            text + &self.input[copied..side.end]
        };
        let mut text = value.into_owned();
        let (before, after) = (untrimmed(0..span.start), untrimmed(span.end..self.input.len()));
        text.reserve_exact(before.len() + after.len());
        text.insert_str(0, &before);
        text + &after
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        self.each_edit(|edit| {
            summary.risk = summary.risk.max(edit.risk);
            summary.edit_count += 1;
            if edit.cause != Cause::Patch(Change::EqualDuplicate) {
                summary.strategies.insert(edit.strategy);
            }
            if let Some(inner) = self.inside(&edit).map(|inner| inner.summary) {
                summary.risk = summary.risk.max(inner.risk);
                summary.edit_count += inner.edit_count;
                inner.strategies.iter().for_each(|strategy| summary.strategies.insert(strategy));
            }
        });
        // A fix that a patch has absorbed is not listed as an edit, but its strategy was still needed.
        for fix in self.parsed.fixes.iter() {
            summary.strategies.insert(Strategy::of(fix.tag));
        }
        summary
    }

    /// If `edit` replaced a string with the JSON inside it, the repair that this JSON needed.
    pub fn inside(&self, edit: &RawEdit) -> Option<&InnerRepair> {
        let repairs = Some(&self.fitted.inner_repairs).filter(|_| edit.cause == Cause::Patch(Change::Unstringify))?;
        repairs.binary_search_by_key(&edit.subject, |inner| inner.subject).ok().map(|found| &repairs[found])
    }

    pub fn each_edit<'r>(&'r self, mut visit_fault: impl FnMut(RawEdit<'r>)) {
        let mut visit = |edit: RawEdit<'r>| {
            if !matches!(edit.cause, Cause::Fix(Fix::Notation)) {
                visit_fault(edit);
            }
        };
        let trimmed =
            |trim: &Trim| RawEdit::new(trim.span.clone(), "", trim.strategy, trim.what.risk(), Cause::Trim(trim.what));
        let (before, after) =
            self.trims.split_at(self.trims.partition_point(|trim| trim.span.end <= self.parsed.span.start));
        before.iter().map(trimmed).for_each(&mut visit);
        self.each_edit_inside(&mut visit);
        after.iter().map(trimmed).for_each(&mut visit);
    }

    /// Merges fixes and patches. A patch absorbs the fixes inside it, so no two edits overlap.
    fn each_edit_inside<'r>(&'r self, visit: &mut impl FnMut(RawEdit<'r>)) {
        let (all_fixes, patches) = (&self.parsed.fixes, &self.fitted.patches);
        let fixed = |fix: Splice<Fix>| {
            let replacement = all_fixes.replacement(fix);
            RawEdit::new(fix.span(), replacement, Strategy::of(fix.tag), fix.tag.risk(), Cause::Fix(fix.tag))
        };
        let mut fixes = all_fixes.iter().peekable();
        // What to add to an offset in the fixed text to get the one in the input.
        let mut shift = self.parsed.span.start as isize;
        for patch in patches.iter() {
            let (start, end) = (patch.span().start as isize, patch.span().end as isize);
            while let Some(fix) = fixes.next_if(|fix| fix.span().end as isize + fix.growth() - shift <= start) {
                shift -= fix.growth();
                visit(fixed(fix));
            }
            let input_start = (start + shift) as usize;
            let mut risk = patch.tag.risk;
            let mut is_lossy = risk == Risk::Lossy;
            while let Some(fix) = fixes.next_if(|fix| fix.span().start as isize - shift < end) {
                shift -= fix.growth();
                risk = risk.max(fix.tag.risk());
                is_lossy |= fixed(fix).loses_more_than_a_cut;
            }
            let (span, replacement) = (input_start..(end + shift) as usize, patches.replacement(patch));
            visit(RawEdit {
                span,
                replacement,
                strategy: patch.tag.change.strategy(),
                risk,
                loses_more_than_a_cut: is_lossy && patch.tag.change != Change::DropCut,
                cause: Cause::Patch(patch.tag.change),
                subject: patch.tag.subject,
            });
        }
        fixes.map(fixed).for_each(visit);
    }
}

pub(super) fn join_paths(outer: String, inner: Option<&str>) -> String {
    let inner = inner.unwrap_or("");
    let dot = if outer.is_empty() || inner.is_empty() || inner.starts_with('[') { "" } else { "." };
    outer + dot + inner
}
