//! The validator of the small binary. It checks the keywords that a shape holds, and refuses a schema with any other.

mod vet;
mod walk;

use super::SchemaError;
use super::references::References;
use super::violation::Violation;
use crate::json::{Tree, Value, parse_strict};
use walk::Walk;

pub struct Validator {
    schema: Tree<'static>,
    references: References,
}

impl Validator {
    pub fn new(schema: &Tree<'static>) -> Result<Self, SchemaError> {
        let validator = Self::unvetted(schema.clone());
        vet::vet(validator.schema.root(), &validator.references)?;
        Ok(validator)
    }

    /// A keyword that it does not know passes.
    pub fn of_limits(keywords: &str, _has_late_patterns: bool) -> Option<Self> {
        parse_strict(keywords).ok().map(Tree::into_owned).map(Self::unvetted)
    }

    fn unvetted(schema: Tree<'static>) -> Self {
        Self { references: References::new(schema.root()), schema }
    }

    pub fn accepts(&self, value: Value) -> bool {
        Walk::new(&self.references, 0).is_valid(self.schema.root(), value)
    }

    /// `None` if it would take more than `budget` of them, counting those of a union's branches.
    pub fn violations(&self, value: Value, budget: usize) -> Option<Vec<Violation>> {
        let mut walk = Walk::new(&self.references, budget);
        let found = walk.explain(self.schema.root(), value);
        (walk.budget > 0).then_some(found)
    }
}

/// This validator has no patterns to leave undecided.
pub struct Skipped;

impl Skipped {
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        (work(), Self)
    }

    pub(super) fn has_pattern_of(&self, _: &Validator) -> bool {
        false
    }
}
