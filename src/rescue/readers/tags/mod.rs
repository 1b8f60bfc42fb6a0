//! Calls written in tags, read from the outside in: `opener` tells what a tag starts, `header` reads on to the tool's
//! name, `parameters` reads the arguments, and `value` finds where each one ends.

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
