//! The changes that turn one text into another.

use std::borrow::Cow;
use std::ops::Range;

use super::splice::{BLOCK, Block, Packable, Splice, Unpacking};

/// When this many splices are unpacked, the older half is packed into blocks. Few replies need so many.
const MAX_RECENT: usize = 128 * BLOCK;

/// Splices that do not overlap, in the order of the text. Replacements share one buffer.
#[derive(Clone, Debug)]
pub struct Splices<Tag> {
    /// The earliest splices, in full blocks. The rest are in `recent`.
    packed: Vec<Block<Tag>>,
    recent: Vec<Splice<Tag>>,
    pool: String,
    growth: isize,
}

impl<Tag> Default for Splices<Tag> {
    fn default() -> Self {
        Self { packed: Vec::new(), recent: Vec::new(), pool: String::new(), growth: 0 }
    }
}

impl<Tag: Packable> Splices<Tag> {
    #[inline]
    pub fn len(&self) -> usize {
        self.packed.len() * BLOCK + self.recent.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn iter(&self) -> Iter<'_, Tag> {
        Iter { block: Unpacking::none(), blocks: &self.packed, recent: self.recent.iter() }
    }

    /// Iterates over the splices from `index` on.
    pub fn since(&self, index: usize) -> Iter<'_, Tag> {
        let Some(block) = self.packed.get(index / BLOCK) else {
            return Iter {
                blocks: &[],
                recent: self.recent[index - self.packed.len() * BLOCK..].iter(),
                ..self.iter()
            };
        };
        let mut block = block.iter();
        block.by_ref().take(index % BLOCK).count();
        Iter { block, blocks: &self.packed[index / BLOCK + 1..], recent: self.recent.iter() }
    }

    pub fn among(&self, indices: Range<usize>) -> impl Iterator<Item = Splice<Tag>> {
        self.since(indices.start).take(indices.len())
    }

    pub fn first(&self) -> Option<Splice<Tag>> {
        self.iter().next()
    }

    pub fn last(&self) -> Option<Splice<Tag>> {
        self.since(self.len().saturating_sub(1)).next()
    }

    /// Inserts a splice at its place in the text. Splices arrive almost in order, so the search starts at the end. (A
    /// comma, for example, is known to be trailing only after the comments that follow it have been removed.)
    pub fn add(&mut self, span: Range<usize>, replacement: &str, tag: Tag) {
        let splice = Splice {
            start: span.start as u32,
            end: span.end as u32,
            pooled_at: self.pool.len() as u32,
            pooled_len: replacement.len() as u32,
            tag,
        };
        self.pool.push_str(replacement);
        self.growth += splice.growth();
        match place_among(&self.recent, &splice) {
            0 if !self.packed.is_empty() => self.add_among_packed(splice),
            place => self.recent.insert(place, splice),
        }
        if self.recent.len() == MAX_RECENT {
            self.pack();
        }
    }

    #[cold]
    fn pack(&mut self) {
        self.packed.extend(self.recent[..MAX_RECENT / 2].chunks(BLOCK).map(Block::new));
        self.recent.drain(..MAX_RECENT / 2);
    }

    /// Inserts a splice into a packed block. To stay the same size, each block from there on passes its last to the
    /// next.
    #[cold]
    fn add_among_packed(&mut self, mut splice: Splice<Tag>) {
        let is_later = |block: &Block<Tag>| block.iter().next().is_some_and(|first| first.end > splice.start);
        let own = self.packed.iter().rposition(|block| !is_later(block)).unwrap_or(0);
        for (index, block) in self.packed[own..].iter_mut().enumerate() {
            let mut splices = Vec::from_iter(block.iter());
            splices.insert(if index == 0 { place_among(&splices, &splice) } else { 0 }, splice);
            (*block, splice) = (Block::new(&splices[..BLOCK]), splices[BLOCK]);
        }
        self.recent.insert(0, splice);
    }

    pub fn extend(&mut self, later: &Self) {
        for splice in later.iter() {
            self.add(splice.span(), later.replacement(splice), splice.tag);
        }
    }

    /// Drops all but the first `len` splices.
    pub fn truncate(&mut self, len: usize) {
        self.growth -= self.since(len).map(|splice| splice.growth()).sum::<isize>();
        if let Some(block) = self.packed.get(len / BLOCK) {
            self.recent.clear();
            self.recent.extend(block.iter());
            self.packed.truncate(len / BLOCK);
        }
        self.recent.truncate(len - self.packed.len() * BLOCK);
    }

    pub fn retag(&mut self, new_tag: impl Fn(Tag) -> Tag) {
        let recent = self.recent.iter_mut().map(|splice| &mut splice.tag);
        self.packed.iter_mut().flat_map(Block::tags_mut).chain(recent).for_each(|tag| *tag = new_tag(*tag));
    }

    pub fn growth(&self) -> isize {
        self.growth
    }

    pub fn replacement(&self, splice: Splice<Tag>) -> &str {
        &self.pool[splice.pooled_at as usize..][..splice.pooled_len as usize]
    }

    /// The `span` of `text` with every splice applied.
    pub fn apply<'a>(&self, text: &'a str, span: Range<usize>) -> Cow<'a, str> {
        self.apply_where(text, span, |_| true)
    }

    pub fn apply_where<'a>(&self, text: &'a str, span: Range<usize>, wanted: impl Fn(Tag) -> bool) -> Cow<'a, str> {
        let capacity = span.len().saturating_add_signed(self.growth);
        self.apply_from(0, text, span, capacity, wanted)
    }

    /// Like `apply`, but skips the splices that start before `span`. The span must reach past the last splice.
    pub fn apply_since<'a>(&self, text: &'a str, span: Range<usize>) -> Cow<'a, str> {
        let is_later = |index: &usize| self.since(*index).next().is_some_and(|it| it.start as usize >= span.start);
        let first = (0..self.len()).rev().take_while(is_later).last().unwrap_or(self.len());
        self.apply_from(first, text, span, 0, |_| true)
    }

    fn apply_from<'a>(
        &self,
        first: usize,
        text: &'a str,
        span: Range<usize>,
        capacity: usize,
        wanted: impl Fn(Tag) -> bool,
    ) -> Cow<'a, str> {
        if first == self.len() {
            return Cow::Borrowed(&text[span]);
        }
        let mut out = String::with_capacity(capacity);
        let mut copied = span.start;
        for splice in self.since(first).filter(|splice| wanted(splice.tag)) {
            out.push_str(&text[copied..splice.start as usize]);
            out.push_str(self.replacement(splice));
            copied = splice.end as usize;
        }
        out.push_str(&text[copied..span.end]);
        Cow::Owned(out)
    }
}

