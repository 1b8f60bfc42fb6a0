//! A request in OpenAI's form, taken apart so that a backend's profile can change it.

use super::Message;
use crate::json::{Lookup, Object, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolChoice {
    Auto,
    None,
    Required,
    Named(String),
}

#[derive(Clone)]
pub struct ToolSpec<'t> {
    pub name: String,
    pub description: Option<Value<'t>>,
    pub parameters: Option<Value<'t>>,
    pub source: Value<'t>,
}

pub struct Chat<'t> {
    pub messages: Vec<Message<'t>>,
    pub tools: Vec<ToolSpec<'t>>,
    pub tool_choice: Option<ToolChoice>,
    /// A JSON Schema that the server is to hold the reply's text to.
    pub grammar: Option<String>,
    source: Value<'t>,
}

/// Members that are no setting to pass on. `extra_body` holds those that the caller wants sent as they are.
const OWN: [&str; 4] = ["messages", "tools", "tool_choice", "extra_body"];

impl<'t> Chat<'t> {
    pub fn read(source: Value<'t>) -> Self {
        let tool = |source: Value<'t>| {
            let function = source.at("function");
            let name = function.at("name").word().unwrap_or_default();
            ToolSpec { name, description: function.at("description"), parameters: function.at("parameters"), source }
        };
        let choice = |choice: Value| match choice.string().as_deref() {
            Some("none") => ToolChoice::None,
            Some("required") => ToolChoice::Required,
            _ => choice.at("function").at("name").word().map_or(ToolChoice::Auto, ToolChoice::Named),
        };
        Self {
            messages: source.at("messages").items().map(Message::read).collect(),
            tools: source.at("tools").items().map(tool).collect(),
            tool_choice: source.at("tool_choice").map(choice),
            grammar: None,
            source,
        }
    }

    pub fn setting(&self, name: &str) -> Option<Value<'t>> {
        self.source.at(name)
    }

    /// Adds the wanted settings, such as `temperature`, to `object`.
    pub fn add_settings(&self, object: Object, is_wanted: impl Fn(&str) -> bool) -> Object {
        object.with_members(Some(self.source), |key| !OWN.contains(&key) && is_wanted(key))
    }

    pub fn extra(&self) -> Option<Value<'t>> {
        self.source.at("extra_body")
    }
}
