//! The edits (*trims*) that remove the text before and after the chosen value.

use std::ops::Range;

use super::{Options, Strategy};
use crate::json::{Fix, Risk, is_space};
use crate::text::{final_fence_start, opening_fence, without_closing_fences, without_opening_fences};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    Fence,
    Prose,
    /// Text that holds another attempt at the answer.
    Rival,
    /// Text that reads as more of the value.
    Data,
    Syntax(Fix),
    /// No text is removed. This records that the reply was cut off after the value.
    Interruption,
}

#[derive(Clone, Debug)]
pub struct Trim {
    pub span: Range<usize>,
    pub what: Outside,
    pub strategy: Strategy,
}

impl Outside {
    pub fn risk(self) -> Risk {
        match self {
            Self::Rival => Risk::Guess,
            Self::Data | Self::Interruption => Risk::Lossy,
            _ => Risk::Safe,
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::Fence => "fence",
            Self::Prose => "surrounding-text",
            Self::Rival => "other-candidate",
            Self::Data => "surrounding-data",
            Self::Syntax(fix) => fix.kind(),
            Self::Interruption => "truncated",
        }
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::Fence => "Removed a code fence.",
            Self::Prose => "Removed text outside the JSON.",
            Self::Data => "Removed text after the JSON that reads as more of it.",
            Self::Rival => {
                "Removed text outside the JSON. The output has more than one candidate: this is the best fit, or the last of equals."
            }
            Self::Syntax(fix) => fix.message(),
            Self::Interruption => "Took this value, although the reply was cut off.",
        }
    }
}

/// The trims for the text around `value`, in the order of the text.
pub fn trims(input: &str, value: Range<usize>, has_rival: bool, options: &Options) -> Vec<Trim> {
    let (before, after) = (&input[..value.start], &input[value.end..]);
    let content_start = before.len() - without_opening_fences(before).len();
    let lead = classify(&input[content_start..value.start]);
    // After prose, closing marks are a fence only if one opens before the value, which is looked for below.
    let is_enclosed = content_start > 0 || lead != Some(Outside::Prose);
    let content_end = value.end + if is_enclosed { without_closing_fences(after).len() } else { after.len() };
    let tail = classify_tail(&input[value.end..content_end], has_rival);
    // A fence between the prose and the value is an edit of its own, and so is its closer.
    let opener =
        fence_around(input, value.clone()).filter(|&start| start > content_start && lead == Some(Outside::Prose));
    let is_opened = opener.is_some() || content_start > 0;
    let closer = closer_length(&input[value.end..content_end]).filter(|_| is_opened && tail == Some(Outside::Prose));
    let (lead_end, tail_start) = (opener.unwrap_or(value.start), value.end + closer.unwrap_or(0));
    let parts = [
        (0..content_start, Some(Outside::Fence)),
        (content_start..lead_end, lead),
        (lead_end..value.start, Some(Outside::Fence)),
        (value.end..tail_start, Some(Outside::Fence)),
        (tail_start..content_end, tail),
        (content_end..input.len(), Some(Outside::Fence)),
    ];
    let trim = |(span, what): (Range<usize>, Option<Outside>)| {
        let what = match what.filter(|_| !span.is_empty())? {
            Outside::Prose | Outside::Syntax(Fix::Comment) if has_rival => Outside::Rival,
            what => what,
        };
        let own = match what {
            Outside::Fence => Strategy::StripFences,
            Outside::Syntax(_) => Strategy::FixJsonSyntax,
            _ => Strategy::ExtractJson,
        };
        // If the trim's own strategy is not allowed, `extract-json` covers it, since that removes all around the value.
        let is_left_to_extraction = !options.allows(own) && options.allows(Strategy::ExtractJson);
        Some(Trim { span, what, strategy: if is_left_to_extraction { Strategy::ExtractJson } else { own } })
    };
    parts.into_iter().filter_map(trim).collect()
}

/// Where the fence starts that opens straight before `value`. Bare marks with no closer after the value may be the end
/// of an earlier block, and do not count.
pub fn fence_around(input: &str, value: Range<usize>) -> Option<usize> {
    let start = final_fence_start(&input[..value.start])?;
    let has_tag = !opening_fence(&input[start..])?.tag.is_empty();
    (has_tag || closer_length(&input[value.end..]).is_some()).then_some(start)
}

/// The length of the closing fence that `tail` starts with. That is all of `tail`, if only white space follows the fence.
fn closer_length(tail: &str) -> Option<usize> {
    let marks = tail.trim_start_matches(is_space);
    let fence = opening_fence(marks).filter(|fence| fence.tag.is_empty())?;
    let rest = &marks[fence.end..];
    Some(if rest.chars().all(is_space) { tail.len() } else { tail.len() - rest.len() })
}

fn classify_tail(tail: &str, has_rival: bool) -> Option<Outside> {
    let text = tail.trim_matches(is_space);
    let after_comma = text.strip_prefix(',').map(str::trim_start);
    let has_more =
        after_comma.is_some_and(|more| more.starts_with(|c: char| c == '"' || c.is_ascii_digit())) && !has_rival;
    if has_more || matches!(after_comma.unwrap_or(text), "..." | "…") { Some(Outside::Data) } else { classify(tail) }
}

/// What kind of text `outside` is, or `None` if it is only JSON whitespace.
fn classify(outside: &str) -> Option<Outside> {
    if outside.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')) {
        return None;
    }
    let text = outside.trim_matches(is_space);
    let is_comment = |line: &str| line.trim_start().is_empty() || line.trim_start().starts_with("//");
    let is_block_comment = text.starts_with("/*") && text.find("*/") == Some(text.len() - 2);
    Some(match text {
        "" => Outside::Syntax(Fix::Space),
        "," => Outside::Syntax(Fix::TrailingComma),
        _ if text.chars().all(|c| matches!(c, '}' | ']') || is_space(c)) => Outside::Syntax(Fix::SurplusCloser),
        _ if is_block_comment || text.lines().all(is_comment) => Outside::Syntax(Fix::Comment),
        _ => Outside::Prose,
    })
}
