//! What has been learnt of a server. The host keeps it between calls.

use serde::{Deserialize, Serialize};

use super::{Backend, Config, Need};

/// Clients choose the names of models, so only the start of one is kept.
const MAX_NAME: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Known {
    pub window: Option<u64>,
    pub model: Option<String>,
    /// A refusal is not remembered, so that a server which was restarted with another template is asked again.
    pub takes_tools: bool,
    /// What errors have taught, for each model.
    pub needs: Vec<(String, Vec<Need>)>,
    /// The entry that this call has added to those, or changed.
    #[serde(skip_deserializing)]
    pub learnt: Option<(String, Vec<Need>)>,
}

impl Known {
    /// The name to send. Only vLLM needs one that it has had to be asked for.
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
