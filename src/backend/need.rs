//! Needs: the changes that a request must have for a particular server to accept it. A profile lists the needs that are
//! known in advance, and others are learnt from the server's errors.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::chat::{Chat, Message, Role, Verbatim, alternate_turns, merge_turns};
use crate::json::{Lookup, Object, Value, object};
use crate::reply::ToolChoice;

/// Needs are applied in this order. Logs and records hold their names, so none may be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Need {
    /// Consecutive turns with the same role are merged.
    MergedTurns,
    /// User and assistant turns strictly alternate, not counting calls and their results.
    AlternatingTurns,
    /// Each call's id is nine letters or digits.
    ShortCallIds,
    /// Each of the assistant's turns has its `reasoning_content`.
    ReasoningBack,
    /// No turn has `reasoning_content`.
    NoReasoningMember,
    /// The first call of each turn has a signature.
    SignedCalls,
    /// The server is told to drop a thinking block whose earlier turns have changed since it was signed, instead of
    /// refusing the request.
    StaleThinkingDropped,
    /// The model is not asked to think.
    NoThinking,
    /// The model is asked only whether to think, and not how hard.
    NoThinkingLevels,
    /// A stream is not asked for its usage.
    NoStreamOptions,
    /// `max_tokens` is sent as `max_completion_tokens`.
    MaxCompletionTokens,
    /// `max_completion_tokens` is sent as `max_tokens`.
    MaxTokens,
    /// `repeat_penalty` is sent as `repetition_penalty`.
    RepetitionPenalty,
    /// `tool_choice` is never left out.
    ExplicitToolChoice,
    /// `cache_prompt` is on unless the caller says otherwise.
    PromptCache,
}

/// The placeholder for a turn with no reasoning. It is a space, because Kimi refuses an empty string.
const NO_REASONING: &str = r#"" ""#;
/// The signature that Google documents for a call that Gemini did not sign, such as one that was rescued from text.
const NO_SIGNATURE: &str = r#"{"google":{"thought_signature":"skip_thought_signature_validator"}}"#;
/// The `anthropic-beta` header value that enables `block_binding`.
pub(super) const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

/// The needs that one model call is adapted to.
#[derive(Clone)]
pub struct Needs {
    /// All the needs, in the order in which they are applied.
    pub(super) met: Vec<Need>,
    /// The needs that this call's errors revealed. Each is tried only once.
    pub learnt: Vec<Need>,
}

impl Needs {
    pub(super) fn new(met: Vec<Need>) -> Self {
        Self { met, learnt: Vec::new() }
    }

    pub fn has(&self, need: Need) -> bool {
        self.met.contains(&need)
    }

    /// These needs plus those that an error `asked` for. `None` if none of those is new.
    pub(super) fn with(&self, asked: impl Iterator<Item = Need>) -> Option<Self> {
        let mut needs = self.clone();
        for need in asked {
            if !needs.has(need) && !needs.learnt.contains(&need) {
                needs.met.retain(|met| Some(*met) != need.opposite());
                needs.met.push(need);
                needs.learnt.push(need);
            }
        }
        needs.met.sort();
        (needs.learnt.len() > self.learnt.len()).then_some(needs)
    }
}

impl Need {
    /// The need that this one rules out.
    fn opposite(self) -> Option<Self> {
        let pairs = [[Self::MaxTokens, Self::MaxCompletionTokens], [Self::ReasoningBack, Self::NoReasoningMember]];
        pairs.into_iter().find(|pair| pair.contains(&self))?.into_iter().find(|need| *need != self)
    }

    pub(super) fn apply(self, chat: &mut Chat) {
        let messages = &mut chat.messages;
        match self {
            Self::MergedTurns => *messages = merge_turns(std::mem::take(messages)),
            Self::AlternatingTurns => *messages = alternate_turns(std::mem::take(messages)),
            Self::ShortCallIds => messages.iter_mut().for_each(shorten_ids),
            Self::ReasoningBack => {
                messages.iter_mut().filter(|it| it.role == Role::Assistant).for_each(restore_reasoning)
            }
            Self::NoReasoningMember => messages.iter_mut().for_each(Message::forget_reasoning),
            Self::SignedCalls => messages.iter_mut().for_each(sign_first_call),
            // These concern members that `body.rs` adds, so they are handled there.
            Self::StaleThinkingDropped | Self::NoThinkingLevels | Self::NoStreamOptions => {}
            Self::NoThinking => ["reasoning_effort", "reasoning"].into_iter().for_each(|name| chat.set(name, None)),
            Self::MaxCompletionTokens => chat.rename("max_tokens", "max_completion_tokens"),
            Self::MaxTokens => chat.rename("max_completion_tokens", "max_tokens"),
            Self::RepetitionPenalty => chat.rename("repeat_penalty", "repetition_penalty"),
            Self::ExplicitToolChoice => _ = chat.tool_choice.get_or_insert(ToolChoice::Auto),
            Self::PromptCache => {
                chat.set("cache_prompt", Some(chat.setting("cache_prompt").map_or("true", Value::json)))
            }
        }
    }
}

/// Replaces each call id with a hash of it. The same id always gives the same hash, so a call still matches its result,
/// and a cached prompt stays valid.
fn shorten_ids(message: &mut Message) {
    const LENGTH: u32 = 9;
    const DIGITS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    for id in message.calls.iter_mut().map(|call| &mut call.id).chain([&mut message.call_id]).flatten() {
        let text = id.json().trim_matches('"');
        if text.len() == LENGTH as usize && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            continue;
        }
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let digit = |place| char::from(DIGITS[(hasher.finish() / 62_u64.pow(place) % 62) as usize]);
        *id = Verbatim::made(&String::from_iter((0..LENGTH).map(digit)));
        message.is_edited = true;
    }
}

fn restore_reasoning(message: &mut Message) {
    let given = [message.carried_reasoning.take(), message.reasoning.take()].into_iter().flatten();
    message.reasoning = given.chain([Verbatim::from(NO_REASONING)]).find(|text| text.json() != r#""""#);
    message.is_edited = true;
}

fn sign_first_call(message: &mut Message) {
    if let Some(call) = message.calls.first_mut().filter(|call| call.extra_content.is_none()) {
        (call.extra_content, message.is_edited) = (Some(NO_SIGNATURE.into()), true);
    }
}

/// The `thinking` member for [`Need::StaleThinkingDropped`]. `None` if the request has no signed block, or already says
/// what to do with one. `request` may be in Anthropic's format or in OpenAI's.
pub(super) fn thinking_with_binding(request: Value) -> Option<Object> {
    let thinking = request.at("thinking");
    let mut blocks =
        request.at("messages").items().flat_map(|it| it.at("content").items().chain(it.at("thinking_blocks").items()));
    let has_signed = blocks.any(|block| block.at("type").is("thinking") || block.at("type").is("redacted_thinking"));
    let is_settled = thinking.at("type").is("disabled") || thinking.at("block_binding").is_some();
    (has_signed && !is_settled).then(|| {
        // The request had no `thinking`, so the model thought unasked, which is the `adaptive` type.
        let kind = object! { "type": thinking.is_none().then_some("adaptive") };
        let binding = object! { "prefix_mismatch_behavior": "drop_block" };
        kind.with_others(thinking, &["block_binding"]).with("block_binding", binding)
    })
}
