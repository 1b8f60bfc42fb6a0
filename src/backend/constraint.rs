//! Forces the model to reply with a tool call, or with JSON that fits a schema, by whatever means the backend has.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::Config;
use super::grammar::Grammar;
use super::profile::Grammars;
use crate::chat::{Chat, ToolSpec};
use crate::json::{Lookup, Value, object, parse_strict};
use crate::reply::ToolChoice;
use crate::schema::Types;

/// The request members in which the various protocols take a schema.
const FORMAT_MEMBERS: [&str; 3] = ["response_format", "format", "output_config"];

/// What the reply is forced to be, as far as the backend can enforce it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Constraint {
    /// A call to one of these tools.
    Tools(Vec<String>),
    /// JSON that fits this JSON Schema, which is given as text.
    Schema(String),
}

impl Constraint {
    /// Changes `chat` to enforce this constraint. Returns false if that cannot be done for this backend and request.
    pub(super) fn apply(&self, chat: &mut Chat, config: &Config) -> bool {
        match self {
            Self::Tools(names) => hold_to_call(chat, names, config),
            Self::Schema(schema) => hold_to_schema(chat, schema, config.profile().grammars),
        }
    }
}

fn hold_to_schema(chat: &mut Chat, schema: &str, grammars: Grammars) -> bool {
    let has_own_format = chat.extra().entries().any(|member| FORMAT_MEMBERS.contains(&&*member.key.text()));
    let Some(schema) = parse_strict(schema).ok().filter(|_| !has_own_format) else { return false };
    let mut grammar = Grammar::new();
    let root = grammar.add(schema.root(), Types::ALL);
    let (is_closed, has_optional_keys) = (grammar.is_closed, grammar.has_optional_keys);
    let json = grammar.into_json(root);
    let is_taken = parse_strict(&json).is_ok_and(|tree| match grammars {
        _ if is_bare_scalar(tree.root()) => false,
        Grammars::Any => true,
        Grammars::OfObjects => tree.root().at("type").is("object"),
        Grammars::Closed => is_closed,
    });
    chat.grammar = is_taken.then_some(json);
    chat.is_grammar_strict = grammars == Grammars::OfObjects && is_closed && !has_optional_keys;
    is_taken
}

/// A safe grammar to send Ollama in place of the request's JSON format, if that has a `pattern`. A pattern that Ollama
/// cannot read, such as that of Zod's `z.email()`, crashes the server for all its users.
pub(super) fn grammar_for_patterns(chat: &Chat) -> Option<String> {
    let has_pattern = |schema: &Value| schema.values().any(|part| part.at("pattern").string().is_some());
    let schema = chat.json_format().flatten().filter(has_pattern)?;
    let mut grammar = Grammar::new();
    let root = grammar.add(schema, Types::ALL);
    Some(grammar.into_json(root))
}

/// Whether the whole reply is to be a number or a string that no `enum` limits. A grammar does harm there: the first
/// token decides the value, so a small model that meant to start with `{` or with a word answers 0.
fn is_bare_scalar(root: Value) -> bool {
    const SCALARS: [&str; 5] = ["number", "integer", "string", "boolean", "null"];
    let branches = root.at("anyOf").map_or(vec![root], |all| all.items().collect());
    let is_one_of = |branch: Value, types: &[&str]| types.iter().any(|name| branch.at("type").is(name));
    let is_free = |&branch: &Value| is_one_of(branch, &["number", "integer", "string"]) && branch.at("enum").is_none();
    branches.iter().any(is_free) && branches.iter().all(|&branch| is_one_of(branch, &SCALARS))
}

fn hold_to_call(chat: &mut Chat, names: &[String], config: &Config) -> bool {
    let names = BTreeSet::from_iter(names);
    let allowed = Vec::from_iter(chat.tools.iter().filter(|tool| names.contains(&tool.name)));
    match (allowed.as_slice(), config.profile().obeys_tool_choice) {
        ([], _) => return false,
        (_, true) if config.is_prompt_mode || chat.tool_choice.as_ref().is_some_and(|it| *it != ToolChoice::Auto) => {
            return false;
        }
        ([only], true) => chat.tool_choice = Some(ToolChoice::Named(only.name.clone())),
        (_, true) => {
            // `required` lets the model pick any tool that it is shown.
            chat.tools.retain(|tool| names.contains(&tool.name));
            chat.tool_choice = Some(ToolChoice::Required);
        }
        (_, false) => (chat.grammar, chat.tool_choice) = (Some(call_grammar(&allowed, config.is_prompt_mode)), None),
    }
    true
}

/// A grammar for one call as JSON, with the keys that the model's prompt or template uses.
fn call_grammar(tools: &[&ToolSpec], is_prompt_mode: bool) -> String {
    let [name_key, arguments_key] = if is_prompt_mode { ["tool", "args"] } else { ["name", "arguments"] };
    let mut grammar = Grammar::new();
    let branch = |tool: &&ToolSpec| {
        let arguments = tool.parameters.map_or(object! { "type": "object" }, |it| grammar.add(it, Types::OBJECT));
        object! {
            "type": "object",
            "properties": object! {}.with(name_key, object! { "const": &tool.name }).with(arguments_key, arguments),
            "required": vec![name_key, arguments_key],
            "additionalProperties": false,
        }
    };
    let root = object! { "anyOf": Vec::from_iter(tools.iter().map(branch)) };
    grammar.into_json(root)
}
