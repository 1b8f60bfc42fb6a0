//! A request in OpenAI's format, split into parts so that it can be adapted to a backend.

use std::collections::BTreeMap;

use super::Message;
use crate::json::{Kind, Lookup, Object, Raw, Value};
use crate::reply::ToolChoice;

#[derive(Clone)]
pub struct ToolSpec<'t> {
    pub name: String,
    pub description: Option<Value<'t>>,
    pub parameters: Option<Value<'t>>,
    pub source: Value<'t>,
}

impl<'t> ToolSpec<'t> {
    pub fn read(source: Value<'t>) -> Self {
        let function = source.at("function");
        let name = function.at("name").word().unwrap_or_default();
        Self { name, description: function.at("description"), parameters: function.at("parameters"), source }
    }
}

pub struct Chat<'t> {
    pub messages: Vec<Message<'t>>,
    pub tools: Vec<ToolSpec<'t>>,
    pub tool_choice: Option<ToolChoice>,
    /// A JSON Schema that the server should enforce on the reply's text.
    pub grammar: Option<String>,
    /// `grammar` meets the requirements of OpenAI's `strict` mode.
    pub is_grammar_strict: bool,
    /// The request came from the proxy's client and not from llmend's own, so every member is meant for the server.
    pub is_relayed: bool,
    /// Settings that override the request's, as JSON. `None` removes a setting.
    changed: BTreeMap<&'static str, Option<&'t str>>,
    source: Value<'t>,
}

/// Members that are handled separately, and so are not passed on as settings.
const OWN: [&str; 6] = ["messages", "tools", "tool_choice", "model", "stream", "stream_options"];
/// The member in which a caller of llmend's own client puts whatever it wants sent unchanged.
const EXTRA: &str = "extra_body";

impl<'t> Chat<'t> {
    pub fn read(source: Value<'t>) -> Self {
        Self { messages: source.at("messages").items().map(Message::read).collect(), ..Self::read_settings(source) }
    }

    /// Reads everything but the messages.
    pub fn read_settings(source: Value<'t>) -> Self {
        let choice = |choice: Value| match choice.string().as_deref() {
            Some("none") => ToolChoice::None,
            Some("required") => ToolChoice::Required,
            _ => choice.at("function").at("name").word().map_or(ToolChoice::Auto, ToolChoice::Named),
        };
        Self {
            messages: Vec::new(),
            tools: source.at("tools").items().map(ToolSpec::read).collect(),
            tool_choice: source.at("tool_choice").map(choice),
            grammar: None,
            is_grammar_strict: false,
            is_relayed: false,
            changed: BTreeMap::new(),
            source,
        }
    }

    /// The request's original value for a setting, unless the setting has been removed.
    pub fn setting(&self, name: &str) -> Option<Value<'t>> {
        self.source.at(name).filter(|_| self.changed.get(name) != Some(&None))
    }

    /// Overrides a setting, or with `None` removes it.
    pub fn set(&mut self, name: &'static str, json: Option<&'t str>) {
        self.changed.insert(name, json);
    }

    /// Renames a setting. If the request has both names, the value of `to` is kept.
    pub fn rename(&mut self, from: &'static str, to: &'static str) {
        self.set(to, self.setting(to).or(self.setting(from)).map(Value::json));
        self.set(from, None);
    }

    /// Adds the wanted settings, such as `temperature`, to `object`.
    pub fn add_settings(&self, object: Object, is_wanted: impl Fn(&str) -> bool) -> Object {
        let is_setting = |key: &str| !OWN.contains(&key) && (self.is_relayed || key != EXTRA);
        let is_kept = |key: &str| is_setting(key) && !self.changed.contains_key(key) && is_wanted(key);
        let changed = self.changed.iter().filter(|(name, _)| is_wanted(name));
        changed.fold(object.with_members(Some(self.source), is_kept), |all, (name, json)| all.with(name, json.map(Raw)))
    }

    pub fn max_tokens(&self) -> Option<Value<'t>> {
        self.source.at("max_completion_tokens").or(self.source.at("max_tokens"))
    }

    /// The stop strings, if there are any. OpenAI accepts a single string as well as a list.
    pub fn stop(&self) -> Option<Vec<Value<'t>>> {
        let stop = self.setting("stop");
        Some(Vec::from_iter(stop.of_kind(Kind::String).into_iter().chain(stop.items()))).filter(|all| !all.is_empty())
    }

    /// `Some` if the reply has to be JSON. The inner option is its schema, if the request gave one.
    pub fn json_format(&self) -> Option<Option<Value<'t>>> {
        let format = self.setting("response_format");
        // llama.cpp accepts a schema next to `json_object`, and both it and vLLM also have their own members for one.
        let own = self.setting("json_schema").or(self.setting("guided_json"));
        let own = own.or(self.setting("structured_outputs").at("json")).of_kind(Kind::Object);
        let is_json = format.at("type").is("json_object") || format.at("type").is("json_schema");
        (is_json || own.is_some()).then(|| format.at("json_schema").at("schema").or(format.at("schema")).or(own))
    }

    pub fn extra(&self) -> Option<Value<'t>> {
        self.source.at(EXTRA).filter(|_| !self.is_relayed)
    }
}
