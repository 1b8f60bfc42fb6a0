//! Writes a reply for a client of the Responses API. A whole reply is built by the same code as a stream, with the
//! events turned off.

use std::collections::BTreeMap;

use super::tools::{self, Address, INPUT};
use crate::chat::writer::write_event;
use crate::chat::{ApiError, Envelope, Writer, openai};
use crate::json::{Lookup, NULL, Object, Raw, ToJson, Value, object, parse_object};
use crate::reply::{NativeCall, Reply, Usage};

/// The request's members that a response repeats, each with its default.
const ECHOED: [(&str, &str); 10] = [
    ("instructions", "null"),
    ("max_output_tokens", "null"),
    ("metadata", "{}"),
    ("parallel_tool_calls", "true"),
    ("reasoning", "null"),
    ("temperature", "null"),
    ("text", r#"{"format":{"type":"text"}}"#),
    ("tool_choice", r#""auto""#),
    ("tools", "[]"),
    ("top_p", "null"),
];
const EMPTY: Raw = Raw("[]");

pub struct ResponseWriter {
    envelope: Envelope,
    echo: Object,
    /// Each tool's address and whether it is a custom tool, keyed by its flat name.
    tools: BTreeMap<String, (Address, bool)>,
    is_streamed: bool,
    /// The request did not say `store: false`.
    may_store: bool,
    events: u64,
    /// The items that are done.
    output: Vec<Object>,
    /// The item being written, with its text if it is reasoning. A message stays open until the end, and takes its text
    /// from the reply then.
    open: Option<(Item, String)>,
    /// Reasoning that came after the message had begun.
    late_reasoning: String,
}

/// The items that hold text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Message,
    Reasoning,
}

impl Item {
    fn part_type(self) -> &'static str {
        if self == Self::Message { "output_text" } else { "reasoning_text" }
    }

    fn part(self, text: &str) -> Object {
        object! { "type": self.part_type(), "text": text, "annotations": (self == Self::Message).then_some(EMPTY) }
    }
}

impl ResponseWriter {
    pub fn new(envelope: Envelope, request: Value) -> Self {
        let echo =
            ECHOED.iter().fold(object! { "store": false, "previous_response_id": NULL }, |echo, (key, default)| {
                echo.with(key, Raw(request.at(key).map_or(default, Value::json)))
            });
        let entry = |tool: tools::Tool| (tool.flat_name.clone(), (tool.address.clone(), tool.is_custom()));
        let tools = tools::read(request).0.into_iter().map(entry).collect();
        let may_store = request.at("store").flag() != Some(false);
        let (output, open, late_reasoning) = Default::default();
        Self { envelope, echo, tools, is_streamed: false, may_store, events: 0, output, open, late_reasoning }
    }

    fn event(&mut self, name: &str, data: impl FnOnce(&Self) -> Object, out: &mut String) {
        if self.is_streamed {
            write_event(Some(name), &object! { "type": name, "sequence_number": self.events }.and(&data(self)), out);
            self.events += 1;
        }
    }

    fn response(&self, status: &str, error: Option<Object>, cause: Option<&str>, usage: Option<Usage>) -> Object {
        let Envelope { nonce, created, model } = &self.envelope;
        object! { "id": format!("resp_{nonce}"), "object": "response", "created_at": created, "status": status }
            .with("model", model)
            .with("output", &self.output)
            .with_nullable("error", error)
            .with_nullable("incomplete_details", cause.map(|cause| object! { "reason": cause }))
            .with_nullable("usage", usage.map(usage_json))
            .and(&self.echo)
    }

    fn item_id(&self, prefix: &str) -> String {
        format!("{prefix}_{}{}", self.envelope.nonce, self.output.len())
    }

    fn item_event(&mut self, stage: &str, item: &Object, out: &mut String) {
        let data = |it: &Self| object! { "output_index": it.output.len() as u64, "item": item };
        self.event(&format!("response.output_item.{stage}"), data, out);
    }

    /// Writes an event about the contents of the current item.
    fn inner_event(&mut self, name: &str, prefix: &str, data: Object, out: &mut String) {
        let data =
            |it: &Self| object! { "item_id": it.item_id(prefix), "output_index": it.output.len() as u64 }.and(&data);
        self.event(&format!("response.{name}"), data, out);
    }

    fn part_event(&mut self, kind: Item, name: &str, data: Object, out: &mut String) {
        let logprobs = name.starts_with("output_text").then_some(EMPTY);
        self.inner_event(name, prefix_of(kind), object! { "content_index": 0, "logprobs": logprobs }.and(&data), out);
    }

    fn text_item(&self, kind: Item, status: &str, content: Vec<Object>) -> Object {
        let item = object! { "id": self.item_id(prefix_of(kind)), "status": status, "content": content };
        match kind {
            Item::Message => item.with("type", "message").with("role", "assistant"),
            Item::Reasoning => item.with("type", "reasoning").with("summary", EMPTY),
        }
    }

    fn add(&mut self, kind: Item, text: &str, out: &mut String) {
        if self.open.as_ref().is_none_or(|(open, _)| *open != kind) {
            self.close("completed", out);
            self.item_event("added", &self.text_item(kind, "in_progress", Vec::new()), out);
            self.part_event(kind, "content_part.added", object! { "part": kind.part("") }, out);
        }
        self.open.get_or_insert((kind, String::new())).1.push_str(if kind == Item::Reasoning { text } else { "" });
        self.part_event(kind, &format!("{}.delta", kind.part_type()), object! { "delta": text }, out);
    }

    fn close(&mut self, status: &str, out: &mut String) {
        let Some((kind, text)) = self.open.take() else { return };
        self.part_event(kind, &format!("{}.done", kind.part_type()), object! { "text": &text }, out);
        self.part_event(kind, "content_part.done", object! { "part": kind.part(&text) }, out);
        self.finish_item(self.text_item(kind, status, vec![kind.part(&text)]), out);
    }

