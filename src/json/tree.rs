//! A parsed value: valid JSON text, and a flat list of nodes that point into it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::escapes::{LoneSurrogate, quoted, unescape};
use super::{Number, Splices};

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

/// Nodes are stored in the order of the text. An object's children are its keys and values in turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub kind: Kind,
    /// A string that may hold escapes.
    pub escaped: bool,
    /// The text ended inside this value.
    pub cut: bool,
    /// A key that a later one in its object repeats.
    pub duplicate: bool,
    pub start: u32,
    pub end: u32,
    /// The index of the first node that is not inside this one.
    pub next: u32,
    pub len: u32,
}

impl Node {
    pub fn new(kind: Kind) -> Self {
        Self { kind, escaped: false, cut: false, duplicate: false, start: 0, end: 0, next: 0, len: 0 }
    }

    /// In another tree, where it stands so many bytes and nodes further on.
    pub fn moved(self, bytes: i32, nodes: i32) -> Self {
        let [start, end] = [self.start, self.end].map(|at| at.wrapping_add_signed(bytes));
        Self { start, end, next: self.next.wrapping_add_signed(nodes), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) nodes: Vec<Node>,
    pub(super) has_duplicates: bool,
    pub(super) has_long_numbers: bool,
    /// The numbers that were rewritten, by id: as text, `+4712345678` needs its plus.
    pub(super) spellings: Vec<(u32, String)>,
}

impl<'a> Tree<'a> {
    /// The tree of one string. Parsing would first weigh where a string that stands alone ends.
    pub(crate) fn of_string(text: &str) -> Tree<'static> {
        let json = quoted(text);
        let node = Node { escaped: json.contains('\\'), end: json.len() as u32, next: 1, ..Node::new(Kind::String) };
        Tree { text: json.into(), nodes: vec![node], ..Tree::default() }
    }

    pub fn root(&self) -> Value<'_> {
        self.value(0)
    }

    /// The value whose [`Value::id`] this is.
    pub fn value(&self, id: u32) -> Value<'_> {
        Value { tree: self, id }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn into_text(self) -> Cow<'a, str> {
        self.text
    }

    pub(crate) fn into_owned(self) -> Tree<'static> {
        let Self { text, mut nodes, has_duplicates, has_long_numbers, spellings } = self;
        nodes.shrink_to_fit();
        Tree { text: text.into_owned().into(), nodes, has_duplicates, has_long_numbers, spellings }
    }

    /// Whether `JSON.parse` might lose something in silence: a duplicate key, or a long number's digits.
    pub fn may_hide_loss(&self) -> bool {
        self.has_duplicates || self.has_long_numbers
    }

    /// The tree after `splices`, without parsing again, if each replaces one whole key or scalar with another.
    pub(crate) fn with_scalars_replaced<Tag: Copy>(&self, splices: &Splices<Tag>) -> Option<Tree<'static>> {
        let mut nodes = self.nodes.clone();
        let mut pending = splices.iter().peekable();
        // For each node, and then for the end, how far the text before it has grown.
        let mut shifts = Vec::with_capacity(nodes.len() + 1);
        let mut shift = 0;
        for node in &mut nodes {
            shifts.push(shift);
            if let Some(splice) = pending.next_if(|splice| splice.span().start <= node.start as usize) {
                let is_scalar = !matches!(node.kind, Kind::Array | Kind::Object);
                let json = Some(splices.replacement(splice))
                    .filter(|_| is_scalar && splice.span() == (node.start as usize..node.end as usize))?;
                (node.kind, node.escaped) = (scalar_kind(json)?, json.contains('\\'));
                shift += splice.growth() as i32;
            }
        }
        shifts.push(shift);
        for (node, &own) in nodes.iter_mut().zip(&shifts) {
            node.start = node.start.wrapping_add_signed(own);
            node.end = node.end.wrapping_add_signed(shifts[node.next as usize]);
        }
        let text = splices.apply(&self.text, 0..self.text.len()).into_owned().into();
        let has_duplicates = self.has_duplicates;
        let tree = Tree { text, nodes, has_duplicates, has_long_numbers: true, spellings: Vec::new() };
        pending.peek().is_none().then_some(tree)
    }

    /// Every value and key, in the order of the text.
    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        (0..self.nodes.len() as u32).map(|id| self.value(id))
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

#[derive(Clone, Copy)]
pub struct Value<'t> {
    tree: &'t Tree<'t>,
    id: u32,
}

#[derive(Clone, Copy)]
pub struct Member<'t> {
    pub key: Value<'t>,
    pub value: Value<'t>,
}

