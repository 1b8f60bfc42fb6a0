//! Events, which the host reports to a run, and effects, which the run asks the host to carry out.

use serde::{Deserialize, Serialize};

use crate::reply::{Loss, ReadCall, Reply, Terms};
use crate::rescue::Verdicts;

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RunEvent"))]
pub enum Event {
    /// The run starts. `ids` are the call ids that the history already has.
    Started { ids: Vec<String> },
    Replied {
        reply: Box<Reply>,
        #[serde(default)]
        #[cfg_attr(feature = "typescript", ts(as = "Option<Terms>", optional))]
        terms: Terms,
    },
    Validated {
        verdicts: Verdicts,
        /// For each call, its [`ReadCall::given`].
        #[serde(default)]
        given: Vec<String>,
    },
    /// The tools have run. The results are in the order of the calls. After a cancellation, only the calls that had
    /// started have one.
    Ran { results: Vec<ToolResult> },
    /// The run was cancelled. This may answer any effect that the host has to wait for.
    Cancelled { is_sent: bool },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RanTool"))]
pub struct ToolResult {
    pub outcome: Outcome,
    /// What the tool returned, or the message of its error. Absent for a result that has no text to compare.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Outcome {
    Returned,
    /// A valid call that found nothing.
    SoftError,
    HardError,
}

/// Each event gives any number of `Append` effects, followed by exactly one other effect.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Effect {
    Append {
        message: NewMessage,
    },
    /// Compact the history, and call the model.
    Send {
        step_hint: String,
        is_retry: bool,
        constrain_to: Option<Vec<String>>,
    },
    /// Run the tools' own validators on these calls. `None` marks a call that is already refused.
    Validate {
        calls: Vec<Option<ReadCall>>,
    },
    /// Run the batch, and append its results in order.
    Run {
        calls: Vec<CallToRun>,
    },
    /// End the run with the result of the batch's call at `index`.
    Finish {
        index: usize,
    },
    /// End the run with this text.
    Answer {
        content: String,
    },
    Fail {
        failure: Failure,
    },
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CallToRun {
    pub tool: String,
    pub id: String,
    /// Text to append to the call's result, if the tool fails with a hard error.
    pub advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum MessageType {
    SystemPrompt,
    UserInput,
    ToolCall,
    ToolResult,
    Reasoning,
    TextResponse,
    RetryNudge,
    StepNudge,
    PrerequisiteNudge,
    RepeatNudge,
    #[serde(other)]
    #[cfg_attr(feature = "typescript", ts(skip))]
    Other,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NewMessage {
    #[cfg_attr(feature = "typescript", ts(type = "'user' | 'assistant' | 'tool'"))]
    pub role: &'static str,
    pub kind: MessageType,
    pub content: String,
    #[cfg_attr(feature = "typescript", ts(type = "Required<import('./ReadCall.js').ReadCall>[]"))]
    pub calls: Vec<ReadCall>,
    /// For a tool result: the tool and the id of the call that it answers.
    pub answers: Option<(String, String)>,
    /// This is the nudge for a reply with no call, which the caller may replace with its own wording.
    pub is_for_bare_text: bool,
}

impl NewMessage {
    pub(super) fn new(role: &'static str, kind: MessageType, content: String) -> Self {
        Self { role, kind, content, calls: Vec::new(), answers: None, is_for_bare_text: false }
    }

    pub(super) fn result(call: &ReadCall, kind: MessageType, content: String) -> Self {
        Self {
            answers: Some((call.tool.clone(), call.id.clone().unwrap_or_default())),
            ..Self::new("tool", kind, content)
        }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "error", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RunFailure"))]
pub enum Failure {
    ToolCall {
        attempts: u32,
        reason: String,
        last_fault: String,
        loss: Option<Loss>,
    },
    /// The budget for tool errors ran out. `index` is the last call in the batch that threw.
    ToolExecution {
        index: usize,
        tool: String,
        reason: String,
    },
    StepEnforcement {
        terminal_tool: String,
        attempts: u32,
        pending_steps: Vec<String>,
    },
    Prerequisite {
        tool: String,
        violations: u32,
        missing: Vec<String>,
    },
    RepeatedCall {
        tool: String,
        repeats: u32,
    },
    MaxIterations {
        iterations: u32,
        completed_steps: Vec<String>,
        pending_steps: Vec<String>,
    },
    Cancelled {
        iteration: u32,
        completed_steps: Vec<String>,
    },
}
