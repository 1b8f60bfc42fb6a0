//! A reply that was asked to be JSON.

use super::Note;
use crate::repair::{Cause, Complaint, Handover, Options, Outside, repair, retry_prompt};
use crate::schema::Schema;

pub struct Mended {
    pub json: String,
    pub note: Option<Note>,
}

/// The error is what to tell the model.
pub fn mend(text: &str, schema: &Schema, options: Options) -> Result<Mended, String> {
    let options = Options { handover: Handover::BareData, ..options };
    let outcome = repair(text, schema, &options);
    if let Some(failure) = &outcome.failure {
        let (message, field_errors) = (failure.message.clone(), failure.field_errors.clone());
        let truncated = outcome.is_truncated() || (options.finish_reason.is_interrupted() && !outcome.has_value());
        return Err(retry_prompt(&Complaint { reason: Some(failure.reason), message, field_errors, truncated }));
    }
    if let Some(edit) = outcome.edits_where(&|cause, _| cause == Cause::Trim(Outside::Rival)).first() {
        return Err(format!("Your JSON has no one clear reading. {} Reply again, with it alone.", edit.message));
    }
    let edits = outcome.edits();
    Ok(Mended {
        json: if edits.is_empty() { text } else { outcome.value().unwrap_or(text) }.to_owned(),
        note: Note::repaired(&edits, None).map(|note| Note { risk: Some(outcome.summary.risk), ..note }),
    })
}
