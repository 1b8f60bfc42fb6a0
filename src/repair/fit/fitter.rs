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
    /// Set during a trial, when only the cost is wanted and patches are not recorded.
    pub on_trial: bool,
    /// Whether to check bounds and patterns. They are left to the validator unless a decision here depends on them.
    pub checks_limits: bool,
    /// The id of a cut-off value that the validator has rejected. It counts as not fitting.
    pub refused: Option<u32>,
    /// See [`Candidate::refused_strings`](crate::repair::candidate::Candidate::refused_strings).
    pub refused_strings: &'s [u32],
    pub keys: KeyTally,
    pub choices: Memo<Question, Answer>,
}

/// Detects a key that was filled with null in one object, although the model wrote it in another.
#[derive(Default)]
pub struct KeyTally {
    /// The normalised name of each missing key that was filled with null.
    pub filled: HashSet<String>,
    /// The normalised name of each key found in an object that does not declare it.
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

/// One way to make a value fit a shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// Fit the value to the branch with this index, without changing its nesting.
    AsIs(usize),
    Unstringify,
    Unwrap,
    /// Put the value in a list, for the branch with this index.
    Wrap(usize),
    /// Put a list under the only key of the branch with this index.
    WrapInObject(usize),
}

impl Way {
    /// Each variant is a stage. Only ways of the same stage compete, and a stage is tried only if no earlier one fits.
    pub fn stage(self) -> std::mem::Discriminant<Self> {
        std::mem::discriminant(&self)
    }
}

/// The key under which a choice is cached: the value's id, the shape, and whether wrapping and leniency are allowed.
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

    /// Runs `walk` to learn its cost, without recording its patches.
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
