//! The state of one fit, and the methods that record, try out and withdraw patches.

use std::collections::HashSet;
use std::ops::Range;

use super::{Change, Cost, Patch};
use crate::json::{Risk, Value};
use crate::repair::Strategy;
use crate::repair::candidate::Fitted;
use crate::repair::task::Task;
use crate::schema::{Memo, ShapeId};

pub struct Fitter<'s> {
    pub task: Task<'s>,
    pub fitted: Fitted,
    /// Only the cost is wanted, so patches are not kept.
    pub on_trial: bool,
    /// Bounds and patterns are left to the validator, unless a choice depends on them.
    pub checks_limits: bool,
    /// A cut value that the validator has refused.
    pub refused: Option<u32>,
    /// See [`Candidate::refused_strings`](crate::repair::candidate::Candidate::refused_strings).
    pub refused_strings: &'s [u32],
    pub keys: KeyTally,
    pub choices: Memo<Question, Answer>,
}

/// A key that is missing from one object may have been written in another.
#[derive(Default)]
pub struct KeyTally {
    /// The normal form of each key that was given null.
    pub filled: HashSet<String>,
    /// The same for each key that stands where the schema does not declare it.
    pub undeclared: HashSet<String>,
}

impl KeyTally {
    /// ```example
    /// lenient: nulls
    /// schema: {"properties": {"home": {"properties": {"city": {}}}, "zip": {"type": ["string", "null"]}}, "required": ["zip"]}
    /// {"home": {"city": "Oslo", "zip": "0150"}}
    /// => refused
    /// ```
    pub fn has_misplaced_key(&self) -> bool {
        self.filled.iter().any(|key| self.undeclared.contains(key))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// Into the branch with this index.
    AsIs(usize),
    Unstringify,
    Unwrap,
    /// Into a list of the branch with this index.
    Wrap(usize),
    /// Under the only key of the branch with this index.
    WrapInObject(usize),
}

impl Way {
    /// Only ways of one stage compete. A later stage is tried when no way of the earlier ones fits.
    pub fn stage(self) -> std::mem::Discriminant<Self> {
        std::mem::discriminant(&self)
    }
}

/// A value's id, a shape, and whether wrapping and lenient readings are allowed.
type Question = (u32, ShapeId, bool, bool);
pub type Answer = (Option<Way>, Cost);

impl Fitter<'_> {
    #[inline]
    pub fn allows(&self, strategy: Strategy) -> bool {
        self.task.options.allows(strategy)
    }

    pub fn patch(&mut self, span: Range<usize>, replacement: &str, change: Change, subject: Value) -> Cost {
        self.patch_at_risk(span, replacement, Patch { change, risk: change.risk(), subject: subject.id() })
    }

    pub fn patch_at_risk(&mut self, span: Range<usize>, replacement: &str, patch: Patch) -> Cost {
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
    pub fn trial(&mut self, walk: impl FnOnce(&mut Self) -> Cost) -> Cost {
        let before = (self.on_trial, self.checks_limits);
        (self.on_trial, self.checks_limits) = (true, true);
        let cost = walk(self);
        (self.on_trial, self.checks_limits) = before;
        cost
    }

    pub fn checkpoint(&self) -> usize {
        self.fitted.patches.len()
    }

    pub fn rewind(&mut self, checkpoint: usize) {
        self.fitted.patches.truncate(checkpoint);
        let lost = &mut self.fitted.lost_answers;
        lost.truncate(lost.partition_point(|lost| lost.checkpoint <= checkpoint));
    }
}
