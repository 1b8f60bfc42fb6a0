//! Tells the host which values to *revive*: to convert from JSON text to a `Date` or a bigint.

use std::borrow::Cow;

use serde::Serialize;

use super::fit::{Change, Patch, fit};
use super::task::Task;
use super::{Lenient, Options, Output, Strategy};
use crate::json::{Paths, Splices, Step, Tree};
use crate::schema::{FieldError, Objection, Revival, Rule};

const MAX_FIELD_ERRORS: usize = 1000;
/// A double can hold every integer with this many digits exactly.
const EXACT_DIGITS: usize = 15;
const NEEDS_ZONE: &str = "expected an ISO 8601 date-time that ends in its time zone (Z, or an offset such as +02:00)";

/// The values of one type that the host is to make from text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Revived {
    pub into: Revival,
    /// One line for each value, since an object for each could be a hundred times the value's size. A line holds the
    /// number of steps shared with the previous path, and then the remaining steps as JSON, separated by commas. It is
    /// empty for the next item of the same list. If `JSON.parse` would not give the value's text, a tab and that text
    /// follow.
    pub places: String,
}

#[derive(Default)]
pub struct Revivals {
    pub values: Vec<Revived>,
    /// An error for each date that would depend on the machine's time zone. Those dates stay text.
    pub zoneless: Vec<FieldError>,
}

/// Finds the values to revive in `tree`, which has been fitted. `patched` is its JSON after fitting, if that differs.
pub fn revivals(tree: &mut Tree, patched: Option<&str>, task: Task) -> Revivals {
    let mut revivals = Revivals::default();
    if task.schema.revives() && task.options.output == Output::Data {
        let json = patched.map_or_else(|| Cow::Owned(tree.text().to_owned()), Cow::Borrowed);
        tree.meanwhile_read(&json, &mut |fitted| revivals = revivals_in(fitted, task));
    }
    revivals
}

fn revivals_in(tree: &Tree, task: Task) -> Revivals {
    // If llmend is the validator, allow every strategy here. Nothing else would notice a date that stayed a string.
    let task = Task { lenient: Lenient::default(), ..task };
    let all = Options { strategies: Strategy::ALL.to_vec(), ..task.options.clone() };
    let fitted = fit(tree, if task.schema.validates() { Task { options: &all, ..task } } else { task }, None);
    let paths = Paths::new(tree);
    let revived = |into| Revived { into, places: places(into, &fitted.patches, tree, &paths) };
    let values = [Revival::BigInt, Revival::Date].into_iter().map(revived).filter(|it| !it.places.is_empty());
    let objection = |&id: &u32| Objection::stock(paths.of(id), NEEDS_ZONE.to_owned(), Rule::Other);
    let zoneless = Vec::from_iter(fitted.zoneless_dates.iter().take(MAX_FIELD_ERRORS).map(objection));
    Revivals { values: values.collect(), zoneless: task.schema.explain(tree.root(), zoneless) }
}

fn places(into: Revival, patches: &Splices<Patch>, tree: &Tree, paths: &Paths) -> String {
    let (mut lines, mut last) = (String::new(), Vec::new());
    for patch in patches.iter().filter(|patch| patch.tag.change == Change::Revive(into)) {
        let steps = paths.steps(patch.tag.subject);
        let shared = steps.iter().zip(&last).take_while(|(own, earlier)| own == earlier).count();
        if !matches!((&last[shared..], &steps[shared..]), ([Step::Index(earlier)], [Step::Index(own)]) if *own == earlier + 1)
        {
            lines.push_str(&shared.to_string());
            for &step in &steps[shared..] {
                lines.push(',');
                match step {
                    Step::Key(key) => lines.push_str(tree.value(key).json()),
                    Step::Index(index) => lines.push_str(&index.to_string()),
                }
            }
        }
        let json = patches.replacement(patch);
        if json != tree.value(patch.tag.subject).json() || (into == Revival::BigInt && json.len() > EXACT_DIGITS) {
            lines.extend(["\t", json.trim_matches('"')]);
        }
        lines.push('\n');
        last = steps;
    }
    lines
}
