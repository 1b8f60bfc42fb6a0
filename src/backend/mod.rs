//! What each model server needs and what it gets wrong. A [`Call`] is one model call as a state machine over HTTP
//! requests. Does no I/O, and judges no reply.

mod body;
mod call;
mod config;
mod error;
mod loss;
mod probe;
mod prompt_mode;
mod secrets;

pub use body::{Constraint, Question, Relay};
pub use call::{Call, Ending, Next, Replied};
pub use config::{Backend, Config, HttpRequest};
pub use error::{BackendError, Reason};
pub use probe::Known;
