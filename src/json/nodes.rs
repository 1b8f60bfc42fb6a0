//! A tree's nodes, in the order of the text. An object's children are its keys and values in turn.
//!
//! A scalar may take two bytes of text, so its node takes only eight. WebAssembly's memory never shrinks, so a long list
//! is given its room at once: one that doubled would leave as much again behind it.

use std::ops::Range;

use super::MAX_DEPTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    True,
    False,
    Number,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy)]
pub enum Flag {
    /// A string that may hold escapes.
    Escaped = 1,
    /// The text ended inside this value.
    Cut = 2,
    /// A key that a later one in its object repeats.
    Duplicate = 4,
}

/// A list with fewer nodes needs no care for its memory.
pub const MANY_NODES: usize = 16 * 1024;
/// The `length` of a container or a very long scalar, whose `at` is the index of its extent.
const EXTENDED: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// Where it starts in the text.
    at: u32,
    length: u16,
    kind: Kind,
    flags: u8,
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    start: u32,
    end: u32,
    /// The id of the first node that is not inside this one.
    next: u32,
    len: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    list: Vec<Node>,
    /// In the order of their nodes.
    extents: Vec<Extent>,
}

impl Nodes {
    /// With room for a typical answer, so that they need not grow.
    pub fn with_room() -> Self {
        Self { list: Vec::with_capacity(120), extents: Vec::with_capacity(32) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.list[..]) + size_of_val(&self.extents[..])
    }

    #[inline]
    pub fn kind(&self, id: u32) -> Kind {
        self.list[id as usize].kind
    }

    #[inline]
    pub fn has(&self, id: u32, flag: Flag) -> bool {
        self.list[id as usize].flags & flag as u8 != 0
    }

    #[inline]
    pub fn span(&self, id: u32) -> Range<usize> {
        let Node { at, length, .. } = self.list[id as usize];
        self.extent(id).map_or(at as usize..at as usize + length as usize, |it| it.start as usize..it.end as usize)
    }

    /// The id of the first node that is not inside this one.
    #[inline]
    pub fn next(&self, id: u32) -> u32 {
        self.extent(id).map_or(id + 1, |extent| extent.next)
    }

    /// The number of its elements, or of its distinct keys.
    #[inline]
    pub fn count(&self, id: u32) -> usize {
        self.extent(id).map_or(0, |extent| extent.len as usize)
    }

    /// Tells this node from every other that is alive.
    pub fn address(&self, id: u32) -> usize {
        std::ptr::from_ref(&self.list[id as usize]) as usize
    }

    #[inline]
    fn extent(&self, id: u32) -> Option<&Extent> {
        let node = self.list[id as usize];
        (node.length == EXTENDED).then(|| &self.extents[node.at as usize])
    }

    /// A container stays empty until it is closed.
    #[cfg_attr(feature = "full", inline(always))]
    pub fn push(&mut self, kind: Kind, Range { start, end }: Range<u32>, is_escaped: bool) {
        let mut node = Node { at: start, length: (end - start) as u16, kind, flags: u8::from(is_escaped) };
        if matches!(kind, Kind::Array | Kind::Object) || end - start >= u32::from(EXTENDED) {
            (node.at, node.length) = (self.extents.len() as u32, EXTENDED);
            self.extents.push(Extent { start, end, next: self.list.len() as u32 + 1, len: 0 });
        }
        self.list.push(node);
    }

    /// Ends a container after the last node, with `len` items.
    #[inline]
    pub fn close(&mut self, id: u32, end: u32, len: u32) {
        let extent = &mut self.extents[self.list[id as usize].at as usize];
        (extent.end, extent.next, extent.len) = (end, self.list.len() as u32, len);
    }

    #[inline]
    pub fn mark(&mut self, id: u32, flag: Flag, is_set: bool) {
        let flags = &mut self.list[id as usize].flags;
        *flags = if is_set { *flags | flag as u8 } else { *flags & !(flag as u8) };
    }

    /// For a list that has turned out to be an object.
    pub fn make_object(&mut self, id: u32) {
        self.list[id as usize].kind = Kind::Object;
    }

    pub fn override_key(&mut self, object: u32, key: u32) {
        self.mark(key, Flag::Duplicate, true);
        self.extents[self.list[object as usize].at as usize].len -= 1;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.extents.clear();
    }

    pub fn truncate(&mut self, len: usize) {
        if let Some(first) = self.list.iter().skip(len).find(|node| node.length == EXTENDED) {
            self.extents.truncate(first.at as usize);
        }
        self.list.truncate(len);
    }

    /// Adds a node of `other` as one of `kind` at `span`, with as many nodes inside it, which have to follow.
    pub fn push_copy(&mut self, other: &Self, id: u32, kind: Kind, span: Range<u32>) {
        let own = self.list.len();
        self.push(kind, span, false);
        self.list[own].flags = other.list[id as usize].flags;
        if let Some(extent) = self.extents.last_mut().filter(|_| matches!(kind, Kind::Array | Kind::Object)) {
            (extent.next, extent.len) = (own as u32 + other.next(id) - id, other.count(id) as u32);
        }
    }

    /// Adds the value `id` of `other`, which here starts at `start`.
    pub fn append(&mut self, other: &Self, id: u32, start: usize) {
        let (ids, old_start) = (id..other.next(id), other.span(id).start);
        let moved = |at: usize| (at - old_start + start) as u32;
        for id in ids {
            let span = other.span(id);
            self.push_copy(other, id, other.kind(id), moved(span.start)..moved(span.end));
        }
    }

    /// Only the value `id`, as if its text stood alone.
    pub fn excerpt(&self, id: u32) -> Self {
        let ids = id..self.next(id);
        let extents = ids.clone().filter(|&id| self.extent(id).is_some()).count();
        let mut excerpt = Self { list: Vec::with_capacity(ids.len()), extents: Vec::with_capacity(extents) };
        excerpt.append(self, id, 0);
        excerpt
    }

    /// With room for as many as `self` has.
    pub fn empty_copy(&self) -> Self {
        Self { list: Vec::with_capacity(self.list.len()), extents: Vec::with_capacity(self.extents.len()) }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.list.len() == self.list.capacity() || self.extents.len() == self.extents.capacity()
    }

    /// Makes room for `more`, and for all that a text of `total` bytes will have if it goes on like the first `read`.
    #[cold]
    pub fn make_room(&mut self, more: &Self, read: usize, total: usize) {
        make_room(&mut self.list, more.list.len().max(1), read, total);
        make_room(&mut self.extents, more.extents.len().max(1), read, total);
    }

    pub fn shrink(&mut self) {
        self.list.shrink_to_fit();
        self.extents.shrink_to_fit();
    }

    /// Gives back the room that was made for the rest of a text, if the value has ended long before that.
    #[inline]
    pub fn shrink_if_sparse(&mut self) {
        if self.list.len() >= MANY_NODES && self.list.capacity() > 3 * self.list.len() {
            self.shrink();
        }
    }
}

/// Room that is never written to takes no memory.
fn make_room<T>(list: &mut Vec<T>, more: usize, read: usize, total: usize) {
    let known = list.len() + more;
    if known <= list.capacity() || known < MANY_NODES || total <= read {
        return list.reserve(more);
    }
    let rest = total - read;
    let likely = known as u64 * rest as u64 / read.max(1) as u64 * 5 / 4;
    // A node takes at least two bytes of text, but for the containers that are left open.
    list.reserve_exact(more + likely.max(known as u64).min((rest / 2 + MAX_DEPTH) as u64) as usize);
}
