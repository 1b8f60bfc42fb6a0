//! Fitting a parsed value to a shape. The walk does its best everywhere and counts what does not fit, so one bad
//! field does not hide the others.

mod absent;
mod bare_list;
mod choice;
mod date;
mod fitter;
mod list;
mod object;
mod patch;
mod removal;
mod reshape;
mod scalar;

use std::collections::HashMap;

pub use object::rename_target;
pub use patch::{Change, Cost, Patch};
pub use reshape::{layers, resembles};

use super::candidate::Fitted;
use super::task::Task;
use crate::json::{Kind, MAX_DEPTH, Tree, Value};
use crate::schema::{Branch, ShapeId};
use fitter::Fitter;

pub fn fit(tree: &Tree, task: Task, refused: Option<u32>) -> Fitted {
    let checks_limits = tree.root().is_cut() || task.encodings > 0;
    let mut fitter =
        Fitter { task, fitted: Fitted::default(), on_trial: false, checks_limits, refused, choices: HashMap::new() };
    let cost = fitter.fit(tree.root(), task.shape);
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

    /// Leaves `value` as it is, but for what `JSON.parse` would lose in silence, and counts `cost` against it.
    fn give_up(&mut self, value: Value, mut cost: Cost) -> Cost {
        if !self.on_trial && self.refused.is_none() {
            cost += self.fit(value, ShapeId::ANY);
        }
        cost
    }
}
