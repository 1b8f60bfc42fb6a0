use std::borrow::Cow;

use llmend::internals::json::{Risk, parse_strict};
use llmend::internals::repair::{self, Failure, Handover, Options, Outcome, Report, Revived, Unused};
use llmend::internals::schema::{FieldError, Objection};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::offsets::Utf16Offsets;
use super::{compiled, decode, is_default, read, read_optional, to_js, type_error};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "RepairRequest", optional_fields))]
struct Request {
    options: Options,
    /// Whether the input is over the size limit, and so was not sent.
    too_large: bool,
    /// How many candidates the host's validator has turned down.
    refused: usize,
    /// Asks for the lenient pass. The paths are where the host's validator has refused a lenient value so far.
    refused_paths: Option<Vec<String>>,
    /// The errors that the host's validator found in the candidate.
    rejection: Option<Vec<FieldError>>,
    /// What the host's validator drops from the candidate.
    unused: Unused,
    report: bool,
}

impl Request {
    /// Whether this is a first request: one with no verdict from the host's validator, and not for a report.
    fn is_first(&self) -> bool {
        self.refused == 0
            && self.refused_paths.is_none()
            && self.rejection.is_none()
            && self.unused.is_empty()
            && !self.report
    }
}

/// Fields with default values are left out, since each field costs a call into JavaScript.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
struct RepairOutcome<'a> {
    /// Whether the input needed no edit. `json` is then not sent back.
    #[serde(default, skip_serializing_if = "is_default")]
    unchanged: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    json: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "is_default")]
    revived: Vec<Revived>,
    #[serde(default, skip_serializing_if = "is_default")]
    truncated: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    risk: Risk,
    #[serde(default, skip_serializing_if = "is_default")]
    edit_count: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    has_runner_up: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    misfit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
    #[serde(default, skip_serializing_if = "is_default")]
    field_errors: Vec<FieldError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Report>,
}

impl RepairOutcome<'_> {
    /// Whether the JSON and the edit count describe the whole outcome, so that the short form can be returned.
    fn is_safe_success(&self) -> bool {
        let is_flagged = self.truncated || self.has_runner_up || self.misfit;
        self.risk == Risk::Safe && self.failure.is_none() && self.revived.is_empty() && !is_flagged
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Array, js_name = of)]
    fn pair(json: &str, edit_count: usize) -> JsValue;
}

/// Repairs `input`. `schema` is a number from `numberSchema`, and `is_guide` is as it was given there. `is_bare` means
/// that the user gets only the data. It is separate so that a call with no options needs no `request`.
///
/// The two commonest outcomes have short forms: `undefined` for flawless input, and a pair for a safe repair.
#[wasm_bindgen(unchecked_return_type = "Partial<Types.RepairOutcome> | [json: string, editCount: number] | undefined")]
pub fn repair(
    input: Vec<u8>,
    schema: Option<usize>,
    is_guide: bool,
    is_bare: bool,
    request: Option<String>,
) -> Result<JsValue, JsValue> {
    let (input, schema) = (&decode(input), compiled::numbered(schema)?);
    let mut request: Request = read_optional(request)?;
    request.options.handover = if is_bare { Handover::BareData } else { Handover::Result };
    if request.is_first() && repair::needs_no_repair(input, &schema, &request.options) {
        return Ok(JsValue::UNDEFINED);
    }
    let mut outcome = match request.too_large {
        true => Outcome::too_large(&schema, &request.options),
        false if !is_guide => repair::repair(input, &schema, &request.options),
        false => {
            repair::repair_after(request.refused, request.refused_paths.as_deref(), input, &schema, &request.options)
                .with_unused(input, &request.unused)
        }
    };
    if let Some(field_errors) = request.rejection {
        outcome.reject(field_errors);
    }

    let mut offsets = Utf16Offsets::new(input);
    let mut failure = outcome.failure.take_if(|_| !request.report);
    let field_errors = failure.as_mut().map(|failure| std::mem::take(&mut failure.field_errors)).unwrap_or_default();
    if let Some(position) = failure.as_mut().and_then(|failure| failure.position.as_mut()) {
        offsets.convert(position);
    }
    let mut report = request.report.then(|| outcome.report());
    report.iter_mut().for_each(|report| offsets.convert_edits(&mut report.edits));
    let unchanged = outcome.has_value() && outcome.summary.edit_count == 0;
    let answer = RepairOutcome {
        unchanged,
        json: if unchanged || request.report { None } else { outcome.json() },
        revived: if request.report { Vec::new() } else { outcome.revived() },
        truncated: outcome.is_truncated(),
        risk: outcome.summary.risk,
        edit_count: outcome.summary.edit_count,
        has_runner_up: outcome.has_runner_up,
        misfit: is_guide && outcome.is_misfit(),
        failure,
        field_errors,
        report,
    };
    match answer.json.as_deref().filter(|_| answer.is_safe_success()) {
        Some(json) => Ok(pair(json, answer.edit_count)),
        None => to_js(&answer),
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
struct Objections(Vec<Objection>);

/// Turns the host validator's objections to `json` into field errors, using that validator's `guide`.
#[wasm_bindgen(unchecked_return_type = "Types.FieldError[]")]
pub fn explain(json: &str, guide: String, objections: &str) -> Result<JsValue, JsValue> {
    let Objections(objections) = read(objections)?;
    let tree = parse_strict(json).map_err(|error| type_error(&error.problem.to_string()))?;
    to_js(&compiled::schema(Some(guide), true)?.explain(tree.root(), objections))
}

#[wasm_bindgen(js_name = isValid)]
pub fn is_valid(input: &str, schema: Option<String>) -> Result<bool, JsValue> {
    let schema = compiled::schema(schema, false)?;
    Ok(repair::is_valid(input, &schema))
}

#[wasm_bindgen(unchecked_return_type = "Types.Analysis")]
pub fn analyze(input: &str) -> Result<JsValue, JsValue> {
    let mut analysis = repair::analyze(input);
    let mut offsets = Utf16Offsets::new(input);
    for issue in &mut analysis.issues {
        offsets.convert(&mut issue.start);
        offsets.convert(&mut issue.end);
    }
    to_js(&analysis)
}

#[wasm_bindgen(js_name = retryPrompt)]
pub fn retry_prompt(complaint: &str) -> Result<String, JsValue> {
    Ok(repair::retry_prompt(&read(complaint)?))
}
