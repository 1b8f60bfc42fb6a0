//! One run of a workflow. Every model call is an iteration, retries included.

use std::sync::Arc;

use serde::Deserialize;

use super::{Effect, Event, Failure, MessageType, NewMessage, Outcome};
use crate::backend::{Policy, Received};
use crate::guardrails::{Answer, Budget, Exhausted, GIVEN_UP, Guard, NudgeKind, Rules, State, Turn};
use crate::rescue::{Toolbox, Verdicts};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub rules: Rules,
    pub policy: Policy,
    pub max_iterations: u32,
}

pub struct Run {
    settings: Settings,
    tools: Arc<Toolbox>,
    state: State,
    /// How many model calls have been asked for.
    iterations: u32,
    received: Received,
    turn: Turn,
    /// Of the turn's calls that have run, once it is let through.
    outcomes: Option<Vec<Outcome>>,
    effects: Vec<Effect>,
}

impl Run {
    pub fn new(settings: Settings, tools: Arc<Toolbox>) -> Self {
        let (state, received, turn) = Default::default();
        Self { settings, tools, state, iterations: 0, received, turn, outcomes: None, effects: Vec::new() }
    }

    pub fn on(&mut self, event: Event) -> Vec<Effect> {
        let last = match event {
            Event::Started { ids } => {
                ids.iter().for_each(|id| self.state.reserve_id(id));
                self.ask(false)
            }
            Event::Replied(received) => self.replied(received),
            Event::Validated { verdicts } => self.validated(verdicts),
            Event::Ran { outcome } => self.ran(outcome),
            Event::Cancelled { is_sent } => self.cancelled(is_sent),
        };
        self.effects.push(last);
        std::mem::take(&mut self.effects)
    }

