//! A list or an object that is open in a draft, and what a whole repair will do with its next value.

use std::collections::HashSet;

use crate::json::{parse_strict, quoted};
use crate::repair::stream::expected::{OpenBranches, Shapes, takes_any_text};
use crate::repair::task::Task;
use crate::schema::Branch;

/// A string up to this length may turn out to be something else: a date to be rewritten, or a key after a missing `]`.
const SHORT_BYTES: usize = 64;

#[derive(Default)]
pub struct Frame {
    pub is_list: bool,
    pub branches: OpenBranches,
    pub len: usize,
    /// The keys that have been written, as JSON.
    pub names: HashSet<String>,
    /// The key of the next value, as JSON, and what may stand under it.
    pub next: Option<(String, Shapes)>,
    pub has_dropped_key: bool,
}

impl Frame {
    /// What the next value may be.
    pub fn shapes(&self, task: Task) -> Shapes {
        self.next.as_ref().map_or_else(|| self.branches.item(self.len, task), |(_, shapes)| shapes.clone())
    }

    /// The decoded text of the next value's key.
    fn next_key(&self) -> Option<String> {
        Some(parse_strict(&self.next.as_ref()?.0).ok()?.root().text().into_owned())
    }

    pub fn is_next_optional(&self, task: Task) -> bool {
        let is_optional = |key: &str, branch: &Branch| branch.property(key).is_some_and(|property| !property.required);
        self.next_key().is_some_and(|key| self.branches.each(task).all(|branch| is_optional(&key, branch)))
    }

    /// Whether the object can be closed. If it lacks a required key, or all its keys were dropped, a repair may yet
    /// find its keys inside a wrapper or after its closing brace.
    pub fn is_whole(&self, task: Task) -> bool {
        let has_all =
            |branch: &Branch| branch.properties.iter().all(|it| !it.required || self.names.contains(&quoted(&it.name)));
        self.branches.each(task).any(has_all) && (self.len > 0 || !self.has_dropped_key)
    }

    /// Whether a whole repair will leave unchanged a string that starts with `written` (in the draft) and then
    /// `waiting`.
    pub fn keeps_text(&self, written: &str, waiting: &str, task: Task) -> bool {
        let index = self.len - usize::from(!written.is_empty());
        let shapes = if self.is_list { self.branches.item(index, task) } else { self.shapes(task) };
        let mut branches = shapes.iter().flat_map(|&shape| task.schema.branches(shape));
        let may_repeat_key =
            || written.is_empty() && self.next.as_ref().is_some_and(|(name, _)| name[1..].starts_with(waiting));
        let is_short = written.len() + waiting.len() <= SHORT_BYTES;
        match shapes.iter().all(|&shape| takes_any_text(&[shape], task)) && !shapes.is_empty() {
            _ if is_short && (self.is_list || may_repeat_key()) => false,
            true => !is_short || !branches.any(Branch::has_limits),
            false => is_short && starts_listed_value(&format!("\"{written}{waiting}"), branches),
        }
    }
}

/// Whether some enum value begins with `start`, and none begins with it in another case. A repair then keeps `start`.
fn starts_listed_value<'s>(start: &str, branches: impl Iterator<Item = &'s Branch>) -> bool {
    let values = branches.flat_map(|branch| branch.allowed.iter().flatten());
    let starts = values.filter_map(|value| value.root().json().get(..start.len()));
    let mut similar = starts.filter(|own| own.eq_ignore_ascii_case(start)).peekable();
    similar.peek().is_some() && similar.all(|own| own == start)
}
