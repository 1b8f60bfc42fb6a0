//! Anthropic's Messages.

mod reply;
mod request;

pub(super) use reply::{read_event, read_whole};
pub use request::request;

pub const VERSION: &str = "2023-06-01";
