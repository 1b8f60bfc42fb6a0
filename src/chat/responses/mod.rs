//! OpenAI's Responses API, without stored conversations. It is supported only for clients, and never towards a backend.

mod inbound;
mod references;
mod tools;
mod writer;

pub use inbound::as_chat;
pub use references::with_items_recalled;
pub use writer::ResponseWriter;
