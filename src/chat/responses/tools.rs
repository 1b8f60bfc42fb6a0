//! The Responses API has namespaces of tools, and custom tools that take raw text. Both are shown to a backend as plain
//! functions.

use std::collections::BTreeMap;

use crate::json::{Lookup, Object, Raw, Value, object};

/// The name of the one parameter that holds a custom tool's text.
pub const INPUT: &str = "input";
const INPUT_SCHEMA: &str =
    r#"{"type":"object","properties":{"input":{"type":"string"}},"required":["input"],"additionalProperties":false}"#;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub namespace: Option<String>,
    pub name: String,
}

impl Address {
    /// Reads the namespace and name from a call, or from a choice of tool.
    pub fn of(source: Value) -> Self {
        Self { namespace: source.at("namespace").word(), name: source.at("name").word().unwrap_or_default() }
    }
}

pub struct Tool<'t> {
    pub address: Address,
    /// The tool's name for the backend, which has no namespaces.
    pub flat_name: String,
    source: Value<'t>,
}

/// Returns the tools that the client runs, and the types of the hosted tools that only OpenAI can run.
pub fn read(request: Value) -> (Vec<Tool>, Vec<String>) {
    let added = request.at("input").items().filter(|item| item.at("type").is("additional_tools"));
    let listed = [request].into_iter().chain(added).flat_map(|holder| holder.at("tools").items()).flat_map(|entry| {
        let namespace = entry.at("name").word().filter(|_| entry.at("type").is("namespace"));
        let itself = namespace.is_none().then_some(entry);
        itself.into_iter().chain(entry.at("tools").items()).map(move |source| {
            let name = source.at("name").word().unwrap_or_default();
            Tool { address: Address { namespace: namespace.clone(), name: name.clone() }, flat_name: name, source }
        })
    });
    let (mut tools, hosted): (Vec<_>, Vec<_>) =
        listed.partition(|tool| tool.is_custom() || tool.source.at("type").is("function"));
    // A later definition replaces an earlier one.
    let last = BTreeMap::from_iter(tools.iter().map(|tool| (tool.address.clone(), tool.source.id())));
    tools.retain(|tool| last[&tool.address] == tool.source.id());
    let mut uses = BTreeMap::<String, usize>::new();
    tools.iter().for_each(|tool| *uses.entry(tool.flat_name.clone()).or_default() += 1);
    // Prompts refer to a tool by its own name, so add the namespace only if two tools share that name.
    for tool in tools.iter_mut().filter(|tool| uses[&tool.address.name] > 1) {
        if let Some(namespace) = &tool.address.namespace {
            tool.flat_name = format!("{}__{}", namespace.trim_end_matches('_'), tool.address.name);
        }
    }
    (tools, hosted.iter().filter_map(|tool| tool.source.at("type").word()).collect())
}

impl Tool<'_> {
    pub fn is_custom(&self) -> bool {
        self.source.at("type").is("custom")
    }

    pub fn as_function(&self) -> Object {
        let function = object! { "name": &self.flat_name };
        let function = match self.is_custom() {
            true => function.with("description", self.custom_description()).with("parameters", Raw(INPUT_SCHEMA)),
            false => function.with_members(Some(self.source), |key| {
                matches!(key, "description" | "parameters" | "strict") && self.source.at(key).is_some()
            }),
        };
        object! { "type": "function", "function": function }
    }

    fn custom_description(&self) -> String {
        let grammar = self.source.at("format").at("definition").word();
        let grammar = grammar.map(|grammar| format!(" It has to follow this grammar:\n{grammar}")).unwrap_or_default();
        let own = self.source.at("description").word().unwrap_or_default();
        format!("{own}\nPut the tool's raw text in `{INPUT}`.{grammar}").trim_start().to_owned()
    }
}
