//! Guardrails for JavaScript, with requests and results as JSON text. Rust keeps no task: its state comes with each
//! request, and the new state is returned.

use llmend::internals::guardrails::{Budget, Counts, Failed, Guard, Invocation, Nudge, Rules, State};
use llmend::internals::json::ToJson;
use llmend::internals::reply::{self, Demand, Policy, Reading, Reply, Terms};
use llmend::internals::rescue::Verdicts;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::compiled::toolbox;
use super::offsets::Utf16Offsets;
use super::{read, type_error, write};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReadRequest {
    pub reply: Reply,
    pub terms: Terms,
    pub policy: Policy,
    pub takes_answer: bool,
}

/// Reads a reply. Returns its reading, and the nudge for its fault if it has one.
#[wasm_bindgen(js_name = readReply)]
pub fn read_reply(request: &str, tools: String) -> Result<String, JsValue> {
    let ReadRequest { reply, terms, policy, takes_answer } = read(request)?;
    let mut reading = reply::read(&reply, &Demand::for_turn(toolbox(tools)?, terms, takes_answer), &policy);
    let mut in_text = Utf16Offsets::new(reading.rescued_from(&reply));
    for (index, call) in reading.calls.iter_mut().enumerate() {
        match reply.calls.get(index).filter(|_| !call.is_rescued) {
            Some(native) => Utf16Offsets::new(&native.arguments).convert_edits(&mut call.edits),
            None => in_text.convert_edits(&mut call.edits),
        }
    }
    Ok(write(&(&reading, Nudge::of(&reading))))
}

/// Applies the host validators' verdicts to a reading's calls. Returns the same pair as `readReply`.
#[wasm_bindgen(js_name = applyVerdicts)]
pub fn apply_verdicts(request: &str) -> Result<String, JsValue> {
    let VerdictRequest { mut reading, verdicts } = read(request)?;
    reading.apply(verdicts);
    Ok(write(&(&reading, Nudge::of(&reading))))
}

#[derive(Deserialize)]
struct VerdictRequest {
    reading: Reading,
    verdicts: Verdicts,
}

#[derive(Deserialize)]
struct TaskRequest {
    rules: Rules,
    /// Absent for a new task.
    #[serde(default)]
    state: State,
    operation: Operation,
    /// Holds the calls, for the operations that need any.
    reading: Reading,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
enum Operation {
    Status {},
    Wanted {},
    Check {},
    CheckSteps {},
    CheckPrerequisites {},
    Missing {},
    TerminalReached {},
    Record { results: Vec<Option<String>> },
    RecordFailure { is_soft: bool, error: Option<String> },
    Change(Change),
}

/// An operation that has no result.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
enum Change {
    Complete {},
    /// For `StepTracker`, which learns the prerequisites only later, and so must remember every argument.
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
struct Status<'a> {
    faults: &'a Counts,
    exhausted: Vec<Budget>,
    completed: &'a [String],
    pending: Vec<&'a str>,
    summary_hint: String,
    takes_answer: bool,
}

/// Checks the rules against the tools, and returns the value for the rules' `tools` field.
#[wasm_bindgen(js_name = outlineTools)]
pub fn outline_tools(rules: &str, tools: String) -> Result<String, JsValue> {
    let (rules, tools): (Rules, _) = (read(rules)?, toolbox(tools)?);
    rules.verify(&tools.names()).map_err(|why| type_error(&why))?;
    Ok(write(&rules.outline(&tools)))
}

#[wasm_bindgen(js_name = guardTask)]
pub fn guard_task(request: &str) -> Result<String, JsValue> {
    let TaskRequest { rules, mut state, operation, reading } = read(request)?;
    let result = perform(operation, Guard { rules: &rules, state: &mut state }, reading);
    Ok(format!("[{},{result}]", write(&state)))
}

/// Returns JSON.
fn perform(operation: Operation, mut guard: Guard, mut reading: Reading) -> String {
    let calls: Vec<_> = reading.calls.iter().map(Invocation::of).collect();
    let first = |faults: Vec<Option<Nudge>>| write(&faults.into_iter().flatten().next());
    match operation {
        Operation::Status {} => {
            let exhausted = Vec::from_iter(Budget::ALL.into_iter().filter(|&budget| guard.exhausted(budget).is_some()));
            let State { faults, completed, .. } = &*guard.state;
            let (pending, summary_hint) = (guard.pending(), guard.state.summary_hint());
            write(&Status { faults, exhausted, completed, pending, summary_hint, takes_answer: guard.takes_answer() })
        }
        Operation::Wanted {} => guard.wanted(&calls).to_json(),
        Operation::Check {} => {
            let check = guard.check(&mut reading);
            write(&(check, Vec::from_iter(reading.calls.iter().map(|call| &call.id))))
        }
        Operation::CheckSteps {} => first(guard.check_steps(&calls)),
        Operation::CheckPrerequisites {} => first(guard.check_prerequisites(&calls)),
        Operation::Missing {} => {
            let missing =
                calls.iter().flat_map(|&call| guard.state.missing(call, guard.rules.prerequisites_of(call.tool)));
            Vec::from_iter(missing.map(|missing| missing.entry.tool.as_str())).to_json()
        }
        Operation::TerminalReached {} => guard.terminal_reached(&calls).to_json(),
        Operation::Record { results } => {
            guard.record(&calls, &Vec::from_iter(results.iter().map(Option::as_deref))).to_json()
        }
        Operation::RecordFailure { is_soft, error } => {
            let failed = calls.first().zip(error.as_deref()).map(|(&call, error)| Failed { call, error });
            write(&guard.record_failure(is_soft, failed))
        }
        Operation::Change(change) => {
            apply(change, guard, &calls);
            write(&())
        }
    }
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
    State::restore(saved).map(|state| write(&state)).map_err(|why| type_error(&why))
}
