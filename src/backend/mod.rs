//! What each model server needs and what it gets wrong. A [`Call`] is one model call as a state machine over HTTP
//! requests. Does no I/O, and judges no reply.

mod body;
mod call;
mod config;
mod error;
mod known;
mod loss;
mod meaning;
mod need;
mod probe;
mod profile;
mod prompt_mode;
mod secrets;
mod wording;

pub use body::{Constraint, Question, Relay, Replay};
pub use call::{Call, Ending, Next, Replied};
pub use config::{Config, HttpRequest};
pub use error::{BackendError, Reason};
pub use known::Known;
pub use need::{Need, Needs};
pub use profile::{Backend, Profile};
