//! Markdown code fences.

use crate::json::{Peek, Source, is_space};
use crate::words::is_among;

/// The marks that open or close a fence, and any language tag.
pub struct Fence<'a> {
    pub tag: &'a str,
    pub end: usize,
}

impl Fence<'_> {
    /// Whether the fence may hold an answer or a call, judging by its language tag. Any other fence only displays
    /// something, such as a program, its output or a document.
    pub fn holds_data(&self) -> bool {
        let tag = self.tag.to_ascii_lowercase();
        let is_for_calls = tag.starts_with("tool") || tag.starts_with("function");
        tag.is_empty() || tag.contains("json") || is_for_calls || is_among(&tag, "xml text txt plaintext")
    }
}

/// The fence at `at`, if there is one: three or more backticks or tildes, and any language tag.
pub fn fence_at(source: Source<'_>, at: usize) -> Peek<Option<Fence<'_>>> {
    let Some(mark @ (b'`' | b'~')) = source.byte(at)? else { return Ok(None) };
    if source.byte(at + 1)? != Some(mark) || source.byte(at + 2)? != Some(mark) {
        return Ok(None);
    }
    let source = source.window(at);
    let marks_end = end_of_run(source, at, |byte| byte == mark);
    let tag_start = end_of_run(source, marks_end, |byte| byte == b' ');
    let tag_end = end_of_run(source, tag_start, is_in_tag);
    let tag = &source.text[tag_start..tag_end];
    let next = source.byte(end_of_run(source, tag_end, |byte| matches!(byte, b' ' | b'\r')))?;
    // In ```true``` and ``` true ```, the word is the content.
    let is_tag = tag.as_bytes().first().is_some_and(u8::is_ascii_alphabetic)
        && (next == Some(b'\n') || (tag_start == marks_end && next != Some(mark) && next != Some(b':')));
    Ok(Some(if is_tag { Fence { tag, end: tag_end } } else { Fence { tag: "", end: marks_end } }))
}

fn is_in_tag(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+' | b'-' | b'#' | b'.' | b'/')
}

fn end_of_run(source: Source, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + source.bytes()[from..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// The fence that the whole `text` opens with.
pub fn opening_fence(text: &str) -> Option<Fence<'_>> {
    fence_at(Source { text, complete: true }, 0).ok()?
}

/// Where the fence that `text` ends with starts. Only white space may follow its marks and its language tag.
pub fn final_fence_start(text: &str) -> Option<usize> {
    let trimmed = text.trim_end_matches(is_space);
    let marks_end = trimmed.trim_end_matches(|c| u8::try_from(c).is_ok_and(is_in_tag)).trim_end_matches(' ');
    let start = marks_end.trim_end_matches(['`', '~']).len();
    (start + opening_fence(&text[start..])?.end == trimmed.len()).then_some(start)
}

/// `text` without the fences that open it, and the space after them.
pub fn without_opening_fences(mut text: &str) -> &str {
    while let Some(fence) = opening_fence(text.trim_start_matches(is_space)) {
        text = text.trim_start_matches(is_space)[fence.end..].trim_start_matches(is_space);
    }
    text
}

/// `text` without the fences that close it, and the space before them.
pub fn without_closing_fences(mut text: &str) -> &str {
    loop {
        let trimmed = text.trim_end_matches(is_space);
        let before = trimmed.trim_end_matches(['`', '~']);
        if trimmed.len() - before.len() < 3 {
            return text;
        }
        text = before.trim_end_matches(is_space);
    }
}
