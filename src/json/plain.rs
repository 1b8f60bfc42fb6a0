//! A fast scanner for *plain* JSON, which `JSON.parse` reads with no loss: it has no repeated key, no number that a
//! double would change, and no backslash that was meant as text. The scanner builds no tree. On any other input it
//! gives up, and the parser decides.

use super::backslashes::{Escapes, Unescaped, hides_text};
use super::duplicates::key_bit;
use super::number::number_len;
use super::string::valid_string;
use super::{Kind, MAX_DEPTH, Number, Tree, Value};

/// The scan may give up on an object with more keys, since comparing each with the earlier ones takes quadratic time.
const MAX_KEYS: usize = 64;

/// A cursor over the text. Each reading method returns `None` as soon as the JSON turns out not to be plain.
pub struct PlainScan<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// The keys seen so far in all the objects that are open.
    keys: Vec<&'a [u8]>,
    /// A tree of one node, reused for each scalar so that callers can be given a `Value`.
    scalar: Tree<'a>,
}

impl<'a> PlainScan<'a> {
    pub fn new(text: &'a str) -> Self {
        let scalar = Tree { text: text.into(), ..Tree::default() };
        Self { text, at: 0, depth: 0, keys: Vec::with_capacity(16), scalar }
    }

    /// The next byte that is not blank.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Reads the next list, calling `read_item` with the index of each item. Returns the number of items.
    #[inline(always)]
    pub fn list(&mut self, read_item: impl FnMut(&mut Self, usize) -> Option<()>) -> Option<usize> {
        self.container(b']', read_item)
    }

    /// Reads the next object, calling `read_value` with the key of each value. Returns the number of members.
    #[inline(always)]
    pub fn object(&mut self, mut read_value: impl FnMut(&mut Self, &'a str) -> Option<()>) -> Option<usize> {
        let (first_key, mut key_bits) = (self.keys.len(), 0);
        let count = self.container(b'}', |scan, _| {
            let key = scan.new_key(first_key, &mut key_bits)?;
            read_value(scan, key)
        });
        self.keys.truncate(first_key);
        count
    }

    #[inline(always)]
    pub fn scalar(&mut self) -> Option<Value<'_>> {
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        let (kind, len, escapes) = match rest.first()? {
            b'"' => {
                let (len, escapes) = valid_string(rest, 0)?;
                let content = || &self.text[start + 1..start + len - 1];
                let is_plain = escapes != Escapes::Suspect || !hides_text(content(), escapes, Unescaped::default());
                is_plain.then_some((Kind::String, len, escapes))?
            }
            b't' if rest.starts_with(b"true") => (Kind::True, 4, Escapes::None),
            b'f' if rest.starts_with(b"false") => (Kind::False, 5, Escapes::None),
            b'n' if rest.starts_with(b"null") => (Kind::Null, 4, Escapes::None),
            _ => {
                let len = number_len(rest).filter(|&len| !Number(&self.text[start..start + len]).exceeds_double())?;
                (Kind::Number, len, Escapes::None)
            }
        };
        self.at += len;
        self.scalar.nodes.clear();
        self.scalar.nodes.push(kind, start as u32..self.at as u32, escapes != Escapes::None);
        Some(self.scalar.root())
    }

    #[inline(always)]
    fn container(&mut self, closer: u8, mut read: impl FnMut(&mut Self, usize) -> Option<()>) -> Option<usize> {
        (self.depth < MAX_DEPTH).then_some(())?;
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        let mut count = 0;
        while self.peek()? != closer {
            if count > 0 {
                self.take(b',')?;
            }
            read(self, count)?;
            count += 1;
        }
        (self.at, self.depth) = (self.at + 1, self.depth - 1);
        Some(count)
    }

    #[inline(always)]
    fn take(&mut self, mark: u8) -> Option<()> {
        (self.peek()? == mark).then(|| self.at += 1)
    }

    /// Reads a key and its colon. The object's earlier keys start at `first_key`, and `key_bits` has the bit of each.
    #[inline(always)]
    fn new_key(&mut self, first_key: usize, key_bits: &mut u64) -> Option<&'a str> {
        self.peek().filter(|&byte| byte == b'"')?;
        // Give up on a key with an escape: it could equal another key without having the same bytes.
        let (end, _) = valid_string(self.text.as_bytes(), self.at).filter(|&(_, escapes)| escapes == Escapes::None)?;
        let (key, quoted) = (&self.text[self.at + 1..end - 1], &self.text.as_bytes()[self.at..end]);
        let bit = key_bit(quoted);
        if *key_bits & bit != 0 {
            let earlier = &self.keys[first_key..];
            (earlier.len() < MAX_KEYS && !earlier.contains(&quoted)).then_some(())?;
        }
        *key_bits |= bit;
        self.keys.push(quoted);
        self.at = end;
        self.take(b':').map(|()| key)
    }
}
