use std::collections::BTreeSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::repair::{Error, deserialize};
use super::wording::with_rust_names;
use crate::guardrails::{Action, Check, Exhausted, Failed, FollowUp, Guard, Invocation, Nudge, Rules, State};
use crate::repair::Output;
use crate::reply::{Demand, NativeCall, Policy, ReadCall, Reply, Terms, read};
use crate::rescue::Toolbox;

/// Tells an agent loop what to do with each reply of one task. It calls no model, and runs no tool.
///
/// ```
/// # use llmend::{Action, Guardrails, Reply, Rules, Toolbox};
/// let rules = Rules { terminal_tools: vec!["answer".into()], ..Rules::default() };
/// let mut guard = Guardrails::new(Toolbox::new([("answer", "{}")])?, rules)?;
/// assert_eq!(guard.check(&Reply { content: "Hello!".into(), ..Reply::default() }).action, Action::Retry);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Guardrails {
    tools: Arc<Toolbox>,
    #[doc(hidden)]
    pub policy: Policy,
    rules: Rules,
    state: State,
}

/// What to do with a reply. Whatever the action, add `turn` and then `follow_ups` to the history.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// Whether to run tools, end the turn, ask again or give up.
    pub action: Action,
    /// The calls to run. There are none unless the action is [`Action::Execute`].
    pub calls: Vec<ReadCall>,
    /// The assistant's message for the history, in a form that any server accepts. Each call in it has an id.
    pub turn: Reply,
    /// The messages that tell the model what was wrong with its reply, if anything was.
    pub follow_ups: Vec<FollowUp>,
    /// For [`Action::Answer`]: the reply's text, without its reasoning.
    pub answer: Option<String>,
    /// You may force the next reply to call one of these tools. If there are none, leave the choice to the model.
    pub forced_tools: Vec<String>,
    /// For [`Action::Fatal`]: the budget that ran out.
    pub exhausted: Option<Exhausted>,
    #[doc(hidden)]
    pub nudge: Option<Nudge>,
}

/// The rules are impossible to follow, or the saved state cannot be read.
#[derive(Clone, Debug)]
pub struct SetupError(String);

impl Guardrails {
    /// Starts a task. Takes a [`Toolbox`], or an `Arc` of one that other tasks share.
    pub fn new(tools: impl Into<Arc<Toolbox>>, mut rules: Rules) -> Result<Self, SetupError> {
        let (tools, mut seen): (Arc<Toolbox>, _) = (tools.into(), BTreeSet::new());
        rules.tools = rules.outline(&tools);
        rules.required_steps.retain(|step| seen.insert(step.clone()));
        rules.verify(&tools.names()).map_err(|why| SetupError(with_rust_names(why)))?;
        let policy = Policy { output: Output::Text, ..Policy::default() };
        Ok(Self { tools, policy, rules, state: State::default() })
    }

    /// Decides what to do with a reply, after rescuing any calls written as text and repairing their arguments.
    pub fn check(&mut self, reply: &Reply) -> Decision {
        let demand = Demand::for_turn(self.tools.clone(), Terms::default(), self.guard().takes_answer());
        let mut reading = read(reply, &demand, &self.policy);
        let Check { action, nudge, exhausted, follow_ups, forced_tools } = self.guard().check(&mut reading);
        let as_native = |ReadCall { id, tool, args, .. }: &ReadCall| NativeCall::new(id.clone(), tool, args);
        let (content, calls) = (reading.text_for_history(reply).to_owned(), reading.calls.iter().map(as_native));
        let turn = Reply { content, calls: calls.collect(), ..Reply::default() };
        let calls = if action == Action::Execute { reading.calls } else { Vec::new() };
        Decision { action, calls, turn, follow_ups, answer: reading.answer, forced_tools, exhausted, nudge }
    }

    /// Records calls that succeeded, and returns whether they end the task.
    pub fn record<'c>(&mut self, executed: impl IntoIterator<Item = &'c ReadCall>) -> bool {
        self.guard().record(&Vec::from_iter(executed.into_iter().map(Invocation::of)), &[])
    }

    /// Like [`Self::record`], for one call and its result. Given the results, [`Self::check`] can detect a model that
    /// keeps repeating a call.
    pub fn record_result(&mut self, call: &ReadCall, result: &str) -> bool {
        self.guard().record(&[Invocation::of(call)], &[Some(result)])
    }

    /// Records one call that failed, and returns an error if the budget for tool errors has run out. A soft failure is
    /// a valid call that found nothing, and does not count against the budget.
    pub fn record_failure(&mut self, is_soft: bool) -> Result<(), Exhausted> {
        self.guard().record_failure(is_soft, None).map_or(Ok(()), Err)
    }

    /// Like [`Self::record_failure`], with the call and its error. A nudge can then quote the error, and
    /// [`Self::check`] can detect a model that keeps repeating the call.
    pub fn record_error(&mut self, call: &ReadCall, error: &str, is_soft: bool) -> Result<(), Exhausted> {
        self.guard().record_failure(is_soft, Some(Failed { call: Invocation::of(call), error })).map_or(Ok(()), Err)
    }

    /// Returns the task's state as JSON. The npm package reads and writes the same format.
    pub fn save(&self) -> String {
        serde_json::to_string(&self.state).expect("every key is a string")
    }

    /// Continues from a state that [`Self::save`] returned.
    pub fn restore(self, saved: &str) -> Result<Self, SetupError> {
        Ok(Self { state: State::restore(saved).map_err(SetupError)?, ..self })
    }

    fn guard(&mut self) -> Guard<'_> {
        Guard { rules: &self.rules, state: &mut self.state }
    }
}

impl NativeCall {
    /// Takes a call as the server gave it, with its arguments as text.
    pub fn new(id: Option<String>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { id, name: name.into(), arguments: arguments.into(), ..Self::default() }
    }
}

impl ReadCall {
    /// Deserialises the arguments, as [`Call::arguments`](super::Call::arguments) does.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, Error> {
        deserialize(&self.args, false)
    }
}

error_from_message!(SetupError, 0);
error_from_message!(Exhausted, reason);
