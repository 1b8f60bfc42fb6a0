//! The counters of faults, and their limits.

use serde::{Deserialize, Serialize};

/// A kind of fault that is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Budget {
    /// A reply with no usable call, or with an unknown tool.
    Retries,
    /// Invalid arguments, or a tool that failed.
    ToolErrors,
    /// A terminal call before the required steps.
    PrematureAttempts,
    /// A call before its prerequisites.
    PrereqViolations,
    /// The same call again, with the same result.
    Repeats,
}

impl Budget {
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Retries, Self::ToolErrors, Self::PrematureAttempts, Self::PrereqViolations];
}

/// How many faults of each kind are allowed before Guardrails gives up.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Limits {
    /// For [`Budget::Retries`]: 3 by default.
    pub max_retries: u32,
    /// For [`Budget::ToolErrors`]: 2 by default.
    pub max_tool_errors: u32,
    /// For [`Budget::PrematureAttempts`]: 3 by default.
    pub max_premature_attempts: u32,
    /// For [`Budget::PrereqViolations`]: 2 by default.
    pub max_prereq_violations: u32,
    /// For [`Budget::Repeats`]: 2 by default. With `u32::MAX`, a repeat is no fault, and gets no nudge.
    pub max_repeats: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_retries: 3, max_tool_errors: 2, max_premature_attempts: 3, max_prereq_violations: 2, max_repeats: 2 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Counts {
    pub retries: u32,
    pub tool_errors: u32,
    pub premature_attempts: u32,
    pub prereq_violations: u32,
}

/// The model has made more faults of one kind than the [`Limits`] allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Exhausted {
    /// The kind of fault.
    pub budget: Budget,
    /// How many such faults were counted, including the last.
    pub attempts: u32,
    /// A sentence that names the count and the limit.
    pub reason: String,
}

impl Limits {
    pub(super) fn exhausted(&self, budget: Budget, attempts: u32) -> Option<Exhausted> {
        let (limit, faults, option) = match budget {
            Budget::Retries => (self.max_retries, "retries", "maxRetries"),
            Budget::ToolErrors => (self.max_tool_errors, "tool errors", "maxToolErrors"),
            Budget::PrematureAttempts => (self.max_premature_attempts, "premature attempts", "maxPrematureAttempts"),
            Budget::PrereqViolations => (self.max_prereq_violations, "prerequisite violations", "maxPrereqViolations"),
            Budget::Repeats => (self.max_repeats, "repeats of a call with the same result", "maxRepeats"),
        };
        (attempts > limit).then(|| Exhausted {
            budget,
            attempts,
            reason: format!("Too many {faults}: {attempts}, and {option} is {limit}."),
        })
    }
}

impl Counts {
    /// Repeats have no counter here, since each call has its own.
    fn counter(&mut self, budget: Budget) -> Option<&mut u32> {
        match budget {
            Budget::Retries => Some(&mut self.retries),
            Budget::ToolErrors => Some(&mut self.tool_errors),
            Budget::PrematureAttempts => Some(&mut self.premature_attempts),
            Budget::PrereqViolations => Some(&mut self.prereq_violations),
            Budget::Repeats => None,
        }
    }

    pub fn add(&mut self, budget: Budget) {
        self.counter(budget).into_iter().for_each(|count| *count = count.saturating_add(1));
    }

    pub fn reset(&mut self, budget: Budget) {
        self.counter(budget).into_iter().for_each(|count| *count = 0);
    }

    /// Counts the result of one tool. Only a hard failure counts, and a success does not reset any counter.
    pub fn add_result(&mut self, is_success: bool, is_soft: bool) {
        if !is_success && !is_soft {
            self.add(Budget::ToolErrors);
        }
    }

    pub fn reset_after_clean_batch(&mut self) {
        *self = Self { retries: self.retries, ..Self::default() };
    }

    pub fn exhausted(mut self, budget: Budget, limits: &Limits) -> Option<Exhausted> {
        limits.exhausted(budget, *self.counter(budget)?)
    }
}
