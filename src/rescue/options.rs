use serde::Deserialize;

use crate::repair::{Finish, Output, TimeZone};

/// What is known of a reply, apart from its text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct RescueOptions {
    /// Why the reply ended. Pass it whenever the server gives one.
    pub finish_reason: Finish,
    /// The backend's separate reasoning field.
    pub reasoning: Option<String>,
    #[doc(hidden)]
    pub output: Output,
    #[doc(hidden)]
    pub time_zone: Option<TimeZone>,
    /// Leaves each call's `edits` empty, for a caller who will not read them.
    #[serde(skip)]
    #[doc(hidden)]
    pub omit_edits: bool,
    /// Fills in `mentions`, which takes a second pass over the prose.
    #[serde(skip)]
    #[doc(hidden)]
    pub lists_mentions: bool,
    /// Calls are still read, but their keys and values are not fitted to the schema.
    #[serde(skip)]
    #[doc(hidden)]
    pub skips_fitting: bool,
}
