//! Ollama's `/api/chat`.

mod reply;
mod request;
mod schema;

pub(super) use reply::read;
pub use request::{request, think_for_effort};
