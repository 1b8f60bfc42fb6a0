//! What servers lose of a reply without saying so, or bury in an error.

use super::Backend;
use super::body::Expected;
use crate::chat::{Wire, error_text};
use crate::reply::{Loss, Reply};
use crate::rescue::{Tool, Toolbox};
use crate::text::split_reasoning;

const PARSE_FAILURE: &str = "Failed to parse input";
/// How the parsers of Ollama and of later llama.cpp give up. They quote no whole call, if they quote at all.
const GIVING_UP: [&str; 6] = [
    "The model produced output that does not match",
    "error parsing tool call",
    "XML syntax error",
    "failed to parse JSON",
    "failed to parse XML",
    "expected element type",
];
const CALL_MARKERS: [&str; 2] = ["<tool_call", "<function="];

/// Corrects the finish reason of a reply whose last call was cut, where the server does not say so.
pub(super) fn mark_cut_call(reply: &mut Reply, expected: &Expected, wire: Wire, tools: &Toolbox) {
    let Some(last) = reply.calls.last().filter(|_| wire == Wire::OpenAi) else { return };
    let may_be_cut = expected.terms.has_stop_strings || (expected.is_streamed && reply.finish_reason.is_none());
    // A call with no arguments yet looks like one that needs none.
    let lacks_arguments = last.arguments.trim().is_empty() && tools.exact(&last.name).is_none_or(Tool::declares_any);
    // vLLM reports `tool_calls` even for a call that met the token limit.
    if expected.max_tokens.is_some() && reply.usage.map(|usage| usage.completion_tokens) == expected.max_tokens {
        reply.finish_reason = Some("length".to_owned());
    } else if may_be_cut && lacks_arguments {
        reply.finish_reason = Some("incomplete".to_owned());
    }
}

pub(super) fn mark_swallowed_call(reply: &mut Reply, expected: &Expected, backend: Backend, is_relayed: bool) {
    // A relay passes reasoning in the text on as text.
    let (inline, content) = if is_relayed { ("", &*reply.content) } else { split_reasoning(&reply.content) };
    let has_thought = !reply.reasoning.is_empty() || !inline.is_empty();
    // Only Ollama is known to do it, but a generic server may be Ollama.
    let is_suspected = match (backend, is_relayed) {
        (Backend::Ollama, true) => !has_thought || !reply.finish().is_interrupted(),
        (Backend::Ollama, false) => true,
        (Backend::OpenAi, _) | (_, false) => !has_thought,
        // Other models do end a turn with nothing, which someone else's client may take for an answer.
        (_, true) => false,
    };
    let is_empty = reply.calls.is_empty() && content.trim().is_empty() && !reply.finish().is_refusal();
    let has_written = reply.usage.is_some_and(|usage| usage.completion_tokens > 0);
    reply.loss = (is_suspected && is_empty && has_written && expected.has_tools).then_some(Loss::SwallowedCall);
}

/// The reply behind `body`, if that is a server's error for a call that it could not parse.
pub(super) fn rejected_reply(body: &str, backend: Backend) -> Option<Reply> {
    let (text, _) = error_text(body);
    let quotes_call = match backend {
        Backend::LlamaServer | Backend::Llamafile => {
            CALL_MARKERS.iter().chain([&PARSE_FAILURE]).any(|it| text.contains(it))
        }
        // It may be llama.cpp. But another server's error may quote the prompt, and so a call that has run.
        Backend::OpenAi => text.starts_with(PARSE_FAILURE),
        _ => false,
    };
    // What follows the error's own words is the start of the model's line.
    let generation = text.strip_prefix(PARSE_FAILURE).and_then(|rest| rest.split_once(": "));
    let quoted = match GIVING_UP.iter().any(|words| text.starts_with(words)) {
        true => "",
        false => quotes_call.then(|| generation.map_or(&*text, |(_, generation)| generation))?,
    };
    Some(Reply { quoted: Some(quoted.to_owned()), loss: Some(Loss::MalformedCall), ..Reply::default() })
}
