//! Turns a model's output into a value that satisfies a schema, in four steps: locate, parse, fit and validate. It
//! knows nothing of its host, and never calls the user's code.

mod analysis;
mod attempts;
mod candidate;
mod echo;
mod edit;
mod failure;
mod finish;
mod fit;
mod flawless;
mod listing;
mod locate;
mod loss;
mod lost_closer;
mod options;
mod outcome;
mod phrases;
mod prompt;
mod revival;
mod run;
mod second_pass;
mod select;
mod stream;
mod surround;
mod task;
mod unused;

pub use analysis::{Analysis, Issue, analyze};
pub use candidate::Summary;
pub use edit::{Cause, Edit};
pub use failure::{Failure, Reason};
pub use finish::{Finish, Interruption};
pub use flawless::needs_no_repair;
pub use options::{DEFAULT_MAX_INPUT_BYTES, Handover, Lenient, Options, Output, Strategy, TimeZone, Truncation};
pub use outcome::{MAX_LISTED_EDITS, Outcome, Report};
pub use prompt::{Complaint, retry_prompt};
pub use revival::Revived;
pub use stream::{Action, CallSigns, Draft, Piece, Slot, Stream, ViewChange};
pub use surround::Outside;
pub use unused::Unused;

use crate::json::{Kind, Parsed, Tree, parse_strict};
use crate::schema::{Schema, ShapeId};
use candidate::{Candidate, Fitted};
pub use fit::Change;
use fit::{fit, fit_again};
use task::Task;

/// The best candidate in `input` that `schema` accepts.
pub fn repair<'a>(input: &'a str, schema: &'a Schema, options: &'a Options) -> Outcome<'a> {
    let strict = repair_after(0, None, input, schema, options);
    if strict.failure.is_none() || !options.lenient.is_on() {
        return strict;
    }
    drop(strict);
    repair_after(0, Some(&[]), input, schema, options)
}

/// The best candidate after skipping the first `refused`, which the host's own validator has rejected. With
/// `refused_paths`, the repair is lenient, and those are the paths at which that validator has found errors so far.
pub fn repair_after<'a>(
    refused: usize,
    refused_paths: Option<&[String]>,
    input: &'a str,
    schema: &'a Schema,
    options: &'a Options,
) -> Outcome<'a> {
    let mut task = Task::new(schema, options);
    if input.len() > options.max_input_bytes {
        return Outcome::too_large(schema, options);
    }
    let selected = match refused_paths {
        None => select::select(input, task),
        Some(paths) => {
            task = task.leniently();
            second_pass::lenient_candidate(input, &mut task, paths)
        }
    };
    match selected {
        Ok(mut candidates) => {
            if options.finish_reason.is_interrupted() && !is_surely_whole(input, &candidates) {
                candidates.iter_mut().for_each(Candidate::mark_interrupted);
            }
            first_accepted(refused, input, candidates, task)
        }
        Err(failure) => Outcome::unread(task, failure),
    }
}

/// Whether an interrupted reply is complete anyway, as when a grammar lets the model spend its last tokens on
/// whitespace. It must be strict JSON: a value with text after it may be a draft, and `12` may be cut from `1234`.
fn is_surely_whole(input: &str, candidates: &[Candidate]) -> bool {
    let is_whole = |tree: &Tree| tree.root().kind() != Kind::Number;
    match candidates
        .iter()
        .map(|it| &it.parsed.tree)
        .find(|tree| tree.text() == input.trim_matches([' ', '\t', '\n', '\r']))
    {
        Some(tree) => is_whole(tree),
        None => parse_strict(input).is_ok_and(|tree| is_whole(&tree)),
    }
}

/// Fits a value that was found in `input` by other means. The text around it is not reported as edits.
pub fn repair_parsed<'a>(input: &'a str, parsed: Parsed<'a>, schema: &'a Schema, options: &'a Options) -> Outcome<'a> {
    let task = Task::new(schema, options);
    let fitted = fit(&parsed.tree, task, None);
    first_accepted(0, input, vec![Candidate::new(input, parsed, fitted, Vec::new())], task)
}

fn first_accepted<'a>(refused: usize, input: &'a str, candidates: Vec<Candidate<'a>>, task: Task<'a>) -> Outcome<'a> {
    let schema = task.schema;
    let count = candidates.len();
    let mut to_pass = refused;
    let mut best_refused = None;
    for (place, mut candidate) in candidates.into_iter().enumerate() {
        if is_patched_though_valid(&candidate, schema) {
            candidate.refit(Variant::Untouched.fit(&candidate, task));
        }
        // If this candidate has lost its answer, fail rather than fall back to a worse one.
        if !candidate.fitted.lost_answers.is_empty() {
            best_refused.get_or_insert(candidate);
            break;
        }
        let mut variants = variants(&candidate, task).into_iter();
        let mut original_fit = None;
        loop {
            if let Some(Accepted { patched }) = accept(&mut candidate, schema).filter(|_| to_pass == 0) {
                return Outcome::accepted(input, task, candidate, patched, variants.len() > 0 || place + 1 < count);
            }
            to_pass = to_pass.saturating_sub(1);
            let Some(variant) = variants.next() else { break };
            original_fit.get_or_insert(std::mem::take(&mut candidate.fitted));
            candidate.refit(variant.fit(&candidate, task));
        }
        candidate.fitted = original_fit.unwrap_or(candidate.fitted);
        best_refused.get_or_insert(candidate);
    }
    mismatch(input, task, best_refused.expect("a selection is never empty"))
}

