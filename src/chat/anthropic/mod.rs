//! Anthropic's Messages API.

mod inbound;
mod reply;
mod request;
mod writer;

pub use inbound::{as_chat, settings_as_chat};
pub(super) use reply::{read_event, read_whole};
pub use request::{DEFAULT_MAX_TOKENS, request, tool, turns};
pub use writer::{MessageWriter, error};

pub const VERSION: &str = "2023-06-01";
