//! Converts between the wire protocols, in both directions. It knows nothing of any one server's quirks.
//!
//! Towards a server, a request in OpenAI's format is converted to the server's protocol, and the response, whole or
//! streamed, is decoded into one `Reply`. From a client, a request is converted to OpenAI's format, and a [`Writer`]
//! writes the reply in the client's protocol.

pub mod anthropic;
mod carrier;
mod decoder;
mod demand;
mod draft;
mod error;
mod history;
mod message;
pub mod ollama;
pub mod openai;
mod pieces;
mod request;
pub mod responses;
mod turns;
mod writer;

pub use carrier::{Carried, is_carrier};
pub use decoder::{Decoder, MAX_REPLY_BYTES, Undecodable, Wire};
pub use demand::demand_of;
pub use draft::Delta;
pub use error::ServerError;
pub use history::Converted;
pub use message::{Message, Part, PastCall, Role};
pub use pieces::{Escaped, Verbatim};
pub use request::{Chat, ToolSpec};
pub use turns::{alternate_turns, merge_turns};
pub use writer::{ApiError, Envelope, Writer};
