//! Requests and replies are JSON text. A task's state comes with each request, and goes back changed.

use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::offsets::Utf16Offsets;
use super::{cache, read, type_error, write};
use crate::guardrails::{
    Budget, Guard, Invocation, Nudge, Response, Rules, State, StateError, Turn, TurnCall, ValidateOptions, validate,
};

#[derive(Deserialize)]
struct ValidateRequest {
    response: Response,
    options: ValidateOptions,
}

#[wasm_bindgen(js_name = validateResponse)]
pub fn validate_response(request: &str, tools: String) -> Result<String, JsValue> {
    let ValidateRequest { response, options } = read(request)?;
    let mut turn = validate(&response, &*cache::toolbox(tools)?, options);
    let source = response.reasoning.as_deref().filter(|_| turn.is_from_reasoning).unwrap_or(&response.text);
    let mut offsets = Utf16Offsets::new(source);
    for (index, call) in turn.calls.iter_mut().enumerate() {
        if let Some(native) = response.calls.get(index) {
            offsets = Utf16Offsets::new(native.arguments.as_deref().unwrap_or_default());
        }
        offsets.convert_edits(&mut call.edits);
    }
    Ok(write(&turn))
}

#[derive(Deserialize)]
struct TaskRequest {
    rules: Rules,
    /// Absent for a new task.
    #[serde(default)]
    state: State,
    operation: Operation,
    /// Operations that take calls find them here.
    turn: Turn,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Operation {
    Verify { tools: Vec<String> },
    Status {},
    Wanted {},
    Check {},
    CheckSteps {},
    CheckPrerequisites {},
    Missing {},
    TerminalReached {},
    Record {},
    RecordFailure { is_soft: bool },
    Change(Change),
}

/// An operation that has no result.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Change {
    Complete {},
    /// For a tracker, which cannot know what it will be asked.
    CompleteWithAllArguments {},
    AddRetry {},
    AddResult {
        is_success: bool,
        is_soft: bool,
    },
    Reset {
        budget: Budget,
    },
}

#[wasm_bindgen(js_name = guardTask)]
pub fn guard_task(request: &str) -> Result<String, JsValue> {
    let TaskRequest { rules, mut state, operation, turn } = read(request)?;
    let result = perform(operation, Guard { rules: &rules, state: &mut state }, turn)?;
    Ok(write(&(state, result)))
}

fn perform(operation: Operation, mut guard: Guard, mut turn: Turn) -> Result<Value, JsValue> {
    let calls: Vec<_> = turn.calls.iter().map(TurnCall::invocation).collect();
    let first = |faults: Vec<Option<Nudge>>| json!(faults.into_iter().flatten().next());
    Ok(match operation {
        Operation::Verify { tools } => {
            let tools: Vec<_> = tools.iter().map(String::as_str).collect();
            guard.rules.verify(&tools).map_err(|why| type_error(&why))?.into()
        }
        Operation::Status {} => json!({
            "faults": guard.state.faults,
            "exhausted": Vec::from_iter(Budget::ALL.into_iter().filter(|&budget| guard.exhausted(budget).is_some())),
            "completed": guard.state.completed,
            "pending": guard.pending(),
            "summaryHint": guard.state.summary_hint(),
        }),
        Operation::Wanted {} => guard.wanted(&calls).into(),
        Operation::Check {} => {
            let check = guard.check(&mut turn);
            json!({ "check": check, "ids": Vec::from_iter(turn.calls.iter().map(|call| &call.id)) })
        }
        Operation::CheckSteps {} => first(guard.check_steps(&calls)),
        Operation::CheckPrerequisites {} => first(guard.check_prerequisites(&calls)),
        Operation::Missing {} => {
            let missing =
                calls.iter().flat_map(|&call| guard.state.missing(call, guard.rules.prerequisites_of(call.tool)));
            missing.map(|missing| missing.entry.tool.as_str()).collect()
        }
        Operation::TerminalReached {} => guard.terminal_reached(&calls).into(),
        Operation::Record {} => guard.record(&calls).into(),
        Operation::RecordFailure { is_soft } => json!(guard.record_failure(is_soft)),
        Operation::Change(change) => {
            apply(change, guard, &calls);
            Value::Null
        }
    })
}

fn apply(change: Change, mut guard: Guard, calls: &[Invocation]) {
    match change {
        Change::Complete {} => calls.iter().for_each(|&call| guard.complete(call)),
        Change::CompleteWithAllArguments {} => calls.iter().for_each(|&call| guard.state.complete(call, |_| true)),
        Change::AddRetry {} => guard.state.faults.add(Budget::Retries),
        Change::AddResult { is_success, is_soft } => guard.state.faults.add_result(is_success, is_soft),
        Change::Reset { budget } => guard.state.faults.reset(budget),
    }
}

#[wasm_bindgen(js_name = restoreTask)]
pub fn restore_task(saved: &str) -> Result<String, JsValue> {
    State::restore(saved).map(|state| write(&state)).map_err(|StateError(why)| type_error(&why))
}