fn place_among<Tag>(splices: &[Splice<Tag>], new: &Splice<Tag>) -> usize {
    splices.len() - splices.iter().rev().take_while(|earlier| earlier.end > new.start).count()
}

#[derive(Clone)]
pub struct Iter<'s, Tag> {
    block: Unpacking<'s, Tag>,
    blocks: &'s [Block<Tag>],
    recent: std::slice::Iter<'s, Splice<Tag>>,
}

impl<Tag: Packable> Iter<'_, Tag> {
    #[inline(never)]
    fn next_packed(&mut self) -> Option<Splice<Tag>> {
        if self.block.is_empty() {
            self.block = self.blocks.split_off_first()?.iter();
        }
        self.block.next()
    }
}

impl<Tag: Packable> Iterator for Iter<'_, Tag> {
    type Item = Splice<Tag>;

    #[inline]
    fn next(&mut self) -> Option<Splice<Tag>> {
        if self.block.is_empty() && self.blocks.is_empty() { self.recent.next().copied() } else { self.next_packed() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Packable for (bool, u32) {
        fn subject(self) -> u32 {
            self.1
        }

        fn about(self, subject: u32) -> Self {
            (self.0, subject)
        }
    }

    #[test]
    fn packed_splices_read_as_a_plain_list_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut splices, mut plain) = (Splices::default(), Vec::new());
        for at in (0..4 * MAX_RECENT).map(|step| step * 200) {
            // Now and then one arrives late, or many are withdrawn.
            let late = (at % 1_000_000 == 0).then(|| random.usize(0..=at / 200) * 200 + 199);
            let span = late.map_or(at..at + random.usize(0..199), |late| late..late + 1);
            let replacement = "x".repeat(random.usize(0..200));
            let tag = (random.bool(), at as u32);
            splices.add(span.clone(), &replacement, tag);
            let place = plain.partition_point(|(own, _, _): &(Range<usize>, _, _)| own.end <= span.start);
            plain.insert(place, (span, replacement, tag));
            if at == 500 * MAX_RECENT {
                plain.truncate(MAX_RECENT + 5);
                splices.truncate(MAX_RECENT + 5);
            }
        }
        let read = |from| {
            Vec::from_iter(splices.since(from).map(|it| (it.span(), splices.replacement(it).to_owned(), it.tag)))
        };
        for from in [0, 1, BLOCK, 3 * BLOCK + 7, plain.len() - 1, plain.len()] {
            assert!(read(from) == plain[from..], "from {from}");
        }
        let growth = plain.iter().map(|(span, text, _)| text.len() as isize - span.len() as isize);
        assert_eq!(splices.growth(), growth.sum::<isize>());
    }
}
