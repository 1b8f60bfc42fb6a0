use serde::de::DeserializeOwned;

use super::wording::with_rust_names;
use crate::json::{Kind, Number, Risk, parse_strict};
use crate::repair::{Complaint, Edit, Failure, Handover, Options, Output, Reason, retry_prompt};
use crate::schema::{FieldError, Schema};

/// Repairs `input` until it fits `schema`, and deserialises it. A repair that would lose data is refused.
///
/// ```
/// # use llmend::{Reason, Schema};
/// let numbers: Vec<u8> = llmend::repair("Here you are: [1, 2,]", &Schema::any())?;
/// assert_eq!(numbers, [1, 2]);
/// let cut_off = llmend::repair::<Vec<u8>>("[1, 2", &Schema::any());
/// assert_eq!(cut_off.unwrap_err().reason, Reason::Truncated);
/// # Ok::<(), llmend::Error>(())
/// ```
pub fn repair<T: DeserializeOwned>(input: &str, schema: &Schema) -> Result<T, Error> {
    repair_with(input, schema, &Options::default())
}

/// Like [`repair()`], with options that can, for example, accept a loss or forbid a guess.
pub fn repair_with<T: DeserializeOwned>(input: &str, schema: &Schema, options: &Options) -> Result<T, Error> {
    run(input, schema, options, Handover::BareData)?.data()
}

/// Repairs `input`, and reports each edit. Losing data is allowed by default, because the result's `risk` shows it.
pub fn repair_output(input: &str, schema: &Schema, options: &Options) -> Result<Repaired, Error> {
    run(input, schema, options, Handover::Result)
}

fn run(input: &str, schema: &Schema, options: &Options, handover: Handover) -> Result<Repaired, Error> {
    // The JSON stays text until serde reads it, so a `u64` keeps all its digits.
    let options = Options { handover, output: Output::Text, ..options.clone() };
    let mut outcome = crate::repair::repair(input, schema, &options);
    let (json, is_truncated) = (outcome.value().map(str::to_owned), outcome.is_truncated());
    if let Some(Failure { reason, message, field_errors, position, .. }) = outcome.failure.take() {
        return Err(Error { reason, message: with_rust_names(message), field_errors, position, json, is_truncated });
    }
    let edits = if handover == Handover::Result { outcome.edits() } else { Vec::new() };
    Ok(Repaired { json: json.unwrap_or_default(), risk: outcome.summary.risk, is_truncated, edits })
}

/// JSON that fits the schema, and the edits that produced it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repaired {
    /// Valid JSON, with the model's own layout and digits.
    pub json: String,
    /// The highest risk of any edit.
    pub risk: Risk,
    /// Whether the input was cut off, so that `json` holds only what arrived.
    pub is_truncated: bool,
    /// The first 10,000 edits, in the order of the input, plus a later one if it is riskier than them all.
    pub edits: Vec<Edit>,
}

impl Repaired {
    /// Deserialises the JSON. A value that `T` cannot hold is a [`Reason::SchemaMismatch`].
    pub fn data<T: DeserializeOwned>(&self) -> Result<T, Error> {
        deserialize(&self.json, self.is_truncated)
    }
}

pub(super) fn deserialize<T: DeserializeOwned>(json: &str, is_truncated: bool) -> Result<T, Error> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&with_plain_integers(json))).map_err(|error| {
        // serde counts lines in the repaired JSON, which neither the caller nor the model has seen.
        let message = error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
        let field_errors = vec![FieldError { path: String::new(), message: message.clone() }];
        let json = Some(json.to_owned());
        Error { reason: Reason::SchemaMismatch, message, field_errors, position: None, json, is_truncated }
    })
}

/// Rewrites `4.0` and `1e3` as `4` and `1000`. JSON Schema counts the former as integers, but serde does not.
fn with_plain_integers(json: &str) -> String {
    let Ok(tree) = parse_strict(json) else { return json.to_owned() };
    let (json, mut plain, mut copied) = (tree.text(), String::new(), 0);
    for number in tree.values().filter(|value| value.kind() == Kind::Number) {
        if let Some(digits) = Number(number.json()).integer_digits().filter(|digits| digits.parse::<i128>().is_ok()) {
            plain.extend([&json[copied..number.span().start], &digits]);
            copied = number.span().end;
        }
    }
    plain + &json[copied..]
}

/// Why a model's output gave no data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The cause, as a code to match on.
    pub reason: Reason,
    /// The cause, in words. `Display` writes this.
    pub message: String,
    /// For [`Reason::SchemaMismatch`]: each value that does not fit.
    pub field_errors: Vec<FieldError>,
    /// Where the fault is, as a byte offset into the input.
    pub position: Option<usize>,
    /// The JSON that was refused, if any could be read.
    pub json: Option<String>,
    /// Whether that JSON was cut off.
    pub is_truncated: bool,
}

impl Error {
    /// A message that tells the model what to correct.
    pub fn retry_prompt(&self) -> String {
        let Self { reason, message, field_errors, is_truncated, .. } = self.clone();
        retry_prompt(&Complaint { reason: Some(reason), message, field_errors, truncated: is_truncated })
    }
}

error_from_message!(Error, message);
