use serde::Deserialize;

use crate::repair::{Finish, Output, TimeZone};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RescueOptions {
    pub finish_reason: Finish,
    /// The backend's separate reasoning field.
    pub reasoning: Option<String>,
    pub output: Output,
    pub time_zone: Option<TimeZone>,
    /// Leaves each call's `edits` empty, for a caller who will not read them.
    #[serde(skip)]
    pub omit_edits: bool,
    /// Reads each call, and leaves its values and keys as they are.
    #[serde(skip)]
    pub skips_fitting: bool,
}