    fn finish_item(&mut self, item: Object, out: &mut String) {
        self.item_event("done", &item, out);
        self.output.push(item);
    }

    /// Writes thinking blocks that the backend wants back with the calls. They go in `encrypted_content`, which a
    /// client returns unchanged.
    fn thinking_blocks(&mut self, blocks: &[String], out: &mut String) {
        let blocks = Vec::from_iter(blocks.iter().map(|block| Raw(block))).to_json();
        let item = self.text_item(Item::Reasoning, "completed", Vec::new()).with("encrypted_content", blocks);
        self.item_event("added", &item, out);
        self.finish_item(item, out);
    }

    fn call(&mut self, call: &NativeCall, out: &mut String) {
        let unknown = || (Address { namespace: None, name: call.name.clone() }, false);
        let (address, is_custom) = self.tools.get(&call.name).cloned().unwrap_or_else(unknown);
        let input = is_custom.then(|| Some(parse_object(&call.arguments)?.root().at(INPUT).string()?.into_owned()));
        let (kind, prefix, field, body) = match &input {
            Some(input) => ("custom_tool_call", "ctc", "input", input.as_ref().unwrap_or(&call.arguments)),
            None => ("function_call", "fc", "arguments", &call.arguments),
        };
        let item = object! {
            "id": self.item_id(prefix),
            "type": kind,
            "call_id": &call.id,
            "name": &address.name,
            "namespace": address.namespace,
        };
        self.item_event("added", &item.clone().with("status", "in_progress").with(field, ""), out);
        let event = format!("{kind}_{field}");
        self.inner_event(&format!("{event}.delta"), prefix, object! { "delta": body }, out);
        self.inner_event(&format!("{event}.done"), prefix, object! { "name": address.name }.with(field, body), out);
        self.finish_item(item.with("status", "completed").with(field, body), out);
    }

    /// Writes the last items, and returns the status and the response.
    fn conclude(&mut self, reply: &Reply, out: &mut String) -> (&'static str, Object) {
        let cause = match reply.finish_reason.as_deref() {
            Some("length") => Some("max_output_tokens"),
            reason => reason.filter(|reason| *reason == "content_filter"),
        };
        let status = if cause.is_some() { "incomplete" } else { "completed" };
        if let Some((Item::Message, text)) = &mut self.open {
            text.clone_from(&reply.content);
        }
        let late_reasoning = std::mem::take(&mut self.late_reasoning);
        if !late_reasoning.is_empty() {
            self.add(Item::Reasoning, &late_reasoning, out);
        }
        self.close(status, out);
        if !reply.calls.is_empty() && !reply.thinking_blocks.is_empty() {
            self.thinking_blocks(&reply.thinking_blocks, out);
        }
        reply.calls.iter().for_each(|call| self.call(call, out));
        (status, self.response(status, None, cause, reply.usage))
    }
}

impl Writer for ResponseWriter {
    fn whole(&mut self, reply: &Reply) -> String {
        let unseen = &mut String::new();
        let texts = [(Item::Reasoning, &reply.reasoning), (Item::Message, &reply.content)];
        texts.into_iter().filter(|(_, text)| !text.is_empty()).for_each(|(kind, text)| self.add(kind, text, unseen));
        self.conclude(reply, unseen).1.to_json()
    }

    fn begin(&mut self, out: &mut String) {
        self.is_streamed = true;
        for name in ["response.created", "response.in_progress"] {
            self.event(name, |it| object! { "response": it.response("in_progress", None, None, None) }, out);
        }
    }

    fn text(&mut self, text: &str, out: &mut String) {
        self.add(Item::Message, text, out);
    }

    fn reasoning(&mut self, _field: &str, text: &str, out: &mut String) {
        match self.open {
            Some((Item::Message, _)) => self.late_reasoning.push_str(text),
            _ => self.add(Item::Reasoning, text, out),
        }
    }

    /// This has to be a real event, because an SSE comment does not reset Codex's idle timeout.
    fn keep_alive(&mut self, out: &mut String) {
        self.event("keepalive", |_| object! {}, out);
    }

    fn end(&mut self, reply: &Reply, out: &mut String) {
        let (status, response) = self.conclude(reply, out);
        self.event(&format!("response.{status}"), |_| object! { "response": response }, out);
    }

    /// Writes two events: OpenAI's SDK throws on one with an `error` member, whereas Codex reads `response.failed`.
    fn fail(&mut self, failure: &ApiError, out: &mut String) {
        let error = object! { "code": &failure.code, "message": &failure.message };
        self.event("error", |_| error.clone().with("param", NULL).and(&openai::error(failure)), out);
        self.event("response.failed", |it| object! { "response": it.response("failed", Some(error), None, None) }, out);
    }

    fn stored_items(&self) -> Vec<(String, String)> {
        let items = self.output.iter().filter(|_| self.may_store).map(Object::to_json);
        items.filter_map(|json| Some((parse_object(&json)?.root().at("id").word()?, json))).collect()
    }
}

fn prefix_of(kind: Item) -> &'static str {
    if kind == Item::Message { "msg" } else { "rs" }
}

fn usage_json(Usage { prompt_tokens, completion_tokens, cached_tokens, reasoning_tokens }: Usage) -> Object {
    object! {
        "input_tokens": prompt_tokens,
        "input_tokens_details": object! { "cached_tokens": cached_tokens },
        "output_tokens": completion_tokens,
        "output_tokens_details": object! { "reasoning_tokens": reasoning_tokens },
        "total_tokens": prompt_tokens.saturating_add(completion_tokens),
    }
}
