//! The Rust library: the core's results in the caller's own types. It decides nothing itself.

/// Implements `Display` and `Error` for a type whose `$field` says what went wrong.
macro_rules! error_from_message {
    ($type:ty, $field:tt) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(&self.$field)
            }
        }

        impl std::error::Error for $type {}
    };
}

mod guardrails;
mod repair;
mod rescue;
mod stream;
mod wording;

pub use guardrails::{Decision, Guardrails, SetupError};
pub use repair::{Error, Repaired, repair, repair_output, repair_with};
pub use rescue::rescue;
pub use stream::RepairStream;

pub use crate::guardrails::{Action, Budget, Exhausted, FollowUp, Limits, Prerequisite, Rules};
pub use crate::json::Risk;
pub use crate::repair::{Edit, Finish, Interruption, Lenient, Options, Reason, Strategy, Truncation};
pub use crate::reply::{NativeCall, ReadCall, Reply};
pub use crate::rescue::{Call, Mention, MentionReason, Refusal, Rejection, Rescue, RescueOptions, Toolbox};
pub use crate::schema::{FieldError, Schema, SchemaError};
