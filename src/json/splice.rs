//! A splice, and a block that holds many in a few bytes each. A text may need one for every byte, and unpacked each
//! takes twenty or more.

use std::ops::Range;

/// One replacement of a span of text, tagged with why it was made.
#[derive(Clone, Copy, Debug)]
pub struct Splice<Tag> {
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) pooled_at: u32,
    pub(super) pooled_len: u32,
    pub tag: Tag,
}

impl<Tag> Splice<Tag> {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// How many bytes longer the text becomes.
    pub fn growth(&self) -> isize {
        self.pooled_len as isize - (self.end - self.start) as isize
    }
}

/// How many splices a block holds.
pub const BLOCK: usize = 128;

#[derive(Clone, Debug)]
pub struct Block<Tag> {
    /// Four numbers for each splice, seven bits to a byte: the gap before it and its length, in the text and then in
    /// the pool of replacements.
    numbers: Box<[u8]>,
    tags: Box<[Tag]>,
}

impl<Tag: Copy> Block<Tag> {
    pub fn new(splices: &[Splice<Tag>]) -> Self {
        let (mut numbers, mut text_end, mut pool_end) = (Vec::with_capacity(4 * BLOCK), 0, 0);
        for &Splice { start, end, pooled_at, pooled_len, .. } in splices {
            for mut number in [start.wrapping_sub(text_end), end - start, pooled_at.wrapping_sub(pool_end), pooled_len]
            {
                while number >= 0x80 {
                    numbers.push(number as u8 | 0x80);
                    number >>= 7;
                }
                numbers.push(number as u8);
            }
            (text_end, pool_end) = (end, pooled_at + pooled_len);
        }
        Self { numbers: numbers[..].into(), tags: splices.iter().map(|splice| splice.tag).collect() }
    }

    pub fn tags_mut(&mut self) -> &mut [Tag] {
        &mut self.tags
    }

    pub fn iter(&self) -> Unpacking<'_, Tag> {
        Unpacking { numbers: self.numbers.iter(), tags: &self.tags, text_end: 0, pool_end: 0 }
    }
}

#[derive(Clone)]
pub struct Unpacking<'b, Tag> {
    numbers: std::slice::Iter<'b, u8>,
    tags: &'b [Tag],
    text_end: u32,
    pool_end: u32,
}

impl<Tag> Unpacking<'_, Tag> {
    pub fn none() -> Self {
        Self { numbers: [].iter(), tags: &[], text_end: 0, pool_end: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }
}

impl<Tag: Copy> Iterator for Unpacking<'_, Tag> {
    type Item = Splice<Tag>;

    fn next(&mut self) -> Option<Splice<Tag>> {
        let tag = *self.tags.split_off_first()?;
        let start = self.text_end.wrapping_add(number(&mut self.numbers));
        let end = start + number(&mut self.numbers);
        let pooled_at = self.pool_end.wrapping_add(number(&mut self.numbers));
        let pooled_len = number(&mut self.numbers);
        (self.text_end, self.pool_end) = (end, pooled_at + pooled_len);
        Some(Splice { start, end, pooled_at, pooled_len, tag })
    }
}

#[inline]
fn number(bytes: &mut std::slice::Iter<u8>) -> u32 {
    let (mut number, mut shift) = (0, 0);
    for &byte in bytes {
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}
