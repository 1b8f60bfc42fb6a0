//! The `guardrails` resource.

use std::cell::RefCell;

use llmend::internals::guardrails::{
    Action, Exhausted, FollowUp, Guard, Invocation, Limits, Nudge, Prerequisite, Rules, State, StateError,
};
use llmend::internals::repair::Output;
use llmend::internals::reply::{Demand, NativeCall, Policy, ReadCall, Reading, Reply, Terms, read};

use super::records::{all, name_of, toolbox};
use super::world::Component;
use super::world::exports::llmend::llmend::guard as wit;

impl wit::Guest for Component {
    type Guardrails = Task;
}

pub struct Task {
    demand: Demand,
    policy: Policy,
    rules: Rules,
    state: RefCell<State>,
}

impl Task {
    fn open(options: wit::GuardrailsOptions, state: State) -> Result<wit::Guardrails, String> {
        if options.terminal_tools.is_empty() {
            return Err("`terminal-tools` must name at least one tool".to_owned());
        }
        let mut rules = Rules {
            terminal_tools: options.terminal_tools,
            limits: options.limits.map(Into::into).unwrap_or_default(),
            ..Rules::default()
        };
        for step in options.required_steps {
            rules.required_steps.extend((!rules.required_steps.contains(&step)).then_some(step));
        }
        for wit::Prerequisite { tool, needs, match_arg } in options.prerequisites {
            rules.prerequisites.entry(tool).or_default().push(Prerequisite { tool: needs, match_arg });
        }
        let tools = toolbox(options.tools)?;
        rules.verify(&tools.names())?;
        let rescue_enabled = options.rescue_enabled.unwrap_or(true);
        let policy = Policy { rescue_enabled, output: Output::Text, ..Policy::default() };
        let demand = Demand::for_call(tools.into(), Terms::default());
        Ok(wit::Guardrails::new(Self { demand, policy, rules, state: RefCell::new(state) }))
    }

    fn guarded<T>(&self, act: impl FnOnce(Guard) -> T) -> T {
        act(Guard { rules: &self.rules, state: &mut self.state.borrow_mut() })
    }
}

impl wit::GuestGuardrails for Task {
    fn create(options: wit::GuardrailsOptions) -> Result<wit::Guardrails, String> {
        Self::open(options, State::default())
    }

    fn restore(options: wit::GuardrailsOptions, state: String) -> Result<wit::Guardrails, String> {
        Self::open(options, State::restore(&state).map_err(|StateError(why)| why)?)
    }

    fn check(&self, response: wit::Response) -> wit::CheckResult {
        let reply = Reply::from(response);
        let mut reading = read(&reply, &self.demand, &self.policy);
        let check = self.guarded(|mut guard| guard.check(&mut reading));
        let messages = [assistant_turn(&reading, &reply)].into_iter().chain(all(check.follow_ups)).collect();
        wit::CheckResult {
            action: check.action.into(),
            tool_calls: if check.action == Action::Execute { all(reading.calls) } else { Vec::new() },
            nudge: check.nudge.map(Into::into),
            exhausted: check.exhausted.map(Into::into),
            messages,
        }
    }

    fn record(&self, executed: Vec<wit::Call>) -> bool {
        let calls = Vec::from_iter(executed.iter().map(|call| Invocation { tool: &call.tool, arguments: &call.args }));
        self.guarded(|mut guard| guard.record(&calls))
    }

    fn record_failure(&self, soft: bool) -> Option<wit::Exhausted> {
        self.guarded(|mut guard| guard.record_failure(soft)).map(Into::into)
    }

    fn save(&self) -> String {
        serde_json::to_string(&*self.state.borrow()).expect("every key is a string")
    }
}

fn assistant_turn(reading: &Reading, reply: &Reply) -> wit::Message {
    let call = |call: &ReadCall| wit::Call { tool: call.tool.clone(), args: call.args.clone(), id: call.id.clone() };
    wit::Message {
        role: "assistant".to_owned(),
        content: reading.text_for_history(reply).to_owned(),
        calls: reading.calls.iter().map(call).collect(),
        call_id: None,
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
        }
    }
}

impl From<wit::Response> for Reply {
    fn from(wit::Response { text, calls, reasoning, finish_reason }: wit::Response) -> Self {
        let call = |wit::Call { tool, args, id }| NativeCall { name: tool, id, arguments: args, ..Default::default() };
        let (calls, reasoning) = (calls.into_iter().map(call).collect(), reasoning.unwrap_or_default());
        Self { content: text, reasoning, calls, finish_reason, ..Self::default() }
    }
}

impl From<Action> for wit::Action {
    fn from(action: Action) -> Self {
        match action {
            Action::Execute => Self::Execute,
            Action::Retry => Self::Retry,
            Action::ToolError => Self::ToolError,
            Action::StepBlocked => Self::StepBlocked,
            Action::Fatal => Self::Fatal,
        }
    }
}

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
