//! Ollama's `/api/chat`.

mod reply;
mod request;

pub(super) use reply::read;
pub use request::request;
