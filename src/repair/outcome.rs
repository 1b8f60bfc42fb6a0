//! The result of a repair, and the reports that can be drawn from it.

use std::borrow::Cow;

use serde::Serialize;

use super::fit::{Change, Task, fit};
use super::options::StrategySet;
use super::reading::Reading;
use super::{Cause, Edit, Failure, Options, Output, Strategy, Summary, Truncation};
use crate::json::{Paths, Risk, Segment, Tree, parse_strict};
use crate::schema::{FieldError, Revival, Schema, describe};

const MAX_LISTED_EDITS: usize = 10_000;

pub struct Outcome<'a> {
    task: Task<'a>,
    reading: Option<Reading<'a>>,
    /// The reading's JSON, where patches have changed it.
    patched: Option<String>,
    pub summary: Summary,
    pub failure: Option<Failure>,
    /// There is another reading to try if the host's validator refuses this one.
    pub has_runner_up: bool,
}

/// A value that the host is to make from text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Revived {
    pub path: Vec<Segment>,
    pub into: Revival,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub strategy: Strategy,
    /// The text after it, if it changed anything.
    pub output: Option<String>,
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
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
            reading: None,
            patched: None,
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
        reading: Reading<'a>,
        patched: Option<String>,
        has_runner_up: bool,
    ) -> Self {
        let summary = reading.summary();
        let options = task.options;
        // Losses that valid JSON can hide, and prose, are dealt with even if that is not listed, and so are refused here.
        if let Some(strategy) = summary.strategies.iter().find(|&strategy| !options.allows(strategy)) {
            let edit = reading.edits(1, &|own, _, _| own == strategy).pop();
            let (at, message) =
                edit.map_or((reading.parsed.span.start, String::new()), |edit| (edit.start, edit.message));
            return Self::unread(task, Failure::unlisted(input, strategy, at, &message));
        }
        let failure = if reading.is_truncated() && options.truncation == Truncation::Refuse {
            Some(Failure::truncated(input))
        } else if summary.risk > options.max_risk {
            reading
                .edits(1, &|_, _, risk| risk > options.max_risk)
                .first()
                .map(|edit| Failure::too_risky(input, edit, options))
        } else {
            None
        };
        Self { task, reading: Some(reading), patched, summary, failure, has_runner_up }
    }

    pub(super) fn mismatched(input: &'a str, task: Task<'a>, reading: Reading<'a>) -> Self {
        let json = reading.json().into_owned();
        let Ok(field_errors) = parse_strict(&json).map(|tree| field_errors(&tree, task)) else {
            return Self::unread(task, Failure::too_deep());
        };
        let mut outcome = Self::accepted(input, task, reading, Some(json), false);
        outcome.reject(field_errors);
        outcome
    }

    /// Records that a validator has refused the value.
    pub fn reject(&mut self, field_errors: Vec<FieldError>) {
        if self.reading.is_some() {
            self.failure = Some(Failure::mismatch(field_errors, self.task.options));
        }
    }

    pub fn is_truncated(&self) -> bool {
        self.reading.as_ref().is_some_and(Reading::is_truncated)
    }

    /// The value does not have the schema's shape. Where the schema only guides, that is no failure.
    pub fn is_misfit(&self) -> bool {
        self.reading.as_ref().is_some_and(|reading| !reading.fitted.cost.fits())
    }

    pub fn has_value(&self) -> bool {
        self.reading.is_some()
    }

    /// The most repaired JSON, also after a failure, if any could be read.
    pub fn json(&self) -> Option<Cow<'_, str>> {
        let reading = self.reading.as_ref()?;
        Some(match self.task.options.output {
            Output::Text => reading.text_after(self.task.options.strategies.iter().copied().collect()).into(),
            Output::Data => self.value_json(reading).into(),
        })
    }

    /// The value alone, without the whitespace that [`Output::Text`] keeps round it.
    pub fn value(&self) -> Option<&str> {
        self.reading.as_ref().map(|reading| self.value_json(reading))
    }

    /// The first 10,000 edits. A rule that must see them all asks [`Self::edits_where`].
    pub fn edits(&self) -> Vec<Edit> {
        self.edits_where(&|_, _| true)
    }

    /// The first 10,000 of those that are `wanted`.
    pub fn edits_where(&self, wanted: &dyn Fn(Cause, Risk) -> bool) -> Vec<Edit> {
        let reading = self.reading.as_ref().filter(|_| self.summary.edit_count > 0);
        reading.map_or_else(Vec::new, |reading| reading.edits(MAX_LISTED_EDITS, &|_, cause, risk| wanted(cause, risk)))
    }

    fn value_json<'r>(&'r self, reading: &'r Reading) -> &'r str {
        self.patched.as_deref().unwrap_or(reading.parsed.tree.text())
    }

    /// The dates and bigints in [`Self::json`].
    pub fn revived(&self) -> Vec<Revived> {
        let reading =
            self.reading.as_ref().filter(|_| self.task.schema.revives() && self.task.options.output == Output::Data);
        let Some(tree) = reading.and_then(|reading| parse_strict(self.value_json(reading)).ok()) else {
            return Vec::new();
        };
        // Where llmend is the validator, no one else would notice a date that stayed a string.
        let all = Options::default();
        let task = Task { options: if self.task.schema.validates() { &all } else { self.task.options }, ..self.task };
        let paths = Paths::new(&tree);
        let patches = fit(&tree, task, None).patches;
        let revived = patches.iter().filter_map(|patch| match patch.tag.change {
            Change::Revive(into) => Some(Revived {
                path: paths.of(patch.tag.subject),
                into,
                text: patches.replacement(patch).trim_matches('"').to_owned(),
            }),
            _ => None,
        });
        revived.collect()
    }

    pub fn report(&self) -> Report {
        let pipeline = self.task.options.pipeline();
        let text_stage: Vec<_> = pipeline.iter().copied().filter(|strategy| strategy.edits_text()).collect();
        let Some(reading) = &self.reading else {
            return Report { edits: Vec::new(), steps: self.steps(&text_stage), repaired_input: None };
        };
        let needed = pipeline
            .iter()
            .rposition(|&strategy| self.summary.strategies.contains(strategy))
            .map_or(0, |last| last + 1);
        let repaired_input = match parse_strict(self.value_json(reading)) {
            Ok(tree) if self.failure.is_none() && needed > text_stage.len() => tree.root().compact(),
            _ => reading.text_after(text_stage.into_iter().collect()),
        };
        let steps = self.steps(if self.failure.is_some() { &pipeline } else { &pipeline[..needed] });
        Report { edits: self.edits(), steps, repaired_input: Some(repaired_input) }
    }

    fn steps(&self, strategies: &[Strategy]) -> Vec<Step> {
        let failed = self
            .failure
            .as_ref()
            .and_then(|failure| Some((failure.strategy.or(strategies.last().copied())?, &failure.message)));
        let mut applied = StrategySet::default();
        let step = |&strategy: &Strategy| {
            applied.insert(strategy);
            let reading = self.reading.as_ref().filter(|_| self.summary.strategies.contains(strategy));
            let error = failed.filter(|(culprit, _)| *culprit == strategy).map(|(_, message)| message.clone());
            Step { strategy, output: reading.map(|reading| reading.text_after(applied)), error }
        };
        strategies.iter().map(step).collect()
    }
}

fn field_errors(tree: &Tree, task: Task) -> Vec<FieldError> {
    task.schema.field_errors(tree.root()).unwrap_or_else(|| {
        let culprit = tree.value(fit(tree, task, None).cost.culprit);
        let message =
            format!("expected a value that matches one of the schema's alternatives, got {}", describe(culprit));
        vec![FieldError { path: Paths::new(tree).shown(culprit.id()), message }]
    })
}
