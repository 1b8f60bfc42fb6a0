//! The guards round a model call: how its answer becomes a turn, and what a retry is held to.

use serde::Deserialize;

use super::Loss;
use crate::guardrails::{CUT_IN_CALL, Guard, Nudge, Response, Turn, ValidateOptions, validate};
use crate::repair::{Output, TimeZone};
use crate::rescue::{Toolbox, Verdicts};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    pub rescue_enabled: bool,
    pub repair_enabled: bool,
    /// `docs/benchmarks.md` has the measurement behind the default.
    pub constrain_retries: bool,
    #[serde(skip)]
    pub output: Output,
    pub time_zone: Option<TimeZone>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            rescue_enabled: true,
            repair_enabled: true,
            constrain_retries: true,
            output: Output::Data,
            time_zone: None,
        }
    }
}

/// What a client gave, which may be the user's own.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Received {
    pub response: Response,
    pub loss: Option<Loss>,
}

impl Policy {
    pub fn read(&self, Received { response, loss }: &Received, tools: &Toolbox, verdicts: Verdicts) -> Turn {
        let Self { rescue_enabled, repair_enabled, output, time_zone, .. } = *self;
        let options = ValidateOptions { rescue_enabled, repair_enabled, output, time_zone, verdicts };
        let turn = validate(response, tools, options);
        let problem = match loss {
            None => return turn,
            // The call was in the reasoning.
            Some(Loss::SwallowedCall) if !turn.calls.is_empty() => return turn,
            Some(Loss::IgnoredToolChoice) if turn.nudge.is_some() => return turn,
            Some(Loss::IgnoredToolChoice) => "That is not the tool that you were told to call.",
            Some(_) if response.finish_reason.is_interrupted() => CUT_IN_CALL,
            Some(_) => "Your tool call could not be read.",
        };
        Turn {
            text: turn.text.filter(|_| turn.calls.is_empty()),
            nudge: Some(Nudge::lost_call(problem)),
            ..Turn::default()
        }
    }

    /// After a fault: the tools that the next reply has to choose from.
    pub fn constraint(&self, guard: &Guard, tools: &Toolbox) -> Option<Vec<String>> {
        let may_end = guard.pending().is_empty();
        let allowed = tools.names().into_iter().filter(|name| may_end || !guard.rules.is_terminal(name));
        self.constrain_retries.then(|| allowed.map(str::to_owned).collect())
    }
}
