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
    /// Absent after a success.
    pub reason: Option<Reason>,
    pub message: String,
    pub field_errors: Vec<FieldError>,
    pub truncated: bool,
}

pub fn retry_prompt(complaint: &Complaint) -> String {
    let Complaint { reason, message, field_errors, truncated } = complaint;
    // Between these two, a message is about the caller's options, which the model cannot change.
    let (place, about_options) = message.split_once(": ").unwrap_or_default();
    let edit = message.split_once(EDIT_LABEL).map_or("", |(_, edit)| edit);
    let mut lines = Vec::new();
    if *truncated {
        lines.push("Your reply was cut off before the JSON ended. Keep it shorter.".to_owned());
    }
    lines.extend(match reason {
        Some(Reason::Truncated) if !truncated => {
            Some(format!("The string at {place} holds JSON that ends before it is complete."))
        }
        None | Some(Reason::Truncated) => None,
        Some(Reason::Empty) => Some("Your reply was empty.".to_owned()),
        Some(Reason::NoJson) => Some("Your reply had no JSON in it.".to_owned()),
        Some(Reason::OnlyReasoning) => Some("Your reply had no JSON after its reasoning.".to_owned()),
        Some(Reason::SchemaEcho) => {
            Some("You repeated the schema. Write the actual values that it describes instead.".to_owned())
        }
        Some(Reason::NoAnswer) => Some("Your reply mentioned JSON, but gave none as its answer.".to_owned()),
        Some(Reason::Ambiguous) => Some("Put all the items in one JSON array.".to_owned()),
        Some(Reason::TooLarge | Reason::TooDeep) => Some("Your reply was too large or too deeply nested.".to_owned()),
        Some(Reason::SchemaMismatch) => Some("Your JSON does not match the schema:".to_owned()),
        Some(Reason::Syntax) if message.contains(&Problem::UnclearStringEnd.to_string()) => {
            Some(format!("Your JSON is not valid at {message}.\n{HOW_TO_ESCAPE}"))
        }
        Some(Reason::Syntax) => Some(format!("Your JSON is not valid at {message}.")),
        Some(Reason::TooRisky) if about_options.starts_with(LOSES_DATA) => Some(format!(
            "Reading your reply would lose data at {place}: {edit}\nWrite out every value in full, and each key once."
        )),
        Some(Reason::StrategyNotListed | Reason::TooRisky) => {
            Some(format!("Your reply needed this correction at {place}: {edit}"))
        }
    });
    lines.extend(field_errors.iter().take(MAX_FIELDS).map(|error| format!("- {error}")));
    if field_errors.len() > MAX_FIELDS {
        lines.push(format!("- and {} more", field_errors.len() - MAX_FIELDS));
    }
    lines.push("Reply again with the complete, valid JSON and nothing else.".to_owned());
    lines.join("\n")
}