/// The validator never sees a removed key, so one that may have held the answer is added to its errors here.
fn mismatch<'a>(input: &'a str, task: Task<'a>, candidate: Candidate<'a>) -> Outcome<'a> {
    let mut field_errors = candidate.fitted.lost_answer_errors(&candidate.parsed.tree);
    let mut outcome = Outcome::mismatched(input, task, candidate);
    if !field_errors.is_empty() {
        field_errors.extend(outcome.failure.iter().flat_map(|failure| failure.field_errors.clone()));
        outcome.reject(field_errors);
    }
    outcome
}

/// Whether `input` is strict JSON that the schema accepts with no repair.
pub fn is_valid(input: &str, schema: &Schema) -> bool {
    input.len() <= DEFAULT_MAX_INPUT_BYTES && parse_strict(input).is_ok_and(|tree| schema.accepts(tree.root()))
}

/// Whether fitting patched a value that is already valid, because a shape misjudged it. Such a value should be left
/// alone, unless a misspelt optional key was renamed.
fn is_patched_though_valid(candidate: &Candidate, schema: &Schema) -> bool {
    let changes = || candidate.fitted.patches.iter().map(|patch| patch.tag.change);
    schema.validates()
        && changes().any(Change::mends_misfit)
        && schema.accepts(candidate.parsed.tree.root())
        && !changes().any(|change| change == Change::Rename)
}

struct Accepted {
    /// The candidate's JSON, where patches have changed it.
    patched: Option<String>,
}

fn accept(candidate: &mut Candidate, schema: &Schema) -> Option<Accepted> {
    if !candidate.fitted.lost_answers.is_empty() {
        return None;
    }
    if candidate.fitted.patches.is_empty() {
        return schema.accepts(candidate.parsed.tree.root()).then_some(Accepted { patched: None });
    }
    if schema.validates()
        && !candidate.parsed.tree.is_dense()
        && let Some(tree) = candidate.parsed.tree.with_scalars_replaced(&candidate.fitted.patches)
    {
        return schema.accepts(tree.root()).then(|| Accepted { patched: Some(tree.into_text().into_owned()) });
    }
    let json = candidate.json().into_owned();
    let mut is_accepted = !schema.validates();
    if !is_accepted {
        candidate.parsed.tree.meanwhile_read(&json, &mut |tree| is_accepted = schema.accepts(tree.root()));
    }
    is_accepted.then_some(Accepted { patched: Some(json) })
}

/// Another way to fit a candidate, for when the validator knows more than the shape does.
#[derive(Clone, Copy)]
enum Variant {
    Untouched,
    /// Drop the cut-off value that has this id.
    Without(u32),
    /// Write dates that were given in words in UTC, since `z.iso.datetime()` accepts no offset.
    InUtc,
}

impl Variant {
    fn fit(self, candidate: &Candidate, task: Task) -> Fitted {
        match self {
            Self::Untouched => fit(&candidate.parsed.tree, Task { shape: ShapeId::ANY, ..task }, None),
            Self::Without(id) => fit_again(candidate, task, Some(id)),
            Self::InUtc => fit_again(candidate, Task { writes_utc: true, ..task }, None),
        }
    }
}

fn variants(candidate: &Candidate, task: Task) -> Vec<Variant> {
    let changes = || candidate.fitted.patches.iter().map(|patch| patch.tag.change);
    // A rename can break a rule that the shape does not see. Valid input then stays as it is.
    let may_be_valid = task.schema.validates() && changes().any(|change| change == Change::Rename);
    let mut variants = Vec::from_iter(may_be_valid.then_some(Variant::Untouched));
    variants.extend(changes().any(|change| change == Change::LenientDate).then_some(Variant::InUtc));
    if candidate.parsed.tree.root().is_cut() && candidate.fitted.cost.fits() && task.shape != ShapeId::ANY {
        let cut_path: Vec<_> = candidate.parsed.tree.root().open_values().collect();
        let string = cut_path[1..].last().filter(|last| last.kind() == Kind::String);
        let element = cut_path
            .windows(2)
            .rfind(|pair| pair[0].kind() == Kind::Array && pair[1].is_container())
            .map(|pair| &pair[1]);
        variants.extend(string.into_iter().chain(element).map(|value| Variant::Without(value.id())));
    }
    variants
}
