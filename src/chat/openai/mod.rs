//! OpenAI's Chat Completions.

mod details;
mod reply;
mod request;
mod vocabulary;
mod writer;

pub(super) use details::{Details, details_choice};
pub(super) use reply::read;
pub use request::request;
pub use vocabulary::{REASONING, REASONING_FIELDS, WITH_USAGE, is_own_setting, named_choice, text_part, tool_call};
pub use writer::{CompletionWriter, error};
