//! Why a call failed, and what to try. A message never quotes the server, whose words may hold a prompt or a key.

use serde::Serialize;

use super::{Backend, Config};
use crate::chat::{MAX_REPLY_BYTES, Undecodable, error_text};
use crate::json::{Lookup, parse_strict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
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
pub struct Fault {
    pub reason: Reason,
    pub status: u16,
    pub message: String,
    pub body: String,
}

const OVERFLOW: [&str; 6] = [
    "exceed_context_size",
    "exceeds the available context",
    "exceeds the context length",
    "context_length_exceeded",
    "maximum context length",
    "prompt is too long",
];
const NO_TOOLS: [&str; 3] = ["does not support tools", "requires --jinja", "--enable-auto-tool-choice"];

impl Config {
    fn fault(&self, reason: Reason, status: u16, problem: &str, body: &str) -> Fault {
        let body = self.api_key.as_ref().map_or(body.to_owned(), |key| body.replace(key, "[redacted]"));
        Fault { reason, status, message: format!("{} {problem}", self.place()), body }
    }

    /// `code` is the host's, such as `ECONNREFUSED`.
    pub(super) fn unreachable(&self, code: Option<&str>) -> Fault {
        let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
        let problem = format!("could not be reached{code}. Check that it is running, and that `baseUrl` is right.");
        self.fault(Reason::Unreachable, 502, &problem, "")
    }

    pub(super) fn timed_out(&self) -> Fault {
        let problem = format!("sent nothing for {} seconds. Raise `timeout`, or ask for fewer tokens.", self.timeout);
        self.fault(Reason::Timeout, 408, &problem, "")
    }

    pub(super) fn unsendable(&self, why: &str) -> Fault {
        self.fault(Reason::BadRequest, 400, &format!("cannot be sent this request. {why}"), "")
    }

    pub(super) fn overflow(&self, status: u16, window: Option<u64>, body: &str) -> Fault {
        let window = window.map(|tokens| format!(" of {tokens} tokens")).unwrap_or_default();
        let cure = match self.backend {
            Backend::LlamaServer | Backend::Llamafile => ", or start it with a larger `-c`",
            Backend::Ollama => ", or raise `contextLength`",
            Backend::Vllm => ", or raise `--max-model-len`",
            Backend::Anthropic | Backend::OpenAi => "",
        };
        let problem = format!(
            "has a context window{window}, and the prompt does not fit. Shorten or compact the messages{cure}."
        );
        self.fault(Reason::Overflow, status, &problem, body)
    }

    pub(super) fn no_tool_support(&self, status: u16, body: &str) -> Fault {
        let cure = match self.backend {
            Backend::Vllm => "Start it with `--enable-auto-tool-choice` and a `--tool-call-parser`.",
            Backend::LlamaServer | Backend::Llamafile => {
                "Pass `capability: \"prompt\"`, or start it with `--jinja` and a chat template that has tools."
            }
            _ => "Pass `capability: \"prompt\"`, or use a model whose template has tools.",
        };
        self.fault(Reason::NoToolSupport, status, &format!("cannot show tools to this model. {cure}"), body)
    }

    pub(super) fn undecodable(&self, status: u16, why: &Undecodable) -> Fault {
        match why {
            Undecodable::Error(body) => self.refusal(error_text(body).1.unwrap_or(500), body),
            Undecodable::Foreign(body) => {
                let what = match body.trim_start().chars().next() {
                    None => "nothing",
                    Some('<') => "an HTML page",
                    Some(_) => "something that is no reply in its protocol",
                };
                let problem = format!("answered with {what}. Check `baseUrl` and `backend`.");
                self.fault(Reason::BadReply, status, &problem, body)
            }
            Undecodable::Unfinished => {
                let problem = "stopped before its reply was complete. Look in its log for a crash, and try again.";
                self.fault(Reason::Cut, status, problem, "")
            }
            Undecodable::TooLarge => {
                let problem = format!("sent more than the limit of {MAX_REPLY_BYTES} bytes. Set `maxTokens`.");
                self.fault(Reason::BadReply, status, &problem, "")
            }
        }
    }

    /// For an error status, or an error in a stream.
    pub(super) fn refusal(&self, status: u16, body: &str) -> Fault {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        let (reason, cure) = match status {
            401 | 403 => (Reason::Unauthorized, "It did not accept the credential. Check `apiKey`."),
            _ if says(&OVERFLOW) => {
                let window = parse_strict(body).ok().and_then(|tree| tree.root().at("error").at("n_ctx").count());
                return self.overflow(status, window, body);
            }
            _ if says(&NO_TOOLS) => return self.no_tool_support(status, body),
            400 if says(&["does not support thinking"]) => {
                (Reason::NoThinkingSupport, "The model does not support thinking. Leave out `think`.")
            }
            // A browser hides a redirect's status.
            0 | 300..400 => {
                (Reason::BadReply, "A redirect is not followed, since it could carry off the key. Correct `baseUrl`.")
            }
            404 if self.backend == Backend::Ollama => {
                (Reason::NotFound, "Check `baseUrl`, and that `ollama list` shows the `model`.")
            }
            404 | 405 => (Reason::NotFound, "Check `baseUrl`, `backend` and `model`."),
            429 => (Reason::RateLimited, "It is limiting requests. Try again later."),
            503 if says(&["Loading model"]) => (Reason::Loading, "It is still loading the model. Try again shortly."),
            _ if body.trim_start().starts_with('<') => {
                (Reason::BadReply, "It sent an HTML page. Check `baseUrl`, and any gateway in front of it.")
            }
            400..500 => (Reason::BadRequest, "It refused the request. The error's `body` says why."),
            _ => (Reason::ServerError, "Look in its log, and try again. The error's `body` has its answer."),
        };
        self.fault(reason, status, &format!("answered with status {status}. {cure}"), body)
    }
}
