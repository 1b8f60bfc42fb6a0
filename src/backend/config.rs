//! Which server to talk to, and how to address it.

use serde::Deserialize;

use super::{Backend, Profile};
use crate::chat::{Wire, anthropic};

/// The settings for one server. They include a credential, so this type deliberately has no `Debug`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    pub backend: Backend,
    pub origin: String,
    /// The base URL's path. It is empty, or starts with a slash and does not end with one.
    pub path: String,
    /// The base URL's query, with its `?`, or empty. It may hold a key, so messages leave it out.
    pub query: String,
    pub api_key: Option<String>,
    /// Extra headers, with their names in lower case. They override llmend's own.
    pub headers: Vec<(String, String)>,
    pub model: Option<String>,
    pub is_prompt_mode: bool,
    /// The timeout in seconds. The host enforces it, and it is only used here for the error message.
    pub timeout: f64,
    pub transport_retries: u32,
    pub context_length: Option<u64>,
    pub prompt_caching: bool,
    /// Use Ollama's OpenAI route instead of `/api/chat`, so that an observed request can be passed on unconverted.
    #[serde(skip)]
    pub uses_openai_route: bool,
    pub user: User,
}

/// Who is using the backend, so that an error message can name their own options or flags.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum User {
    #[default]
    Client,
    Proxy,
    /// A proxy that started the server itself.
    ManagingProxy,
}

#[derive(PartialEq, Eq)]
pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// JSON to POST. Without it, the request is a GET.
    pub body: Option<String>,
}

impl HttpRequest {
    /// Adds an item to a header whose value is a comma-separated list.
    pub(super) fn list_in_header(&mut self, name: &str, item: &str) {
        match self.headers.iter_mut().find(|(given, _)| given == name) {
            Some((_, list)) if list.contains(item) => {}
            Some((_, list)) => list.extend([",", item]),
            None => self.headers.push((name.to_owned(), item.to_owned())),
        }
    }
}

impl Config {
    pub fn profile(&self) -> &'static Profile {
        self.backend.profile_at(&self.origin)
    }

    pub fn wire(&self) -> Wire {
        if self.uses_openai_route { Wire::OpenAi } else { self.profile().wire }
    }

    /// The server's name and address, for use in error messages.
    pub fn place(&self) -> String {
        format!("{} at {}{}", self.profile().name, self.origin, self.path)
    }

    /// Builds a request to `route`. A leading `/v1` is dropped from it if the base URL's path already has a version.
    pub fn request(&self, route: &str, body: Option<String>) -> HttpRequest {
        // Gateways have paths such as `/v1beta/openai` and `/api/v4`.
        let is_version = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let (path, route) = match route.strip_prefix("/v1") {
            Some(rest) if self.path.split('/').any(is_version) => (self.path.as_str(), rest),
            _ => (self.path.strip_suffix("/v1").unwrap_or(&self.path), route),
        };
        let is_anthropic = self.backend == Backend::Anthropic;
        let own = [
            body.as_ref().map(|_| ("content-type", "application/json".to_owned())),
            is_anthropic.then(|| ("anthropic-version", anthropic::VERSION.to_owned())),
            self.api_key.as_ref().map(|key| match is_anthropic {
                true => ("x-api-key", key.clone()),
                false => ("authorization", format!("Bearer {key}")),
            }),
        ];
        let own = own.into_iter().flatten().filter(|(name, _)| self.headers.iter().all(|(given, _)| given != name));
        let headers = own.map(|(name, value)| (name.to_owned(), value)).chain(self.headers.clone()).collect();
        HttpRequest { url: format!("{}{path}{route}{}", self.origin, self.query), headers, body }
    }
}
