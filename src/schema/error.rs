//! What is wrong with a value, or with a schema.

use serde::{Deserialize, Serialize};

/// How the message about a key that the schema forbids begins.
pub const FORBIDDEN_KEY: &str = "is not an allowed key";

/// One value that does not fit its schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FieldError {
    /// The path to the value, such as `lines[2].quantity`. It is empty for the root.
    pub path: String,
    /// What was expected, and what was found.
    pub message: String,
}

/// Why a schema cannot be used. The message names the keyword at fault.
#[derive(Debug)]
pub struct SchemaError(pub String);

impl SchemaError {
    pub(super) fn unreadable(why: &dyn std::fmt::Display) -> Self {
        Self(format!("the schema cannot be read: {why}"))
    }
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.path {
            "" => out.write_str(&self.message),
            path => write!(out, "{path}: {}", self.message),
        }
    }
}

impl FieldError {
    pub(crate) fn is_forbidden_key(&self) -> bool {
        self.message.starts_with(FORBIDDEN_KEY)
    }
}
