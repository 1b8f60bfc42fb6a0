//! Decides what to do with each reply, and records the results of each batch of calls.

use serde::Serialize;

use super::nudge::GIVEN_UP;
use super::state::{Batch, FailedCall};
use super::{Budget, Exhausted, Guard, Invocation, Nudge, NudgeKind};
use crate::reply::{BLAMELESS, Reading};
use crate::schema::shorten;

/// How many characters of a tool's error a nudge quotes.
const QUOTED_ERROR: usize = 500;

/// What an agent loop should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Action {
    /// Run the calls.
    Execute,
    /// End the turn: the task has no terminal tool, and the reply is prose.
    Answer,
    /// Ask again: the reply had no usable call, or only calls that keep giving the same result.
    Retry,
    /// Ask again: a call named an unknown tool, or had invalid arguments.
    ToolError,
    /// Ask again: a call came before a required step or a prerequisite.
    StepBlocked,
    /// Give up: a budget has run out.
    Fatal,
}

/// A message that follows the assistant's turn in the history: one from the user, or the result of the call with `id`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant is the chat message of that role")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FollowUp {
    User { content: String },
    Tool { id: String, content: String },
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Check {
    pub action: Action,
    /// Set for every action that asks again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nudge: Option<Nudge>,
    /// Set for `Fatal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exhausted: Option<Exhausted>,
    /// The messages to append: the nudge as a user message, or a result for each call that will not run.
    pub follow_ups: Vec<FollowUp>,
    /// The next reply may be forced to call one of these tools. If the list is empty, it must not be forced.
    pub forced_tools: Vec<String>,
}

impl Check {
    fn of(action: Action) -> Self {
        Self { action, nudge: None, exhausted: None, follow_ups: Vec::new(), forced_tools: Vec::new() }
    }
}

/// A call that failed, and the message of its error.
#[derive(Clone, Copy, Debug)]
pub struct Failed<'a> {
    pub call: Invocation<'a>,
    pub error: &'a str,
}

