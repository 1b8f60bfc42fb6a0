//! What a reply to this request has to be.

use std::sync::Arc;

use super::{Failure, Note, Settings, compiled};
use crate::chat::{Chat, ToolChoice, ToolSpec};
use crate::guardrails::Turn;
use crate::json::{Kind, Lookup, Value, parse_strict};
use crate::rescue::{Finish, Prose, Toolbox};
use crate::schema::Schema;

pub const RESPOND: &str = "respond";
pub const RESPOND_TOOL: &str = concat!(
    r#"{"type":"function","function":{"name":"respond","#,
    r#""description":"Say something to the user. Use it when no other tool is needed.","parameters":"#,
    r#"{"type":"object","properties":{"message":{"type":"string","description":"What to say"}},"#,
    r#""required":["message"]}}}"#,
);

pub struct Demand {
    /// Empty if the reply may call none.
    pub tools: Arc<Toolbox>,
    pub choice: ToolChoice,
    /// `respond` is among the tools, and is the proxy's.
    pub has_respond: bool,
    /// Prose is a fault.
    pub needs_call: bool,
    pub allows_parallel_calls: bool,
    pub format: Option<Arc<Schema>>,
    has_stop_strings: bool,
}

impl Demand {
    /// `request` is in OpenAI's form.
    pub fn of(request: Value, settings: &Settings, notes: &mut Vec<Note>) -> Result<Self, Failure> {
        let chat = Chat::read_settings(request);
        let choice = chat.tool_choice.clone().unwrap_or(ToolChoice::Auto);
        if chat.tools.iter().any(|tool| tool.name.is_empty()) {
            return Err(Failure::bad_request("Each of `tools` has to be a function with a name."));
        }
        if matches!(&choice, ToolChoice::Named(name) if chat.tools.iter().all(|tool| tool.name != *name)) {
            return Err(Failure::bad_request("`tool_choice` names a tool that is not among `tools`."));
        }
        if choice == ToolChoice::Required && chat.tools.is_empty() {
            return Err(Failure::bad_request(
                "`tool_choice` requires a call, and there is no tool that the backend can call.",
            ));
        }
        let respond = settings.injects_respond.then(|| parse_strict(RESPOND_TOOL).expect("this is JSON"));
        let mut specs = if choice == ToolChoice::None { Vec::new() } else { chat.tools.clone() };
        let is_free = !specs.is_empty() && choice == ToolChoice::Auto;
        let has_respond = is_free && settings.injects_respond && specs.iter().all(|tool| tool.name != RESPOND);
        specs.extend(respond.iter().filter(|_| has_respond).map(|respond| ToolSpec::read(respond.root())));

        let (tools, format) = (compiled::tools(&specs), chat.json_format().map(compiled::format));
        notes.extend(tools.unchecked.iter().map(|tool| Note::new("unchecked", "schema", Some(tool))));
        notes.extend(format.iter().filter(|it| !it.validates()).map(|_| Note::new("unchecked", "schema", None)));
        // The JSON that was asked for is not bare text.
        let is_prose_a_fault = (settings.injects_respond || settings.retries_bare_text) && format.is_none();
        let demand = Self {
            tools: Arc::clone(&tools.toolbox),
            needs_call: !specs.is_empty() && (!is_free || is_prose_a_fault),
            allows_parallel_calls: request.at("parallel_tool_calls").flag() != Some(false),
            choice,
            has_respond,
            format,
            has_stop_strings: chat.stop().is_some(),
        };
        match request.at("n").count() {
            Some(2..) if demand.is_guarded() && !settings.is_observing => {
                Err(Failure::bad_request("`n` has to be 1 in a request with tools or a JSON format."))
            }
            _ => Ok(demand),
        }
    }

    pub fn has_tools(&self) -> bool {
        !self.tools.0.is_empty()
    }

    /// A stop string can end a reply in the middle of its JSON, and the backend still reports a normal stop.
    pub fn trusted(&self, finish: Finish) -> Finish {
        if finish.is_stopped() && self.has_stop_strings { Finish::Unknown } else { finish }
    }

    pub fn is_guarded(&self) -> bool {
        self.has_tools() || self.format.is_some()
    }

    /// Prose is an answer, so it need not wait for the end of the reply.
    pub fn takes_prose(&self) -> bool {
        !self.needs_call && self.format.is_none()
    }

    /// The reply, if what reads as a call in it is only data. A model that calls a tool then waits for its result.
    pub fn quotation<'p>(&self, prose: &'p Prose) -> Option<&'p str> {
        prose.as_written.as_deref().filter(|_| prose.goes_on && self.takes_prose())
    }

    /// Whether `text`, which reads as the calls of `turn`, is rather the JSON that was asked for.
    pub fn is_the_json(&self, turn: &Turn, text: &str) -> bool {
        let (Some(schema), true, false) = (&self.format, turn.is_rescued, self.needs_call) else { return false };
        let Ok(tree) = parse_strict(text) else { return false };
        let is_declared = |key: &str| schema.declares(schema.root(), key);
        let is_described =
            || tree.root().kind() == Kind::Object && tree.root().members().all(|it| is_declared(&it.key.text()));
        schema.accepts(tree.root()) && (turn.nudge.is_some() || is_described())
    }
}
