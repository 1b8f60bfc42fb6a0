use super::candidate::{Candidate, Circumstances};
use super::{Failure, Lenient, Options};
use crate::schema::{Branch, Schema, ShapeId, Types};

/// What one repair is asked to do. JSON inside a string is repaired under a nested task.
#[derive(Clone, Copy)]
pub struct Task<'s> {
    pub schema: &'s Schema,
    pub shape: ShapeId,
    pub options: &'s Options,
    /// The lenient readings that this pass may make. The first pass makes none, whatever the options say.
    pub lenient: Lenient,
    /// Whether to add null for a missing key that is required and nullable.
    pub fills_keys: bool,
    /// Whether to convert a date in words to UTC, instead of keeping its offset.
    pub writes_utc: bool,
    pub depth: usize,
    /// How many levels of string this text is encoded in. It is 0 for the reply itself.
    pub encodings: usize,
    /// Reads JSON in a string as fresh input. It is passed in because `select` imports `fit`, which cannot import it back.
    pub select: for<'a> fn(&'a str, Task) -> Result<Vec<Candidate<'a>>, Failure>,
}

impl<'s> Task<'s> {
    pub fn circumstances(&self, shape: ShapeId) -> Circumstances {
        let Self { lenient, fills_keys, writes_utc, depth, .. } = *self;
        Circumstances { shape, lenient, fills_keys, writes_utc, depth: depth as u16 }
    }

    pub fn inside_string(self, Circumstances { shape, lenient, fills_keys, writes_utc, depth }: Circumstances) -> Self {
        Self { shape, lenient, fills_keys, writes_utc, depth: depth.into(), encodings: self.encodings + 1, ..self }
    }

    /// The same task, with the readings that the option `lenient` allows.
    pub fn leniently(self) -> Self {
        let Options { lenient, finish_reason, .. } = *self.options;
        Self { lenient, fills_keys: lenient.nulls && !finish_reason.is_interrupted(), ..self }
    }

    pub fn branches(&self) -> &'s [Branch] {
        self.schema.branches(self.shape)
    }

    pub fn wants_list(&self) -> bool {
        self.schema.admits(self.shape, Types::ARRAY) && !self.schema.admits(self.shape, Types::OBJECT)
    }

    pub fn declares_keys(&self) -> bool {
        self.schema.declares_any(self.shape)
    }

    pub fn declares(&self, key: &str) -> bool {
        self.schema.declares(self.shape, key)
    }

    /// Whether the shape is an enum, perhaps a nullable one.
    pub fn is_enumeration(&self) -> bool {
        self.branches().iter().all(|branch| branch.allowed.is_some() || branch.types == Types::NULL)
    }

    /// Whether `text` is a spelling of one of the enum's values.
    pub fn lists(&self, text: &str) -> bool {
        self.schema.lists(self.shape, text)
    }

    /// Whether the shape is a list whose items have an enum that includes `text`.
    pub fn lists_item(&self, text: &str) -> bool {
        self.branches().iter().any(|branch| self.schema.lists(branch.items, text))
    }
}
