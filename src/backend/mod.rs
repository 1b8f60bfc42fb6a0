//! Talks to model servers, allowing for what each one needs and what it gets wrong. A [`Call`] is one model call, as a
//! state machine over HTTP requests. This module does no I/O, and does not judge whether a reply is good.

mod body;
mod call;
mod config;
mod constraint;
mod error;
mod grammar;
mod known;
mod loss;
mod meaning;
mod need;
mod probe;
mod profile;
mod prompt_mode;
mod secrets;
mod wording;

pub use body::{Question, Relay, Replay};
pub use call::{Call, Ending, Next, Replied};
pub use config::{Config, HttpRequest};
pub use constraint::Constraint;
pub use error::{BackendError, Reason};
pub use grammar::Held;
pub use known::Known;
pub use need::{Need, Needs};
pub use profile::{Backend, Profile};
