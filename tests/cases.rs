//! Every labelled case in `tests/cases`, or in the folder that `LLMEND_CASES` names.

#[path = "support/cases.rs"]
mod cases;

use llmend::internals::repair::{Options, repair};
use llmend::internals::rescue::{Call, RescueOptions, Tool, Toolbox, rescue};
use llmend::internals::schema::Schema;
use serde_json::{Value, json};

fn rescue_complaint(case: &Value) -> Option<String> {
    let tool = |tool: &Value| {
        let parameters = Schema::new(&tool["parameters"].to_string()).unwrap();
        Tool::new(tool["name"].as_str().unwrap().to_owned(), Some(parameters.into()))
    };
    let tools = Toolbox::of(case["tools"].as_array().unwrap().iter().map(tool).collect());
    let finish_reason = case["finishReason"].as_str().map(str::to_owned).into();
    let rescue = rescue(case["text"].as_str().unwrap(), &tools, &RescueOptions { finish_reason, ..Default::default() });
    let as_labelled =
        |call: &&Call| json!({ "name": call.tool, "arguments": serde_json::from_str::<Value>(&call.args).unwrap() });
    let found: Value = rescue.calls().iter().map(as_labelled).collect();
    let reasons: Vec<_> = rescue.attempts.iter().filter_map(|attempt| Some(&attempt.as_ref().err()?.message)).collect();
    let outcome = if reasons.is_empty() { "prose" } else { "refusal" };
    let outcome_is_right = case.get("outcome").is_none_or(|label| label == outcome);
    let is_right = jsonschema::json::cmp::equal(&found, &case["calls"]) && outcome_is_right;
    (!is_right).then(|| format!("found {found} {reasons:?}"))
}

fn repair_complaint(case: &Value) -> Option<String> {
    let input = case["input"].as_str().unwrap();
    let schema = case.get("schema").map_or_else(Schema::any, |schema| Schema::new(&schema.to_string()).unwrap());
    let options = Options::default();
    let outcome = repair(input, &schema, &options);
    if let Some(failure) = &outcome.failure {
        return (case["fail"] != true).then(|| format!("missed: {}", failure.message));
    }
    let json = outcome.json().unwrap();
    let is_right = case
        .get("value")
        .is_some_and(|value| jsonschema::json::cmp::equal(&serde_json::from_str(&json).unwrap(), value));
    // Recorded output carries a finish reason instead of a label for the cut.
    let cut_is_right = case.get("finishReason").is_some() || outcome.is_truncated() == (case["truncated"] == true);
    (!is_right || !cut_is_right).then(|| format!("wrong: {json} (truncated: {})", outcome.is_truncated()))
}

/// Without `full`, a schema is refused if it has a keyword that the basic validator cannot check.
fn has_usable_schemas(case: &Value) -> bool {
    let parameters = case["tools"].as_array().into_iter().flatten().map(|tool| &tool["parameters"]);
    cfg!(feature = "full") || parameters.chain(case.get("schema")).all(|it| Schema::new(&it.to_string()).is_ok())
}

#[test]
fn every_case_gets_its_label() {
    let (mut repairs, mut rescues) = (cases::repair_cases(), cases::rescue_cases());
    let total = repairs.len() + rescues.len();
    repairs.retain(has_usable_schemas);
    rescues.retain(has_usable_schemas);
    let complaints: Vec<_> = (repairs.iter().map(|case| (case, &case["input"], repair_complaint(case))))
        .chain(rescues.iter().map(|case| (case, &case["text"], rescue_complaint(case))))
        .filter_map(|(case, text, complaint)| Some(format!("{} {text}\n  {}", case["id"], complaint?)))
        .collect();
    let count = repairs.len() + rescues.len();
    assert!(count > total * 9 / 10, "only {count} of {total} cases could be run");
    assert!(complaints.is_empty(), "{} of {count} cases:\n{}", complaints.len(), complaints.join("\n"));
}
