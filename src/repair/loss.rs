//! Whether the caller accepts what a repair loses. Every entry point is held to this one policy.

use super::candidate::Candidate;
use super::failure::LOSES_DATA;
use super::task::Task;
use super::{Cause, Change, Failure, Handover, Truncation};
use crate::json::{Kind, Risk};

/// Why the task's options refuse `candidate`, whose riskiest edit has `risk`.
pub fn refusal(input: &str, candidate: &Candidate, risk: Risk, task: Task) -> Option<Failure> {
    let options = task.options;
    if options.truncation == Some(Truncation::Refuse)
        && let Some(failure) = cut(input, candidate, task, &|part| part.is_truncated())
    {
        return Some(failure);
    }
    match options.max_risk {
        Some(max_risk) if risk > max_risk => {
            let edit = candidate.edits(task, 1, &|_, _, risk| risk > max_risk).pop()?;
            let why = format!("this needs a {} edit, and maxRisk is \"{}\"", edit.risk.name(), max_risk.name());
            Some(Failure::too_risky(input, &edit, &why))
        }
        None if risk == Risk::Lossy && options.handover == Handover::BareData => unseen_loss(input, candidate, task),
        _ => None,
    }
}

/// A caller who gets only the data could not see a loss. A cut is named last, because the option that accepts any
/// other loss accepts the cut too.
fn unseen_loss(input: &str, candidate: &Candidate, task: Task) -> Option<Failure> {
    let options = task.options;
    if let Some(edit) = candidate.first_loss_apart_from_cuts(task, &|cause| !is_undeclared_key(cause)) {
        let why = format!("{LOSES_DATA}. To accept that, pass maxRisk: \"lossy\"");
        return Some(Failure::too_risky(input, &edit, &why));
    }
    if options.truncation == Some(Truncation::Recover) {
        return None;
    }
    let may_lack_data =
        |part: &Candidate| part.is_truncated() && (options.finish_reason.is_interrupted() || !lacks_only_braces(part));
    Some(cut(input, candidate, task, &may_lack_data)?.with_hint("To accept what arrived, pass truncation: \"recover\""))
}

/// The caller's own schema says that such a key is not wanted.
fn is_undeclared_key(cause: Cause) -> bool {
    matches!(cause, Cause::Patch(Change::RemoveKey | Change::UnusedKey))
}

/// `{"a": "x"` is whole if the schema declares only `a`. An open list could always have had another item.
fn lacks_only_braces(candidate: &Candidate) -> bool {
    candidate.parsed.ends_after_finished_value()
        && candidate.parsed.tree.root().open_values().all(|open| open.kind() == Kind::Object)
        && !candidate.fitted.cost.may_lack_keys
        && candidate.fitted.patches.iter().all(|patch| patch.tag.change != Change::DropCut)
}

/// The failure for a cut that `is_refused`, in the reply itself or in JSON inside one of its strings.
fn cut(input: &str, candidate: &Candidate, task: Task, is_refused: &dyn Fn(&Candidate) -> bool) -> Option<Failure> {
    if is_refused(candidate) {
        return Some(Failure::truncated(input, input.len(), "the output is cut off before the JSON ends"));
    }
    let at = candidate.start_of_cut_string(task, is_refused)?;
    Some(Failure::truncated(input, at, "the JSON inside this string is cut off before it ends"))
}
