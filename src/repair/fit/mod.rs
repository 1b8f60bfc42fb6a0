//! Fitting a parsed value to a shape. The walk does its best everywhere and counts what does not fit, so one bad
//! field does not hide the others.

mod absent;
mod bare_list;
mod choice;
mod date;
mod list;
mod object;
mod patch;
mod removal;
mod reshape;
mod scalar;

use std::collections::HashMap;
use std::ops::Range;

pub use object::rename_target;
pub use patch::{Change, Cost, Patch};
pub use reshape::{layers, resembles};

use super::reading::Reading;
use super::{Options, Strategy};
use crate::json::{Kind, MAX_DEPTH, Risk, Splices, Tree, Value};
use crate::schema::{Branch, Schema, ShapeId};

/// What a repair is asked to do, and how deep inside another it stands.
#[derive(Clone, Copy)]
pub struct Task<'s> {
    pub schema: &'s Schema,
    pub shape: ShapeId,
    pub options: &'s Options,
    pub depth: usize,
    /// How many strings this text stands inside.
    pub encodings: usize,
}

impl<'s> Task<'s> {
    pub fn new(schema: &'s Schema, options: &'s Options) -> Self {
        Self { schema, shape: schema.root(), options, depth: 0, encodings: 0 }
    }

    pub fn branches(&self) -> &'s [Branch] {
        self.schema.branches(self.shape)
    }
}

#[derive(Clone, Default)]
pub struct Fitted {
    /// They apply to the tree's text.
    pub patches: Splices<Patch>,
    /// For each [`Change::Unstringify`], the reading of its string, if that has edits of its own.
    pub inner_readings: Vec<Reading<'static>>,
    /// With any of these, the value is a mismatch.
    pub lost_answers: Vec<removal::LostAnswer>,
    /// The ids of the dates that were left as text, because they name no time zone.
    pub zoneless_dates: Vec<u32>,
    pub cost: Cost,
}

struct Fitter<'s> {
    task: Task<'s>,
    fitted: Fitted,
    /// Only the cost is wanted, so patches are not kept.
    on_trial: bool,
    /// Bounds and patterns are left to the validator, unless a choice depends on them.
    checks_limits: bool,
    /// A cut value that the validator has refused.
    refused: Option<u32>,
    choices: HashMap<choice::Question, choice::Answer>,
}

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

    #[inline]
    fn allows(&self, strategy: Strategy) -> bool {
        self.task.options.allows(strategy)
    }

    fn patch(&mut self, span: Range<usize>, replacement: &str, change: Change, subject: Value) -> Cost {
        self.patch_at_risk(span, replacement, Patch { change, risk: change.risk(), subject: subject.id() })
    }

    fn patch_at_risk(&mut self, span: Range<usize>, replacement: &str, patch: Patch) -> Cost {
        let mut digest = 0;
        if self.on_trial {
            let seed = (span.start as u32).wrapping_mul(0x9e37_79b9) ^ span.end as u32;
            digest = replacement.bytes().fold(seed, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        } else {
            self.fitted.patches.add(span, replacement, patch);
        }
        Cost { edits: 1, losses: u32::from(patch.risk == Risk::Lossy), digest, ..Cost::default() }
    }

    /// The cost of `walk`, with none of its patches.
    fn trial(&mut self, walk: impl FnOnce(&mut Self) -> Cost) -> Cost {
        let before = (self.on_trial, self.checks_limits);
        (self.on_trial, self.checks_limits) = (true, true);
        let cost = walk(self);
        (self.on_trial, self.checks_limits) = before;
        cost
    }

    fn checkpoint(&self) -> usize {
        self.fitted.patches.len()
    }

    fn rewind(&mut self, checkpoint: usize) {
        self.fitted.patches.truncate(checkpoint);
        let lost = &mut self.fitted.lost_answers;
        lost.truncate(lost.partition_point(|lost| lost.checkpoint <= checkpoint));
    }

    /// Leaves `value` as it is, but for what `JSON.parse` would lose in silence, and counts `cost` against it.
    fn give_up(&mut self, value: Value, mut cost: Cost) -> Cost {
        if !self.on_trial && self.refused.is_none() {
            cost += self.fit(value, ShapeId::ANY);
        }
        cost
    }
}
