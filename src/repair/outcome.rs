//! The result of a repair, and the reports that can be drawn from it.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::Serialize;

use super::candidate::Candidate;
use super::fit::fit_again;
use super::options::StrategySet;
use super::revival::{Revivals, revivals};
use super::task::Task;
use super::{Cause, Edit, Failure, Options, Output, Reason, Revived, Strategy, Summary, Unused, loss, unused};
use crate::json::{Risk, compact};
use crate::schema::{FieldError, Schema};

pub const MAX_LISTED_EDITS: usize = 10_000;

pub struct Outcome<'a> {
    task: Task<'a>,
    candidate: Option<Candidate<'a>>,
    /// The candidate's JSON, where patches have changed it.
    patched: Option<String>,
    revivals: Revivals,
    pub summary: Summary,
    pub failure: Option<Failure>,
    /// There is another candidate to try if the host's validator refuses this one.
    pub has_runner_up: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RepairStep", optional_fields))]
pub struct Step {
    pub strategy: Strategy,
    /// The text after this step, if the step changed anything.
    pub output: Option<String>,
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RepairReport", optional_fields))]
pub struct Report {
    pub edits: Vec<Edit>,
    pub steps: Vec<Step>,
    /// The text after the text strategies, or compact JSON if a value strategy brought success.
    pub repaired_input: Option<String>,
}

impl<'a> Outcome<'a> {
    pub(super) fn unread(task: Task<'a>, failure: Failure) -> Self {
        Self {
            task,
            candidate: None,
            patched: None,
            revivals: Revivals::default(),
            summary: Summary::default(),
            failure: Some(failure),
            has_runner_up: false,
        }
    }

    pub fn too_large(schema: &'a Schema, options: &'a Options) -> Self {
        Self::unread(Task::new(schema, options), Failure::too_large(options.max_input_bytes))
    }

    pub(super) fn accepted(
        input: &'a str,
        task: Task<'a>,
        mut candidate: Candidate<'a>,
        patched: Option<String>,
        has_runner_up: bool,
    ) -> Self {
        let summary = candidate.summary();
        let options = task.options;
        // Prose, repeated keys and long numbers are repaired even if their strategy is not listed, so refuse that here.
        if let Some(strategy) = summary.strategies.iter().find(|&strategy| !options.allows(strategy)) {
            let edit = candidate.edits(task, 1, &|own, _, _| own == strategy).pop();
            let (at, message) =
                edit.map_or((candidate.parsed.span.start, String::new()), |edit| (edit.start, edit.message));
            return Self::unread(task, Failure::unlisted(input, strategy, at, &message));
        }
        let failure = loss::refusal(input, &candidate, summary.risk, task);
        let revivals = revivals(&mut candidate.parsed.tree, patched.as_deref(), task);
        let mut outcome = Self { task, candidate: Some(candidate), patched, revivals, summary, failure, has_runner_up };
        if !outcome.revivals.zoneless.is_empty() {
            outcome.reject(Vec::new());
        }
        outcome
    }

    /// Updates the outcome after the host has found that its validator drops the `unused` keys and items.
    pub fn with_unused(mut self, input: &'a str, unused: &Unused) -> Self {
        let Some(mut candidate) = self.candidate.take_if(|_| !unused.is_empty()) else { return self };
        unused::report(&mut candidate, unused, self.task.options);
        Self::accepted(input, self.task, candidate, self.patched, self.has_runner_up)
    }

    pub(super) fn mismatched(input: &'a str, task: Task<'a>, mut candidate: Candidate<'a>) -> Self {
        let json = candidate.json().into_owned();
        let mut found = None;
        candidate.parsed.tree.meanwhile_read(&json, &mut |tree| found = Some(task.schema.field_errors(tree.root())));
        let Some(field_errors) = found else { return Self::unread(task, Failure::of(Reason::TooDeep)) };
        let mut outcome = Self::accepted(input, task, candidate, Some(json), false);
        outcome.reject(field_errors);
        outcome
    }

    /// Records that a validator has refused the value.
    pub fn reject(&mut self, mut field_errors: Vec<FieldError>) {
        let Some(candidate) = &self.candidate else { return };
        // A date with no zone was left as text, so the validator's own words for it would only be "expected a date".
        let zoneless = &self.revivals.zoneless;
        let explained: HashSet<&str> = zoneless.iter().map(|error| &*error.path).collect();
        field_errors.retain(|error| !explained.contains(&*error.path));
        field_errors.splice(..0, zoneless.iter().cloned());
        let mut failure = Failure::mismatch(field_errors, self.task.options);
        failure.strategy = missing_strategy(candidate, self.task).or(failure.strategy);
        if !zoneless.is_empty() && self.task.options.time_zone.is_none() {
            // The field errors go to the model too, so only the message names the option.
            failure = failure.with_hint("To read a time that has no zone, pass timeZone: \"local\" or \"utc\"");
        }
        self.failure = Some(failure);
    }

