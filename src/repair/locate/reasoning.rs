//! The markers round a model's reasoning, which is never the answer.

use std::ops::Range;

/// Each opener with its closer.
pub const BLOCKS: [(&str, &str); 9] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", HARMONY_END),
    ("◁think▷", "◁/think▷"),
    ("<mm:think>", "</mm:think>"),
];

/// It ends every message, so alone it says nothing about what came before.
pub const HARMONY_END: &str = "<|end|>";

pub enum Marker {
    /// A block that runs to `end`, or to the end of the text if it is never closed.
    Block { end: usize },
    /// A closer whose opener was in the prompt: all before `end` is reasoning.
    LoneCloser { end: usize },
}

/// Models write these markers in any case.
pub fn opens_with(text: &[u8], marker: &str) -> bool {
    text.get(..marker.len()).is_some_and(|start| start.eq_ignore_ascii_case(marker.as_bytes()))
}

/// Whether `text` ends part-way through `marker`.
pub fn ends_inside(text: &[u8], marker: &str) -> bool {
    text.len() < marker.len() && text.eq_ignore_ascii_case(&marker.as_bytes()[..text.len()])
}

pub fn find(text: &[u8], marker: &str) -> Option<usize> {
    memchr::memchr_iter(marker.as_bytes()[0], text).find(|&offset| opens_with(&text[offset..], marker))
}

/// How many bytes after a marker show whether it is only mentioned.
pub const MENTION_BYTES: usize = 2;

/// Whether the marker at `span` is being talked about: it stands in a code span, or between the words of a sentence.
pub fn is_mention(text: &str, span: Range<usize>) -> bool {
    let (before, after) = (&text.as_bytes()[..span.start], &text.as_bytes()[span.end..]);
    match (before, after) {
        ([.., b'`', b'`'], _) => false,
        ([.., b'`'], _) => true,
        ([.., earlier, b' '], [b' ', later, ..]) => earlier.is_ascii_alphabetic() && later.is_ascii_lowercase(),
        _ => false,
    }
}

pub fn marker_at(text: &str, at: usize) -> Option<Marker> {
    let rest = &text.as_bytes()[at..];
    BLOCKS.iter().find_map(|&(opener, closer)| {
        let is_marker = |marker: &str| opens_with(rest, marker) && !is_mention(text, at..at + marker.len());
        if is_marker(opener) {
            return Some(Marker::Block {
                end: find(rest, closer).map_or(text.len(), |offset| at + offset + closer.len()),
            });
        }
        (closer != HARMONY_END && is_marker(closer)).then_some(Marker::LoneCloser { end: at + closer.len() })
    })
}

/// The reasoning in a block that opens the text, if one does, and the text after it.
pub fn split_leading(text: &str) -> (&str, &str) {
    let start = text.trim_start();
    let Some((opener, closer)) = BLOCKS.iter().find(|(opener, _)| opens_with(start.as_bytes(), opener)) else {
        return ("", text);
    };
    let inside = &start[opener.len()..];
    let (reasoning, rest) =
        find(inside.as_bytes(), closer).map_or((inside, ""), |at| (&inside[..at], &inside[at + closer.len()..]));
    (reasoning.trim(), rest.trim_start())
}

/// The first lone closer in `span`, unless a block opens before it.
pub fn lone_closer_in(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let mut starts =
        memchr::memchr3_iter(b'<', b'[', 0xe2, &text.as_bytes()[span.clone()]).map(|offset| span.start + offset);
    match starts.find_map(|start| Some((start, marker_at(&text[..span.end], start)?)))? {
        (start, Marker::LoneCloser { end }) => Some(start..end),
        (_, Marker::Block { .. }) => None,
    }
}
