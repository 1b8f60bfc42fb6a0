//! Fits a parsed value to a shape of the schema, by converting types, renaming or removing keys, and changing the
//! nesting. The result is a list of *patches* to the JSON text, and their cost.
//!
//! A value that cannot be made to fit is a *misfit*. The walk counts it and carries on, so one bad field does not hide
//! the others. A *trial* is a walk that only measures the cost. A *tag* is a key whose value tells the branches of a
//! union apart, such as `"kind": "dog"`.
//!
//! The walk recurses as deep as the value, on the host's small stack. Its rarer steps are never inlined, so that their
//! variables are not part of every level's frame.

mod absent;
mod bare_list;
mod choice;
mod date;
mod fitter;
mod lenient;
mod list;
mod object;
mod patch;
mod removal;
mod reshape;
mod scalar;

pub use bare_list::list_key;
pub use lenient::has_lenient_reading;
pub use object::rename_target;
pub use patch::{Change, Cost, Patch};
pub use reshape::{layers, resembles};

use super::candidate::{Candidate, Fitted};
use super::task::Task;
use crate::json::{Kind, MAX_DEPTH, Tree, Value};
use crate::schema::{Branch, ShapeId};
use fitter::Fitter;

pub fn fit(tree: &Tree, task: Task, refused: Option<u32>) -> Fitted {
    fit_knowing(tree, task, refused, &[])
}

/// Like [`fit`], but also takes account of the strings that the host's validator has rejected.
pub fn fit_again(candidate: &Candidate, task: Task, refused: Option<u32>) -> Fitted {
    fit_knowing(&candidate.parsed.tree, task, refused, &candidate.refused_strings)
}

fn fit_knowing(tree: &Tree, task: Task, refused: Option<u32>, refused_strings: &[u32]) -> Fitted {
    let is_cut = tree.root().is_cut();
    let mut fitter = Fitter {
        // After a cut, a missing key may just not have arrived.
        task: Task { fills_keys: task.fills_keys && !is_cut, ..task },
        fitted: Fitted::default(),
        on_trial: false,
        checks_limits: is_cut || task.encodings > 0,
        refused,
        refused_strings,
        keys: Default::default(),
        choices: Default::default(),
    };
    let cost = fitter.fit(tree.root(), task.shape);
    if fitter.keys.has_misplaced_key() {
        return fit_knowing(tree, Task { fills_keys: false, ..task }, refused, refused_strings);
    }
    Fitted { cost, ..fitter.fitted }
}

impl Fitter<'_> {
    #[inline]
    fn fit(&mut self, value: Value, shape: ShapeId) -> Cost {
        self.fit_or_reshape(value, shape, true)
    }

    #[inline]
    fn fit_or_reshape(&mut self, value: Value, shape: ShapeId, may_wrap: bool) -> Cost {
        if self.refused == Some(value.id()) {
            return Cost::misfit(value);
        }
        let may_lack_keys = value.is_cut() && self.may_lack_key(value, shape);
        if shape == ShapeId::ANY && !value.tree().may_hide_loss() && self.refused.is_none() {
            return Cost { may_lack_keys, ..Cost::default() };
        }
        if self.task.lenient.is_on()
            && !value.is_container()
            && let Some(cost) = self.fit_leniently(value, shape, may_wrap)
        {
            return cost;
        }
        let mut cost = match self.task.schema.branches(shape) {
            [only] if self.is_only_way(value, only) => self.fit_as_is(value, only),
            _ => self.choose(value, shape, may_wrap),
        };
        cost.may_lack_keys |= may_lack_keys;
        cost
    }

    #[inline]
    fn fit_as_is(&mut self, value: Value, branch: &Branch) -> Cost {
        if value.is_container() { self.fit_container(value, branch) } else { self.fit_scalar(value, branch) }
    }

    fn fit_container(&mut self, value: Value, branch: &Branch) -> Cost {
        if self.task.depth > MAX_DEPTH {
            return Cost::misfit(value);
        }
        self.task.depth += 1;
        let mut cost =
            if value.kind() == Kind::Object { self.fit_object(value, branch) } else { self.fit_list(value, branch) };
        self.task.depth -= 1;
        if !branch.allows(value) {
            cost += Cost::misfit(value);
        }
        cost
    }

    /// Stops trying to fit `value`, and charges `cost`. Duplicate keys and overlong numbers in it are still patched.
    fn give_up(&mut self, value: Value, mut cost: Cost) -> Cost {
        if !self.on_trial && self.refused.is_none() {
            cost += self.fit(value, ShapeId::ANY);
        }
        cost
    }
}
