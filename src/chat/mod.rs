//! The wire protocols, both ways. Towards a server, a request in OpenAI's form is rewritten for the others, and a reply,
//! whole or streamed, is read into one `Reply`. From a client, a request is brought into OpenAI's form, and a
//! [`Writer`] gives the reply the client's. Knows no server's habits.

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
