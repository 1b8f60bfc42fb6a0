//! The options of `read`, which are the only ways in which its callers differ. The defaults are those of Guardrails.

use serde::Deserialize;

use super::ids::KeptIds;
use crate::json::Risk;
use crate::repair::{Handover, Lenient, Options, Output, TimeZone};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    /// Calls are looked for in the text. If false, only a plain JSON call that the request asked for is read from it.
    pub rescue_enabled: bool,
    /// Arguments are fitted to the schema. If false, a mismatch is a fault, but a rescued call's syntax is still fixed.
    pub repair_enabled: bool,
    /// An edit riskier than this is a fault. `Lossy` accepts lost data in a JSON answer, but never in a call.
    pub max_risk: Option<Risk>,
    pub output: Output,
    pub time_zone: Option<TimeZone>,
    /// Applies only to a JSON answer. A call's arguments are always read strictly.
    pub lenient: Lenient,
    pub kept_ids: KeptIds,
    /// A reply that the provider refused or paused is final and is not a fault, since a retry would overrule the
    /// provider.
    pub accepts_refusal: bool,
    /// The model can be told of a fault and asked again. If false, prose is never a fault, and JSON in it that names no
    /// declared tool is treated as data.
    pub can_ask_again: bool,
    /// The host checks the result against its own schema, which may accept more than the one that llmend sees. So it is
    /// asked about each fitted value. A native call that does not fit is left to it, unless running it would lose data.
    pub host_has_last_word: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            rescue_enabled: true,
            repair_enabled: true,
            max_risk: None,
            output: Output::Data,
            time_zone: None,
            lenient: Lenient::default(),
            kept_ids: KeptIds::All,
            accepts_refusal: false,
            can_ask_again: true,
            host_has_last_word: false,
        }
    }
}

impl Policy {
    /// The repair options for a JSON answer.
    pub fn for_json(&self) -> Options {
        let &Self { max_risk, output, time_zone, lenient, .. } = self;
        Options { handover: Handover::BareData, max_risk, output, time_zone, lenient, ..Options::default() }
    }
}
