//! Lists the calls that a reply only talks about, and why each one does not run.
//!
//! This only explains. The scanner has already decided that these calls are prose, and never read those in code or in
//! a quotation. So the prose is searched again, and only for a caller who asks.

use std::ops::Range;

use super::cursor::Cursor;
use super::piece::{Piece, RawCall};
use super::readers::{Read, read_at};
use super::{Finish, Toolbox};
use crate::json::Source;
use crate::text::talk::MentionReason;

/// A reply is mostly prose, and a few mentions are enough to explain it.
const MAX_MENTIONS: usize = 100;

/// A whole call to a declared tool, which does not run because the model only talked about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mention {
    /// The tool's declared name, however the model spelt it.
    pub tool: String,
    /// Why it is not a call. [`MentionReason::message`] puts that in words.
    pub reason: MentionReason,
    /// The mention's byte range in the text.
    pub span: Range<usize>,
}

/// The first hundred mentions in `pieces`. `demoted` are the calls that the scanner read and then turned into prose.
pub fn mentions(
    text: &str,
    pieces: &[Piece],
    demoted: &[(Range<usize>, MentionReason)],
    tools: &Toolbox,
) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for piece in pieces {
        let (span, unread_reason) = match piece {
            Piece::Prose(span) => (span, MentionReason::Quoted),
            Piece::Reasoning { span, .. } => (span, MentionReason::InReasoning),
            _ => continue,
        };
        let source = Source { text: &text[..span.end], complete: true };
        let mut cursor = Cursor { source, at: span.start, tools, finish: Finish::Unknown };
        while let Some(calls) = next_calls(&mut cursor) {
            for call in calls.into_iter().filter(RawCall::is_complete) {
                let Some(tool) = call.name.and_then(|name| tools.find(&name)) else { continue };
                let own = demoted.iter().find(|(it, _)| it.start < call.span.end && call.span.start < it.end);
                let reason =
                    own.filter(|_| matches!(piece, Piece::Prose(_))).map_or(unread_reason, |(_, reason)| *reason);
                mentions.push(Mention { tool: tool.name.clone(), reason, span: call.span });
                if mentions.len() == MAX_MENTIONS {
                    return mentions;
                }
            }
        }
    }
    mentions
}

/// Moves the cursor past the next text that is written like a call, ignoring the prose around it.
fn next_calls(cursor: &mut Cursor) -> Option<Vec<RawCall>> {
    let floor = cursor.at;
    while let Some(next) = cursor.rest().chars().next() {
        match read_at(*cursor, floor).ok()? {
            Read::Calls(calls, end) if end > cursor.at => {
                cursor.at = end;
                return Some(calls);
            }
            Read::Prose(end) if end > cursor.at => cursor.at = end,
            _ => cursor.at += next.len_utf8(),
        }
    }
    None
}