impl<'t> Value<'t> {
    #[inline]
    fn node(self) -> &'t Node {
        &self.tree.nodes[self.id as usize]
    }

    pub fn tree(self) -> &'t Tree<'t> {
        self.tree
    }

    /// Ids grow in the order of the text.
    pub fn id(self) -> u32 {
        self.id
    }

    /// Tells this value from every other that is alive, in any tree.
    pub(crate) fn address(self) -> usize {
        std::ptr::from_ref(self.node()) as usize
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    pub(crate) fn is_cut(self) -> bool {
        self.node().cut
    }

    /// For a key: a later member of the same object has it too, and wins.
    pub(crate) fn is_overridden(self) -> bool {
        self.node().duplicate
    }

    /// Where it stands in the tree's text.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    #[inline]
    pub fn json(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// A number or literal as the model wrote it.
    pub(crate) fn spelling(self) -> &'t str {
        let spellings = &self.tree.spellings;
        spellings.binary_search_by_key(&self.id, |(id, _)| *id).map_or(self.json(), |found| &spellings[found].1)
    }

    /// The number of elements, or of distinct keys.
    pub fn len(self) -> usize {
        self.node().len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn number(self) -> Option<Number<'t>> {
        (self.kind() == Kind::Number).then(|| Number(self.json()))
    }

    /// The text of a string or key. A lone surrogate stays an escape, so it keeps its identity.
    #[inline]
    pub fn text(self) -> Cow<'t, str> {
        self.decoded(LoneSurrogate::KeepEscape)
    }

    /// The text of a string or key, in which a lone surrogate counts as one character.
    #[inline]
    pub(crate) fn characters(self) -> Cow<'t, str> {
        self.decoded(LoneSurrogate::Replace)
    }

    #[inline]
    fn decoded(self, lone: LoneSurrogate) -> Cow<'t, str> {
        let node = self.node();
        let content = &self.tree.text[node.start as usize + 1..node.end as usize - 1];
        if node.escaped { unescape(content, lone) } else { Cow::Borrowed(content) }
    }

    #[inline]
    pub(crate) fn children(self) -> Children<'t> {
        Children { tree: self.tree, next: self.id + 1, end: self.node().next }
    }

    /// Itself, and every value and key inside it, in the order of the text.
    pub(crate) fn values(self) -> impl Iterator<Item = Value<'t>> {
        (self.id..self.node().next).map(|id| self.tree.value(id))
    }

    /// The members that count: of those with one key, the last.
    #[inline]
    pub fn members(self) -> Members<'t> {
        Members { children: self.children(), with_overridden: false }
    }

    pub(crate) fn written_members(self) -> Members<'t> {
        Members { children: self.children(), with_overridden: true }
    }

    pub fn get(self, key: &str) -> Option<Value<'t>> {
        let members = (self.kind() == Kind::Object).then(|| self.members());
        let may_match = |own: Value| own.node().escaped || own.span().len() == key.len() + 2;
        members?.find(|member| may_match(member.key) && member.key.text() == key).map(|member| member.value)
    }

    /// Equality as JSON: layout, escapes, the order of keys and the form of numbers do not count.
    pub(crate) fn equals(self, other: Value) -> bool {
        if self.kind() != other.kind() || self.len() != other.len() {
            return false;
        }
        match self.kind() {
            Kind::Number => Number(self.json()).equals(Number(other.json())),
            Kind::String => self.text() == other.text(),
            Kind::Array => self.children().zip(other.children()).all(|(ours, theirs)| ours.equals(theirs)),
            Kind::Object => {
                let theirs: HashMap<_, _> = other.members().map(|member| (member.key.text(), member.value)).collect();
                self.members().all(|ours| theirs.get(&ours.key.text()).is_some_and(|&value| ours.value.equals(value)))
            }
            _ => true,
        }
    }

    /// Its text without whitespace between tokens.
    pub(crate) fn compact(self) -> String {
        let mut out = String::with_capacity(self.span().len());
        let mut copied = self.span().start;
        let strings = self.values().filter(|value| value.kind() == Kind::String);
        for span in strings.map(Value::span).chain(std::iter::once(self.span().end..self.span().end)) {
            out.extend(self.tree.text[copied..span.start].split_ascii_whitespace());
            copied = span.end;
            out.push_str(&self.tree.text[span]);
        }
        out
    }
}

#[derive(Clone)]
pub struct Children<'t> {
    tree: &'t Tree<'t>,
    next: u32,
    end: u32,
}

impl<'t> Iterator for Children<'t> {
    type Item = Value<'t>;

    #[inline]
    fn next(&mut self) -> Option<Value<'t>> {
        let child = (self.next < self.end).then(|| self.tree.value(self.next))?;
        self.next = child.node().next;
        Some(child)
    }
}

#[derive(Clone)]
pub struct Members<'t> {
    children: Children<'t>,
    with_overridden: bool,
}

impl<'t> Iterator for Members<'t> {
    type Item = Member<'t>;

    #[inline]
    fn next(&mut self) -> Option<Member<'t>> {
        loop {
            let member = Member { key: self.children.next()?, value: self.children.next()? };
            if self.with_overridden || !member.key.is_overridden() {
                return Some(member);
            }
        }
    }
}
