//! The `respond` tool, which the proxy can add to a request so that the model makes a call even when it only wants to
//! answer in words. The client never sees this tool.

use crate::json::{Lookup, parse_object};
use crate::reply::{Demand, Note, Policy, ReadCall, Reading, Reply, Terms, ToolChoice, read};

pub const RESPOND: &str = "respond";
pub const RESPOND_TOOL: &str = concat!(
    r#"{"type":"function","function":{"name":"respond","#,
    r#""description":"Say something to the user. Use it when no other tool is needed.","parameters":"#,
    r#"{"type":"object","properties":{"message":{"type":"string","description":"What to say"}},"#,
    r#""required":["message"]}}}"#,
);

/// Turns the `respond` calls of a reading that has no fault back into text. If the reply also calls other tools, the
/// `respond` calls are dropped.
pub fn unwrap(reading: &mut Reading, demand: &Demand, policy: &Policy, notes: &mut Vec<Note>) {
    let said = Vec::from_iter(reading.calls.extract_if(.., |call| call.tool == RESPOND));
    if said.is_empty() || !reading.calls.is_empty() {
        return notes.extend(said.iter().map(|it| Note::new("dropped", "respond-beside-call", None).quoting(&it.args)));
    }
    let message = |call: &ReadCall| parse_object(&call.args)?.root().at("message").word();
    let mut texts = Vec::from_iter(said.iter().filter_map(message));
    if demand.format.is_some() {
        // The request asked for JSON, so check the `message` argument as if it were the whole reply.
        let message = Reply { content: texts.concat(), finish_reason: Some("stop".to_owned()), ..Reply::default() };
        let demand = Demand { terms: Terms { choice: ToolChoice::None, ..Terms::default() }, ..demand.clone() };
        let reasoning = std::mem::take(&mut reading.prose.reasoning);
        *reading = read(&message, &demand, policy);
        reading.prose.reasoning = reasoning;
        notes.extend(reading.notes(Some(&message)));
        reading.text.get_or_insert(message.content);
    } else {
        texts.splice(..0, Some(reading.prose.text.trim().to_owned()).filter(|text| !text.is_empty()));
        texts.dedup();
        reading.prose.text = texts.join("\n\n");
    }
}
