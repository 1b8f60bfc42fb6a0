//! Detects the parts of a reply that a server silently dropped, and recovers replies that it turned into errors.

use super::Backend;
use super::body::Expected;
use super::meaning::Meaning;
use crate::chat::{ServerError, Wire};
use crate::reply::{Loss, Reply};
use crate::rescue::{Tool, Toolbox};
use crate::text::split_reasoning;

/// Corrects the finish reason of a reply whose last call was cut off, when the server did not report that.
pub(super) fn mark_cut_call(reply: &mut Reply, expected: &Expected, wire: Wire, tools: &Toolbox) {
    let Some(last) = reply.calls.last().filter(|_| wire == Wire::OpenAi) else { return };
    let may_be_cut = expected.terms.has_stop_strings || (expected.is_streamed && reply.finish_reason.is_none());
    // A call that was cut off before its arguments looks just like one that needs none.
    let lacks_arguments = last.arguments.trim().is_empty() && tools.exact(&last.name).is_none_or(Tool::declares_any);
    // vLLM reports `tool_calls` even for a call that hit the token limit.
    if expected.max_tokens.is_some() && reply.usage.map(|usage| usage.completion_tokens) == expected.max_tokens {
        reply.finish_reason = Some("length".to_owned());
    } else if may_be_cut && lacks_arguments {
        reply.finish_reason = Some("incomplete".to_owned());
    }
}

/// Marks a reply that is empty although the model wrote tokens, as when Ollama drops a call that it cannot parse.
pub(super) fn mark_swallowed_call(reply: &mut Reply, expected: &Expected, backend: Backend, is_relayed: bool) {
    // The proxy passes inline reasoning on as text, so there it does not count as an empty reply.
    let (inline, content) = if is_relayed { ("", &*reply.content) } else { split_reasoning(&reply.content) };
    let has_thought = !reply.reasoning.is_empty() || !inline.is_empty();
    // Only Ollama is known to drop calls, but a generic server may really be Ollama.
    let is_suspected = match (backend, is_relayed) {
        (Backend::Ollama, true) => !has_thought || !reply.finish().is_interrupted(),
        (Backend::Ollama, false) => true,
        (Backend::OpenAi, _) | (_, false) => !has_thought,
        // Other models do sometimes end a turn with nothing, and the proxy's client may accept that as an answer.
        (_, true) => false,
    };
    let is_empty = reply.calls.is_empty() && content.trim().is_empty() && !reply.finish().is_refusal();
    let has_written = reply.usage.is_some_and(|usage| usage.completion_tokens > 0);
    reply.loss = (is_suspected && is_empty && has_written && expected.has_tools).then_some(Loss::SwallowedCall);
}

/// Rebuilds the model's reply from an error, if the server sent the error because it could not parse that reply.
pub(super) fn rejected_reply(error: ServerError, status: u16, meaning: Meaning, expected: &Expected) -> Option<Reply> {
    let quoted = match (meaning, status) {
        (Meaning::JsonInGeneration, _) => return Some(faulty_json(error.generation.unwrap_or_default())),
        (Meaning::CallInGeneration, _) => error.generation.unwrap_or_default(),
        (Meaning::CallAfterColon, 500) => error.message.split_once(": ").unwrap_or_default().1.to_owned(),
        (Meaning::CallWithin, 500) => error.message,
        (Meaning::BadCall, 500) => String::new(),
        _ => return None,
    };
    expected.has_tools.then(|| Reply { quoted: Some(quoted), loss: Some(Loss::MalformedCall), ..Reply::default() })
}

fn faulty_json(generation: String) -> Reply {
    // If the reply was cut off, Groq sends this message in place of it.
    match generation.starts_with("max completion tokens reached") {
        true => Reply { finish_reason: Some("length".to_owned()), ..Reply::default() },
        false => Reply { content: generation, ..Reply::default() },
    }
}
