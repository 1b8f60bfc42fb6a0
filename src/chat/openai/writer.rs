//! Writes a reply for a client of OpenAI's Chat Completions.

use super::{REASONING, REASONING_FIELDS};
use crate::chat::writer::write_event;
use crate::chat::{ApiError, Envelope, Writer, is_carrier};
use crate::json::{Lookup, NULL, Object, Raw, ToJson, Value, object};
use crate::reply::{NativeCall, Reply, Usage};

pub struct CompletionWriter {
    envelope: Envelope,
    /// The members that every chunk starts with.
    head: Object,
}

const WRITTEN_HERE: [&str; 6] = ["id", "object", "created", "model", "choices", "usage"];

pub fn error(ApiError { status, code, message }: &ApiError) -> Object {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        500.. => "server_error",
        _ => "invalid_request_error",
    };
    object! { "error": object! { "message": message, "type": kind, "param": NULL, "code": code } }
}

impl CompletionWriter {
    pub fn new(envelope: Envelope) -> Self {
        Self { head: head(&envelope, "chat.completion.chunk", None), envelope }
    }

    fn chunk(&self, choice: impl ToJson) -> Object {
        self.head.clone().with("choices", vec![choice])
    }

    fn delta(&self, delta: Object, out: &mut String) {
        write_event(None, &self.chunk(object! { "index": 0, "delta": delta, "finish_reason": NULL }), out);
    }
}

impl Writer for CompletionWriter {
    fn whole(&mut self, reply: &Reply) -> String {
        let tree = reply.source_tree();
        let source = tree.as_ref().map(|tree| tree.root());
        let (first, others): (Vec<_>, Vec<_>) =
            source.at("choices").items().partition(|choice| choice.at("index").count().unwrap_or(0) == 0);
        let first = first.first().copied();
        let choice = object! {
            "index": 0,
            "message": message(reply, first.at("message")),
            "finish_reason": &reply.finish_reason,
        };
        let choice = choice.with_others(first, &["index", "message", "finish_reason"]).to_json();
        let choices = Vec::from_iter([&*choice].into_iter().chain(others.iter().map(|it| it.json())).map(Raw));
        let completion = head(&self.envelope, "chat.completion", source).with("choices", choices);
        completion.and(&usage(reply, source)).with_others(source, &WRITTEN_HERE).to_json()
    }

    fn begin(&mut self, out: &mut String) {
        self.delta(object! { "role": "assistant" }, out);
    }

    fn text(&mut self, text: &str, out: &mut String) {
        self.delta(object! { "content": text }, out);
    }

    fn reasoning(&mut self, field: &str, text: &str, out: &mut String) {
        self.delta(object! {}.with(field, text), out);
    }

    fn other(&mut self, choice: &str, out: &mut String) {
        write_event(None, &self.chunk(Raw(choice)), out);
    }

    fn keep_alive(&mut self, out: &mut String) {
        out.push_str(": keep-alive\n\n");
    }

    fn end(&mut self, reply: &Reply, out: &mut String) {
        if let Some(delta) = signed_thinking(reply).unless_empty() {
            self.delta(delta, out);
        }
        for (index, call) in (0..).zip(&reply.calls) {
            self.delta(object! { "tool_calls": vec![object! { "index": index }.and(&tool_call(call))] }, out);
        }
        let tree = reply.source_tree();
        let source = tree.as_ref().map(|tree| tree.root());
        let last = self.chunk(object! { "index": 0, "delta": object! {}, "finish_reason": &reply.finish_reason });
        write_event(None, &last.and(&usage(reply, source)).with_others(source, &WRITTEN_HERE), out);
        out.push_str("data: [DONE]\n\n");
    }

    fn fail(&mut self, failure: &ApiError, out: &mut String) {
        write_event(None, &error(failure), out);
    }
}

fn head(envelope: &Envelope, kind: &str, source: Option<Value>) -> Object {
    object! {
        "id": source.at("id").word().unwrap_or_else(|| format!("chatcmpl-{}", envelope.nonce)),
        "object": kind,
        "created": source.at("created").count().unwrap_or(envelope.created),
        "model": &envelope.model,
    }
}

fn message(reply: &Reply, source: Option<Value>) -> Object {
    let may_be_null = !reply.calls.is_empty() || reply.is_refusal;
    let content = Some(&reply.content).filter(|content| !content.is_empty() || !may_be_null);
    let calls = (!reply.calls.is_empty()).then(|| Vec::from_iter(reply.calls.iter().map(tool_call)));
    let message = object! { "role": "assistant" }.with_nullable("content", content).with("tool_calls", calls);
    let message = message.and(&signed_thinking(reply));
    // If the reasoning is unchanged and there are no calls, keep it in the field that the backend used.
    let is_as_given = |field: &str| !reply.reasoning.is_empty() && source.at(field).is(&reply.reasoning);
    let is_given = reply.calls.is_empty() && REASONING_FIELDS.into_iter().any(is_as_given);
    let message = message.with(REASONING, Some(&reply.reasoning).filter(|text| !text.is_empty() && !is_given));
    message.with_members(source, |key| match key {
        "role" | "content" | "tool_calls" => false,
        _ => is_given || !REASONING_FIELDS.contains(&key),
    })
}

/// Anthropic wants its signed thinking back with the calls that followed it, so it is added to their message.
fn signed_thinking(reply: &Reply) -> Object {
    let blocks = Vec::from_iter(reply.thinking_blocks.iter().filter(|it| !is_carrier(it)).map(|it| Raw(it)));
    object! { "thinking_blocks": (!blocks.is_empty() && !reply.calls.is_empty()).then_some(blocks) }
}

fn tool_call(call: &NativeCall) -> Object {
    super::tool_call(&call.id, &call.name, &call.arguments).and(&call.extra)
}

fn usage(reply: &Reply, source: Option<Value>) -> Object {
    let detail = |name: &str, tokens: u64| (tokens > 0).then(|| object! {}.with(name, tokens));
    let counted = reply.usage.map(|Usage { prompt_tokens, completion_tokens, cached_tokens, reasoning_tokens }| {
        object! {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens.saturating_add(completion_tokens),
            "prompt_tokens_details": detail("cached_tokens", cached_tokens),
            "completion_tokens_details": detail("reasoning_tokens", reasoning_tokens),
        }
    });
    object! { "usage": counted.and_then(|usage| usage.overlaid(source.at("usage"), |_| true)) }
}
