//! A reply's prose: the text to show the user, with everything that the model said and none of the markup of its calls.
//! [`LiveProse`] gives the start of the same text while the reply is still streaming.

use std::ops::Range;

use super::cursor::name_before;
use super::piece::{Piece, RawCall};
use super::readers::may_name_its_tool_later;
use super::{Finish, Scanner, Toolbox};
use crate::json::is_space;
use crate::repair::Interruption;

/// Text that might be a call is held back only up to this length. There is no limit once it is certainly a call.
const MAX_DOUBTFUL_BYTES: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prose {
    pub text: String,
    /// The length of the lead, which is the part of `text` before the first call, without trailing whitespace.
    pub lead_len: usize,
    /// Where the lead starts in the reply, after any reasoning.
    pub lead_start: usize,
    /// The reasoning that came before the text.
    pub reasoning: String,
    /// The reply has a call, complete or not, other than one that the model was only considering in its reasoning.
    pub has_call: bool,
    /// The text with its calls left in, if the prose would not make sense without them: it introduces a call with a
    /// colon, it continues after one, or the calls may be data.
    pub as_written: Option<String>,
    /// The reply has prose, and its calls could just be data, because they are plain JSON and name no declared tool.
    pub may_be_data: bool,
    /// Prose follows the last call.
    pub goes_on: bool,
}

impl Prose {
    /// Builds the prose from a `scanner` that has read all of `text`.
    pub(super) fn of(scanner: &Scanner, text: &str, tools: &Toolbox, finish: Finish) -> Self {
        let (pieces, lead) = (&scanner.pieces, scanner.lead.span.clone().unwrap_or_default());
        let is_blank = |span: &Range<usize>| text[span.clone()].chars().all(is_space);
        let last = pieces
            .iter()
            .rfind(|it| !matches!(it, Piece::Markup) && !matches!(it, Piece::Prose(span) if is_blank(span)));
        let has_markup = scanner.has_read_call || scanner.dangling.is_some();
        // If the model ended its turn inside its reasoning, it was only talking about the opening tag.
        let is_unclosed = matches!(last, Some(Piece::Reasoning { span, .. }) if span.end == text.len());
        if !has_markup && is_unclosed && lead.is_empty() && finish == Finish::Stopped {
            return Self { text: text.to_owned(), ..Self::default() };
        }
        let said = match scanner.lead.end {
            Some(end) if has_markup => without_calls(scanner, text, end),
            Some(_) => text[lead.start..].to_owned(),
            None if lead.start == 0 && !lead.is_empty() => text.to_owned(),
            None => text[lead.clone()].to_owned(),
        };
        let calls =
            Vec::from_iter(pieces.iter().filter_map(|it| if let Piece::Call(call) = it { Some(call) } else { None }));
        let is_data = |call: &&RawCall| {
            call.dialect.is_plain_json && call.name.as_ref().is_some_and(|it| tools.find(it).is_none())
        };
        let may_be_data = !said.is_empty() && !calls.is_empty() && calls.iter().all(is_data);
        let goes_on = matches!(last, Some(Piece::Prose(_)));
        // The scanner skips what follows a ReAct action, so look at the text itself.
        let is_trace =
            calls.last().is_some_and(|call| call.dialect.ends_reply && text[call.span.end..].trim().contains('\n'));
        let has_hole = may_be_data || (!lead.is_empty() && (goes_on || is_trace || said.ends_with([':', '：'])));
        let as_written = calls.first().filter(|_| has_hole);
        let ends_in_call = matches!(last, Some(Piece::Reasoning { final_calls, .. }) if !final_calls.is_empty());
        Self {
            text: said,
            lead_len: lead.len(),
            lead_start: lead.start,
            reasoning: leading_reasoning(scanner, text),
            has_call: !calls.is_empty() || scanner.dangling.is_some() || (ends_in_call && !lead.is_empty()),
            as_written: as_written
                .map(|first| text[if lead.is_empty() { first.span.start } else { lead.start }..].to_owned()),
            may_be_data,
            goes_on,
        }
    }

