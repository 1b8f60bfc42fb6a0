//! Compiles a JSON Schema into two forms: [`Shape`]s, which guide repair, and a validator for the keywords that shapes
//! do not cover. The validator is `full` (the `jsonschema` crate) or, in `llmend/lite`, `lent` (the host's). This
//! module knows nothing about how values are repaired.
//!
//! A *shape* describes the values allowed at one place, as a union of *branches*. A *guide* is a schema that only
//! guides repair, because the host validates with a library such as Zod.

mod bounds;
mod brief;
mod check;
#[cfg(feature = "full")]
mod checkable;
mod compile;
mod cycles;
mod date;
mod error;
mod exact;
mod expansion;
mod expectation;
mod explain;
#[cfg(feature = "full")]
mod full;
mod index;
mod judge;
mod keys;
mod last_word;
mod memo;
#[cfg(not(feature = "full"))]
mod lent;
mod messages;
mod names;
mod nullable;
mod python;
mod recent;
mod references;
mod shape;
mod standard;
mod types;
mod union;
mod violation;

pub use brief::{describe, shorten};
#[cfg(feature = "full")]
pub use checkable::Skipped;
pub use date::{days_in_month, iso_date};
pub use error::{FORBIDDEN_KEY, FieldError, SchemaError};
pub use explain::{Objection, Rule};
pub(crate) use index::Index;
#[cfg(not(feature = "full"))]
pub use lent::Skipped;
pub(crate) use memo::Memo;
pub use names::{lower_case, normal_key, undecorated, words_of};
pub use recent::Recent;
pub use references::References;
pub use shape::{Branch, Extra, Property, Revival, ShapeId};
pub use types::Types;

use crate::json::{Lookup, Tree, Value, parse_strict};
use compile::Shapes;
#[cfg(feature = "full")]
use full::Validator;
use judge::Judge;
use last_word::LastWord;
#[cfg(not(feature = "full"))]
use lent::Validator;
use union::Shape;
use violation::MAX_WEIGHED;

/// A compiled JSON Schema. Compiling costs as much as many repairs, so keep it. It is `Send` and `Sync`.
pub struct Schema {
    shapes: Vec<Shape>,
    root: ShapeId,
    revives: bool,
    hides_parts: bool,
    written: Tree<'static>,
    last_word: LastWord,
    /// The schema came with a request, and part of it cannot be checked.
    is_partial: bool,
}

impl Schema {
    /// Accepts everything.
    pub fn any() -> Self {
        Self::guide("true").unwrap_or_else(|_| unreachable!("this is JSON"))
    }

    /// Compiles a JSON Schema. A `$ref` has to point inside it, since nothing is ever fetched.
    pub fn new(json: &str) -> Result<Self, SchemaError> {
        let written = written_of(json)?;
        cycles::check(written.root())?;
        let shapes = compile::shapes(written.root());
        let last_word =
            if shapes.are_exact { LastWord::Shapes } else { LastWord::Validator(Validator::new(&written)?) };
        Ok(Self::of(written, shapes, last_word))
    }

    /// A schema that only guides repair, because the host runs a validator of its own.
    #[doc(hidden)]
    pub fn guide(json: &str) -> Result<Self, SchemaError> {
        let written = written_of(json)?;
        let shapes = compile::shapes(written.root());
        Ok(Self::of(written, shapes, LastWord::Host))
    }

    /// Compiles a schema that came with a request, and never fails. Whatever cannot be checked is left out, so every
    /// value that is valid under the whole schema is still accepted.
    #[cfg(feature = "full")]
    pub(crate) fn from_request(json: &str) -> Self {
        let Ok(written) = written_of(json) else { return Self { is_partial: true, ..Self::any() } };
        let (shapes, last_word, is_partial) = checkable::compile_checkable(&written);
        Self { is_partial, ..Self::of(written, shapes, last_word) }
    }

    /// The host's validator takes all of a schema or none of it. A schema that it rejects is used only as a guide.
    #[cfg(not(feature = "full"))]
    pub(crate) fn from_request(json: &str) -> Self {
        let partial = |_| Self { is_partial: true, ..Self::guide(json).unwrap_or_else(|_| Self::any()) };
        Self::new(json).unwrap_or_else(partial)
    }

    /// Whether part of the schema went unchecked during the work that returned `skipped`.
    pub(crate) fn lacked_a_check(&self, skipped: &Skipped) -> bool {
        self.is_partial || matches!(&self.last_word, LastWord::Validator(it) if skipped.has_pattern_of(it))
    }

    fn of(written: Tree<'static>, Shapes { all: shapes, root, .. }: Shapes, last_word: LastWord) -> Self {
        let revives = shapes.iter().flat_map(|shape| shape.iter()).any(|branch| branch.revival.is_some());
        let hides_parts = written.values().any(compile::is_hidden);
        Self { shapes, root, revives, hides_parts, written, last_word, is_partial: false }
    }

    pub(crate) fn root(&self) -> ShapeId {
        self.root
    }

