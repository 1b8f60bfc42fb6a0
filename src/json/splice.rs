//! A splice (one replacement in a text), and a compressed block of splices. A text may need a splice for every byte,
//! and an uncompressed splice takes twenty bytes or more.

use std::ops::Range;

/// One replacement of a span of text, tagged with why it was made.
#[derive(Clone, Copy, Debug)]
pub struct Splice<Tag> {
    pub(super) start: u32,
    pub(super) end: u32,
    /// Where the replacement text starts in the `pool` of the `Splices` that holds this splice.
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

/// A tag that says why a splice was made. It may hold the id of the value concerned, its *subject*. Subjects are packed
/// separately, so that tags that differ in nothing else are stored once.
pub trait Packable: Copy + PartialEq {
    fn subject(self) -> u32 {
        0
    }

    /// The same tag with another subject.
    fn about(self, _subject: u32) -> Self {
        self
    }
}

impl Packable for () {}

/// How many splices a block holds.
pub const BLOCK: usize = 128;

/// A splice relative to the previous one: the gap before it and its length in the text, the gap and length in the pool
/// of replacements, and the difference between their subjects.
type Measures = [u32; 5];
/// Set in a splice's header byte if its tag differs from the previous one. The five lower bits are for the measures.
const NEW_TAG: u8 = 1 << 5;

/// Compressed splices. A text that needs this many repeats one mistake, so each stores only how it differs from the
/// last.
#[derive(Clone, Debug)]
pub struct Block<Tag> {
    /// For each splice, a header byte with a bit for each measure that changed, and then those measures as varints.
    numbers: Box<[u8]>,
    /// The tags without their subjects. A run of equal tags is stored once.
    tags: Box<[Tag]>,
}

impl<Tag: Packable> Block<Tag> {
    pub fn new(splices: &[Splice<Tag>]) -> Self {
        let (mut numbers, mut tags) = (Vec::with_capacity(4 * BLOCK), Vec::new());
        let mut last = Last::default();
        for &Splice { start, end, pooled_at, pooled_len, tag } in splices {
            let (gap, pool_gap) = (start.wrapping_sub(last.text_end), pooled_at.wrapping_sub(last.pool_end));
            let measures = [gap, end - start, pool_gap, pooled_len, tag.subject().wrapping_sub(last.subject)];
            let (header, is_new) = (numbers.len(), tags.last() != Some(&tag.about(0)));
            numbers.push(if is_new { NEW_TAG } else { 0 });
            tags.extend(is_new.then(|| tag.about(0)));
            for (bit, mut number) in measures.into_iter().enumerate().filter(|&(bit, it)| it != last.measures[bit]) {
                numbers[header] |= 1 << bit;
                while number >= 0x80 {
                    numbers.push(number as u8 | 0x80);
                    number >>= 7;
                }
                numbers.push(number as u8);
            }
            last = Last { measures, text_end: end, pool_end: pooled_at + pooled_len, subject: tag.subject() };
        }
        Self { numbers: numbers[..].into(), tags: tags[..].into() }
    }

    pub fn tags_mut(&mut self) -> &mut [Tag] {
        &mut self.tags
    }

    pub fn iter(&self) -> Unpacking<'_, Tag> {
        Unpacking { numbers: self.numbers.iter(), tags: &self.tags, ..Unpacking::none() }
    }
}

/// The previous splice, from which the next one is measured.
#[derive(Clone, Default)]
struct Last {
    measures: Measures,
    text_end: u32,
    pool_end: u32,
    subject: u32,
}

#[derive(Clone)]
pub struct Unpacking<'b, Tag> {
    numbers: std::slice::Iter<'b, u8>,
    tags: &'b [Tag],
    tags_read: usize,
    last: Last,
}

impl<Tag> Unpacking<'_, Tag> {
    pub fn none() -> Self {
        Self { numbers: [].iter(), tags: &[], tags_read: 0, last: Last::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.len() == 0
    }
}

impl<Tag: Packable> Iterator for Unpacking<'_, Tag> {
    type Item = Splice<Tag>;

    fn next(&mut self) -> Option<Splice<Tag>> {
        let (header, last) = (*self.numbers.next()?, &mut self.last);
        self.tags_read += usize::from(header & NEW_TAG != 0);
        for (bit, measure) in last.measures.iter_mut().enumerate() {
            if header & (1 << bit) != 0 {
                *measure = number(&mut self.numbers);
            }
        }
        let [gap, len, pool_gap, pooled_len, step] = last.measures;
        let (start, pooled_at) = (last.text_end.wrapping_add(gap), last.pool_end.wrapping_add(pool_gap));
        (last.text_end, last.pool_end) = (start + len, pooled_at + pooled_len);
        last.subject = last.subject.wrapping_add(step);
        let tag = self.tags[self.tags_read - 1].about(last.subject);
        Some(Splice { start, end: start + len, pooled_at, pooled_len, tag })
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
