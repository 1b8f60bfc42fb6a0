//! Every way in which the callers of `read` are meant to differ. The defaults are those of Guardrails.

use serde::Deserialize;

use super::ids::KeptIds;
use crate::json::Risk;
use crate::repair::{Handover, Lenient, Options, Output, TimeZone};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    /// Without it, the only call that is read from the text is plain JSON that the request asked for.
    pub rescue_enabled: bool,
    /// Without it, arguments that do not fit as they stand are a fault. The syntax of a rescued call is still mended.
    pub repair_enabled: bool,
    /// A riskier edit is a fault. `Lossy` accepts a loss in JSON, but never in a call.
    pub max_risk: Option<Risk>,
    pub output: Output,
    pub time_zone: Option<TimeZone>,
    /// For JSON that was asked for. A call's arguments are always read strictly.
    pub lenient: Lenient,
    pub kept_ids: KeptIds,
    /// A reply that the provider refused or paused is final, and no fault: asking again would overrule the provider.
    pub accepts_refusal: bool,
    /// Where a fault cannot be put to the model, prose is never one, nor is JSON in it that names no declared tool.
    pub can_ask_again: bool,
    /// The host checks native calls against a schema of its own, which may take more than the one that llmend sees.
    /// Such a call that does not fit is left to the host, unless running it would lose data.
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
    /// How the JSON that a request asked for is repaired.
    pub fn for_json(&self) -> Options {
        let &Self { max_risk, output, time_zone, lenient, .. } = self;
        Options { handover: Handover::BareData, max_risk, output, time_zone, lenient, ..Options::default() }
    }
}
