//! How a later value in a reply stands to an earlier one: it may correct it, or only talk about it.

use super::fit::Cost;
use super::locate::remarks;
use crate::json::{Fix, Kind, Parsed, Value, leading_key};

/// How many of an object's keys are compared, which keeps each comparison short.
const KEYS_COMPARED: usize = 32;

pub fn lacks_opener(parsed: &Parsed) -> bool {
    parsed.fixes.first().is_some_and(|fix| fix.tag == Fix::MissingOpener && fix.span().start == parsed.span.start)
}

/// Whether `later`, which cannot be read, is of the same sort as `earlier`.
pub fn is_written_again(earlier: &Parsed, later: &str) -> bool {
    let root = earlier.tree.root();
    if root.kind() != Kind::Object {
        return root.kind() == Kind::Array && later.starts_with('[');
    }
    let first_key = later.strip_prefix('{').and_then(|members| leading_key(members.trim_start()));
    let opens_alike = first_key.is_some_and(|key| keys(root).any(|own| own.text() == key.trim_matches(['"', '\''])));
    opens_alike || (later.starts_with('{') && keys(root).any(|key| later.contains(key.json())))
}

fn keys(object: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    object.written_members().take(KEYS_COMPARED).map(|member| member.key)
}

fn shares_a_key(earlier: Value, later: Value) -> bool {
    keys(later).any(|key| keys(earlier).any(|own| own.json() == key.json()))
}

/// Whether `later`, which stands in a sentence, is part of what the model says about its answer, and no new answer.
///
/// ```example
/// {"name": "Ann", "age": 3}
/// Here {"age": 3} is in years, and I left out ['nickname'].
/// => {"name": "Ann", "age": 3}
/// {"total": 40}
/// Wait, it should be {"total": 44} because of the fee.
/// => {"total": 44}
/// ```
pub fn only_remarks_on(input: &str, earlier: &Parsed, later: &Parsed) -> bool {
    let (old, new) = (earlier.tree.root(), later.tree.root());
    if old.kind() != new.kind() || (new.kind() == Kind::Object && !shares_a_key(old, new)) {
        return true;
    }
    let is_whole_object = new.kind() == Kind::Object && new.len() >= old.len();
    let is_explained = remarks::sentence_goes_on(&input[later.span.end..]);
    let between = &input[earlier.span.end..later.span.start];
    !remarks::corrects(between) && (is_explained || !is_whole_object || remarks::supposes(between))
}

/// Whether `earlier` is void even if `later` does not fit: that was cut off, or was announced as a correction.
///
/// ```example
/// schema: {"properties": {"total": {"type": "integer"}}, "required": ["total"]}
/// {"total": 40} Sorry, corrected: {"total": "about 44"}
/// => refused
/// schema: {"properties": {"a": {}, "b": {}}, "required": ["a", "b"]}
/// {"a": 1, "b": 2} Or rather: {"a": 3, "b
/// => refused
/// ```
pub fn replaces(input: &str, earlier: &Parsed, later: &Parsed, cost: Cost) -> bool {
    let (old, new) = (earlier.tree.root(), later.tree.root());
    let is_whole = old.kind() == new.kind() && (new.kind() != Kind::Object || new.len() >= old.len());
    new.is_cut() || (!cost.fits() && is_whole && remarks::corrects(&input[earlier.span.end..later.span.start]))
}
