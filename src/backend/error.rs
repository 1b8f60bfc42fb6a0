//! Errors that say why a model call failed, and what to try. A message never quotes the server, whose words may hold a
//! prompt or a key.

use serde::Serialize;

use super::config::User;
use super::meaning::Meaning;
use super::{Backend, Config, Need};
use crate::chat::{MAX_REPLY_BYTES, ServerError, Undecodable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BackendReason"))]
pub enum Reason {
    Unreachable,
    Timeout,
    /// The reply stopped half way.
    Cut,
    BadReply,
    BadRequest,
    Unauthorized,
    NotFound,
    Overflow,
    NoToolSupport,
    NoThinkingSupport,
    Loading,
    RateLimited,
    ServerError,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BackendError {
    pub reason: Reason,
    pub status: u16,
    pub message: String,
    pub body: String,
    /// The server's own message, with credentials removed, if the body is an error object of a known protocol.
    #[serde(skip)]
    pub said: Option<String>,
}

/// The names of the settings, as the reader of an error message knows them: client options or proxy flags.
struct Names {
    url: &'static str,
    backend: &'static str,
    key: &'static str,
    timeout: &'static str,
    window: &'static str,
    max_tokens: &'static str,
    prompt_mode: &'static str,
    /// A sentence that says where to find the server's own words.
    body: &'static str,
}

const OPTIONS: Names = Names {
    url: "`baseUrl`",
    backend: "`backend`",
    key: "`apiKey`",
    timeout: "`timeout`",
    window: "`contextLength`",
    max_tokens: "`maxTokens`",
    prompt_mode: "`capability: \"prompt\"`",
    body: " The error's `body` has its answer.",
};
const FLAGS: Names = Names {
    url: "`--backend-url`",
    backend: "`--backend`",
    key: "your key, or `--backend-api-key`",
    timeout: "`--backend-timeout`",
    window: "`OLLAMA_CONTEXT_LENGTH`",
    max_tokens: "`max_tokens`",
    prompt_mode: "`--backend-capability prompt`",
    body: "",
};

impl Config {
    fn names(&self) -> &'static Names {
        match self.user {
            User::Client => &OPTIONS,
            User::Proxy => &FLAGS,
            User::ManagingProxy => &Names { url: "`--backend-port`", window: "`--budget-tokens`", ..FLAGS },
        }
    }

    fn error(&self, reason: Reason, status: u16, problem: &str, body: &str) -> BackendError {
        let said = Some(ServerError::read(body)).filter(|it| it.is_structured).map(|it| self.redact(&it.message));
        let message = format!("{} {problem}", self.place());
        BackendError { reason, status, message, body: self.redact(body), said }
    }

    /// `code` is the host's error code, such as `ECONNREFUSED`.
    pub fn unreachable(&self, code: Option<&str>) -> BackendError {
        let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
        let url = self.names().url;
        let problem = format!("could not be reached{code}. Check that it is running, and that {url} is right.");
        self.error(Reason::Unreachable, 502, &problem, "")
    }

    pub fn timed_out(&self) -> BackendError {
        let (seconds, timeout) = (self.timeout, self.names().timeout);
        let problem = format!("sent nothing for {seconds} seconds. Raise {timeout}, or ask for fewer tokens.");
        self.error(Reason::Timeout, 408, &problem, "")
    }

    pub(super) fn unsendable(&self, why: &str) -> BackendError {
        self.error(Reason::BadRequest, 400, &format!("cannot be sent this request. {why}"), "")
    }

    pub(super) fn overflow(&self, status: u16, window: Option<u64>, body: &str) -> BackendError {
        let window = window.map(|tokens| format!(" of {tokens} tokens")).unwrap_or_default();
        let cure = match (self.profile().window_flag, self.backend) {
            (Some(flag), _) => format!(", or start it with a larger `{flag}`"),
            (_, Backend::Ollama) => format!(", or raise {}", self.names().window),
            _ => String::new(),
        };
        let problem = format!(
            "has a context window{window}, and the prompt does not fit. Shorten or compact the messages{cure}."
        );
        self.error(Reason::Overflow, status, &problem, body)
    }

    pub(super) fn no_tool_support(&self, status: u16, body: &str) -> BackendError {
        let prompt_mode = self.names().prompt_mode;
        let cure = match self.profile().tool_flags {
            // Prompt mode is not offered for vLLM.
            Some(flags) if self.backend == Backend::Vllm => format!("Start it with {flags}."),
            Some(flags) => format!("Pass {prompt_mode}, or start it with {flags}."),
            None => format!("Pass {prompt_mode}, or use a model whose template has tools."),
        };
        self.error(Reason::NoToolSupport, status, &format!("cannot show tools to this model. {cure}"), body)
    }

    pub fn undecodable(&self, status: u16, why: &Undecodable) -> BackendError {
        let Names { url, backend, max_tokens, .. } = self.names();
        match why {
            Undecodable::Error(body) => self.refusal(ServerError::read(body).status.unwrap_or(500), body),
            Undecodable::Foreign(body) => {
                let what = match body.trim_start().chars().next() {
                    None => "nothing",
                    Some('<') => "an HTML page",
                    Some(_) => "something that is no reply in its protocol",
                };
                let problem = format!("answered with {what}. Check {url} and {backend}.");
                self.error(Reason::BadReply, status, &problem, body)
            }
            Undecodable::Unfinished => {
                let problem = "stopped before its reply was complete. Look in its log for a crash, and try again.";
                self.error(Reason::Cut, status, problem, "")
            }
            Undecodable::TooLarge => {
                let problem = format!("sent more than the limit of {MAX_REPLY_BYTES} bytes. Set {max_tokens}.");
                self.error(Reason::BadReply, status, &problem, "")
            }
        }
    }

    /// The error for a response with an error status, or for an error event in a stream.
    pub fn refusal(&self, status: u16, body: &str) -> BackendError {
        let error = ServerError::read(body);
        let meanings = self.profile().meanings_of(&error);
        let means = |meaning| meanings.contains(&meaning);
        let Names { url, backend, key, body: more, .. } = self.names();
        let (reason, cure) = match status {
            401 | 403 => (Reason::Unauthorized, format!("It did not accept the credential. Check {key}.")),
            _ if means(Meaning::Overflow) => return self.overflow(status, error.window, body),
            _ if means(Meaning::NoTools) => return self.no_tool_support(status, body),
            400 if means(Meaning::Needs(Need::NoThinking)) && self.backend == Backend::Ollama => {
                (Reason::NoThinkingSupport, "The model does not support thinking. Leave out `think`.".to_owned())
            }
            // A browser reports a redirect as status 0.
            0 | 300..400 => (
                Reason::BadReply,
                format!("A redirect is not followed, since it could carry off the key. Correct {url}."),
            ),
            404 if self.backend == Backend::Ollama => (
                Reason::NotFound,
                format!("Check that {url} leads to its `/api`, and that `ollama list` shows the `model`."),
            ),
            404 | 405 => (Reason::NotFound, format!("Check {url}, {backend} and `model`.")),
            429 => (Reason::RateLimited, "It is limiting requests. Try again later.".to_owned()),
            503 if means(Meaning::Loading) => {
                (Reason::Loading, "It is still loading the model. Try again shortly.".to_owned())
            }
            _ if body.trim_start().starts_with('<') => {
                (Reason::BadReply, format!("It sent an HTML page. Check {url}, and any gateway in front of it."))
            }
            400..500 => (Reason::BadRequest, format!("It refused the request.{more}")),
            _ => (Reason::ServerError, format!("Look in its log, and try again.{more}")),
        };
        self.error(reason, status, &format!("answered with status {status}. {cure}"), body)
    }
}
