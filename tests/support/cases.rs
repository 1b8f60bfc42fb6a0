//! The labelled cases. `tests/cases/README.md` describes their fields.

use std::path::Path;

use serde_json::Value;

pub fn repair_cases() -> Vec<Value> {
    cases_with("input")
}

pub fn rescue_cases() -> Vec<Value> {
    cases_with("calls")
}

/// Reads `tests/cases`, or the folder that `LLMEND_CASES` names.
fn cases_with(field: &str) -> Vec<Value> {
    let folder = std::env::var("LLMEND_CASES")
        .unwrap_or_else(|_| concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases").to_owned());
    read(folder.as_ref()).into_iter().filter(|case| case.get(field).is_some()).collect()
}

fn read(path: &Path) -> Vec<Value> {
    if path.is_dir() {
        path.read_dir().unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|end| end == "jsonl") {
        std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    } else {
        Vec::new()
    }
}
