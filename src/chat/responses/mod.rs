//! OpenAI's Responses, without stored conversations. Only clients speak it here.

mod inbound;
mod references;
mod tools;
mod writer;

pub use inbound::as_chat;
pub use references::with_items_recalled;
pub use writer::ResponseWriter;
