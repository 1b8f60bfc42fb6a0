//! What an agent loop should do with a model's response. [`validate`] reads the response into a [`Turn`], and a
//! [`Guard`] judges that against the task's [`Rules`] and [`State`]. Runs no tool, and knows no protocol's JSON.

mod budget;
mod guard;
mod ids;
mod matching;
mod nudge;
mod response;
mod rules;
mod state;
mod steps;
mod turn;

pub use budget::{Budget, Counts, Exhausted, Limits};
pub use guard::{Action, Answer, Check, Guard};
pub use matching::Invocation;
pub use nudge::{BLAMELESS, CUT_IN_CALL, EMPTY_REPLY, GIVEN_UP, Nudge, NudgeKind, Role};
pub use response::{NativeCall, Protocol, Response, ValidateOptions, validate};
pub use rules::{Prerequisite, Rules};
pub use state::{State, StateError};
pub use steps::Missing;
pub use turn::{Turn, TurnCall};
