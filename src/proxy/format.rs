//! A reply that was asked to be JSON.

use super::Note;
use crate::json::{Kind, Risk, parse_strict};
use crate::repair::{Complaint, Edit, Options, Output, Reason, Truncation, repair, retry_prompt};
use crate::rescue::Finish;
use crate::schema::Schema;

pub struct Mended {
    pub json: String,
    pub note: Option<Note>,
}

/// The error is what to tell the model.
pub fn mend(text: &str, schema: &Schema, finish: Finish, output: Output) -> Result<Mended, String> {
    let options = Options { output, truncation: Truncation::Refuse, ..Options::default() };
    let outcome = repair(text, schema, &options);
    // Under a grammar, blanks after a whole value can use up the tokens. But `12` may have been cut from `1234`, and a
    // value with any text after it may have been a draft.
    let is_cut = finish == Finish::Interrupted && !parse_strict(text).is_ok_and(|it| it.root().kind() != Kind::Number);
    let complaint = |reason, message, field_errors| {
        Err(retry_prompt(&Complaint { reason, message, field_errors, truncated: is_cut || outcome.is_truncated() }))
    };
    let edits = outcome.edits(|_| true);
    match (&outcome.failure, outcome.edits(|risk| risk >= Risk::Guess).iter().find(|edit| is_unsafe(edit))) {
        (Some(failure), _) => complaint(Some(failure.reason), failure.message.clone(), failure.field_errors.clone()),
        _ if is_cut => complaint(Some(Reason::Truncated), String::new(), Vec::new()),
        (_, Some(edit)) => {
            Err(format!("Your JSON has no one clear reading. {} Reply again, with it alone.", edit.message))
        }
        _ => Ok(Mended {
            json: if edits.is_empty() { text } else { outcome.value().unwrap_or(text) }.to_owned(),
            note: Note::repaired(&edits, None),
        }),
    }
}

/// The client cannot be told of a loss. It has said itself, by its schema, that it wants no other keys.
fn is_unsafe(edit: &Edit) -> bool {
    edit.kind == "other-candidate" || (edit.risk == Risk::Lossy && edit.kind != "extra-key")
}
