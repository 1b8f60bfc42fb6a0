//! Steering: works out which tools are due (should be called next), adds that to a nudge, and decides which tools a
//! retry may be forced to call.

use std::collections::BTreeSet;

use super::state::FailedCall;
use super::{Guard, Invocation, Nudge, NudgeKind};
use crate::json::quoted;
use crate::reply::Reading;

impl<'a> Guard<'a> {
    /// Whether prose would end the turn now.
    pub fn takes_answer(&self) -> bool {
        self.rules.terminal_tools.is_empty() && self.pending().is_empty()
    }

    /// The pending steps, or the terminal tools if none is pending. A tool that cannot run yet is replaced by its
    /// prerequisites.
    fn due(&self) -> Vec<&'a str> {
        let (pending, terminals) = (self.pending(), self.rules.terminal_tools.iter().map(String::as_str));
        self.runnable(if pending.is_empty() { terminals.collect() } else { pending })
    }

    /// Replaces each of `tools` that cannot run yet with its prerequisites that have never succeeded, recursively.
    fn runnable(&self, mut tools: Vec<&'a str>) -> Vec<&'a str> {
        let (mut runnable, mut visited) = (Vec::new(), BTreeSet::new());
        tools.reverse();
        while let Some(tool) = tools.pop() {
            let needed = self.rules.prerequisites_of(tool).iter().map(|entry| entry.tool.as_str());
            let unmet = Vec::from_iter(needed.filter(|needed| !self.state.has_completed(needed)));
            match (visited.insert(tool), unmet.is_empty()) {
                (true, true) => runnable.push(tool),
                (true, false) => tools.extend(unmet.into_iter().rev()),
                (false, _) => {}
            }
        }
        runnable
    }

    /// The tools that a retry may call when steering is off: all of them, except terminal tools while a step is
    /// pending.
    fn allowed(&self) -> Vec<&'a str> {
        let (names, may_end) = (self.rules.tools.names.iter().map(String::as_str), self.pending().is_empty());
        names.filter(|tool| may_end || !self.rules.is_terminal(tool)).collect()
    }

    /// The steps are done, but the model may still need another tool before it can finish.
    fn may_need_other_tools(&self) -> bool {
        self.pending().is_empty() && self.rules.has_optional_tools()
    }

    /// Adds to `nudge` which tools are due. Returns the tools that the next reply may be forced to call. With steering
    /// on, those are always among the due tools.
    pub(super) fn steer(&self, nudge: &mut Nudge, reading: &Reading, follows_prose: bool) -> Vec<&'a str> {
        if self.rules.skips_steering {
            return if nudge.kind == NudgeKind::Repeat || self.takes_answer() { Vec::new() } else { self.allowed() };
        }
        let due = self.due();
        match nudge.kind {
            // The model may be polling a tool whose result is about to change, so nothing is forced.
            NudgeKind::Repeat => {
                nudge.add(self.last_failure(&[]));
                nudge.add(self.what_is_due(&due, self.may_need_other_tools()));
                Vec::new()
            }
            NudgeKind::Retry if reading.is_bare_text() => {
                // The prose may be "Let me look that up." If forced to finish now, the model would invent the answer.
                // So force a call only after a second reply of prose in a row.
                let is_free = self.may_need_other_tools() && !follows_prose;
                let forced = if is_free { Vec::new() } else { due.clone() };
                nudge.content = "Your reply had no tool call in it.".to_owned();
                nudge.add(self.last_failure(&forced));
                nudge.add(self.what_is_due(&due, is_free));
                forced
            }
            // The model tried to call something, and it may have been an optional tool.
            NudgeKind::Retry | NudgeKind::UnknownTool if self.may_need_other_tools() || self.takes_answer() => {
                Vec::new()
            }
            NudgeKind::Retry | NudgeKind::UnknownTool => {
                nudge.add(self.what_is_due(&due, false));
                due
            }
            NudgeKind::ToolArgValidation => {
                let faulty = Vec::from_iter(reading.calls.iter().filter(|call| call.fault.is_some()));
                due.into_iter().filter(|tool| faulty.iter().any(|call| call.tool == *tool)).collect()
            }
            NudgeKind::Step => {
                nudge.add(self.what_is_due(&due, false).filter(|_| due != self.pending()));
                due
            }
            NudgeKind::Prerequisite => {
                let missing = |call| self.state.missing(Invocation::of(call), self.rules.prerequisites_of(&call.tool));
                let needed = reading.calls.iter().flat_map(missing).map(|missing| missing.entry.tool.as_str());
                self.runnable(needed.collect()).into_iter().filter(|tool| due.contains(tool)).collect()
            }
        }
    }

    fn what_is_due(&self, due: &[&str], offers_others: bool) -> Option<String> {
        let (names, is_last) = (due.join(" or "), due.iter().all(|tool| self.rules.is_terminal(tool)));
        let keys = self.rules.tools.answer_keys.join(", ");
        let ask = match due {
            [] => return Some("Answer with what you have, or try something else.".to_owned()),
            _ if is_last && keys.is_empty() => format!("Call {names} now, with your answer."),
            // Without the keys, a small model that has the right answer in its prose often leaves the arguments empty.
            _ if is_last => format!("Call {names} now, with your answer as its arguments: {keys}."),
            _ => format!("Call {names} now."),
        };
        Some(if offers_others { ask + " If you still need something for it, call another tool first." } else { ask })
    }

    /// The advice to append to a tool's error in its result, where it works far better than in a later message. There
    /// is none if prose is a valid answer, so that the model is free to tell the user about the error.
    pub fn advice_on_error(&self, tool: &str) -> Option<String> {
        (!self.rules.skips_steering && !self.takes_answer())
            .then(|| format!("Correct the arguments, and call {tool} again, if that is safe and can help."))
    }

    /// A sentence about the last call that failed. Its error goes in quotation marks, because it is a tool's text
    /// inside a message that the model takes to be the user's.
    fn last_failure(&self, forced: &[&str]) -> Option<String> {
        let FailedCall { tool, error } = self.state.last_failure.as_ref()?;
        let ask = match forced {
            [] => " If you need it, call it again with changed arguments.",
            _ if forced.contains(&tool.as_str()) => " Call it again with changed arguments.",
            _ => "",
        };
        Some(format!("{tool} failed: {}{ask}", quoted(error)))
    }
}
