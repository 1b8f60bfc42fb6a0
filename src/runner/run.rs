//! One run of a workflow. Every model call is an iteration, retries included.

use std::sync::Arc;

use serde::Deserialize;

use super::{CallToRun, Effect, Event, Failure, MessageType, NewMessage, Outcome, ToolResult};
use crate::guardrails::{
    Action, Budget, Exhausted, Failed, FollowUp, GIVEN_UP, Guard, Invocation, NudgeKind, Rules, State,
};
use crate::reply::{Demand, KeptIds, Policy, ReadCall, Reading, Reply, Terms, read};
use crate::rescue::{Toolbox, Verdicts};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub rules: Rules,
    pub policy: Policy,
    pub max_iterations: u32,
    pub constrain_retries: bool,
}

pub struct Run {
    settings: Settings,
    tools: Arc<Toolbox>,
    state: State,
    /// How many model calls have been asked for.
    iterations: u32,
    reply: Reply,
    reading: Reading,
    /// How many of the reading's calls are allowed to run, and have no result yet.
    unanswered: usize,
    effects: Vec<Effect>,
}

impl Run {
    pub fn new(settings: Settings, tools: Arc<Toolbox>) -> Self {
        let (state, reply, reading) = Default::default();
        Self { settings, tools, state, iterations: 0, reply, reading, unanswered: 0, effects: Vec::new() }
    }