impl Guard<'_> {
    /// Decides what to do with a reading, and gives its calls their ids.
    pub fn check(&mut self, reading: &mut Reading) -> Check {
        self.state.name_calls(reading);
        self.state.batch = None;
        self.state.recent.close_batch();
        let follows_prose = std::mem::replace(&mut self.state.was_prose, reading.is_bare_text());
        if reading.answer.is_some() {
            self.state.end_turn();
            return Check::of(Action::Answer);
        }
        let mut faults = self.count_faults(reading);
        let (mut nudge, exhausted) = match Nudge::of(reading).or_else(|| faults.iter().flatten().next().cloned()) {
            Some(nudge) => {
                let exhausted = self.exhausted(nudge.kind.budget());
                (nudge, exhausted)
            }
            None => {
                let Some(repeat) = self.repeat(&Vec::from_iter(reading.calls.iter().map(Invocation::of))) else {
                    (self.state.batch, self.state.last_failure) = (Some(self.new_batch(reading.calls.len())), None);
                    return Check::of(Action::Execute);
                };
                faults.fill(Some(repeat.0.clone()));
                repeat
            }
        };
        let unsteered = nudge.clone();
        let forced_tools = self.steer(&mut nudge, reading, follows_prose).into_iter().map(str::to_owned).collect();

        let results = reading.calls.iter().zip(faults).map(|(call, fault)| FollowUp::Tool {
            id: call.id.clone().unwrap_or_default(),
            content: match fault {
                // There is no retry, but servers refuse a history in which a call has no result.
                _ if exhausted.is_some() => nudge.kind.tagged(GIVEN_UP),
                Some(fault) if fault == unsteered => nudge.kind.tagged(&nudge.content),
                Some(fault) => fault.kind.tagged(&fault.content),
                None => nudge.kind.tagged(BLAMELESS),
            },
        });
        let mut follow_ups: Vec<_> = results.collect();
        let action = match nudge.kind {
            _ if exhausted.is_some() => return Check { exhausted, follow_ups, ..Check::of(Action::Fatal) },
            NudgeKind::Retry => {
                follow_ups.push(FollowUp::User { content: nudge.content.clone() });
                Action::Retry
            }
            NudgeKind::Repeat => Action::Retry,
            NudgeKind::UnknownTool | NudgeKind::ToolArgValidation => Action::ToolError,
            NudgeKind::Step | NudgeKind::Prerequisite => Action::StepBlocked,
        };
        Check { action, nudge: Some(nudge), exhausted: None, follow_ups, forced_tools }
    }

    /// Checks for a loop right after `calls` have run, and returns the nudge if there is one. This is for a host that
    /// can add a message at that point, and so need not wait for the model to make the calls again.
    pub fn check_after_batch(&mut self, calls: &[Invocation]) -> Result<Option<Nudge>, Exhausted> {
        self.state.recent.close_batch();
        let Some((mut nudge, exhausted)) = self.repeat(calls) else { return Ok(None) };
        self.steer(&mut nudge, &Reading::default(), false);
        exhausted.map_or(Ok(Some(nudge)), Err)
    }

    /// The nudge for calls that keep giving the same result. Each repeat is nudged only once: a model that then insists
    /// may be polling for a change, so its call runs.
    fn repeat(&mut self, calls: &[Invocation]) -> Option<(Nudge, Option<Exhausted>)> {
        let limits = self.rules.limits;
        let (tool, repeats) = self.state.recent.most_repeated(calls).filter(|_| limits.max_repeats < u32::MAX)?;
        let exhausted = limits.exhausted(Budget::Repeats, repeats);
        (exhausted.is_some() || self.state.recent.tell(calls)).then(|| (Nudge::repeat(tool), exhausted))
    }

    /// Checks the calls themselves, then the required steps, then the prerequisites. Returns a nudge for each faulty
    /// call from the first stage that finds any, and counts one fault against that stage's budget.
    fn count_faults(&mut self, reading: &Reading) -> Vec<Option<Nudge>> {
        if let Some(nudge) = Nudge::of(reading) {
            self.state.faults.add(nudge.kind.budget());
            return reading.calls.iter().map(|call| call.fault.as_ref().map(Nudge::of_call)).collect();
        }
        self.state.faults.reset(Budget::Retries);
        let calls: Vec<_> = reading.calls.iter().map(Invocation::of).collect();
        let premature = self.check_steps(&calls);
        if premature.iter().any(Option::is_some) { premature } else { self.check_prerequisites(&calls) }
    }

    /// Records calls that succeeded, with their results where known. Returns whether they end the task.
    pub fn record(&mut self, executed: &[Invocation], results: &[Option<&str>]) -> bool {
        for (index, &call) in executed.iter().enumerate() {
            self.state.recent.note(call, results.get(index).copied().flatten(), true);
        }
        if !executed.is_empty() {
            executed.iter().for_each(|&call| self.complete(call));
            self.report(executed.len(), false);
        }
        self.terminal_reached(executed)
    }

    /// Records one call that failed. A soft failure is a valid call that found nothing.
    pub fn record_failure(&mut self, is_soft: bool, failed: Option<Failed>) -> Option<Exhausted> {
        if let Some(Failed { call, error }) = failed {
            self.state.recent.note(call, Some(error), false);
            self.state.last_failure =
                Some(FailedCall { tool: call.tool.to_owned(), error: shorten(error, QUOTED_ERROR) });
        }
        self.report(1, !is_soft);
        self.exhausted(Budget::ToolErrors).filter(|_| !is_soft)
    }

    pub fn exhausted(&self, budget: Budget) -> Option<Exhausted> {
        self.state.faults.exhausted(budget, &self.rules.limits)
    }

    /// Updates the fault counts for `outcomes` more results of the open batch, or of a new batch if none is open. The
    /// counts are worked out afresh from those before the batch, so the order of the results does not matter.
    fn report(&mut self, outcomes: usize, is_hard_failure: bool) {
        let mut batch = self.state.batch.unwrap_or(self.new_batch(outcomes));
        batch.unreported = batch.unreported.saturating_sub(outcomes);
        batch.failed |= is_hard_failure;
        self.state.faults = batch.faults_before;
        match batch.failed {
            true => self.state.faults.add(Budget::ToolErrors),
            false => self.state.faults.reset_after_clean_batch(),
        }
        self.state.batch = (batch.unreported > 0).then_some(batch);
    }

    fn new_batch(&self, calls: usize) -> Batch {
        Batch { unreported: calls, failed: false, faults_before: self.state.faults }
    }
}
