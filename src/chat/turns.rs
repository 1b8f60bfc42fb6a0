//! Merges turns and inserts fillers, for chat templates that need the roles to alternate. Turns are never reordered.

use super::{Message, Part, Role};

/// The filler for a turn that a template needs and the conversation lacks. Servers refuse an empty turn.
const NOTHING_SAID: &str = "(no message)";

/// Merges consecutive turns with the same role, but never across a call or a result.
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

/// Makes user and assistant turns alternate after the system message. Calls and their results do not count.
pub fn alternate_turns(mut messages: Vec<Message>) -> Vec<Message> {
    for late in messages.iter_mut().skip_while(|it| it.role == Role::System).filter(|it| it.role == Role::System) {
        (late.role, late.source) = (Role::User, None);
    }
    let (mut turns, mut due) = (Vec::<Message>::with_capacity(messages.len()), Role::User);
    for mut message in merge_turns(messages) {
        // Claude Code puts a reminder after most results. A filler before each would teach the model to answer with the
        // filler, so append the reminder to the result instead.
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

/// Whether this user turn holds only `<system-reminder>` elements, which an agent wrote and not the user.
fn is_reminder(message: &Message) -> bool {
    let is_tagged = |part: &Part| matches!(part, Part::Text(text, _) if text.stands_in("system-reminder"));
    message.role == Role::User && message.parts.iter().all(is_tagged)
}
