//! OpenAI's Responses, without stored state. Only clients speak it here.

mod inbound;
mod tools;
mod writer;

pub use inbound::as_chat;
pub use writer::ResponseWriter;
