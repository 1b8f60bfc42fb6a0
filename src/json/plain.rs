//! Recognising JSON that `JSON.parse` reads with no loss. It builds no tree, so it is quicker than the parser, which has
//! the last word on all that this does not pass.

use super::backslashes::{Escapes, Unescaped, hides_text};
use super::duplicates::key_bit;
use super::number::number_len;
use super::string::valid_string;
use super::{MAX_DEPTH, Number};

/// In a wider object, comparing each key with the earlier ones would not be linear.
const MAX_KEYS: usize = 64;

struct Open {
    closer: u8,
    /// Where its keys start among those of all open objects.
    first_key: usize,
    key_bits: u64,
}

struct Scan<'a> {
    text: &'a str,
    at: usize,
    keys: Vec<&'a [u8]>,
}

/// Whether `text` is surely a valid object or list, with no repeated key, no number that a double would change,
/// and no backslash that is text.
pub fn is_plain(text: &str) -> bool {
    Scan { text, at: 0, keys: Vec::new() }.root().is_some()
}

impl Scan<'_> {
    fn root(mut self) -> Option<()> {
        let (mut open, mut outer) = (self.opener()?, Vec::new());
        let mut is_first = true;
        loop {
            let next = self.peek()?;
            if next == open.closer {
                self.at += 1;
                self.keys.truncate(open.first_key);
                let Some(parent) = outer.pop() else { return self.peek().is_none().then_some(()) };
                (open, is_first) = (parent, false);
                continue;
            }
            if !is_first {
                self.take(b',')?;
            }
            if open.closer == b'}' {
                self.key(&mut open)?;
            }
            is_first = matches!(self.peek()?, b'{' | b'[');
            match is_first {
                true if outer.len() + 1 == MAX_DEPTH => return None,
                true => outer.push(std::mem::replace(&mut open, self.opener()?)),
                false => self.scalar()?,
            }
        }
    }

    /// Passes blanks.
    #[cfg_attr(feature = "full", inline(always))]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn take(&mut self, mark: u8) -> Option<()> {
        (self.peek()? == mark).then(|| self.at += 1)
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn opener(&mut self) -> Option<Open> {
        let closer = match self.peek()? {
            b'{' => b'}',
            b'[' => b']',
            _ => return None,
        };
        self.at += 1;
        Some(Open { closer, first_key: self.keys.len(), key_bits: 0 })
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn key(&mut self, open: &mut Open) -> Option<()> {
        self.peek().filter(|&byte| byte == b'"')?;
        // With an escape, one key has many spellings.
        let (end, _) = valid_string(self.text.as_bytes(), self.at).filter(|&(_, escapes)| escapes == Escapes::None)?;
        let key = &self.text.as_bytes()[self.at..end];
        let bit = key_bit(key);
        if open.key_bits & bit != 0 {
            let earlier = &self.keys[open.first_key..];
            (earlier.len() < MAX_KEYS && !earlier.contains(&key)).then_some(())?;
        }
        open.key_bits |= bit;
        self.keys.push(key);
        self.at = end;
        self.take(b':')
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn scalar(&mut self) -> Option<()> {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += match rest[0] {
            b'"' => {
                let (len, escapes) = valid_string(rest, 0)?;
                let content = || &self.text[self.at + 1..self.at + len - 1];
                Some(len)
                    .filter(|_| escapes != Escapes::Suspect || !hides_text(content(), escapes, Unescaped::default()))?
            }
            b't' if rest.starts_with(b"true") => 4,
            b'f' if rest.starts_with(b"false") => 5,
            b'n' if rest.starts_with(b"null") => 4,
            _ => number_len(rest).filter(|&len| !Number(&self.text[self.at..self.at + len]).exceeds_double())?,
        };
        Some(())
    }
}
