//! Where the escapes in a string are, and which of them JSON allows.

/// The length of the escape that `bytes` opens with, if JSON allows it.
#[inline]
pub fn valid_escape_len(bytes: &[u8]) -> Option<usize> {
    match bytes.get(1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(2),
        b'u' => bytes.get(2..6)?.iter().all(u8::is_ascii_hexdigit).then_some(6),
        _ => None,
    }
}

/// Whether `content` has an escape that JSON forbids. An escaped apostrophe, backtick or underscore does not count.
pub fn has_invalid_escape(content: &str) -> bool {
    escapes(content).any(|at| is_invalid(content, at) && !content[at + 1..].starts_with(['\'', '`', '_']))
}

pub fn is_invalid(content: &str, at: usize) -> bool {
    valid_escape_len(&content.as_bytes()[at..]).is_none()
}

/// The offset of each escape. The second backslash of `\\` does not start one.
pub fn escapes(content: &str) -> impl Iterator<Item = usize> {
    let mut next = 0;
    memchr::memchr_iter(b'\\', content.as_bytes()).filter(move |&at| {
        let starts = at >= next;
        next = if starts { at + 2 } else { next };
        starts
    })
}

pub fn leading_letters(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}
