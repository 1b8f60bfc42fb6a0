//! Checks required steps and prerequisites. Only calls that succeeded before the current batch count towards them.

use super::matching::match_key;
use super::{Budget, Invocation, Missing, Nudge, Prerequisite, Rules, State};

pub struct Guard<'a> {
    pub rules: &'a Rules,
    pub state: &'a mut State,
}

impl State {
    pub(super) fn has_completed(&self, tool: &str) -> bool {
        self.completed.iter().any(|completed| completed == tool)
    }

    /// Records a success, with the arguments that a prerequisite may later compare.
    pub fn complete(&mut self, call: Invocation, is_matched_on: impl Fn(&str) -> bool) {
        if !self.has_completed(call.tool) {
            self.completed.push(call.tool.to_owned());
        }
        self.matched.extend(call.match_keys(is_matched_on));
    }

    pub fn missing<'p>(&self, call: Invocation, entries: &'p [Prerequisite]) -> Vec<Missing<'p>> {
        let unmet = |entry: &'p Prerequisite| {
            let Some(argument) = &entry.match_arg else {
                return (!self.has_completed(&entry.tool)).then_some(Missing { entry, value: None });
            };
            let value = call.value_of(argument);
            let is_met = value.as_ref().is_some_and(|it| self.matched.contains(&match_key(&entry.tool, argument, it)));
            (!is_met).then_some(Missing { entry, value })
        };
        entries.iter().filter_map(unmet).collect()
    }

    /// A one-line summary of the completed steps, to replace history that compaction removed.
    pub fn summary_hint(&self) -> String {
        match self.completed.is_empty() {
            true => "[No steps completed yet]".to_owned(),
            false => format!("[Steps completed: {}]", self.completed.join(", ")),
        }
    }
}

impl<'a> Guard<'a> {
    /// The required steps that have not succeeded yet, in the order in which they were declared.
    pub fn pending(&self) -> Vec<&'a str> {
        self.rules.required_steps.iter().map(String::as_str).filter(|step| !self.state.has_completed(step)).collect()
    }

    pub fn terminal_reached(&self, calls: &[Invocation]) -> bool {
        calls.iter().any(|call| self.rules.is_terminal(call.tool)) && self.pending().is_empty()
    }

    /// Records a success, without resetting any fault count.
    pub fn complete(&mut self, call: Invocation) {
        self.state.complete(call, |argument| self.rules.matches_on(call.tool, argument));
    }

    /// The keys that checking these calls will look up in [`State::matched`].
    pub fn wanted(&self, calls: &[Invocation]) -> Vec<String> {
        let key = |call: &Invocation, entry: &Prerequisite| {
            let argument = entry.match_arg.as_deref()?;
            Some(match_key(&entry.tool, argument, &call.value_of(argument)?))
        };
        let entries = |call: &Invocation| self.rules.prerequisites_of(call.tool).iter();
        calls.iter().flat_map(|call| entries(call).filter_map(move |entry| key(call, entry))).collect()
    }

    /// Returns a nudge for each call that would end the task too early. Together they count as one fault.
    pub fn check_steps(&mut self, calls: &[Invocation]) -> Vec<Option<Nudge>> {
        let (pending, attempt) = (self.pending(), self.state.faults.premature_attempts.saturating_add(1));
        let is_early = |call: &Invocation| !pending.is_empty() && self.rules.is_terminal(call.tool);
        let faults = calls.iter().map(|call| is_early(call).then(|| Nudge::step(call.tool, &pending, attempt)));
        self.counting(Budget::PrematureAttempts, faults.collect())
    }

    /// Returns a nudge for each call that has an unmet prerequisite. Together they count as one fault.
    pub fn check_prerequisites(&mut self, calls: &[Invocation]) -> Vec<Option<Nudge>> {
        let faults = calls.iter().map(|&call| {
            let missing = self.state.missing(call, self.rules.prerequisites_of(call.tool));
            (!missing.is_empty()).then(|| Nudge::prerequisite(call.tool, &missing))
        });
        self.counting(Budget::PrereqViolations, faults.collect())
    }

    fn counting(&mut self, budget: Budget, faults: Vec<Option<Nudge>>) -> Vec<Option<Nudge>> {
        if faults.iter().any(Option::is_some) {
            self.state.faults.add(budget);
        }
        faults
    }
}
