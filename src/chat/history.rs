//! Builds OpenAI's list of messages from a protocol that has content blocks (Messages) or items (Responses) instead.

use super::openai::{REASONING, text_part, tool_call};
use super::{Escaped, Role, Verbatim};
use crate::json::{Object, ToJson, Value, object};

/// A request that has been converted to OpenAI's format.
pub struct Converted {
    pub chat: Object,
    /// The types of the tools and items that were left out, because only their own provider can use them.
    pub dropped: Vec<String>,
}

pub(super) enum Content<'t> {
    Text(Escaped<'t>),
    /// OpenAI's part for an image or a file.
    Attachment(Object),
}

impl<'t> Content<'t> {
    pub fn text(text: Option<Value<'t>>) -> Self {
        Self::Text(Escaped::of(text).unwrap_or_default())
    }

    pub fn image(url: impl ToJson, detail: Option<Value>) -> Self {
        Self::Attachment(object! { "type": "image_url", "image_url": object! { "url": url, "detail": detail } })
    }

    pub fn file(data: impl ToJson, name: impl ToJson) -> Self {
        Self::Attachment(object! { "type": "file", "file": object! { "filename": name, "file_data": data } })
    }
}

struct Turn<'t> {
    role: Role,
    content: Vec<Content<'t>>,
    calls: Vec<Object>,
    call_id: Option<Value<'t>>,
    reasoning: Vec<Escaped<'t>>,
    thinking_blocks: Vec<Verbatim<'t>>,
}

#[derive(Default)]
pub(super) struct History<'t> {
    turns: Vec<Turn<'t>>,
    /// Reasoning that is waiting to be attached to the assistant's next turn.
    reasoning: Vec<Escaped<'t>>,
    /// Thinking blocks that are waiting to be attached to the assistant's next turn with calls.
    thinking_blocks: Vec<Verbatim<'t>>,
    /// Images and files from tool results. A `tool` message holds only text, so they follow the results in a user turn.
    attachments: Vec<Content<'t>>,
}

impl<'t> History<'t> {
    pub fn say(&mut self, role: Role, mut content: Vec<Content<'t>>) {
        let has_begun = self.has_begun();
        match self.turns.last_mut() {
            // Many chat templates take only one system message.
            Some(last) if role == Role::System && !has_begun => last.content.extend(content),
            // Nothing may come between a call and its result, so the text joins the turn that has the call.
            Some(last) if role == Role::Assistant && !last.calls.is_empty() => last.content.extend(content),
            _ if role == Role::User => {
                content.splice(..0, self.attachments.drain(..));
                self.push(role, content);
            }
            _ => _ = self.push(role, content),
        }
    }

    /// Whether the history has any turn other than a system message.
    pub fn has_begun(&self) -> bool {
        self.turns.iter().take(2).any(|turn| turn.role != Role::System)
    }

    pub fn think(&mut self, text: Option<Value<'t>>) {
        self.reasoning.extend(Escaped::of(text));
    }

    /// Keeps a thinking block that llmend earlier gave the client with a turn's calls, and that has now come back.
    pub fn carry(&mut self, block: Value) {
        self.thinking_blocks.push(Verbatim::made(&block));
    }

    pub fn call(&mut self, id: Option<Value>, name: impl ToJson, arguments: impl ToJson) {
        let call = tool_call(id, name, arguments);
        let (reasoning, blocks) = (std::mem::take(&mut self.reasoning), std::mem::take(&mut self.thinking_blocks));
        let turn = match self.turns.last_mut() {
            Some(last) if last.role == Role::Assistant => last,
            _ => self.push(Role::Assistant, Vec::new()),
        };
        turn.calls.push(call);
        turn.reasoning.extend(reasoning);
        turn.thinking_blocks.extend(blocks);
    }

    pub fn result(&mut self, call_id: Option<Value<'t>>, content: Vec<Content<'t>>) {
        let (texts, attachments) = content.into_iter().partition(|it| matches!(it, Content::Text(_)));
        self.push(Role::Tool, texts).call_id = call_id;
        self.attachments.extend::<Vec<_>>(attachments);
    }

    fn push(&mut self, role: Role, content: Vec<Content<'t>>) -> &mut Turn<'t> {
        if role != Role::Tool {
            self.show_attachments();
        }
        if role != Role::Assistant {
            self.thinking_blocks.clear();
        }
        let reasoning = Some(std::mem::take(&mut self.reasoning)).filter(|_| role == Role::Assistant);
        let (place, reasoning) = (self.turns.len(), reasoning.unwrap_or_default());
        self.turns.push(Turn {
            role,
            content,
            calls: Vec::new(),
            call_id: None,
            reasoning,
            thinking_blocks: Vec::new(),
        });
        &mut self.turns[place]
    }

    fn show_attachments(&mut self) {
        if !self.attachments.is_empty() {
            self.say(Role::User, Vec::new());
        }
    }

    pub fn into_messages(mut self) -> Vec<Object> {
        self.show_attachments();
        self.turns.iter().map(Turn::message).collect()
    }
}

impl Turn<'_> {
    fn message(&self) -> Object {
        let texts = self.content.iter().filter_map(|it| if let Content::Text(text) = it { Some(text) } else { None });
        let part = |content: &Content| match content {
            Content::Text(text) => text_part(text),
            Content::Attachment(part) => part.clone(),
        };
        let message = object! { "role": self.role.name(), "tool_call_id": self.call_id };
        let message = match texts.clone().count() == self.content.len() {
            true => {
                let text = Some(Escaped::joined_by("\\n", texts));
                message.with_nullable("content", text.filter(|text| !text.is_empty() || self.calls.is_empty()))
            }
            false => message.with("content", Vec::from_iter(self.content.iter().map(part))),
        };
        let reasoning = Some(Escaped::joined(&self.reasoning)).filter(|text| !text.is_empty());
        message
            .with("tool_calls", Some(&self.calls).filter(|calls| !calls.is_empty()))
            .with(REASONING, reasoning)
            .with("thinking_blocks", Some(&self.thinking_blocks).filter(|blocks| !blocks.is_empty()))
    }
}
