//! A JSON Schema in two forms: the [`Shape`]s that guide repair, and the validator that has the last word.
//! Knows nothing of faults or how to mend them.

mod compile;
mod date;
mod instance;
mod messages;
mod recent;
mod references;
mod shape;
mod validator;

use serde::{Deserialize, Serialize};

pub use date::iso_date_risk;
pub use messages::{describe, shorten};
pub use recent::Recent;
pub use shape::{Branch, Extra, Property, Revival, Shape, ShapeId, Types, normal_key};

use crate::json::{Tree, Value, parse_strict};
use validator::Validator;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldError {
    pub path: String,
    pub message: String,
}

/// Why a schema cannot be used. It names the keyword.
#[derive(Debug)]
pub struct SchemaError(pub String);

pub struct Schema {
    shapes: Vec<Shape>,
    root: ShapeId,
    revives: bool,
    written: Option<Tree<'static>>,
    validator: Option<Validator>,
}

impl Schema {
    /// Accepts everything.
    pub fn any() -> Self {
        Self::from_value(&true.into(), None)
    }

    pub fn new(json: &str) -> Result<Self, SchemaError> {
        let schema = read(json)?;
        Ok(Self::from_value(&schema, Some(Validator::new(&schema)?)))
    }

    /// A schema that only guides repair, because the host runs a validator of its own.
    pub fn guide(json: &str) -> Result<Self, SchemaError> {
        Ok(Self::from_value(&read(json)?, None))
    }

    fn from_value(schema: &serde_json::Value, validator: Option<Validator>) -> Self {
        let (shapes, root) = compile::shapes(schema);
        let revives = shapes.iter().flat_map(|shape| &shape.branches).any(|branch| branch.revival.is_some());
        let written = parse_strict(&schema.to_string()).ok().map(Tree::into_owned);
        Self { shapes, root, revives, written, validator }
    }

    pub fn root(&self) -> ShapeId {
        self.root
    }

    #[inline]
    pub fn branches(&self, shape: ShapeId) -> &[Branch] {
        &self.shapes[shape.0 as usize].branches
    }

    /// Whether some branch of `shape` admits one of `types`.
    pub fn admits(&self, shape: ShapeId, types: Types) -> bool {
        self.branches(shape).iter().any(|branch| branch.types.intersects(types))
    }

    /// Whether it asks for a type that JSON lacks.
    pub fn revives(&self) -> bool {
        self.revives
    }

    /// Whether `value` is this very schema, which is too elaborate to be so by chance.
    pub fn is_written_as(&self, value: Value) -> bool {
        self.written
            .as_ref()
            .is_some_and(|written| value.equals(written.root()) && value.children().any(Value::is_container))
    }

    pub fn validates(&self) -> bool {
        self.validator.is_some()
    }

    /// A guide accepts everything.
    pub fn accepts(&self, value: Value) -> bool {
        self.validator.as_ref().is_none_or(|validator| validator.accepts(value))
    }

    /// `None` if working them out would take more than linear time.
    pub fn field_errors(&self, value: Value) -> Option<Vec<FieldError>> {
        self.validator.as_ref()?.field_errors(value)
    }
}

fn read(json: &str) -> Result<serde_json::Value, SchemaError> {
    serde_json::from_str(json).map_err(|error| SchemaError(format!("the schema cannot be read: {error}")))
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.path {
            "" => out.write_str(&self.message),
            path => write!(out, "{path}: {}", self.message),
        }
    }
}
