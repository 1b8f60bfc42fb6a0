//! Writes a reply for a client of Anthropic's Messages API. Thinking has to be signed, so it is written only when
//! Anthropic itself sent it.

use crate::chat::openai::text_part;
use crate::chat::writer::write_event;
use crate::chat::{ApiError, Envelope, Writer, is_carrier};
use crate::json::{Lookup, NULL, Object, Raw, ToJson, Value, object, parse_object, quoted};
use crate::reply::{NativeCall, Reply};

pub struct MessageWriter {
    envelope: Envelope,
    /// How many blocks have been started.
    blocks: u64,
    open: Option<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Text,
    /// Text with citations, which has to end exactly where the backend's block does.
    Cited,
    Other,
}

pub fn error(ApiError { status, message, .. }: &ApiError) -> Object {
    let kind = match status {
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        413 => "request_too_large",
        429 => "rate_limit_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    object! { "type": "error", "error": object! { "type": kind, "message": message } }
}

impl MessageWriter {
    pub fn new(envelope: Envelope) -> Self {
        Self { envelope, blocks: 0, open: None }
    }

    fn message(&self, id: Option<String>, content: Vec<Object>) -> Object {
        let id = id.unwrap_or_else(|| format!("msg_{}", self.envelope.nonce));
        object! { "id": id, "type": "message", "role": "assistant", "model": &self.envelope.model, "content": content }
    }

    fn start(&mut self, kind: Block, block: impl ToJson, out: &mut String) {
        self.stop(out);
        event("content_block_start", object! { "index": self.blocks, "content_block": block }, out);
        (self.blocks, self.open) = (self.blocks + 1, Some(kind));
    }

    fn add(&self, delta: impl ToJson, out: &mut String) {
        event("content_block_delta", object! { "index": self.blocks - 1, "delta": delta }, out);
    }

    fn stop(&mut self, out: &mut String) {
        if self.open.take().is_some() {
            event("content_block_stop", object! { "index": self.blocks - 1 }, out);
        }
    }
}

impl Writer for MessageWriter {
    fn whole(&mut self, reply: &Reply) -> String {
        let tree = reply.source_tree();
        let source = tree.as_ref().map(|tree| tree.root());
        let message = self.message(source.at("id").word(), content(reply, source)).and(&ending(reply, source));
        let own = ["id", "type", "role", "model", "content", "stop_reason", "stop_sequence", "usage"];
        message.with("usage", usage(reply, source)).with_others(source, &own).to_json()
    }

    fn begin(&mut self, out: &mut String) {
        let usage = object! { "input_tokens": 0, "output_tokens": 0 };
        let rest = object! { "stop_reason": NULL, "stop_sequence": NULL, "usage": usage };
        event("message_start", object! { "message": self.message(None, Vec::new()).and(&rest) }, out);
    }

    fn text(&mut self, text: &str, out: &mut String) {
        if !matches!(self.open, Some(Block::Text | Block::Cited)) {
            self.start(Block::Text, text_part(""), out);
        }
        self.add(object! { "type": "text_delta", "text": text }, out);
    }

    fn reasoning(&mut self, _field: &str, _text: &str, _out: &mut String) {}

    fn other(&mut self, json: &str, out: &mut String) {
        let Some(tree) = parse_object(json) else { return };
        match (tree.root().at("content_block"), tree.root().at("delta")) {
            (Some(block), _) => self.start(Block::Other, block, out),
            (_, Some(delta)) if delta.at("citation").is_some() => {
                if self.open != Some(Block::Cited) {
                    self.start(Block::Cited, text_part(""), out);
                }
                self.add(delta, out);
            }
            (_, Some(delta)) if self.open == Some(Block::Other) => self.add(delta, out),
            // The backend's block has ended. A text block stays open, since some of its text may still be held back.
            (_, None) if self.open != Some(Block::Text) => self.stop(out),
            _ => {}
        }
    }

    fn keep_alive(&mut self, out: &mut String) {
        event("ping", object! {}, out);
    }

    fn end(&mut self, reply: &Reply, out: &mut String) {
        carriers(reply).for_each(|block| self.start(Block::Other, block, out));
        for call in &reply.calls {
            self.start(Block::Other, tool_use(call, "{}"), out);
            self.add(object! { "type": "input_json_delta", "partial_json": &call.arguments }, out);
        }
        self.stop(out);
        let tree = reply.source_tree();
        let source = tree.as_ref().map(|tree| tree.root());
        let delta = ending(reply, source.at("delta").or(source));
        let delta = delta.with_others(source.at("delta"), &["stop_reason", "stop_sequence"]);
        let streamed = source.filter(|source| source.at("delta").is_some());
        let data = object! { "delta": delta, "usage": usage(reply, source) };
        event("message_delta", data.with_others(streamed, &["message", "delta", "usage"]), out);
        event("message_stop", object! {}, out);
    }

    fn fail(&mut self, failure: &ApiError, out: &mut String) {
        write_event(Some("error"), &error(failure), out);
    }
}

fn event(name: &str, data: Object, out: &mut String) {
    write_event(Some(name), &object! { "type": name }.and(&data), out);
}

/// The carriers to give the client. They are only needed in a turn that has calls.
fn carriers(reply: &Reply) -> impl Iterator<Item = Object> {
    let blocks = reply.thinking_blocks.iter().filter(|block| !reply.calls.is_empty() && is_carrier(block));
    blocks.filter_map(|block| Some(object! {}.with_others(Some(parse_object(block)?.root()), &[])))
}

fn tool_use(call: &NativeCall, input: &str) -> Object {
    object! { "type": "tool_use", "id": &call.id, "name": &call.name, "input": Raw(input) }.and(&call.extra)
}

/// The content blocks of a whole reply. The backend's own blocks keep their places, as does its text if unchanged.
fn content(reply: &Reply, source: Option<Value>) -> Vec<Object> {
    let blocks = || source.at("content").items();
    let is_text = |block: &Value| block.at("type").is("text");
    let written = String::from_iter(blocks().filter(is_text).filter_map(|block| block.at("text").string()));
    let is_changed = written != reply.content;
    let mut text = (is_changed && !reply.content.is_empty()).then(|| text_part(&reply.content));
    // Only a reply that was passed on unchecked can have arguments that are not an object.
    let mut calls = reply.calls.iter().map(|call| match parse_object(&call.arguments) {
        Some(_) => tool_use(call, &call.arguments),
        None => tool_use(call, &quoted(&call.arguments)),
    });
    let mut content = Vec::from_iter(carriers(reply));
    for block in blocks() {
        match block.at("type").is("tool_use") {
            true => content.extend(text.take().into_iter().chain(calls.next())),
            false if is_changed && is_text(&block) => content.extend(text.take()),
            false => content.push(Object::default().with_others(Some(block), &[])),
        }
    }
    content.extend(text.into_iter().chain(calls));
    content
}

fn ending(reply: &Reply, source: Option<Value>) -> Object {
    let given = source.at("stop_reason").word().filter(|reason| reason != "tool_use");
    let reason = match reply.finish_reason.as_deref() {
        Some("tool_calls") => "tool_use",
        _ if given.is_some() => given.as_deref().unwrap_or_default(),
        _ if reply.is_refusal => "refusal",
        Some("length") => "max_tokens",
        Some("content_filter") => "refusal",
        _ => "end_turn",
    };
    let sequence = source.at("stop_sequence").filter(|_| reason == "stop_sequence");
    object! { "stop_reason": reason }.with_nullable("stop_sequence", sequence)
}

/// The reply's usage. In a stream, the first event has the input counts, and the last may repeat any of them.
fn usage(reply: &Reply, source: Option<Value>) -> Object {
    let counted = reply.usage.unwrap_or_default();
    let own = object! { "input_tokens": counted.prompt_tokens, "output_tokens": counted.completion_tokens };
    [source.at("message").at("usage"), source.at("usage")]
        .into_iter()
        .fold(own, |usage, top| usage.overlaid(top, |key| top.at(key).is_some()).unwrap_or_default())
}
