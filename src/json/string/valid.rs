//! Scans strings that are valid JSON as written.

use crate::json::backslashes::{Escapes, may_be_text, valid_escape_len};

/// The end of the valid JSON string that opens at `start`, and what escapes it has.
#[cfg_attr(feature = "full", inline(always))]
pub fn valid_string(bytes: &[u8], start: usize) -> Option<(usize, Escapes)> {
    let (mut at, mut escapes) = (start + 1, Escapes::None);
    loop {
        at = skip_plain_text(bytes, at);
        match *bytes.get(at)? {
            b'"' => return Some((at + 1, escapes)),
            // Code and JSON inside a string have one of these every few bytes.
            b'\\' if matches!(bytes.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            b'\\' => {
                escapes = if may_be_text(bytes, at) { Escapes::Suspect } else { escapes };
                at += valid_escape_len(&bytes[at..])?;
            }
            _ => return None,
        }
        escapes = escapes.max(Escapes::Plain);
    }
}

/// Finds the next quote, backslash or control character, eight bytes at a time.
#[cfg_attr(feature = "full", inline(always))]
fn skip_plain_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let found = (equal(b'"') | equal(b'\\') | below(word, b' ')) & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|&&byte| byte != b'"' && byte != b'\\' && byte >= b' ').count()
}