    #[inline]
    pub(crate) fn branches(&self, shape: ShapeId) -> &[Branch] {
        &self.shapes[shape.0 as usize]
    }

    /// See [`Shape::contenders`].
    #[inline]
    pub(crate) fn contenders<'s>(
        &'s self,
        shape: ShapeId,
        value: Value,
    ) -> impl Iterator<Item = (usize, &'s Branch)> + use<'s> {
        self.shapes[shape.0 as usize].contenders(value, &self.shapes)
    }

    /// See [`Shape::telling_scalar`].
    pub(crate) fn telling_scalar<'t>(&self, shape: ShapeId, value: Value<'t>) -> Option<Value<'t>> {
        self.shapes[shape.0 as usize].telling_scalar(value, &self.shapes)
    }

    #[inline]
    pub(crate) fn only_branch_for(&self, shape: ShapeId, types: Types) -> Option<&Branch> {
        self.shapes[shape.0 as usize].only_branch_for(types)
    }

    /// Whether some branch of `shape` admits one of `types`.
    pub(crate) fn admits(&self, shape: ShapeId, types: Types) -> bool {
        self.shapes[shape.0 as usize].types.intersects(types)
    }

    /// Whether some branch of `shape` declares `key`, ignoring case and separators.
    pub(crate) fn declares(&self, shape: ShapeId, key: &str) -> bool {
        self.branches(shape).iter().any(|branch| branch.declares(key))
    }

    /// Whether some branch of `shape` has `text` in its `enum` or `const`, ignoring case and separators.
    pub(crate) fn lists(&self, shape: ShapeId, text: &str) -> bool {
        self.shapes[shape.0 as usize].lists(text)
    }

    pub(crate) fn declares_any(&self, shape: ShapeId) -> bool {
        self.branches(shape).iter().any(|branch| !branch.properties.is_empty())
    }

    /// The root object's required keys. The list is empty if the root is a union.
    pub(crate) fn required_keys(&self) -> Vec<String> {
        let [branch] = self.branches(self.root()) else { return Vec::new() };
        branch.properties.iter().filter(|property| property.required).map(|property| property.name.clone()).collect()
    }

    /// Whether the schema asks for a `Date` or a bigint anywhere.
    pub(crate) fn revives(&self) -> bool {
        self.revives
    }

    /// Whether the schema has a preprocess step, behind which it may declare keys that no shape shows.
    pub(crate) fn hides_parts(&self) -> bool {
        self.hides_parts
    }

    /// Whether `value` equals this schema. A flat schema such as `{"type": "object"}` could match by chance, so it does
    /// not count.
    pub(crate) fn is_written_as(&self, value: Value) -> bool {
        value.equals(self.written.root()) && value.children().any(Value::is_container)
    }

    /// Whether every top-level keyword of the schema is also a declared key, so that the schema could pass as an
    /// answer.
    pub(crate) fn declares_own_keywords(&self) -> bool {
        let is_declared = |key: &str| self.branches(self.root).iter().any(|branch| branch.property(key).is_some());
        self.written.root().entries().all(|member| is_declared(&member.key.text()))
    }

    /// Whether the schema has keywords that the shapes alone cannot check.
    pub(crate) fn needs_validator(&self) -> bool {
        matches!(self.last_word, LastWord::Validator(_))
    }

    pub(crate) fn validates(&self) -> bool {
        !matches!(self.last_word, LastWord::Host)
    }

    /// Whether `value` is valid. A guide accepts everything.
    pub(crate) fn accepts(&self, value: Value) -> bool {
        match &self.last_word {
            LastWord::Host => true,
            LastWord::Shapes => Judge::new(&self.shapes).accepts(value, self.root),
            LastWord::Validator(validator) => validator.accepts(value),
        }
    }

    /// What is wrong with `value`. A guide reports nothing.
    pub(crate) fn field_errors(&self, value: Value) -> Vec<FieldError> {
        let objections = match &self.last_word {
            LastWord::Host => return Vec::new(),
            LastWord::Shapes => Judge::new(&self.shapes).objections(value, self.root),
            LastWord::Validator(validator) => {
                let budget = MAX_WEIGHED.min(5000 + 4 * value.json().len());
                messages::objections(&validator.violations(value, budget), value)
            }
        };
        self.explain(value, objections)
    }

    /// Turns a validator's objections to `value` into field errors, with the same wording for every validator.
    #[doc(hidden)]
    pub fn explain(&self, value: Value, objections: Vec<Objection>) -> Vec<FieldError> {
        explain::explain(&self.shapes, self.root, value, objections)
    }
}

/// Parses a schema, and rewrites Python's type names and OpenAPI's `nullable` as standard JSON Schema.
fn written_of(json: &str) -> Result<Tree<'static>, SchemaError> {
    let written = parse_strict(json).map_err(|error| SchemaError::unreadable(&error.problem))?;
    let standard = python::translated(written.root()).or_else(|| nullable::translated(written.root()));
    standard.map_or_else(|| Ok(written.into_owned()), |standard| written_of(&standard))
}
