use std::ops::Range;

use llmend::internals::repair::{Edit, Revived};
use llmend::internals::rescue::{self, Attempt, MentionReason, Refusal, RescueOptions, Verdicts};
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
    list_mentions: bool,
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
        start: usize,
        end: usize,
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
#[cfg_attr(test, derive(ts_rs::TS))]
struct MentionOutcome {
    tool: String,
    reason: MentionReason,
    message: &'static str,
    start: usize,
    end: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
struct RescueOutcome {
    attempts: Vec<AttemptOutcome>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    mentions: Vec<MentionOutcome>,
    content: String,
    #[serde(skip_serializing_if = "is_default")]
    reasoning: Option<String>,
}

#[wasm_bindgen(js_name = rescue, unchecked_return_type = "Types.RescueOutcome")]
pub fn rescue_calls(text: Vec<u8>, tools: Vec<u8>, request: Option<String>) -> Result<JsValue, JsValue> {
    let (text, tools) = (&decode(text), decode(tools));
    let Request { mut options, verdicts, list_edits, list_mentions } = read_optional(request)?;
    (options.omit_edits, options.lists_mentions) = (!list_edits, list_mentions);
    let found = rescue::rescue(text, &*toolbox(tools)?, &options);
    let mut offsets =
        Utf16Offsets::new(options.reasoning.as_deref().filter(|_| found.is_from_reasoning_field).unwrap_or(text));
    let convert = |attempt: Attempt| match attempt {
        Ok(rescue::Call { tool, args, revived, id, dialect, is_edited, is_misfit, mut edits, span, .. }) => {
            offsets.convert_edits(&mut edits);
            let Range { start, end } = offsets.converted(span);
            AttemptOutcome::Call { tool, args, revived, id, dialect, is_edited, is_misfit, edits, start, end }
        }
        Err(rescue::Rejection { tool, reason, message, field_errors, span, .. }) => {
            let Range { start, end } = offsets.converted(span);
            AttemptOutcome::Rejection { tool, reason, message, field_errors, start, end }
        }
    };
    let attempts = verdicts.apply(found.attempts).into_iter().map(convert).collect();
    // Mentions are always in the text, even when the attempts are in the reasoning field.
    let mut offsets = Utf16Offsets::new(text);
    let mentions = Vec::from_iter(found.mentions.into_iter().map(|rescue::Mention { tool, reason, span, .. }| {
        let Range { start, end } = offsets.converted(span);
        MentionOutcome { tool, reason, message: reason.message(), start, end }
    }));
    to_js(&RescueOutcome { attempts, mentions, content: found.content, reasoning: found.reasoning })
}
