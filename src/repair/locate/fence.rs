//! Markdown code fences.

use crate::json::is_space;

pub struct Fence<'a> {
    /// The marks and the tag.
    pub len: usize,
    pub tag: &'a str,
}

/// The fence that `text` opens with: three or more backticks or tildes, and any language tag.
pub fn fence(text: &str) -> Option<Fence<'_>> {
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = text.trim_start_matches(mark);
    if text.len() - rest.len() < 3 {
        return None;
    }
    let tagged = rest.trim_start_matches(' ');
    let after_tag = tagged.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-#./".contains(c));
    let tag = &tagged[..tagged.len() - after_tag.len()];
    // In ```true``` and ``` true ```, the word is the content.
    let ends_line = after_tag.trim_start_matches([' ', '\r']).starts_with('\n');
    let is_tag = tag.starts_with(|c: char| c.is_ascii_alphabetic())
        && (ends_line || (tagged.len() == rest.len() && !after_tag.trim_start_matches(' ').starts_with([mark, ':'])));
    Some(match is_tag {
        true => Fence { len: text.len() - after_tag.len(), tag },
        false => Fence { len: text.len() - rest.len(), tag: "" },
    })
}

/// `text` without the fences that open it, and the space after them.
pub fn without_opening_fences(mut text: &str) -> &str {
    while let Some(fence) = fence(text.trim_start_matches(is_space)) {
        text = text.trim_start_matches(is_space)[fence.len..].trim_start_matches(is_space);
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
