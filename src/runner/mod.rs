//! A workflow's run as a state machine, and the plans that compact its history. The host holds the messages, calls the
//! model and runs the tools.

mod client;
mod compaction;
mod effect;
mod run;

pub use client::ClientReply;
pub use compaction::{Change, Outline, Plan, Strategy, plan};
pub use effect::{CallToRun, Effect, Event, Failure, MessageType, NewMessage, Outcome, ToolResult};
pub use run::{Run, Settings};
