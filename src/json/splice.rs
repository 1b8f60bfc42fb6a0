use std::borrow::Cow;
use std::ops::Range;

/// One replacement of a span of text, tagged with why it was made.
#[derive(Clone, Copy, Debug)]
pub struct Splice<Tag> {
    start: u32,
    end: u32,
    pooled_at: u32,
    pooled_len: u32,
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

/// Splices that do not overlap, in the order of the text. Replacements share one buffer.
#[derive(Clone, Debug)]
pub struct Splices<Tag> {
    list: Vec<Splice<Tag>>,
    pool: String,
    growth: isize,
}

impl<Tag> Default for Splices<Tag> {
    fn default() -> Self {
        Self { list: Vec::new(), pool: String::new(), growth: 0 }
    }
}

impl<Tag> std::ops::Deref for Splices<Tag> {
    type Target = [Splice<Tag>];

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl<Tag: Copy> Splices<Tag> {
    /// Splices arrive nearly in order: a comma is known to be trailing only after the comments that follow it.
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
        let later = self.list.iter().rev().take_while(|earlier| earlier.end > splice.start).count();
        self.list.insert(self.list.len() - later, splice);
    }

    pub fn extend(&mut self, later: &Self) {
        for splice in later.iter() {
            self.add(splice.span(), later.replacement(splice), splice.tag);
        }
    }

    /// Withdraws all but the first `len`.
    pub fn truncate(&mut self, len: usize) {
        for splice in self.list.drain(len..) {
            self.growth -= splice.growth();
        }
    }

    pub fn retag(&mut self, new_tag: impl Fn(Tag) -> Tag) {
        self.list.iter_mut().for_each(|splice| splice.tag = new_tag(splice.tag));
    }

    pub fn growth(&self) -> isize {
        self.growth
    }

    pub fn replacement(&self, splice: &Splice<Tag>) -> &str {
        &self.pool[splice.pooled_at as usize..][..splice.pooled_len as usize]
    }

    /// The `span` of `text` with every splice made.
    pub fn apply<'a>(&self, text: &'a str, span: Range<usize>) -> Cow<'a, str> {
        self.apply_where(text, span, |_| true)
    }

    pub fn apply_where<'a>(&self, text: &'a str, span: Range<usize>, wanted: impl Fn(Tag) -> bool) -> Cow<'a, str> {
        let capacity = span.len().saturating_add_signed(self.growth);
        self.apply_these(&self.list, text, span, capacity, wanted)
    }

    /// For a `span` that reaches past the last splice. Those before it are left out.
    pub fn apply_since<'a>(&self, text: &'a str, span: Range<usize>) -> Cow<'a, str> {
        let later = self.list.iter().rev().take_while(|splice| splice.start as usize >= span.start).count();
        self.apply_these(&self.list[self.list.len() - later..], text, span, 0, |_| true)
    }

    fn apply_these<'a>(
        &self,
        splices: &[Splice<Tag>],
        text: &'a str,
        span: Range<usize>,
        capacity: usize,
        wanted: impl Fn(Tag) -> bool,
    ) -> Cow<'a, str> {
        if splices.is_empty() {
            return Cow::Borrowed(&text[span]);
        }
        let mut out = String::with_capacity(capacity);
        let mut copied = span.start;
        for splice in splices.iter().filter(|splice| wanted(splice.tag)) {
            out.push_str(&text[copied..splice.start as usize]);
            out.push_str(self.replacement(splice));
            copied = splice.end as usize;
        }
        out.push_str(&text[copied..span.end]);
        Cow::Owned(out)
    }
}
