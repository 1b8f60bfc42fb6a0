//! Probes: requests that ask a server for its context window, its model, and whether that model can be given tools.

use super::profile::Probe;
use super::{Backend, Config, HttpRequest, Known};
use crate::json::{Lookup, ToJson, Value, object};

const ANTHROPIC_ORIGIN: &str = "https://api.anthropic.com";

impl Probe {
    /// The probes to try in turn, until the context window is known.
    pub fn for_window(config: &Config) -> &'static [Self] {
        match (config.backend, config.context_length) {
            (Backend::Ollama, Some(_)) => &[Self::OllamaShow],
            (_, Some(_)) => &[],
            // Other servers that speak Messages have no such route.
            (Backend::Anthropic, _) if config.origin != ANTHROPIC_ORIGIN => &[],
            _ => config.profile().window_probes,
        }
    }

    pub fn before_chat(config: &Config, known: &Known, has_tools: bool) -> &'static [Self] {
        match config.backend {
            Backend::Vllm if config.model.is_none() && known.model.is_none() => &[Self::Models],
            // If the model's template has no tools, llama.cpp silently drops them and every past call, and answers 200.
            Backend::LlamaServer | Backend::Llamafile if has_tools && !config.is_prompt_mode && !known.takes_tools => {
                &[Self::Props]
            }
            _ => &[],
        }
    }

    pub fn request(self, config: &Config) -> HttpRequest {
        let model = config.model.as_deref().unwrap_or_default();
        let naming_model = || Some(object! { "model": model }.to_json());
        let encoded = percent_encoding::utf8_percent_encode(model, PATH_PART);
        match self {
            Self::Props => config.request("/props", None),
            Self::RoutedProps => {
                let query =
                    format!("{}{}model={encoded}", config.query, if config.query.is_empty() { '?' } else { '&' });
                Config { query, ..config.clone() }.request("/props", None)
            }
            Self::Models => config.request("/v1/models", None),
            Self::AnthropicModel => config.request(&format!("/v1/models/{encoded}"), None),
            Self::OllamaShow => config.request("/api/show", naming_model()),
            Self::OllamaRunning => config.request("/api/ps", None),
            Self::OllamaLoad => config.request("/api/generate", naming_model()),
        }
    }

    pub fn learn(self, reply: Value, config: &Config, known: &mut Known) {
        let window = match self {
            Self::Props | Self::RoutedProps => {
                // Older builds do not report this, so assume that tools work.
                known.takes_tools = reply.at("chat_template_caps").at("supports_tools").flag().unwrap_or(true);
                let name = reply.at("model_alias").or(reply.at("model_path")).word();
                known.model = name.and_then(|name| name.rsplit(['/', '\\']).next().map(str::to_owned));
                reply.at("default_generation_settings").at("n_ctx").count()
            }
            Self::Models => {
                let wanted = config.model.as_ref().or(known.model.as_ref());
                let entry = reply.at("data").items().find(|entry| wanted.is_none_or(|id| entry.at("id").is(id)));
                known.model = entry.at("id").word();
                entry.at("max_model_len").count()
            }
            Self::AnthropicModel => reply.at("max_input_tokens").count(),
            // Ollama silently lowers `num_ctx` to the window that the model was trained with.
            Self::OllamaShow => {
                let info = reply.at("model_info");
                let family = info.at("general.architecture").word().unwrap_or_default();
                info.at(&format!("{family}.context_length")).count()
            }
            Self::OllamaRunning => {
                let full = |name: &str| name.strip_suffix(":latest").unwrap_or(name).to_lowercase();
                let is_ours =
                    |entry: &Value| entry.at("name").word().map(|it| full(&it)) == config.model.as_deref().map(full);
                reply.at("models").items().find(is_ours).at("context_length").count()
            }
            Self::OllamaLoad => None,
        };
        known.window = window.filter(|&tokens| tokens > 0).into_iter().chain(config.context_length).min();
    }
}

const PATH_PART: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
