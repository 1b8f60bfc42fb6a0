//! Reads calls that are written in tags, from the outside in. `opener` decides what a tag starts, `header` reads the
//! tool's name, `parameters` reads the arguments, and `value` finds where each value ends.
//!
//! Tags are recognised by their role (see `roles.rs`). A tag is "sure" if only calls use it, as with `<tool_call>`. A
//! "section" is a tag around several calls, such as `<tool_calls>`.

mod header;
mod misclosed;
mod open_call;
mod opener;
mod parameters;
mod tool_element;
mod unknown;
mod value;

pub use header::read_announced;
pub use opener::{is_start_of_opener, read, read_body, unread_block};
