//! Interprets the finish reasons that servers and SDKs report.

use serde::Deserialize;

/// Why the model stopped writing. This shows whether a missing bracket was cut off or just forgotten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Option<String>")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(as = "Option<String>"))]
pub enum Finish {
    /// No known reason was given, so the text alone decides whether it was cut off.
    #[default]
    Unknown,
    /// The model ended its turn.
    Stopped,
    /// Something else stopped the model, so the text may end anywhere.
    Interrupted(Interruption),
}

/// What stopped a model before it ended its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// The model ran out of tokens, or a stop string may have ended the reply early.
    Limit,
    /// The model refused, or the provider's content filter stopped it.
    Refusal,
    /// The server failed, or aborted the reply.
    Failure,
}

impl Finish {
    /// Reads a server's `finish_reason` or `stop_reason`, such as `stop`, `length` or `max_tokens`.
    pub fn named(reason: &str) -> Self {
        Self::Interrupted(match &*reason.to_ascii_lowercase().replace('-', "_") {
            "stop" | "end_turn" | "stop_sequence" | "eos" | "tool_calls" | "tool_use" | "function_call" => {
                return Self::Stopped;
            }
            "length" | "max_tokens" | "max_output_tokens" | "model_context_window_exceeded" => Interruption::Limit,
            "model_length" | "incomplete" | "interrupted" => Interruption::Limit,
            "content_filter" | "refusal" => Interruption::Refusal,
            "abort" | "error" | "insufficient_system_resource" | "repetition" | "schema_enforcement_failed" => {
                Interruption::Failure
            }
            _ => return Self::Unknown,
        })
    }

    pub(crate) fn is_stopped(self) -> bool {
        self == Self::Stopped
    }

    pub(crate) fn is_interrupted(self) -> bool {
        matches!(self, Self::Interrupted(_))
    }

    /// A call in the text of a refusal must not be run: the model is describing what it declines to do.
    pub(crate) fn is_refusal(self) -> bool {
        self == Self::Interrupted(Interruption::Refusal)
    }
}

impl From<Option<String>> for Finish {
    fn from(reason: Option<String>) -> Self {
        reason.as_deref().map_or(Self::Unknown, Self::named)
    }
}