    pub fn on(&mut self, event: Event) -> Vec<Effect> {
        let last = match event {
            Event::Started { ids } => {
                ids.iter().for_each(|id| self.state.reserve_id(id));
                self.ask(None)
            }
            Event::Replied { reply, terms } => self.replied(*reply, terms),
            Event::Validated { verdicts, given } => self.validated(verdicts, given),
            Event::Ran { results } => self.ran(&results),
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

    /// Starts the next iteration. After a fault, `retry` lists the tools that the reply may be forced to call.
    fn ask(&mut self, retry: Option<Vec<String>>) -> Effect {
        if self.iterations >= self.settings.max_iterations {
            let (completed_steps, pending_steps) = (self.state.completed.clone(), self.pending());
            return fail(Failure::MaxIterations { iterations: self.iterations, completed_steps, pending_steps });
        }
        self.iterations += 1;
        let is_retry = retry.is_some();
        let constrain_to = retry.filter(|tools| self.settings.constrain_retries && !tools.is_empty());
        Effect::Send { step_hint: self.state.summary_hint(), is_retry, constrain_to }
    }

    fn replied(&mut self, reply: Reply, terms: Terms) -> Effect {
        let policy = Policy { kept_ids: KeptIds::None, ..self.settings.policy };
        let demand = Demand::for_turn(self.tools.clone(), terms, self.guard().takes_answer());
        self.reading = read(&reply, &demand, &policy);
        self.reply = reply;
        let calls = Vec::from_iter(self.reading.calls.iter().map(|call| call.fault.is_none().then(|| call.clone())));
        if calls.iter().any(Option::is_some) { Effect::Validate { calls } } else { self.check() }
    }

    fn validated(&mut self, verdicts: Verdicts, given: Vec<String>) -> Effect {
        self.reading.apply(verdicts);
        self.reading.calls.iter_mut().zip(given).for_each(|(call, given)| call.given = Some(given));
        self.check()
    }

    fn check(&mut self) -> Effect {
        let check = Guard { rules: &self.settings.rules, state: &mut self.state }.check(&mut self.reading);
        self.append_turn();
        let kind = match (check.nudge.as_ref().map(|nudge| nudge.kind), check.exhausted.as_ref().map(|it| it.budget)) {
            _ if check.action == Action::Execute => return self.run(),
            _ if check.action == Action::Answer => {
                return Effect::Answer { content: self.reading.answer.take().unwrap_or_default() };
            }
            (Some(NudgeKind::Step), _) | (_, Some(Budget::PrematureAttempts)) => MessageType::StepNudge,
            (Some(NudgeKind::Prerequisite), _) | (_, Some(Budget::PrereqViolations)) => MessageType::PrerequisiteNudge,
            _ => MessageType::RetryNudge,
        };
        for (index, follow_up) in check.follow_ups.into_iter().enumerate() {
            self.append(match follow_up {
                FollowUp::Tool { content, .. } => NewMessage::result(&self.reading.calls[index], kind, content),
                FollowUp::User { content } => NewMessage {
                    is_for_bare_text: self.reading.is_bare_text(),
                    ..NewMessage::new("user", kind, content)
                },
            });
        }
        match check.exhausted {
            Some(exhausted) => fail(self.failure(exhausted)),
            None => self.ask(Some(check.forced_tools)),
        }
    }

    fn append_turn(&mut self) {
        let (reading, reply) = (&self.reading, &self.reply);
        let reasoning =
            Some(reading.reasoning.as_ref().unwrap_or(&reply.reasoning).clone()).filter(|it| !it.trim().is_empty());
        let kind = if reading.calls.is_empty() { MessageType::TextResponse } else { MessageType::ToolCall };
        let content = reading.text_for_history(reply).to_owned();
        let said = NewMessage { calls: reading.calls.clone(), ..NewMessage::new("assistant", kind, content) };
        let thought = reasoning.map(|text| NewMessage::new("assistant", MessageType::Reasoning, text));
        thought.into_iter().chain([said]).for_each(|message| self.append(message));
    }

    fn failure(&mut self, Exhausted { budget, attempts, reason }: Exhausted) -> Failure {
        let (rules, mut calls) = (&self.settings.rules, self.reading.calls.iter());
        match budget {
            Budget::Retries | Budget::ToolErrors => {
                let last_fault = self.reading.fault.as_ref().map(|fault| fault.message.clone()).unwrap_or_default();
                Failure::ToolCall { attempts, reason, last_fault, loss: self.reading.loss }
            }
            Budget::PrematureAttempts => {
                let terminal_tool = calls.find(|call| rules.is_terminal(&call.tool)).map(|call| call.tool.clone());
                let terminal_tool = terminal_tool.expect("a premature batch has a terminal call");
                Failure::StepEnforcement { terminal_tool, attempts, pending_steps: self.pending() }
            }
            Budget::PrereqViolations => {
                let mut unmet =
                    calls.map(|it| (it, self.state.missing(Invocation::of(it), rules.prerequisites_of(&it.tool))));
                let (call, missing) = unmet.find(|(_, missing)| !missing.is_empty()).expect("a call was blocked");
                let missing = missing.iter().map(|missing| missing.entry.tool.clone()).collect();
                Failure::Prerequisite { tool: call.tool.clone(), violations: attempts, missing }
            }
            Budget::Repeats => {
                let tool = self.state.most_repeated(&Vec::from_iter(calls.map(Invocation::of)));
                Failure::RepeatedCall { tool: tool.expect("a call was repeated").to_owned(), repeats: attempts }
            }
        }
    }

    fn run(&mut self) -> Effect {
        self.unanswered = self.reading.calls.len();
        let guard = Guard { rules: &self.settings.rules, state: &mut self.state };
        let call = |ReadCall { tool, id, .. }: &ReadCall| CallToRun {
            tool: tool.clone(),
            id: id.clone().unwrap_or_default(),
            advice: guard.advice_on_error(tool),
        };
        Effect::Run { calls: self.reading.calls.iter().map(call).collect() }
    }

    fn ran(&mut self, results: &[ToolResult]) -> Effect {
        let calls = Vec::from_iter(self.reading.calls.iter().map(Invocation::of));
        let mut guard = Guard { rules: &self.settings.rules, state: &mut self.state };
        for (&call, ToolResult { outcome, text }) in calls.iter().zip(results) {
            let failed = text.as_deref().map(|error| Failed { call, error });
            match outcome {
                Outcome::Returned => _ = guard.record(&[call], &[text.as_deref()]),
                error => _ = guard.record_failure(*error == Outcome::SoftError, failed),
            }
        }
        self.unanswered -= results.len();
        if self.unanswered > 0 {
            return self.cancelled(true);
        }

        let last_error = results.iter().rposition(|result| result.outcome == Outcome::HardError);
        if let Some((index, Exhausted { reason, .. })) = last_error.zip(guard.exhausted(Budget::ToolErrors)) {
            return fail(Failure::ToolExecution { index, tool: calls[index].tool.to_owned(), reason });
        }
        let last_terminal = calls.iter().rposition(|call| guard.rules.is_terminal(call.tool));
        if let Some(index) = last_terminal.filter(|&index| results[index].outcome == Outcome::Returned) {
            return Effect::Finish { index };
        }
        match guard.check_after_batch(&calls) {
            Err(exhausted) => return fail(self.failure(exhausted)),
            Ok(Some(nudge)) => self.append(NewMessage::new("user", MessageType::RepeatNudge, nudge.content)),
            Ok(None) => {}
        }
        self.ask(None)
    }

    /// Ends a cancelled run. Each call that never ran is given a result, so that the history can still be continued.
    fn cancelled(&mut self, is_sent: bool) -> Effect {
        let first_not_run = self.reading.calls.len() - std::mem::take(&mut self.unanswered);
        for call in self.reading.calls.split_off(first_not_run) {
            self.append(NewMessage::result(&call, MessageType::ToolResult, GIVEN_UP.to_owned()));
        }
        let iteration = self.iterations.saturating_sub(u32::from(!is_sent));
        fail(Failure::Cancelled { iteration, completed_steps: self.state.completed.clone() })
    }
}

fn fail(failure: Failure) -> Effect {
    Effect::Fail { failure }
}
