//! The wire protocols. A request comes in OpenAI's form and is rewritten for the others; a reply, whole or streamed,
//! is read into one [`Reply`]. Knows no server's habits.

pub mod anthropic;
mod decoder;
mod message;
pub mod ollama;
pub mod openai;
mod reply;
mod request;

pub use decoder::{Decoder, MAX_REPLY_BYTES, Undecodable, Wire, error_text};
pub use message::{Escaped, Message, Part, PastCall, Role, merge_turns};
pub use reply::{Delta, Reply, Usage, WireCall};
pub use request::{Chat, ToolChoice, ToolSpec};
