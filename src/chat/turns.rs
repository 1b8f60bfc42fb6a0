//! Reorders nothing, but joins and separates turns, for chat templates that need them to alternate.

use super::{Message, Part, Role};

/// Stands for a turn that a template needs and the conversation does not have. Servers refuse an empty one.
const NOTHING_SAID: &str = "(no message)";

/// Joins neighbours of one role. Nothing moves past a call or a result.
pub fn merge_turns(messages: Vec<Message>) -> Vec<Message> {
    let mut merged: Vec<Message> = Vec::with_capacity(messages.len());
    for message in messages {
        match merged.last_mut() {
            Some(last) if last.role == message.role && last.role != Role::Tool && last.calls.is_empty() => {
                let mut parts = std::mem::take(&mut last.parts);
                parts.extend(message.parts);
                *last =
                    Message { parts, reasoning: message.reasoning.or(last.reasoning.take()), source: None, ..message };
            }
            _ => merged.push(message),
        }
    }
    merged
}

/// After the system message, the user and the assistant take turns. Calls and their results do not count.
pub fn alternate_turns(mut messages: Vec<Message>) -> Vec<Message> {
    for late in messages.iter_mut().skip_while(|it| it.role == Role::System).filter(|it| it.role == Role::System) {
        (late.role, late.source) = (Role::User, None);
    }
    let (mut turns, mut due) = (Vec::<Message>::with_capacity(messages.len()), Role::User);
    for mut message in merge_turns(messages) {
        // Claude Code puts a reminder after most results. A filler before each would teach the model to answer with one.
        if let Some(result) = turns.last_mut().filter(|last| last.role == Role::Tool && is_reminder(&message)) {
            result.parts.append(&mut message.parts);
            result.source = None;
            continue;
        }
        if matches!(message.role, Role::User | Role::Assistant) && message.calls.is_empty() {
            if message.role != due {
                turns.push(Message::new(due, vec![Part::text(NOTHING_SAID)]));
            }
            due = if message.role == Role::User { Role::Assistant } else { Role::User };
        }
        turns.push(message);
    }
    turns
}

/// A turn that an agent wrote in the user's place.
fn is_reminder(message: &Message) -> bool {
    let is_tagged = |part: &Part| matches!(part, Part::Text(text, _) if text.stands_in("system-reminder"));
    message.role == Role::User && message.parts.iter().all(is_tagged)
}
