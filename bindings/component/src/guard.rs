//! The `guardrails` resource.

use std::cell::RefCell;

use llmend::internals::guardrails::Nudge;
use llmend::{Action, Exhausted, FollowUp, Guardrails, Limits, NativeCall, Prerequisite, ReadCall, Reply, Rules};

use super::records::{all, mirror, name_of, toolbox};
use super::world::Component;
use super::world::exports::llmend::llmend::guard as wit;

impl wit::Guest for Component {
    type Guardrails = Task;
}

pub struct Task(RefCell<Guardrails>);

fn open(options: wit::GuardrailsOptions) -> Result<Guardrails, String> {
    let mut rules = Rules {
        required_steps: options.required_steps,
        terminal_tools: options.terminal_tools,
        limits: options.limits.map(Into::into).unwrap_or_default(),
        ..Rules::default()
    };
    for wit::Prerequisite { tool, needs, match_arg } in options.prerequisites {
        rules.prerequisites.entry(tool).or_default().push(Prerequisite { tool: needs, match_arg });
    }
    let mut guard = Guardrails::new(toolbox(options.tools)?, rules).map_err(|error| error.to_string())?;
    guard.policy.rescue_enabled = options.rescue_enabled.unwrap_or(true);
    Ok(guard)
}

impl wit::GuestGuardrails for Task {
    fn create(options: wit::GuardrailsOptions) -> Result<wit::Guardrails, String> {
        Ok(wit::Guardrails::new(Self(open(options)?.into())))
    }

    fn restore(options: wit::GuardrailsOptions, state: String) -> Result<wit::Guardrails, String> {
        let guard = open(options)?.restore(&state).map_err(|error| error.to_string())?;
        Ok(wit::Guardrails::new(Self(guard.into())))
    }

    fn check(&self, response: wit::Response) -> wit::CheckResult {
        let decision = self.0.borrow_mut().check(&response.into());
        wit::CheckResult {
            action: decision.action.into(),
            tool_calls: all(decision.calls),
            content: decision.answer,
            nudge: decision.nudge.map(Into::into),
            forced_tools: decision.forced_tools,
            exhausted: decision.exhausted.map(Into::into),
            messages: [decision.turn.into()].into_iter().chain(all(decision.follow_ups)).collect(),
        }
    }

    fn record(&self, executed: Vec<wit::Call>) -> bool {
        self.0.borrow_mut().record(&Vec::from_iter(executed.into_iter().map(ReadCall::from)))
    }

    fn record_result(&self, call: wit::Call, result: String) -> bool {
        self.0.borrow_mut().record_result(&call.into(), &result)
    }

    fn record_error(&self, call: wit::Call, error: String, soft: bool) -> Option<wit::Exhausted> {
        self.0.borrow_mut().record_error(&call.into(), &error, soft).err().map(Into::into)
    }

    fn record_failure(&self, soft: bool) -> Option<wit::Exhausted> {
        self.0.borrow_mut().record_failure(soft).err().map(Into::into)
    }

    fn save(&self) -> String {
        self.0.borrow().save()
    }
}

impl From<wit::Call> for ReadCall {
    fn from(wit::Call { tool, args, .. }: wit::Call) -> Self {
        Self { tool, args, ..Self::default() }
    }
}

impl From<Reply> for wit::Message {
    fn from(Reply { content, calls, .. }: Reply) -> Self {
        let call = |NativeCall { id, name, arguments, .. }| wit::Call { tool: name, args: arguments, id };
        Self { role: "assistant".to_owned(), content, calls: calls.into_iter().map(call).collect(), call_id: None }
    }
}

impl From<wit::Limits> for Limits {
    fn from(given: wit::Limits) -> Self {
        let default = Self::default();
        Self {
            max_retries: given.max_retries.unwrap_or(default.max_retries),
            max_tool_errors: given.max_tool_errors.unwrap_or(default.max_tool_errors),
            max_premature_attempts: given.max_premature_attempts.unwrap_or(default.max_premature_attempts),
            max_prereq_violations: given.max_prereq_violations.unwrap_or(default.max_prereq_violations),
            max_repeats: given.max_repeats.unwrap_or(default.max_repeats),
        }
    }
}

impl From<wit::Response> for Reply {
    fn from(wit::Response { text, calls, reasoning, finish_reason }: wit::Response) -> Self {
        let call = |wit::Call { tool, args, id }| NativeCall::new(id, tool, args);
        let (calls, reasoning) = (calls.into_iter().map(call).collect(), reasoning.unwrap_or_default());
        Self { content: text, reasoning, calls, finish_reason, ..Self::default() }
    }
}

mirror!(Action: Execute Answer Retry ToolError StepBlocked Fatal);

impl From<ReadCall> for wit::CheckedCall {
    fn from(ReadCall { tool, args, id, edits, .. }: ReadCall) -> Self {
        Self { tool, args, id: id.expect("a checked call has one"), edits: all(edits) }
    }
}

impl From<FollowUp> for wit::Message {
    fn from(follow_up: FollowUp) -> Self {
        let (role, content, call_id) = match follow_up {
            FollowUp::User { content } => ("user", content, None),
            FollowUp::Tool { id, content } => ("tool", content, Some(id)),
        };
        Self { role: role.to_owned(), content, calls: Vec::new(), call_id }
    }
}

impl From<Nudge> for wit::Nudge {
    fn from(Nudge { role, content, kind, tier }: Nudge) -> Self {
        Self { role: name_of(role), content, kind: name_of(kind), tier }
    }
}

impl From<Exhausted> for wit::Exhausted {
    fn from(Exhausted { budget, attempts, reason }: Exhausted) -> Self {
        Self { budget: name_of(budget), attempts, reason }
    }
}