    pub fn is_truncated(&self) -> bool {
        self.candidate.as_ref().is_some_and(Candidate::is_truncated)
    }

    /// Whether the value does not fit the schema's shape. If the schema is only a guide, that alone is not a failure.
    pub fn is_misfit(&self) -> bool {
        self.candidate.as_ref().is_some_and(|candidate| !candidate.fitted.cost.fits())
    }

    pub fn has_value(&self) -> bool {
        self.candidate.is_some()
    }

    /// The most repaired JSON, also after a failure, if any could be read.
    pub fn json(&self) -> Option<Cow<'_, str>> {
        let candidate = self.candidate.as_ref()?;
        Some(match self.task.options.output {
            Output::Text => candidate.text_after(self.task.options.strategies.iter().copied().collect()).into(),
            Output::Data => self.value_json(candidate).into(),
        })
    }

    /// The value alone, without the whitespace that [`Output::Text`] keeps around it.
    pub fn value(&self) -> Option<&str> {
        self.candidate.as_ref().map(|candidate| self.value_json(candidate))
    }

    /// The value with only its syntax repaired, if fitting went on to change it.
    pub(crate) fn unfitted(&self) -> Option<&str> {
        let unfitted = self.candidate.as_ref()?.parsed.tree.text();
        (self.patched.as_deref()? != unfitted).then_some(unfitted)
    }

    /// The first 10,000 edits, plus the first of the riskiest if none of those is among them, so that a loss is always
    /// listed. To look for a particular kind among all the edits, use [`Self::edits_where`].
    pub fn edits(&self) -> Vec<Edit> {
        let (mut edits, highest) = (self.edits_where(&|_, _| true), self.summary.risk);
        if edits.iter().all(|edit| edit.risk < highest) {
            edits.extend(self.edits_where(&|_, risk| risk == highest).into_iter().next());
        }
        edits
    }

    /// The first 10,000 edits for which `wanted` is true.
    pub(crate) fn edits_where(&self, wanted: &dyn Fn(Cause, Risk) -> bool) -> Vec<Edit> {
        let candidate = self.candidate.as_ref().filter(|_| self.summary.edit_count > 0);
        candidate.map_or_else(Vec::new, |candidate| {
            candidate.edits(self.task, MAX_LISTED_EDITS, &|_, cause, risk| wanted(cause, risk))
        })
    }

    fn value_json<'r>(&'r self, candidate: &'r Candidate) -> &'r str {
        self.patched.as_deref().unwrap_or(candidate.parsed.tree.text())
    }

    /// The dates and bigints in [`Self::json`].
    pub fn revived(&self) -> Vec<Revived> {
        self.revivals.values.clone()
    }

    pub fn report(&self) -> Report {
        let pipeline = self.task.options.pipeline();
        let text_stage: Vec<_> = pipeline.iter().copied().filter(|strategy| strategy.edits_text()).collect();
        let Some(candidate) = &self.candidate else {
            return Report { edits: Vec::new(), steps: self.steps(&text_stage), repaired_input: None };
        };
        let last_needed = pipeline.iter().rposition(|&strategy| self.summary.strategies.contains(strategy));
        let needed = last_needed.map_or(0, |last| last + 1);
        let repaired_input = match self.failure {
            None if needed > text_stage.len() => compact(self.value_json(candidate)),
            _ => candidate.text_after(text_stage.into_iter().collect()),
        };
        let steps = self.steps(if self.failure.is_some() { &pipeline } else { &pipeline[..needed] });
        Report { edits: self.edits(), steps, repaired_input: Some(repaired_input) }
    }

    fn steps(&self, strategies: &[Strategy]) -> Vec<Step> {
        let failure = self.failure.as_ref();
        let culprit = failure.and_then(|failure| failure.strategy).or(strategies.last().copied());
        let mut applied = StrategySet::default();
        let step = |&strategy: &Strategy| {
            applied.insert(strategy);
            let candidate = self.candidate.as_ref().filter(|_| self.summary.strategies.contains(strategy));
            let error = failure.filter(|_| culprit == Some(strategy)).map(|failure| failure.message.clone());
            Step { strategy, output: candidate.map(|candidate| candidate.text_after(applied)), error }
        };
        strategies.iter().map(step).collect()
    }
}

/// A strategy that the caller has left out, if the value would have the schema's shape with every strategy listed.
fn missing_strategy(candidate: &Candidate, task: Task) -> Option<Strategy> {
    if Strategy::ALL.iter().all(|&strategy| strategy.edits_text() || task.options.allows(strategy)) {
        return None;
    }
    let options = Options { strategies: Strategy::ALL.to_vec(), ..task.options.clone() };
    let fitted = fit_again(candidate, Task { options: &options, ..task }, None);
    let mut needed = fitted.patches.iter().map(|patch| patch.tag.change.strategy());
    needed.find(|&strategy| fitted.cost.fits() && !task.options.allows(strategy))
}
