//! The dates and bigints that the host is to make from a repaired value's text.

use serde::Serialize;

use super::fit::{Change, fit};
use super::task::Task;
use super::{Lenient, Options, Output, Strategy};
use crate::json::{Paths, Segment, parse_strict};
use crate::schema::{FieldError, Objection, Revival, Rule};

const MAX_FIELD_ERRORS: usize = 1000;
const NEEDS_ZONE: &str = "expected an ISO 8601 date-time that ends in its time zone (Z, or an offset such as +02:00)";

/// A value that the host is to make from text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Revived {
    pub path: Vec<Segment>,
    pub into: Revival,
    pub text: String,
}

#[derive(Default)]
pub struct Revivals {
    pub values: Vec<Revived>,
    /// About each date that would depend on the machine's time zone. Those stay text.
    pub zoneless: Vec<FieldError>,
}

/// `json` is a value that has been fitted already.
pub fn revivals(json: &str, task: Task) -> Revivals {
    if !task.schema.revives() || task.options.output != Output::Data {
        return Revivals::default();
    }
    let Ok(tree) = parse_strict(json) else { return Revivals::default() };
    // Where llmend is the validator, no one else would notice a date that stayed a string.
    let task = Task { lenient: Lenient::default(), ..task };
    let all = Options { strategies: Strategy::ALL.to_vec(), ..task.options.clone() };
    let fitted = fit(&tree, if task.schema.validates() { Task { options: &all, ..task } } else { task }, None);
    let paths = Paths::new(&tree);
    let values = fitted.patches.iter().filter_map(|patch| match patch.tag.change {
        Change::Revive(into) => Some(Revived {
            path: paths.of(patch.tag.subject),
            into,
            text: fitted.patches.replacement(patch).trim_matches('"').to_owned(),
        }),
        _ => None,
    });
    let objection = |&id: &u32| Objection::stock(paths.of(id), NEEDS_ZONE.to_owned(), Rule::Other);
    let zoneless = Vec::from_iter(fitted.zoneless_dates.iter().take(MAX_FIELD_ERRORS).map(objection));
    Revivals { values: values.collect(), zoneless: task.schema.explain(tree.root(), zoneless) }
}
