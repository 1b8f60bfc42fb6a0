//! The markers around a model's reasoning, which is never the answer.

use std::ops::Range;

use super::mention::{is_between_words, is_in_code_span};
use super::tag::{Style, Tag, tag_at};
use crate::json::{Peek, Source};

/// The pairs of markers that cannot be recognised by the word lists below.
const BLOCKS: [(&str, &str); 4] = [
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", HARMONY_END),
    ("<ctrl1>", "<ctrl2>"),
];
/// A tag with one of these words is a marker, whatever its prefix or suffix: `</ifm|think_fast>`.
const THINKING: [&str; 2] = ["think", "thinking"];
/// Prompts also ask for tags with these words, and their authors want to see the text. So these make a marker only in a
/// form that chat templates use: `<|inner_prefix|>` or `<ns:reasoning>`.
const MUSING: [&str; 16] = [
    "thought",
    "thoughts",
    "reason",
    "reasoning",
    "inner",
    "monologue",
    "scratch",
    "scratchpad",
    "reflect",
    "reflection",
    "ponder",
    "deliberate",
    "deliberation",
    "cot",
    "musing",
    "draft",
];
/// A tag with one of these words is not a marker: `<no_think>` and `<thinking_result>`.
const NOT_REASONING: [&str; 8] = ["no", "off", "after", "result", "answer", "budget", "mode", "time"];
/// These tokens end a block of reasoning that a special token opened.
const MESSAGE_ENDS: [&str; 3] = [HARMONY_END, "<|end_message|>", "<|eom|>"];
/// Ends Apriel's reasoning, which has no opener because a sentence in its prompt starts it.
const FINAL_RESPONSE: &str = "[BEGIN FINAL RESPONSE]";
/// Granite 3.2 uses two sentences as markers. The second counts only in a reply that opens with the first.
const SENTENCES: (&str, &str) = ("Here is my thought process:", "Here is my response:");

pub const THINK_END: &str = "</think>";
/// Harmony ends every message with this, so without an opener it does not show that the text before was reasoning.
pub const HARMONY_END: &str = "<|end|>";

pub struct Marker {
    pub end: usize,
    /// For an opener, the closer that it waits for.
    pub awaits: Option<&'static str>,
}

/// The places from `from` on where a marker may start.
pub fn marker_starts(source: Source<'_>, from: usize) -> impl Iterator<Item = usize> {
    memchr::memchr3_iter(b'<', b'[', 0xe2, &source.bytes()[from..]).map(move |offset| from + offset)
}

/// Whether `marker` is at `at`, ignoring case, since models vary it.
fn sees(source: Source, at: usize, marker: &str) -> Peek<bool> {
    let rest = &source.bytes()[at..];
    let matches = rest.iter().zip(marker.as_bytes()).all(|(own, wanted)| own.eq_ignore_ascii_case(wanted));
    if matches && rest.len() < marker.len() { source.at_end(false) } else { Ok(matches) }
}

/// The marker at `at`, unless it is only mentioned. In an open block, a closer counts even between words.
///
/// ```example
/// Perhaps {"n": 1}.</think:v2>I cannot tell.
/// => refused
/// <|inner_prefix|>Perhaps {"n": 1}.<|inner_suffix|>I cannot tell.
/// => refused
/// Here is my thought process: perhaps {"n": 1}. Here is my response: I cannot tell.
/// => refused
/// ```
pub fn marker_at(source: Source, at: usize, awaited: Option<&str>) -> Peek<Option<Marker>> {
    let Some(marker) = written_marker(source, at, awaited)? else { return Ok(None) };
    let is_awaited = awaited.is_some() && marker.awaits.is_none();
    let span = at..marker.end;
    let is_mention = is_in_code_span(source, span.clone())? || (!is_awaited && is_between_words(source, span)?);
    Ok((!is_mention).then_some(marker))
}

fn written_marker(source: Source, at: usize, awaited: Option<&str>) -> Peek<Option<Marker>> {
    let closer = |marker: &str| Some(Marker { end: at + marker.len(), awaits: None });
    if source.bytes()[at] == b'H' {
        let opening = source.text.as_bytes()[..at].iter().take(8).take_while(|byte| byte.is_ascii_whitespace()).count();
        let is_closer = source.text[opening..at].starts_with(SENTENCES.0) && source.has(at, SENTENCES.1)?;
        return Ok(closer(SENTENCES.1).filter(|_| is_closer));
    }
    // A quick exit: most brackets start an index or a comparison, but a marker continues with a letter, slash or bar.
    if !source.byte(at + 1)?.is_some_and(|next| next.is_ascii_alphabetic() || matches!(next, b'/' | b'|' | 0x80..)) {
        return Ok(None);
    }
    for (opener, end) in BLOCKS {
        if sees(source, at, opener)? {
            return Ok(Some(Marker { end: at + opener.len(), awaits: Some(end) }));
        }
    }
    let message_ends = MESSAGE_ENDS.into_iter().filter(|_| awaited == Some(HARMONY_END));
    let block_ends = BLOCKS.into_iter().map(|(_, end)| end).filter(|end| *end != HARMONY_END);
    for end in block_ends.chain(message_ends).chain([FINAL_RESPONSE]) {
        if sees(source, at, end)? {
            return Ok(closer(end));
        }
    }
    let Some(tag) = tag_at(source, at)?.filter(|tag| !tag.is_empty) else { return Ok(None) };
    let is_token = matches!(tag.style, Style::Special | Style::Spelt);
    if is_token && awaited == Some(HARMONY_END) && !tag.is_closer() && tag.has_word(&["answer", "response"]) {
        return Ok(Some(Marker { end: tag.end, awaits: None }));
    }
    let is_marker = match tag.style {
        // `[THINKING]` is also a heading, which nothing closes.
        Style::Square => false,
        _ if THINKING.iter().any(|word| tag.name.eq_ignore_ascii_case(word)) => true,
        // `Result<ThinkResult>` and `<soap:Reason>` are ordinary code.
        Style::Angle if tag.name.bytes().any(|byte| byte.is_ascii_uppercase()) => false,
        _ if is_token || tag.name.contains(':') => is_about(&tag, &THINKING) || is_about(&tag, &MUSING),
        _ => is_about(&tag, &THINKING),
    };
    let awaits = if is_token { HARMONY_END } else { THINK_END };
    Ok(is_marker.then_some(Marker { end: tag.end, awaits: Some(awaits).filter(|_| !tag.is_closer()) }))
}

fn is_about(tag: &Tag, words: &[&str]) -> bool {
    tag.has_word(words) && !tag.has_word(&NOT_REASONING)
}

/// Whether this is an aside: a tag that a prompt may have asked the model to reason in, such as `<scratchpad>`. Unlike
/// real reasoning, it stays in the text.
pub fn is_aside(tag: &Tag) -> bool {
    [&THINKING[..], &MUSING, &["analysis", "plan", "planning"]].iter().any(|words| is_about(tag, words))
}

/// The first closer in `span`, unless a block opens before it.
pub fn lone_closer_in(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let source = Source { text: &text[..span.end], complete: true };
    let (start, marker) =
        marker_starts(source, span.start).find_map(|at| Some((at, marker_at(source, at, None).ok()??)))?;
    marker.awaits.is_none().then_some(start..marker.end)
}
