//! Decides whether the caller's options accept what a repair loses. Every entry point uses this one policy.

use super::candidate::Candidate;
use super::failure::LOSES_DATA;
use super::task::Task;
use super::{Cause, Change, Failure, Handover, Truncation};
use crate::json::{Kind, Risk};

/// The failure to return if the options refuse `candidate`. `risk` is that of its riskiest edit.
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

/// Refuses a loss for a caller who gets only the data, and so could not see it. A cut is checked last, because the
/// option that the other error suggests (`maxRisk: "lossy"`) accepts a cut too.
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

/// Whether the edit removes an undeclared key. That is accepted, since the caller's own schema does not want the key.
fn is_undeclared_key(cause: Cause) -> bool {
    matches!(cause, Cause::Patch(Change::RemoveKey | Change::UnusedKey))
}

/// Whether only closing braces are missing, as in `{"a": "x"` when the schema declares only `a`. An open list never
/// qualifies, since it could have had another item.
fn lacks_only_braces(candidate: &Candidate) -> bool {
    candidate.parsed.ends_after_finished_value()
        && candidate.parsed.tree.root().open_values().all(|open| open.kind() == Kind::Object)
        && !candidate.fitted.cost.may_lack_keys
        && candidate.fitted.patches.iter().all(|patch| patch.tag.change != Change::DropCut)
}

/// The failure for a cut for which `is_refused` is true, in the reply itself or in JSON inside one of its strings.
fn cut(input: &str, candidate: &Candidate, task: Task, is_refused: &dyn Fn(&Candidate) -> bool) -> Option<Failure> {
    if is_refused(candidate) {
        return Some(Failure::truncated(input, input.len(), "the output is cut off before the JSON ends"));
    }
    let at = candidate.start_of_cut_string(task, is_refused)?;
    Some(Failure::truncated(input, at, "the JSON inside this string is cut off before it ends"))
}
