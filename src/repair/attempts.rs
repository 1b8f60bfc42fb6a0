//! How a later value in a reply relates to an earlier one: it may correct it, or only talk about it.

use crate::json::{Fix, Kind, Parsed, Value, leading_key};
use crate::text::remarks;

/// How many of an object's keys are compared, which keeps each comparison short.
const KEYS_COMPARED: usize = 32;

pub fn lacks_opener(parsed: &Parsed) -> bool {
    parsed.fixes.first().is_some_and(|fix| fix.tag == Fix::MissingOpener && fix.span().start == parsed.span.start)
}

/// Whether the unparsable text `later` seems to be a new version of `earlier`: both are lists, or they share a key.
pub fn is_written_again(earlier: &Parsed, later: &str) -> bool {
    let root = earlier.tree.root();
    if root.kind() != Kind::Object {
        return root.kind() == Kind::Array && later.starts_with('[');
    }
    let first_key = later.strip_prefix('{').and_then(|members| leading_key(members.trim_start()));
    first_key.is_some_and(|first| {
        keys(root)
            .any(|key| key.text() == first.trim_matches(['"', '\'']) || later.contains(&format!("{}:", key.json())))
    })
}

fn keys(object: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    object.written_members().take(KEYS_COMPARED).map(|member| member.key)
}

/// Whether the two values are of the same kind and, if they are objects, share a key.
fn is_alike(earlier: &Parsed, later: &Parsed) -> bool {
    let (old, new) = (earlier.tree.root(), later.tree.root());
    let is_shared = |key: Value| keys(old).any(|own| own.json() == key.json());
    old.kind() == new.kind() && (new.kind() != Kind::Object || keys(new).any(is_shared))
}

/// Whether `later`, which is inside a sentence, is only part of a remark about the answer and not a new answer.
///
/// ```example
/// {"name": "Ann", "age": 3}
/// Here {"age": 3} is in years, and I left out ['nickname'].
/// => {"name": "Ann", "age": 3}
/// {"total": 40}
/// Rechecking gives {"total": 44} as the result.
/// => {"total": 44}
/// ```
pub fn only_remarks_on(input: &str, earlier: &Parsed, later: &Parsed) -> bool {
    let between = &input[earlier.span.end..later.span.start];
    let is_set_aside = || remarks::distances(between) || remarks::is_alternative(between, &input[later.span.end..]);
    let may_replace = || is_whole_again(input, earlier, later) && !is_set_aside();
    !is_alike(earlier, later) || !(remarks::corrects(between) || may_replace())
}

/// Whether `later` resembles `earlier`, and the text between them announces a correction.
///
/// ```example
/// {"name": "Bob"} Corrected: {"name": ""}
/// => {"name": ""}
/// ```
pub fn corrects(input: &str, earlier: &Parsed, later: &Parsed) -> bool {
    is_alike(earlier, later) && remarks::corrects(&input[earlier.span.end..later.span.start])
}

/// Whether `later` is an object with at least as many keys as `earlier`, and at least one in common.
///
/// ```example
/// schema: {"properties": {"n": {"type": "integer"}}}
/// {"n": 6}
/// Moment, das stimmt nicht:
/// {"n": 7.5}
/// => refused
/// ```
pub fn is_whole_again(_: &str, earlier: &Parsed, later: &Parsed) -> bool {
    let (old, new) = (earlier.tree.root(), later.tree.root());
    new.kind() == Kind::Object && new.len() >= old.len() && is_alike(earlier, later)
}

/// Whether `later` may be a new attempt that was cut off before its first value.
///
/// ```example
/// schema: {"required": ["total"]}
/// {"total": 40} Fixed: {"tot
/// => refused
/// {"total": 40} A block opens with {
/// => {"total": 40}
/// ```
pub fn is_cut_restart(input: &str, earlier: &Parsed, later: &Parsed) -> bool {
    let root = later.tree.root();
    let is_begun = input[later.span.clone()].contains('"') || input[..later.span.start].ends_with('\n');
    root.is_cut() && root.is_empty() && root.kind() == earlier.tree.root().kind() && is_begun
}
