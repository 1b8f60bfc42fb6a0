//! Markdown code fences.

use crate::json::{Peek, Source, is_space};
use crate::words::is_among;

/// The marks that open or close a fence, and any language tag.
pub struct Fence<'a> {
    pub tag: &'a str,
    pub end: usize,
}

impl Fence<'_> {
    /// Whether what it holds may be an answer or a call. Any other fence shows something: a program, its output or a
    /// document.
    pub fn holds_data(&self) -> bool {
        let tag = self.tag.to_ascii_lowercase();
        let is_for_calls = tag.starts_with("tool") || tag.starts_with("function");
        tag.is_empty() || tag.contains("json") || is_for_calls || is_among(&tag, "xml text txt plaintext")
    }
}

/// Three or more backticks or tildes.
pub fn fence_at(source: Source<'_>, at: usize) -> Peek<Option<Fence<'_>>> {
    if !source.has(at, "```")? && !source.has(at, "~~~")? {
        return Ok(None);
    }
    let (source, mark) = (source.window(at), char::from(source.bytes()[at]));
    let rest = source.text[at..].trim_start_matches(mark);
    let tagged = rest.trim_start_matches(' ');
    let after_tag = tagged.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-#./".contains(c));
    let tag = &tagged[..tagged.len() - after_tag.len()];
    let next = source.char(source.text.len() - after_tag.trim_start_matches([' ', '\r']).len())?;
    // In ```true``` and ``` true ```, the word is the content.
    let is_tag = tag.starts_with(|c: char| c.is_ascii_alphabetic())
        && (next == Some('\n') || (tagged.len() == rest.len() && next != Some(mark) && next != Some(':')));
    let (tag, after) = if is_tag { (tag, after_tag) } else { ("", rest) };
    Ok(Some(Fence { tag, end: source.text.len() - after.len() }))
}

/// The fence that the whole `text` opens with.
pub fn opening_fence(text: &str) -> Option<Fence<'_>> {
    fence_at(Source { text, complete: true }, 0).ok()?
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
