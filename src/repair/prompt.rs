//! Telling the model what to correct.

use serde::Deserialize;

use super::Reason;
use super::failure::{EDIT_LABEL, LOSES_DATA};
use crate::json::Problem;
use crate::schema::FieldError;

/// A long list of faults helps a small model less than the first few.
const MAX_FIELDS: usize = 20;

const HOW_TO_ESCAPE: &str =
    r#"Open and close each string with ". Inside it, write each " as \", each \ as \\ and each line break as \n."#;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Complaint {
    /// `None` if the repair succeeded.
    pub reason: Option<Reason>,
    pub message: String,
    pub field_errors: Vec<FieldError>,
    pub truncated: bool,
}

pub fn retry_prompt(complaint: &Complaint) -> String {
    let Complaint { reason, message, field_errors, truncated } = complaint;
    let mut lines = Vec::new();
    if *truncated {
        lines.push("Your reply was cut off before the JSON ended. Keep it shorter.".to_owned());
    }
    lines.extend(reason.filter(|&reason| !(*truncated && reason == Reason::Truncated)).map(|it| explain(it, message)));
    lines.extend(field_errors.iter().take(MAX_FIELDS).map(|error| format!("- {error}")));
    if field_errors.len() > MAX_FIELDS {
        lines.push(format!("- and {} more", field_errors.len() - MAX_FIELDS));
    }
    lines.push("Reply again with the complete, valid JSON and nothing else.".to_owned());
    lines.join("\n")
}

/// A failure's `message`, in words for the model.
fn explain(reason: Reason, message: &str) -> String {
    // Between the place and the edit, a message is about the caller's options, which the model cannot change.
    let (place, about_options) = message.split_once(": ").unwrap_or_default();
    let edit = message.split_once(EDIT_LABEL).map_or("", |(_, edit)| edit);
    match reason {
        Reason::Truncated => format!("The string at {place} holds JSON that ends before it is complete."),
        Reason::Empty => "Your reply was empty.".to_owned(),
        Reason::NoJson => "Your reply had no JSON in it.".to_owned(),
        Reason::OnlyReasoning => "Your reply had no JSON after its reasoning.".to_owned(),
        Reason::SchemaEcho => "You repeated the schema. Write the actual values that it describes instead.".to_owned(),
        Reason::NoAnswer => "Your reply mentioned JSON, but gave none as its answer.".to_owned(),
        Reason::Ambiguous => "Put all the items in one JSON array.".to_owned(),
        Reason::TooLarge | Reason::TooDeep => "Your reply was too large or too deeply nested.".to_owned(),
        Reason::SchemaMismatch => "Your JSON does not match the schema:".to_owned(),
        Reason::Syntax if message.contains(&Problem::UnclearStringEnd.to_string()) => {
            format!("Your JSON is not valid at {message}.\n{HOW_TO_ESCAPE}")
        }
        Reason::Syntax => format!("Your JSON is not valid at {message}."),
        Reason::TooRisky if about_options.starts_with(LOSES_DATA) => format!(
            "Reading your reply would lose data at {place}: {edit}\nWrite out every value in full, and each key once."
        ),
        Reason::StrategyNotListed | Reason::TooRisky => format!("Your reply needed this correction at {place}: {edit}"),
    }
}
