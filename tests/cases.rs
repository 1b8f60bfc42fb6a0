//! Every labelled case in `tests/cases`, or in the folder that `LLMEND_CASES` names.

use llmend::repair::{Options, repair};
use llmend::rescue::{Call, RescueOptions, Tool, Toolbox, rescue};
use llmend::schema::Schema;
use serde_json::{Value, json};

fn complaint(case: &Value) -> Option<String> {
    if case.get("calls").is_some() { rescue_complaint(case) } else { repair_complaint(case) }
}

fn rescue_complaint(case: &Value) -> Option<String> {
    let tool = |tool: &Value| {
        let parameters = Schema::new(&tool["parameters"].to_string()).unwrap();
        Tool::new(tool["name"].as_str().unwrap().to_owned(), Some(parameters.into()))
    };
    let tools = Toolbox(case["tools"].as_array().unwrap().iter().map(tool).collect());
    let finish_reason = case["finishReason"].as_str().map(str::to_owned).into();
    let rescue = rescue(case["text"].as_str().unwrap(), &tools, &RescueOptions { finish_reason, ..Default::default() });
    let as_labelled =
        |call: &&Call| json!({ "name": call.tool, "arguments": serde_json::from_str::<Value>(&call.args).unwrap() });
    let found: Value = rescue.calls().iter().map(as_labelled).collect();
    let reasons: Vec<_> = rescue.attempts.iter().filter_map(|attempt| Some(&attempt.as_ref().err()?.message)).collect();
    (!jsonschema::json::cmp::equal(&found, &case["calls"])).then(|| format!("found {found} {reasons:?}"))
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

#[test]
fn every_case_gets_its_label() {
    let folder = std::env::var("LLMEND_CASES")
        .unwrap_or_else(|_| concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases").to_owned());
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let text: String = files
        .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let complaints: Vec<_> = cases
        .iter()
        .filter_map(|case| {
            Some(format!("{} {}\n  {}", case["id"], case.get("text").unwrap_or(&case["input"]), complaint(case)?))
        })
        .collect();
    assert!(!cases.is_empty());
    assert!(complaints.is_empty(), "{} of {} cases:\n{}", complaints.len(), cases.len(), complaints.join("\n"));
}
