//! The markers round a model's reasoning, which is never the answer.

use std::ops::Range;

use super::mention::{is_between_words, is_in_code_span};
use crate::json::{Peek, Source};

/// Each opener with its closer.
const BLOCKS: [(&str, &str); 9] = [
    ("<think>", THINK_END),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", HARMONY_END),
    ("◁think▷", "◁/think▷"),
    ("<mm:think>", "</mm:think>"),
];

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

/// Models write these markers in any case.
fn sees(source: Source, at: usize, marker: &str) -> Peek<bool> {
    let rest = &source.bytes()[at..];
    let matches = rest.iter().zip(marker.as_bytes()).all(|(own, wanted)| own.eq_ignore_ascii_case(wanted));
    if matches && rest.len() < marker.len() { source.at_end(false) } else { Ok(matches) }
}

/// The marker at `at`, unless it is only mentioned. The `awaited` closer counts even between words.
pub fn marker_at(source: Source, at: usize, awaited: Option<&str>) -> Peek<Option<Marker>> {
    // Most brackets start an index or a comparison, and every marker goes on with a letter, a slash or a bar.
    if !source.byte(at + 1)?.is_some_and(|next| next.is_ascii_alphabetic() || matches!(next, b'/' | b'|' | 0x80..)) {
        return Ok(None);
    }
    for &(opener, closer) in &BLOCKS {
        let is_awaited = awaited == Some(closer);
        let (end, awaits) = match () {
            _ if sees(source, at, opener)? => (at + opener.len(), Some(closer)),
            _ if sees(source, at, closer)? && (is_awaited || closer != HARMONY_END) => (at + closer.len(), None),
            _ => continue,
        };
        let is_mention = is_in_code_span(source, at..end)? || (!is_awaited && is_between_words(source, at..end)?);
        return Ok((!is_mention).then_some(Marker { end, awaits }));
    }
    Ok(None)
}

/// The first closer in `span`, unless a block opens before it.
pub fn lone_closer_in(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let source = Source { text: &text[..span.end], complete: true };
    let (start, marker) =
        marker_starts(source, span.start).find_map(|at| Some((at, marker_at(source, at, None).ok()??)))?;
    marker.awaits.is_none().then_some(start..marker.end)
}
