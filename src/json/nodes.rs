//! A tree's nodes, in a flat list in the order of the text. An object's children alternate between key and value.
//!
//! A scalar can be as short as two bytes of text (`1,`), so a node is kept to eight bytes. WebAssembly's memory never
//! shrinks, so a long list reserves its estimated size at once. Growing by doubling would waste as much again.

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

/// Below this many nodes, memory use is too small to be worth managing.
pub const MANY_NODES: usize = 16 * 1024;
/// The `length` that marks a container or a very long scalar. Such a node's `at` is an index into `extents`.
const EXTENDED: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The node's offset in the text, or the index of its extent if `length` is `EXTENDED`.
    at: u32,
    length: u16,
    kind: Kind,
    flags: u8,
}

/// The span and size of a container or a very long scalar, which do not fit in a `Node`.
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
    /// Sorted in the same order as the nodes that they belong to.
    extents: Vec<Extent>,
}

impl Nodes {
    /// An empty list with enough capacity for a typical reply.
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
        match self.list[id as usize] {
            Node { at, length: EXTENDED, .. } => {
                self.extents[at as usize].start as usize..self.extents[at as usize].end as usize
            }
            Node { at, length, .. } => at as usize..at as usize + length as usize,
        }
    }

    /// The id of the first node that is not inside this one.
    #[inline]
    pub fn next(&self, id: u32) -> u32 {
        self.extent(id).map_or(id + 1, |extent| extent.next)
    }

    /// The number of elements in a list, or of distinct keys in an object.
    #[inline]
    pub fn count(&self, id: u32) -> usize {
        self.extent(id).map_or(0, |extent| extent.len as usize)
    }

    /// The node's memory address, which identifies it among all live trees.
    pub fn address(&self, id: u32) -> usize {
        std::ptr::from_ref(&self.list[id as usize]) as usize
    }

    #[inline]
    fn extent(&self, id: u32) -> Option<&Extent> {
        let node = self.list[id as usize];
        (node.length == EXTENDED).then(|| &self.extents[node.at as usize])
    }

    /// Adds a node. A container counts as empty until `close` is called for it.
    #[cfg_attr(feature = "full", inline(always))]
    pub fn push(&mut self, kind: Kind, Range { start, end }: Range<u32>, is_escaped: bool) {
        let mut node = Node { at: start, length: (end - start) as u16, kind, flags: u8::from(is_escaped) };
        if matches!(kind, Kind::Array | Kind::Object) || end - start >= u32::from(EXTENDED) {
            (node.at, node.length) = (self.push_extent(start, end), EXTENDED);
        }
        self.list.push(node);
    }

    #[inline(never)]
    fn push_extent(&mut self, start: u32, end: u32) -> u32 {
        // Assume that the rest of the text has the same proportion of containers to nodes, and reserve for that.
        if self.extents.len() == self.extents.capacity() && self.extents.len() >= MANY_NODES {
            let room = (self.list.capacity() - self.list.len()) as u64;
            self.extents.reserve((room * self.extents.len() as u64 / self.list.len() as u64) as usize);
        }
        self.extents.push(Extent { start, end, next: self.list.len() as u32 + 1, len: 0 });
        self.extents.len() as u32 - 1
    }

    /// Closes the container `id`. It holds all nodes added since, which make up `len` elements or members.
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

    /// Turns a list into an object, for input such as `["a": 1]`.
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

    /// Copies the value `id` from `other`, shifting its offsets so that it starts at `start`.
    pub fn append(&mut self, other: &Self, id: u32, start: usize) {
        let (ids, old_start) = (id..other.next(id), other.span(id).start);
        let moved = |at: usize| (at - old_start + start) as u32;
        for id in ids {
            let (own, span) = (self.list.len(), other.span(id));
            self.push(other.kind(id), moved(span.start)..moved(span.end), false);
            self.list[own].flags = other.list[id as usize].flags;
            if let Some((extent, copy)) = other.extent(id).zip(self.extents.last_mut()) {
                (copy.next, copy.len) = (own as u32 + extent.next - id, extent.len);
            }
        }
    }

    /// A copy of the nodes with each span replaced by the given JSON. The spans must be in order. Returns `None` unless
    /// every span, and every replacement, is exactly one scalar short enough to need no extent.
    pub fn with_scalars_replaced(&self, replacements: &mut dyn Iterator<Item = (Range<usize>, &str)>) -> Option<Self> {
        let (mut nodes, mut pending) = (self.clone(), replacements.next());
        // For each node, and then for the end, how far the text before it has grown.
        let (mut shifts, mut shift) = (Vec::with_capacity(self.len() + 1), 0);
        for node in &mut nodes.list {
            shifts.push(shift);
            if node.length == EXTENDED {
                let extent = &mut nodes.extents[node.at as usize];
                extent.start = extent.start.wrapping_add_signed(shift);
                continue;
            }
            let own = node.at as usize..node.at as usize + node.length as usize;
            node.at = node.at.wrapping_add_signed(shift);
            if let Some((_, json)) = pending.as_ref().filter(|(span, _)| *span == own) {
                node.length = u16::try_from(json.len()).ok().filter(|&length| length < EXTENDED)?;
                node.kind = scalar_kind(json)?;
                node.flags = node.flags & !(Flag::Escaped as u8) | u8::from(json.contains('\\'));
                shift += json.len() as i32 - own.len() as i32;
                pending = replacements.next();
            }
        }
        shifts.push(shift);
        for extent in &mut nodes.extents {
            extent.end = extent.end.wrapping_add_signed(shifts[extent.next as usize]);
        }
        pending.is_none().then_some(nodes)
    }

    /// A copy of the nodes of the value `id`, with offsets relative to the start of that value.
    pub fn excerpt(&self, id: u32) -> Self {
        let ids = id..self.next(id);
        let extents = ids.clone().filter(|&id| self.extent(id).is_some()).count();
        let mut excerpt = Self { list: Vec::with_capacity(ids.len()), extents: Vec::with_capacity(extents) };
        excerpt.append(self, id, 0);
        excerpt
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.list.len() == self.list.capacity()
    }

    /// Reserves space for `more` nodes. A long list also reserves what the rest of a text of `total` bytes will need,
    /// as estimated from the `read` bytes so far.
    #[cold]
    pub fn make_room(&mut self, more: usize, read: usize, total: usize) {
        let likely = |known: usize| {
            let rest = total.saturating_sub(read);
            // A node takes at least two bytes of text, except for containers that are never closed.
            (known as u64 * rest as u64 / read.max(1) as u64 * 5 / 4).min((rest / 2 + MAX_DEPTH) as u64) as usize
        };
        // Reserving too much is cheap: pages that are never written take no physical memory.
        let known = self.len() + more;
        let is_short = known >= MANY_NODES && known > self.list.capacity();
        self.list.reserve(if is_short { more + likely(known) } else { more });
    }

    pub fn shrink(&mut self) {
        self.list.shrink_to_fit();
        self.extents.shrink_to_fit();
    }

    /// Frees the space reserved for the rest of the text, if the value turned out to end much earlier.
    #[inline]
    pub fn shrink_if_sparse(&mut self) {
        if self.list.len() >= MANY_NODES && self.list.capacity() > 3 * self.list.len() {
            self.shrink();
        }
    }
}

fn scalar_kind(json: &str) -> Option<Kind> {
    match json.bytes().next()? {
        b'"' => Some(Kind::String),
        b't' => Some(Kind::True),
        b'f' => Some(Kind::False),
        b'n' => Some(Kind::Null),
        b'-' | b'0'..=b'9' => Some(Kind::Number),
        _ => None,
    }
}
