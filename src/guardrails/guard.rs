//! The decision on each turn, and the accounting for each batch.

use serde::Serialize;

use super::nudge::{BLAMELESS, GIVEN_UP};
use super::state::Batch;
use super::{Budget, Exhausted, Invocation, Nudge, NudgeKind, Rules, State, Turn, TurnCall};

pub struct Guard<'a> {
    pub rules: &'a Rules,
    pub state: &'a mut State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Execute,
    Retry,
    ToolError,
    StepBlocked,
    Fatal,
}

/// A message that follows the assistant's turn in the history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Answer {
    User { content: String },
    Tool { id: String, content: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub action: Action,
    /// For every action but `Execute` and `Fatal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nudge: Option<Nudge>,
    /// For `Fatal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exhausted: Option<Exhausted>,
    /// The nudge, or a result for each call that is not to run.
    pub answers: Vec<Answer>,
}

impl Guard<'_> {
    /// Decides what to do with a turn, and gives its calls their ids.
    pub fn check(&mut self, turn: &mut Turn) -> Check {
        self.state.assign_ids(turn);
        self.state.batch = None;
        let faults = self.count_faults(turn);
        let Some(nudge) = turn.nudge.as_ref().or(faults.iter().flatten().next()).cloned() else {
            self.state.batch = Some(self.new_batch(turn.calls.len()));
            return Check { action: Action::Execute, nudge: None, exhausted: None, answers: Vec::new() };
        };

        let exhausted = self.exhausted(nudge.kind.budget());
        let results = turn.calls.iter().zip(faults).map(|(call, fault)| Answer::Tool {
            id: call.id.clone().unwrap_or_default(),
            content: match fault {
                // No nudge, but a call without a result would leave the history unusable.
                _ if exhausted.is_some() => nudge.kind.tagged(GIVEN_UP),
                Some(fault) => fault.kind.tagged(&fault.content),
                None => nudge.kind.tagged(BLAMELESS),
            },
        });
        let mut answers: Vec<_> = results.collect();
        let action = match nudge.kind {
            _ if exhausted.is_some() => return Check { action: Action::Fatal, nudge: None, exhausted, answers },
            NudgeKind::Retry => {
                answers.push(Answer::User { content: nudge.content.clone() });
                Action::Retry
            }
            NudgeKind::UnknownTool | NudgeKind::ToolArgValidation => Action::ToolError,
            NudgeKind::Step | NudgeKind::Prerequisite => Action::StepBlocked,
        };
        Check { action, nudge: Some(nudge), exhausted: None, answers }
    }

    /// Each call's fault, from the first stage that finds any. That stage's budget goes up by one.
    fn count_faults(&mut self, turn: &Turn) -> Vec<Option<Nudge>> {
        if let Some(nudge) = &turn.nudge {
            self.state.faults.add(nudge.kind.budget());
            return turn.calls.iter().map(|call| call.fault.clone()).collect();
        }
        self.state.faults.reset(Budget::Retries);
        let calls: Vec<_> = turn.calls.iter().map(TurnCall::invocation).collect();
        let premature = self.check_steps(&calls);
        if premature.iter().any(Option::is_some) { premature } else { self.check_prerequisites(&calls) }
    }

    /// Takes calls that succeeded, and tells whether they end the task.
    pub fn record(&mut self, executed: &[Invocation]) -> bool {
        if !executed.is_empty() {
            executed.iter().for_each(|&call| self.complete(call));
            self.report(executed.len(), false);
        }
        self.terminal_reached(executed)
    }

    /// Takes one call that failed. A soft failure is a good call that found nothing.
    pub fn record_failure(&mut self, is_soft: bool) -> Option<Exhausted> {
        self.report(1, !is_soft);
        self.exhausted(Budget::ToolErrors).filter(|_| !is_soft)
    }

    pub fn exhausted(&self, budget: Budget) -> Option<Exhausted> {
        self.state.faults.exhausted(budget, &self.rules.limits)
    }

    /// A batch costs the same in whatever order its outcomes come. One that no batch awaits is a batch of its own.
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
