//! What each model server needs and what it gets wrong. A [`Call`] is one model call as a state machine over HTTP
//! exchanges, and a [`Policy`] guards it. Does no I/O, and knows nothing of workflows.

mod answer;
mod body;
mod call;
mod config;
mod fault;
mod guarded;
mod probe;
mod prompt_mode;
mod relay;

pub use answer::{Answer, AnswerCall, Loss};
pub use body::Constraint;
pub use call::{Call, Ending, Next, Outcome, Question};
pub use config::{Backend, Config, HttpRequest};
pub use fault::{Fault, Reason};
pub use guarded::{Policy, Received};
pub use probe::Known;
pub use relay::{Relay, Relayed};
