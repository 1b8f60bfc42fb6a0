//! Interprets the text around a value or a call: fences, reasoning, quotations and mentions. Repair, streams and rescue
//! all use this module, so they agree. It knows nothing of schemas or dialects.

mod fence;
mod lines;
mod mention;
mod reasoning;
pub mod remarks;
mod scanner;
pub mod tag;
pub mod talk;
mod wording;

pub use fence::{Fence, fence_at, final_fence_start, opening_fence, without_closing_fences, without_opening_fences};
pub use lines::{ends_line, list_marker, opens_reply, starts_line};
pub use mention::{code_span, is_between_words, is_quoted_bracket, is_quoted_or_code, quotation_end};
pub use reasoning::{HARMONY_END, THINK_END, is_aside, lone_closer_in};
pub use scanner::{Mark, Scanner, may_start_mark, split_reasoning};
