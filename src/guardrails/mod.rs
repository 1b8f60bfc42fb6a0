//! Decides what an agent loop should do with a reply. A [`Guard`] checks the reply's reading against the task's
//! [`Rules`] and [`State`]. This module runs no tool, and knows no protocol's JSON.

mod budget;
mod guard;
mod ids;
mod matching;
mod nudge;
mod repeats;
mod rules;
mod state;
mod steer;
mod steps;

pub use budget::{Budget, Counts, Exhausted, Limits};
pub use guard::{Action, Check, Failed, FollowUp};
pub use matching::Invocation;
pub use nudge::{GIVEN_UP, Nudge, NudgeKind, Role};
pub use rules::{Missing, Prerequisite, Rules};
pub use state::State;
pub use steps::Guard;
