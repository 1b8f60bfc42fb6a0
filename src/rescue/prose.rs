//! The text of a reply as its reader should see it: all that the model said, and none of the markup of its calls.
//! [`LiveProse`] gives the start of the same text while the reply is still being written.

use super::piece::Piece;
use super::{Finish, Scanner, Toolbox};
use crate::json::is_space;

/// Text that may yet turn out to be a call is held back up to this length. One that is surely a call has no bound.
const MAX_DOUBTFUL_BYTES: usize = 4096;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Prose {
    pub text: String,
    /// How much of it stands before the first call, without blanks at the end.
    pub lead_len: usize,
    /// From the blocks before the text.
    pub reasoning: String,
    /// It had a call, whole or not, outside its reasoning.
    pub has_call: bool,
}

impl Prose {
    pub fn of(text: &str, tools: &Toolbox, finish: Finish) -> Self {
        let mut scanner = Scanner::default();
        scanner.complete(text, tools, finish);
        let (lead, reasoning) = (scanner.lead.span.clone().unwrap_or_default(), leading_reasoning(&scanner, text));
        let has_call = scanner.dangling.is_some() || scanner.pieces.iter().any(|piece| matches!(piece, Piece::Call(_)));
        let said = match scanner.lead.first_call {
            None if scanner.lead.span.as_ref().is_some_and(|span| span.start == 0) => text.to_owned(),
            None => text[lead.clone()].to_owned(),
            Some(first_call) => {
                let gap = text[lead.end..].split(|c| !is_space(c)).next().unwrap_or_default();
                let end = scanner.dangling.unwrap_or(text.len());
                let later = scanner.pieces.iter().filter_map(|piece| match piece {
                    Piece::Prose(span) if span.start >= first_call => text.get(span.start..span.end.min(end)),
                    _ => None,
                });
                let all = String::from_iter([&text[lead.clone()], gap].into_iter().chain(later));
                let all = all.trim_end_matches(is_space);
                if lead.is_empty() { all.trim_start_matches(is_space) } else { all }.to_owned()
            }
        };
        Self { text: said, lead_len: lead.len(), reasoning, has_call }
    }

    /// For text in which no call is looked for.
    pub fn verbatim(text: &str) -> Self {
        Self { text: text.to_owned(), lead_len: text.len(), ..Self::default() }
    }

    pub fn lead(&self) -> &str {
        &self.text[..self.lead_len]
    }
}

fn leading_reasoning(scanner: &Scanner, text: &str) -> String {
    let end = scanner.lead.span.as_ref().map_or(text.len(), |span| span.start);
    let blocks = scanner.pieces.iter().filter_map(|piece| match piece {
        Piece::Reasoning { span, final_calls } if span.end <= end => {
            Some(text[span.start..final_calls.first().map_or(span.end, |call| call.span.start)].trim())
        }
        _ => None,
    });
    Vec::from_iter(blocks.filter(|block| !block.is_empty())).join("\n\n")
}

#[derive(Default)]
pub struct LiveProse {
    scanner: Scanner,
    /// Where the scanner waits, if enough has come to be sure that a call starts there.
    call_start: Option<usize>,
}

impl LiveProse {
    /// What can be shown of `text`, which is all that has arrived. It only grows, and the total work is linear.
    pub fn advance<'t>(&mut self, text: &'t str, tools: &Toolbox) -> &'t str {
        while self.scanner.lead.first_call.is_none() {
            self.scanner.advance(text, tools);
            let Some(skipped) = self.surely_prose(text, tools) else { break };
            self.scanner.skip(skipped);
        }
        self.scanner.extend_lead(text, tools);
        &text[self.scanner.lead.span.clone().unwrap_or_default()]
    }

    /// The reasoning before the text, once there is text.
    pub fn reasoning(&self, text: &str) -> String {
        leading_reasoning(&self.scanner, text)
    }

    /// Past the bound, such as in a long JSON answer: how many of the held bytes can go.
    fn surely_prose(&mut self, text: &str, tools: &Toolbox) -> Option<usize> {
        let (at, held) = (self.scanner.at, &text[self.scanner.at..]);
        if held.len() <= MAX_DOUBTFUL_BYTES || self.call_start == Some(at) || !self.scanner.is_in_lead() {
            return None;
        }
        let boundary = |most: usize| (0..=most).rfind(|&end| held.is_char_boundary(end)).unwrap_or_default();
        let (sample, half) = (&held[..boundary(MAX_DOUBTFUL_BYTES)], boundary(MAX_DOUBTFUL_BYTES / 2));
        let mut trial = Scanner::default();
        trial.complete(sample, tools, Finish::Interrupted);
        let is_call = trial.pieces.iter().any(|piece| matches!(piece, Piece::Call(call) if call.span.start < half));
        self.call_start = is_call.then_some(at);
        (!is_call).then_some(half)
    }
}