    /// Takes all of `text` as prose, for when calls are not looked for.
    pub fn verbatim(text: &str) -> Self {
        Self { text: text.to_owned(), lead_len: text.len(), ..Self::default() }
    }

    pub fn lead(&self) -> &str {
        &self.text[..self.lead_len]
    }
}

fn without_calls(scanner: &Scanner, text: &str, lead_end: usize) -> String {
    let lead = scanner.lead.span.clone().unwrap_or_default();
    let gap = text[lead.end..].split(|c| !is_space(c)).next().unwrap_or_default();
    let end = scanner.dangling.unwrap_or(text.len());
    let later = scanner.pieces.iter().filter_map(|piece| match piece {
        Piece::Prose(span) if span.start >= lead_end => text.get(span.start..span.end.min(end)),
        _ => None,
    });
    let all = String::from_iter([&text[lead.clone()], gap].into_iter().chain(later));
    let all = all.trim_end_matches(is_space);
    if lead.is_empty() { all.trim_start_matches(is_space) } else { all }.to_owned()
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
    /// The offset at which the scanner is waiting, once it is certain that a call starts there.
    call_start: Option<usize>,
}

impl LiveProse {
    /// The part of `text`, the reply so far, that can be shown. The result only ever grows, and the total work is
    /// linear.
    pub fn advance<'t>(&mut self, text: &'t str, tools: &Toolbox) -> &'t str {
        self.scanner.advance(text, tools);
        while let Some(skipped) = self.surely_prose(text, tools) {
            self.scanner.skip(skipped);
            self.scanner.advance(text, tools);
        }
        self.scanner.extend_lead(text, tools);
        &text[self.scanner.lead.span.clone().unwrap_or_default()]
    }

    /// The offset in the text at which the part that can be shown ends.
    pub fn end(&self) -> usize {
        self.scanner.lead.span.as_ref().map_or(0, |span| span.end)
    }

    /// Releases a last word that was held back as a possible tool name. Call it where the text is known to pause.
    pub fn flush(&mut self, text: &str) {
        if self.scanner.at == text.len() {
            self.scanner.add_to_lead(text, text.len());
        }
    }

    /// The reasoning before the text, once there is text.
    pub fn reasoning(&self, text: &str) -> String {
        leading_reasoning(&self.scanner, text)
    }

    /// How many held bytes to release as prose, when more than `MAX_DOUBTFUL_BYTES` are held and they do not start a
    /// call. A long JSON answer is the usual case.
    fn surely_prose(&mut self, text: &str, tools: &Toolbox) -> Option<usize> {
        let (at, held) = (self.scanner.at, &text[self.scanner.at..]);
        if held.len() <= MAX_DOUBTFUL_BYTES || self.call_start == Some(at) || !self.scanner.is_in_lead() {
            return None;
        }
        let boundary = |most: usize| (0..=most).rfind(|&end| held.is_char_boundary(end)).unwrap_or_default();
        let (sample, half) = (&held[..boundary(MAX_DOUBTFUL_BYTES)], boundary(MAX_DOUBTFUL_BYTES / 2));
        // The scanner may be waiting at the bracket after a tool's name, so include the name in the sample.
        let name = Some(name_before(text, at)).filter(|&name| tools.may_start_name(&text[name..at])).unwrap_or(at);
        let (sample, ahead) = (&text[name..at + sample.len()], at - name);
        let mut trial = Scanner::default();
        trial.complete(sample, tools, Finish::Interrupted(Interruption::Limit));
        let is_call =
            trial.pieces.iter().any(|piece| matches!(piece, Piece::Call(call) if call.span.start < ahead + half));
        let is_call = is_call || may_name_its_tool_later(sample);
        self.call_start = is_call.then_some(at);
        (!is_call).then_some(half)
    }
}