    fn guard(&mut self) -> Guard<'_> {
        Guard { rules: &self.settings.rules, state: &mut self.state }
    }

    fn pending(&mut self) -> Vec<String> {
        self.guard().pending().into_iter().map(str::to_owned).collect()
    }

    fn append(&mut self, message: NewMessage) {
        self.effects.push(Effect::Append { message });
    }

    fn ask(&mut self, is_retry: bool) -> Effect {
        self.outcomes = None;
        if self.iterations >= self.settings.max_iterations {
            let (completed_steps, pending_steps) = (self.state.completed.clone(), self.pending());
            return fail(Failure::MaxIterations { iterations: self.iterations, completed_steps, pending_steps });
        }
        self.iterations += 1;
        let guard = Guard { rules: &self.settings.rules, state: &mut self.state };
        let constrain_to = self.settings.policy.constraint(&guard, &self.tools).filter(|_| is_retry);
        Effect::Send { step_hint: self.state.summary_hint(), is_retry, constrain_to }
    }

    fn replied(&mut self, received: Received) -> Effect {
        self.turn = self.settings.policy.read(&received, &self.tools, Verdicts::default());
        self.received = received;
        let calls = Vec::from_iter(self.turn.calls.iter().map(|call| call.fault.is_none().then(|| call.clone())));
        if calls.iter().any(Option::is_some) { Effect::Validate { calls } } else { self.judge() }
    }

    fn validated(&mut self, verdicts: Verdicts) -> Effect {
        if verdicts.0.iter().any(Option::is_some) {
            self.turn = self.settings.policy.read(&self.received, &self.tools, verdicts);
        }
        self.judge()
    }

    fn judge(&mut self) -> Effect {
        // Servers repeat their ids from one reply to the next.
        self.turn.calls.iter_mut().for_each(|call| call.id = None);
        let check = Guard { rules: &self.settings.rules, state: &mut self.state }.check(&mut self.turn);
        self.append_turn();
        let kind = match (check.nudge.as_ref().map(|nudge| nudge.kind), check.exhausted.as_ref().map(|it| it.budget)) {
            (None, None) => {
                self.outcomes = Some(Vec::new());
                return self.run(0);
            }
            (Some(NudgeKind::Step), _) | (_, Some(Budget::PrematureAttempts)) => MessageType::StepNudge,
            (Some(NudgeKind::Prerequisite), _) | (_, Some(Budget::PrereqViolations)) => MessageType::PrerequisiteNudge,
            _ => MessageType::RetryNudge,
        };
        for (index, answer) in check.answers.into_iter().enumerate() {
            self.append(match answer {
                Answer::Tool { content, .. } => NewMessage::result(&self.turn.calls[index], kind, content),
                Answer::User { content } => {
                    NewMessage { is_for_bare_text: self.turn.is_bare_text, ..NewMessage::new("user", kind, content) }
                }
            });
        }
        match check.exhausted {
            Some(exhausted) => fail(self.failure(exhausted)),
            None => self.ask(true),
        }
    }

    fn append_turn(&mut self) {
        let (turn, response) = (&self.turn, &self.received.response);
        let reasoning = turn.reasoning.clone().or(response.reasoning.clone()).filter(|text| !text.trim().is_empty());
        let kind = if turn.calls.is_empty() { MessageType::TextResponse } else { MessageType::ToolCall };
        let content = turn.text.clone().unwrap_or(response.text.clone());
        let said = NewMessage { calls: turn.calls.clone(), ..NewMessage::new("assistant", kind, content) };
        let thought = reasoning.map(|text| NewMessage::new("assistant", MessageType::Reasoning, text));
        thought.into_iter().chain([said]).for_each(|message| self.append(message));
    }

    fn failure(&mut self, Exhausted { budget, attempts, reason }: Exhausted) -> Failure {
        let (rules, mut calls) = (&self.settings.rules, self.turn.calls.iter());
        match budget {
            Budget::Retries | Budget::ToolErrors => {
                let last_fault = self.turn.nudge.as_ref().map(|nudge| nudge.content.clone()).unwrap_or_default();
                Failure::ToolCall { attempts, reason, last_fault, loss: self.received.loss }
            }
            Budget::PrematureAttempts => {
                let terminal_tool = calls.find(|call| rules.is_terminal(&call.tool)).map(|call| call.tool.clone());
                let terminal_tool = terminal_tool.expect("a premature batch has a terminal call");
                Failure::StepEnforcement { terminal_tool, attempts, pending_steps: self.pending() }
            }
            Budget::PrereqViolations => {
                let mut unmet =
                    calls.map(|it| (it, self.state.missing(it.invocation(), rules.prerequisites_of(&it.tool))));
                let (call, missing) = unmet.find(|(_, missing)| !missing.is_empty()).expect("a call was blocked");
                let missing = missing.iter().map(|missing| missing.entry.tool.clone()).collect();
                Failure::Prerequisite { tool: call.tool.clone(), violations: attempts, missing }
            }
        }
    }

    fn run(&self, index: usize) -> Effect {
        let call = &self.turn.calls[index];
        Effect::Run { index, tool: call.tool.clone(), call_id: call.id.clone().unwrap_or_default() }
    }

    fn ran(&mut self, outcome: Outcome) -> Effect {
        let outcomes = self.outcomes.as_mut().expect("a call was run");
        let (calls, mut guard) = (&self.turn.calls, Guard { rules: &self.settings.rules, state: &mut self.state });
        match outcome {
            Outcome::Returned => _ = guard.record(&[calls[outcomes.len()].invocation()]),
            error => _ = guard.record_failure(error == Outcome::SoftError),
        }
        outcomes.push(outcome);
        if outcomes.len() < calls.len() {
            let next = outcomes.len();
            return self.run(next);
        }

        let last_error = outcomes.iter().rposition(|&outcome| outcome == Outcome::HardError);
        let last_terminal = calls.iter().rposition(|call| guard.rules.is_terminal(&call.tool));
        match (last_error.zip(guard.exhausted(Budget::ToolErrors)), last_terminal) {
            (Some((index, Exhausted { reason, .. })), _) => {
                fail(Failure::ToolExecution { index, tool: calls[index].tool.clone(), reason })
            }
            (None, Some(index)) if outcomes[index] == Outcome::Returned => Effect::Finish { index },
            _ => self.ask(false),
        }
    }

    /// The history is left fit to go on from: each call has its result.
    fn cancelled(&mut self, is_sent: bool) -> Effect {
        let first_not_run = self.outcomes.take().map_or(self.turn.calls.len(), |outcomes| outcomes.len());
        for call in self.turn.calls.split_off(first_not_run) {
            self.append(NewMessage::result(&call, MessageType::ToolResult, GIVEN_UP.to_owned()));
        }
        let iteration = self.iterations.saturating_sub(u32::from(!is_sent));
        fail(Failure::Cancelled { iteration, completed_steps: self.state.completed.clone() })
    }
}

fn fail(failure: Failure) -> Effect {
    Effect::Fail { failure }
}
