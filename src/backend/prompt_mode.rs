//! Prompt mode, for a model whose template has no tools. The tools are described in the first message, and calls are
//! written as JSON in the text.

use crate::chat::{Chat, Message, Part, Role, ToolSpec};
use crate::json::{Lookup, Raw, ToJson, Value, object};

/// The schema keywords that a parameter's line puts into words. Any other is shown as JSON, so that nothing is lost.
const IN_WORDS: [&str; 3] = ["type", "description", "enum"];
const OF_THE_WHOLE: [&str; 5] = ["type", "properties", "required", "additionalProperties", "$schema"];

pub fn rewrite(chat: &mut Chat) {
    chat.messages.iter_mut().for_each(rewrite_message);
    let tools = std::mem::take(&mut chat.tools);
    if tools.is_empty() {
        return;
    }
    if chat.messages.first().is_none_or(|first| first.role == Role::Assistant) {
        chat.messages.insert(0, Message::new(Role::System, Vec::new()));
    }
    let first = &mut chat.messages[0];
    first.parts.insert(0, Part::text(&instructions(&tools)));
    first.source = None;
}

fn rewrite_message(message: &mut Message) {
    if message.role == Role::Tool {
        *message = Message::new(Role::User, std::mem::take(&mut message.parts));
    }
    for call in std::mem::take(&mut message.calls) {
        let json = object! { "tool": call.name, "args": Raw(&call.arguments()) }.to_json();
        message.parts.push(Part::text(&json));
        message.source = None;
    }
}

fn instructions(tools: &[ToolSpec]) -> String {
    let described = Vec::from_iter(tools.iter().map(describe)).join("\n");
    format!(
        "You have these tools.\n\n{described}\n\
         To use a tool, reply with one JSON object and nothing else:\n\
         {{\"tool\": \"<its name>\", \"args\": {{<its parameters>}}}}\n\n\
         For example:\n{}",
        example(&tools[0])
    )
}

fn describe(tool: &ToolSpec) -> String {
    let described = |description: Option<Value>| description.word().map(|it| format!(": {it}")).unwrap_or_default();
    let rest = |schema: Option<Value>, shown: &[&str]| {
        let rest = object! {}.with_others(schema, shown).unless_empty();
        rest.map(|rest| format!(" {}", rest.to_json())).unwrap_or_default()
    };
    let mut text = format!("{}{}{}\n", tool.name, described(tool.description), rest(tool.parameters, &OF_THE_WHOLE));
    for (name, schema, is_required) in parameters(tool) {
        let types = schema.at("type").word().into_iter().chain(schema.at("type").items().filter_map(Lookup::word));
        let choices = Vec::from_iter(schema.at("enum").items().map(Value::json)).join(", ");
        let notes = [
            Vec::from_iter(types).join(" or "),
            (if is_required { "required" } else { "optional" }).to_owned(),
            if choices.is_empty() { choices } else { format!("one of {choices}") },
        ];
        let notes = Vec::from_iter(notes.into_iter().filter(|note| !note.is_empty())).join(", ");
        let (description, rest) = (described(schema.at("description")), rest(Some(schema), &IN_WORDS));
        text += &format!("- {name} ({notes}){description}{rest}\n");
    }
    text
}

fn parameters<'t>(tool: &ToolSpec<'t>) -> impl Iterator<Item = (String, Value<'t>, bool)> {
    let required = tool.parameters.at("required");
    tool.parameters.at("properties").entries().map(move |member| {
        let name = member.key.characters().into_owned();
        let is_required = required.items().any(|it| it.is(&name));
        (name, member.value, is_required)
    })
}

fn example(tool: &ToolSpec) -> String {
    let args = parameters(tool).filter(|(.., is_required)| *is_required).fold(object! {}, |args, (name, schema, _)| {
        let sample = match schema.at("type").string().as_deref() {
            Some("number" | "integer") => "1",
            Some("boolean") => "true",
            Some("array") => "[]",
            Some("object") => "{}",
            _ => "\"...\"",
        };
        args.with(&name, Raw(schema.at("enum").items().next().map_or(sample, Value::json)))
    });
    object! { "tool": &tool.name, "args": args }.to_json()
}
