//! Plans which messages to drop or shorten when a history nears its token budget. Every plan leaves a history that
//! servers accept.

use serde::{Deserialize, Serialize};

use super::MessageType::{self, *};

const CHARACTERS_PER_TOKEN: u64 = 4;
const KEPT_OF_RESULT: u64 = 200;
const STUB: &str = "[Result dropped to save space]";

/// Everything that a plan needs to know about a message.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    pub kind: MessageType,
    pub is_result: bool,
    pub step: Option<u64>,
    /// How many characters the message adds to a request.
    pub size: u64,
    /// How many characters its text alone has.
    pub length: u64,
    /// An earlier plan has already shortened the message.
    pub is_cut: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Strategy {
    pub keep_recent: usize,
    /// The token count at which each phase starts. A single trigger means a sliding window, which drops all that it
    /// may.
    pub triggers: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Compaction"))]
pub enum Change {
    Keep,
    Drop,
    /// The content is replaced by its first `kept` characters, followed by `note`.
    Cut {
        kept: u64,
        note: String,
    },
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Plan {
    pub phase: usize,
    pub changes: Vec<Change>,
}

/// `tokens` is the host's best count of the history's tokens, which may come from the backend.
pub fn plan(messages: &[Outline], strategy: &Strategy, tokens: u64) -> Plan {
    let is_open = open_to_change(messages, strategy.keep_recent);
    let mut plan = Plan { phase: 0, changes: vec![Change::Keep; messages.len()] };
    let whole = size(messages, &plan.changes).max(1);
    for (phase, &trigger) in (1..).zip(&strategy.triggers) {
        let left = size(messages, &plan.changes);
        let changes = changes(messages, &is_open, (strategy.triggers.len() > 1).then_some(phase));
        // Text often has more tokens than its length suggests, which would start the later phases too late. So also
        // scale the host's count by the share of the history that is left.
        let is_due_by_count = tokens.saturating_mul(left) / whole >= trigger && changes != plan.changes;
        let is_due = if phase == 1 { tokens >= trigger } else { left / CHARACTERS_PER_TOKEN >= trigger };
        if is_due || is_due_by_count {
            plan = Plan { phase, changes };
        } else if plan.phase == 0 {
            break;
        }
    }
    if let (3, Some(&trigger)) = (plan.phase, strategy.triggers.last()) {
        let is_too_long = |size: u64| (size / CHARACTERS_PER_TOKEN).max(tokens.saturating_mul(size) / whole) >= trigger;
        drop_oldest_turns(messages, &is_open, &mut plan.changes, is_too_long);
    }
    plan
}

/// Drops the oldest turns until the history fits. Each goes with its question, so that the model is not shown a series
/// of questions with no answers.
fn drop_oldest_turns(
    messages: &[Outline],
    is_open: &[bool],
    changes: &mut [Change],
    is_too_long: impl Fn(u64) -> bool,
) {
    let (mut left, mut start) = (size(messages, changes), 0);
    for end in (1..messages.len()).filter(|&index| messages[index].kind == UserInput) {
        if is_open[end - 1] && is_too_long(left) {
            left -= size(&messages[start..end], &changes[start..end]);
            (start..end).filter(|&index| is_open[index]).for_each(|index| changes[index] = Change::Drop);
            left += size(&messages[start..end], &changes[start..end]);
        }
        start = end;
    }
}

fn size(messages: &[Outline], changes: &[Change]) -> u64 {
    let size = |(message, change): (&Outline, &Change)| match change {
        Change::Keep => message.size,
        Change::Drop => 0,
        Change::Cut { kept, note } => kept + note.len() as u64,
    };
    messages.iter().zip(changes).map(size).sum()
}

/// Which messages a plan may change: all but the first two, system prompts, the newest user message and the last
/// `keep_recent` iterations.
fn open_to_change(messages: &[Outline], keep_recent: usize) -> Vec<bool> {
    let newest_input = messages.iter().rposition(|message| message.kind == UserInput);
    let mut is_open = vec![false; messages.len()];
    let mut iterations = 0;
    let mut later: Option<&Outline> = None;
    for (index, message) in messages.iter().enumerate().skip(2).rev() {
        if !matches!(message.kind, SystemPrompt | UserInput) {
            // Without step indices, an iteration is a reply with the reasoning before it and the answers after it.
            let is_same = later.is_some_and(|later| match (message.step, later.step) {
                _ if later.is_result => true,
                (None, None) => message.kind == Reasoning || is_nudge(later),
                (step, later_step) => step == later_step,
            });
            iterations += usize::from(!is_same);
            later = Some(message);
        }
        let is_recent = iterations <= keep_recent && keep_recent > 0;
        is_open[index] = !is_recent && message.kind != SystemPrompt && Some(index) != newest_input;
    }
    // A tool result may change only if its call may, so that neither is left without the other.
    for index in 1..messages.len() {
        if messages[index].is_result {
            is_open[index] = is_open[index - 1];
        }
    }
    is_open
}

fn is_nudge(message: &Outline) -> bool {
    matches!(message.kind, RetryNudge | StepNudge | PrerequisiteNudge | RepeatNudge)
}

/// The change to each message in one phase. `tier` is the phase's number, or `None` for a sliding window.
fn changes(messages: &[Outline], is_open: &[bool], tier: Option<usize>) -> Vec<Change> {
    let mut changes = Vec::with_capacity(messages.len());
    for batch in messages.chunk_by(|_, next| next.is_result) {
        let is_refused = batch.len() > 1 && batch[1..].iter().all(is_nudge);
        let is_followed_by_user = messages.get(changes.len() + 1).is_some_and(|next| next.kind == UserInput);
        let change = |message: &Outline| match tier {
            None => Change::Drop,
            // An earlier answer is dropped only together with its question, by `drop_oldest_turns`.
            Some(_) if message.kind == TextResponse && is_followed_by_user => Change::Keep,
            Some(_) if is_refused => Change::Drop,
            Some(tier) => tiered(message, tier),
        };
        let is_open = is_open[changes.len()];
        changes.extend(batch.iter().map(|message| if is_open { change(message) } else { Change::Keep }));
    }
    // If the end of the history was dropped, do not leave an assistant message last: the server would continue it.
    let mut has_dropped_later = false;
    for ((message, change), &is_open) in messages.iter().zip(&mut changes).zip(is_open).rev() {
        if has_dropped_later && is_open && matches!(message.kind, TextResponse | Reasoning) {
            *change = Change::Drop;
        }
        if *change != Change::Drop {
            break;
        }
        has_dropped_later = true;
    }
    changes
}

fn tiered(message: &Outline, tier: usize) -> Change {
    if !message.is_result {
        let is_spare = is_nudge(message) || (tier >= 3 && matches!(message.kind, Reasoning | TextResponse));
        return if is_spare { Change::Drop } else { Change::Keep };
    }
    match (tier, message.length.saturating_sub(KEPT_OF_RESULT)) {
        (2.., _) if message.size > STUB.len() as u64 => Change::Cut { kept: 0, note: STUB.to_owned() },
        (1, gone @ 1..) if !message.is_cut => {
            Change::Cut { kept: KEPT_OF_RESULT, note: format!("\n[Cut: {gone} characters removed]") }
        }
        _ => Change::Keep,
    }
}
