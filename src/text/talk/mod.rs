//! Decides whether a call is made, or only talked about. The structure of the text decides first, since that works in
//! any language: `before` and `after` read the text on each side of the call. Cues, which are known words and phrases,
//! then add what structure cannot show.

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
