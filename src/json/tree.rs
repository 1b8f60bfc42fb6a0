//! A parsed value: valid JSON text, and a flat list of nodes that point into it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::escapes::{LoneSurrogate, quoted, unescape};
pub use super::nodes::Kind;
use super::nodes::{Flag, Nodes};
use super::spellings::Spellings;
use super::{Number, Packable, Splices};

#[derive(Clone, Debug, Default)]
pub struct Tree<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) nodes: Nodes,
    pub(super) has_duplicates: bool,
    pub(super) has_long_numbers: bool,
    pub(super) spellings: Spellings,
}

impl<'a> Tree<'a> {
    /// Builds the tree of a single string directly, which avoids the parser's search for where the string ends.
    pub(crate) fn of_string(text: &str) -> Tree<'static> {
        let json = quoted(text);
        let mut nodes = Nodes::default();
        nodes.push(Kind::String, 0..json.len() as u32, json.contains('\\'));
        Tree { text: json.into(), nodes, ..Tree::default() }
    }

    pub fn root(&self) -> Value<'_> {
        self.value(0)
    }

    /// The value with the given [`Value::id`].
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
        nodes.shrink();
        Tree { text: text.into_owned().into(), nodes, has_duplicates, has_long_numbers, spellings }
    }

    /// Whether `JSON.parse` might silently lose something: a duplicate key, or a long number's digits.
    pub fn may_hide_loss(&self) -> bool {
        self.has_duplicates || self.has_long_numbers
    }

    /// Applies `splices` without parsing again. Returns `None` unless each replaces a whole key or scalar with another.
    pub(crate) fn with_scalars_replaced<Tag: Packable>(&self, splices: &Splices<Tag>) -> Option<Tree<'static>> {
        let nodes =
            self.nodes.with_scalars_replaced(&mut splices.iter().map(|it| (it.span(), splices.replacement(it))))?;
        let text = splices.apply(&self.text, 0..self.text.len()).into_owned().into();
        let has_duplicates = self.has_duplicates;
        Some(Tree { text, nodes, has_duplicates, has_long_numbers: true, spellings: Spellings::default() })
    }

    /// Every value and key, in the order of the text.
    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        (0..self.nodes.len() as u32).map(|id| self.value(id))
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
    fn has(self, flag: Flag) -> bool {
        self.tree.nodes.has(self.id, flag)
    }

    /// The id of the first value that is not inside this one.
    #[inline]
    pub(super) fn next_id(self) -> u32 {
        self.tree.nodes.next(self.id)
    }

    pub fn tree(self) -> &'t Tree<'t> {
        self.tree
    }

    /// The value's index in its tree. Ids increase in the order of the text.
    pub fn id(self) -> u32 {
        self.id
    }

    /// A memory address that identifies this value among all live trees.
    pub(crate) fn address(self) -> usize {
        self.tree.nodes.address(self.id)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.tree.nodes.kind(self.id)
    }

    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    pub(crate) fn is_cut(self) -> bool {
        self.has(Flag::Cut)
    }

    /// Whether this key is repeated later in the same object. The later member wins.
    pub(crate) fn is_overridden(self) -> bool {
        self.has(Flag::Duplicate)
    }

    /// The value's byte range in the tree's text.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.tree.nodes.span(self.id)
    }

    #[inline]
    pub fn json(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// A number or literal as the model wrote it.
    pub(crate) fn spelling(self) -> &'t str {
        self.tree.spellings.of(self.id).unwrap_or(self.json())
    }

    /// The number of elements, or of distinct keys.
    pub fn len(self) -> usize {
        self.tree.nodes.count(self.id)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn number(self) -> Option<Number<'t>> {
        (self.kind() == Kind::Number).then(|| Number(self.json()))
    }

    /// The text of a string or key. A lone surrogate is kept as its escape, so that different strings stay different.
    #[inline]
    pub fn text(self) -> Cow<'t, str> {
        self.decoded(LoneSurrogate::KeepEscape)
    }

    /// The text of a string or key, with each lone surrogate replaced by U+FFFD.
    #[inline]
    pub(crate) fn characters(self) -> Cow<'t, str> {
        self.decoded(LoneSurrogate::Replace)
    }

    #[inline]
    fn decoded(self, lone: LoneSurrogate) -> Cow<'t, str> {
        let span = self.span();
        let content = &self.tree.text[span.start + 1..span.end - 1];
        if self.has(Flag::Escaped) { unescape(content, lone) } else { Cow::Borrowed(content) }
    }

    #[inline]
    pub(crate) fn children(self) -> Children<'t> {
        Children { tree: self.tree, next: self.id + 1, end: self.next_id() }
    }

    /// This value, and every value and key inside it, in the order of the text.
    pub(crate) fn values(self) -> impl Iterator<Item = Value<'t>> {
        (self.id..self.next_id()).map(|id| self.tree.value(id))
    }

    /// The object's members. Where a key is repeated, only its last member is included.
    #[inline]
    pub fn members(self) -> Members<'t> {
        Members { children: self.children(), with_overridden: false }
    }

    /// All of the object's members, including those that a repeated key overrides.
    pub(crate) fn written_members(self) -> Members<'t> {
        Members { children: self.children(), with_overridden: true }
    }

    pub fn get(self, key: &str) -> Option<Value<'t>> {
        let members = (self.kind() == Kind::Object).then(|| self.members());
        let may_match = |own: Value| own.has(Flag::Escaped) || own.span().len() == key.len() + 2;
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

    /// The value's JSON without whitespace between tokens.
    pub(crate) fn compact(self) -> String {
        compact(self.json())
    }
}

/// Valid `json` without whitespace between tokens.
pub fn compact(mut json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    while !json.is_empty() {
        let quote = json.find('"').unwrap_or(json.len());
        let mut end = quote + 1;
        while let Some(&byte) = json.as_bytes().get(end).filter(|&&byte| byte != b'"') {
            end += 1 + usize::from(byte == b'\\');
        }
        let end = json.len().min(end + 1);
        out.extend(json[..quote].split_ascii_whitespace().chain([&json[quote..end]]));
        json = &json[end..];
    }
    out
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
        self.next = child.next_id();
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
