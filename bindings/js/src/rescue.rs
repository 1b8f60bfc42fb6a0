use llmend::internals::repair::{Edit, Revived};
use llmend::internals::rescue::{self, Attempt, Refusal, RescueOptions, Verdicts};
use llmend::internals::schema::FieldError;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::compiled::toolbox;
use super::offsets::Utf16Offsets;
use super::{decode, is_default, read_optional, to_js};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "RescueRequest"))]
struct Request {
    options: RescueOptions,
    verdicts: Verdicts,
    list_edits: bool,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
enum AttemptOutcome {
    Call {
        tool: String,
        args: String,
        #[serde(default, skip_serializing_if = "is_default")]
        revived: Vec<Revived>,
        #[serde(default, skip_serializing_if = "is_default")]
        #[cfg_attr(test, ts(optional))]
        id: Option<String>,
        dialect: &'static str,
        #[serde(default, skip_serializing_if = "is_default")]
        is_edited: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_misfit: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        edits: Vec<Edit>,
    },
    Rejection {
        #[serde(default, skip_serializing_if = "is_default")]
        #[cfg_attr(test, ts(optional))]
        tool: Option<String>,
        reason: Refusal,
        message: String,
        #[serde(default, skip_serializing_if = "is_default")]
        field_errors: Vec<FieldError>,
        start: usize,
        end: usize,
    },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
struct RescueOutcome {
    attempts: Vec<AttemptOutcome>,
    content: String,
    #[serde(skip_serializing_if = "is_default")]
    reasoning: Option<String>,
}

#[wasm_bindgen(js_name = rescue, unchecked_return_type = "Types.RescueOutcome")]
pub fn rescue_calls(text: Vec<u8>, tools: Vec<u8>, request: Option<String>) -> Result<JsValue, JsValue> {
    let (text, tools) = (&decode(text), decode(tools));
    let Request { mut options, verdicts, list_edits } = read_optional(request)?;
    options.omit_edits = !list_edits;
    let found = rescue::rescue(text, &*toolbox(tools)?, &options);
    let mut offsets =
        Utf16Offsets::new(options.reasoning.as_deref().filter(|_| found.is_from_reasoning_field).unwrap_or(text));
    let convert = |attempt: Attempt| match attempt {
        Ok(rescue::Call { tool, args, revived, id, dialect, is_edited, is_misfit, mut edits, .. }) => {
            offsets.convert_edits(&mut edits);
            AttemptOutcome::Call { tool, args, revived, id, dialect, is_edited, is_misfit, edits }
        }
        Err(rescue::Rejection { tool, reason, message, field_errors, mut span, .. }) => {
            offsets.convert(&mut span.start);
            offsets.convert(&mut span.end);
            AttemptOutcome::Rejection { tool, reason, message, field_errors, start: span.start, end: span.end }
        }
    };
    let attempts = verdicts.apply(found.attempts).into_iter().map(convert).collect();
    to_js(&RescueOutcome { attempts, content: found.content, reasoning: found.reasoning })
}
