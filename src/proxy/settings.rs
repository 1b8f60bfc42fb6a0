//! The operator's settings for the proxy, and the protocols that a client can speak.

use serde::Deserialize;

use crate::backend::Replay;
use crate::chat::{ApiError, Envelope, Wire, Writer, anthropic, openai, responses};
use crate::guardrails::Limits;
use crate::json::{ToJson, Value, parse_strict};
use crate::repair::Output;
use crate::reply::{KeptIds, Policy};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Chat,
    Messages,
    Responses,
}

impl Protocol {
    pub fn is_spoken_on(self, wire: Wire) -> bool {
        matches!((self, wire), (Self::Chat, Wire::OpenAi) | (Self::Messages, Wire::Anthropic))
    }

    pub fn error_body(self, error: &ApiError) -> String {
        if self == Self::Messages { anthropic::error(error) } else { openai::error(error) }.to_json()
    }

    /// The events that end a stream with `error`, for when the exchange and its writer are gone, as after a trap.
    pub fn error_events(self, error: &ApiError) -> String {
        let (mut out, request) = (String::new(), parse_strict("{}").expect("this is JSON"));
        let mut writer = self.writer(Envelope::default(), request.root());
        writer.begin(&mut String::new());
        writer.fail(error, &mut out);
        out
    }

    pub(super) fn writer(self, envelope: Envelope, request: Value) -> Box<dyn Writer> {
        match self {
            Self::Chat => Box::new(openai::CompletionWriter::new(envelope)),
            Self::Messages => Box::new(anthropic::MessageWriter::new(envelope)),
            Self::Responses => Box::new(responses::ResponseWriter::new(envelope, request)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub limits: Limits,
    pub skips_rescue: bool,
    pub skips_repair: bool,
    pub injects_respond: bool,
    pub retries_bare_text: bool,
    /// Replies are checked and reported on, but delivered without repairs or retries.
    pub is_observing: bool,
    pub replay: Replay,
    /// The configured model overrides the request's. Otherwise it is used only when the request names none.
    pub pins_model: bool,
    /// Notes may quote what the model wrote.
    pub notes_content: bool,
}

impl Settings {
    pub(super) fn policy(&self) -> Policy {
        Policy {
            rescue_enabled: !self.skips_rescue,
            repair_enabled: !self.skips_repair,
            output: Output::Text,
            kept_ids: KeptIds::Native,
            accepts_refusal: true,
            ..Policy::default()
        }
    }
}
