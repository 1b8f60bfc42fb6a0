//! OpenAI's Chat Completions.

mod reply;
mod request;

pub(super) use reply::read;
pub use request::request;
