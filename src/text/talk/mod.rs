//! Whether a call is made, or only talked about. Structure decides first, since it holds in any language: `before` and
//! `after` read the text on each side of the call. The tables in `cues` add what only words can tell.

mod after;
mod before;
mod cues;
mod source_code;
mod terms;

pub use after::{asks_question, standing};
pub use before::{intro, is_joiner};
pub use terms::{Form, Intro, Standing};
