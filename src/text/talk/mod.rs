//! Whether a call is made, or only talked about. Structure decides first, since it holds in any language: `before` and
//! `after` read the text on each side of the call. The cues add what only words can tell.

mod after;
mod before;
mod cues_after;
mod cues_before;
mod question;
mod source_code;
mod terms;
mod vocabulary;

pub use after::standing;
pub use before::{intro, is_joiner, is_short_label};
pub use cues_before::comment_disowns;
pub use question::{QUESTION_MARKS, asks_question};
pub use terms::{Form, Intro, MentionReason, Place, Sign, Standing};
