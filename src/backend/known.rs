//! What has been learnt of a server. The host keeps it between calls.

use serde::{Deserialize, Serialize};

use super::{Backend, Config, Need};

/// Model names come from clients and can be of any length, so only this many characters are kept.
const MAX_NAME: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Known {
    pub window: Option<u64>,
    pub model: Option<String>,
    /// The model's template is known to support tools. A "no" is not remembered, so that a server which was restarted
    /// with another template is asked again.
    pub takes_tools: bool,
    /// For each model, the needs that its errors have revealed.
    pub needs: Vec<(String, Vec<Need>)>,
    /// The entry of `needs` that this call added or changed, for the host to store.
    #[serde(skip_deserializing)]
    pub learnt: Option<(String, Vec<Need>)>,
}

impl Known {
    /// The model name to send: the configured one, or for vLLM, which requires a name, the one that a probe found.
    pub(super) fn model_for<'a>(&'a self, config: &'a Config) -> Option<&'a String> {
        config.model.as_ref().or(self.model.as_ref().filter(|_| config.backend == Backend::Vllm))
    }

    pub(super) fn needs_of(&self, config: &Config) -> Vec<Need> {
        let key = key_of(config);
        let learnt = self.learnt.iter().chain(&self.needs).find(|(model, _)| *model == key);
        learnt.map_or(config.profile().needs, |(_, needs)| needs).to_vec()
    }

    pub(super) fn remember(&mut self, config: &Config, needs: &[Need]) {
        self.learnt = Some((key_of(config), needs.to_vec()));
    }
}

fn key_of(config: &Config) -> String {
    config.model.iter().flat_map(|name| name.chars()).take(MAX_NAME).collect()
}
