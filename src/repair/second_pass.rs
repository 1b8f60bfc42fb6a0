//! The lenient repair. It runs only after the strict one has failed, so the option `lenient` cannot change a value that
//! passes without it.

use std::collections::HashSet;

use super::candidate::Candidate;
use super::fit::fit_again;
use super::select::select;
use super::task::Task;
use super::{Failure, Outside};
use crate::json::{Fix, Kind, Paths, parse_strict};

/// Returns only the best candidate, so that an earlier draft cannot replace it. It also updates `task` to match.
///
/// `refused_paths` are where the host's validator has rejected that candidate. Only that validator knows, for example,
/// that `"N/A"` is not an email address.
pub fn lenient_candidate<'a>(
    input: &'a str,
    task: &mut Task,
    refused_paths: &[String],
) -> Result<Vec<Candidate<'a>>, Failure> {
    let mut candidates = select(input, *task)?;
    candidates.truncate(1);
    let best = &mut candidates[0];
    if task.fills_keys && may_be_a_part(input, best) {
        task.fills_keys = false;
        best.refit(fit_again(best, *task, None));
    }
    if !refused_paths.is_empty() {
        best.refused_strings = strings_at(refused_paths, best);
        best.refit(fit_again(best, *task, None));
    }
    Ok(candidates)
}

/// Whether the candidate may be only part of the answer, in which case missing keys must not be filled with null. They
/// may be in another value or behind an ellipsis, or a sentence may be quoting just a fragment. Beside prose, `{}` is
/// more likely a refusal than an answer.
///
/// ```example
/// lenient: nulls
/// schema: {"properties": {"a": {"type": ["number", "null"]}, "b": {"type": ["number", "null"]}}, "required": ["a", "b"]}
/// {"a": 1}
/// {"b": 2}
/// => refused
/// lenient: nulls
/// schema: {"properties": {"a": {"type": ["number", "null"]}, "b": {"type": ["number", "null"]}}, "required": ["a", "b"]}
/// The scan is blurred, so {"a": 1} is all that I am sure of.
/// => refused
/// lenient: nulls
/// schema: {"properties": {"a": {"type": ["number", "null"]}}, "required": ["a"]}
/// I could not open the file.
/// {}
/// => refused
/// ```
fn may_be_a_part(input: &str, candidate: &Candidate) -> bool {
    let after = input[candidate.parsed.span.end..].trim_start_matches([' ', '`', ',']);
    let is_empty = candidate.parsed.tree.root().is_empty();
    let casts_doubt =
        |what| matches!(what, Outside::Rival | Outside::Data) || (is_empty && matches!(what, Outside::Prose));
    candidate.trims.iter().any(|trim| casts_doubt(trim.what))
        || candidate.parsed.has_fix(Fix::Ellipsis)
        || after.starts_with(char::is_lowercase)
}

/// The ids, in the candidate's own tree, of the strings that are at `paths` in its repaired JSON.
fn strings_at(paths: &[String], candidate: &Candidate) -> Vec<u32> {
    let json = candidate.json();
    let Ok(repaired) = parse_strict(&json) else { return Vec::new() };
    let (wanted, places) = (HashSet::<&str>::from_iter(paths.iter().map(String::as_str)), Paths::new(&repaired));
    let (mut patches, mut values) = (candidate.fitted.patches.iter().peekable(), repaired.values().peekable());
    let (mut ids, mut growth) = (Vec::new(), 0);
    for string in candidate.parsed.tree.values().filter(|value| value.kind() == Kind::String) {
        while let Some(patch) = patches.next_if(|patch| patch.span().end <= string.span().start) {
            growth += patch.growth();
        }
        if patches.peek().is_some_and(|patch| patch.span().start <= string.span().start) {
            continue;
        }
        let start = string.span().start.wrapping_add_signed(growth);
        while values.next_if(|value| value.span().start < start).is_some() {}
        ids.extend(values.peek().filter(|value| wanted.contains(&*places.shown(value.id()))).map(|_| string.id()));
    }
    ids
}
