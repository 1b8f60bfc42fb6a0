//! The wire protocols, both ways. Towards a server, a request in OpenAI's form is rewritten for the others, and a reply,
//! whole or streamed, is read into one `Reply`. From a client, a request is brought into OpenAI's form, and a
//! [`Writer`] gives the reply the client's. Knows no server's habits.

pub mod anthropic;
mod decoder;
mod demand;
mod draft;
mod history;
mod message;
pub mod ollama;
pub mod openai;
mod request;
pub mod responses;
mod writer;

pub use decoder::{Decoder, MAX_REPLY_BYTES, Undecodable, Wire, error_text};
pub use demand::demand_of;
pub use draft::Delta;
pub use history::Converted;
pub use message::{Escaped, Message, Part, PastCall, Role, merge_turns};
pub use request::{Chat, ToolSpec};
pub use writer::{ApiError, Envelope, Writer};
