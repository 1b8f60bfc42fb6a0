//! Builds JSON text from pieces. A piece that was parsed is copied as it was written, digits and key order included.

use super::{Lookup, Value, parse_strict, quoted};

pub trait ToJson {
    fn write(&self, out: &mut String);

    /// Whether `Object::with` should leave this value's member out, as it does for `None`.
    fn is_absent(&self) -> bool {
        false
    }

    fn to_json(&self) -> String {
        let mut out = String::new();
        self.write(&mut out);
        out
    }
}

/// Text that is valid JSON already.
#[derive(Clone, Copy)]
pub struct Raw<'a>(pub &'a str);

pub const NULL: Raw = Raw("null");

/// The members of an object, without its braces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object(String);

/// `object! { "role": "user", "content": text }`
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => { $crate::json::Object::default()$(.with($key, $value))* };
}
pub(crate) use object;

impl Object {
    pub fn with(mut self, key: &str, value: impl ToJson) -> Self {
        if !value.is_absent() {
            self.0.extend([if self.0.is_empty() { "" } else { "," }, &quoted(key), ":"]);
            value.write(&mut self.0);
        }
        self
    }

    /// Writes an absent value as `null`.
    pub(crate) fn with_nullable(self, key: &str, value: impl ToJson) -> Self {
        if value.is_absent() { self.with(key, NULL) } else { self.with(key, value) }
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.0.extend([if self.0.is_empty() || other.0.is_empty() { "" } else { "," }, &other.0]);
        self
    }

    /// Adds the members of `source`, except those whose keys are in `except`.
    pub fn with_others(self, source: Option<Value>, except: &[&str]) -> Self {
        self.with_members(source, |key| !except.contains(&key))
    }

    /// Adds the members of `source` whose keys are wanted.
    pub(crate) fn with_members(self, source: Option<Value>, is_wanted: impl Fn(&str) -> bool) -> Self {
        source.entries().fold(self, |object, member| match member.key.text() {
            key if is_wanted(&key) => object.with(&key, member.value),
            _ => object,
        })
    }

    /// Merges in the wanted members of `top`. Each replaces the member with the same key, and a `null` deletes it.
    /// Returns `None` if `self` is nested too deeply to parse.
    pub(crate) fn overlaid(self, top: Option<Value>, is_wanted: impl Fn(&str) -> bool) -> Option<Self> {
        let Some(top) = top else { return Some(self) };
        let own = self.to_json();
        let own = parse_strict(&own).ok()?;
        let kept = Self::default().with_members(Some(own.root()), |key| top.get(key).is_none() || !is_wanted(key));
        Some(kept.with_members(Some(top), |key| top.at(key).is_some() && is_wanted(key)))
    }

    pub(crate) fn unless_empty(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }
}

impl ToJson for Object {
    fn write(&self, out: &mut String) {
        out.reserve(self.0.len() + 2);
        out.extend(["{", &self.0, "}"]);
    }
}

impl ToJson for Raw<'_> {
    fn write(&self, out: &mut String) {
        out.push_str(self.0);
    }
}

impl ToJson for Value<'_> {
    fn write(&self, out: &mut String) {
        out.push_str(self.json());
    }
}

impl ToJson for str {
    fn write(&self, out: &mut String) {
        out.push_str(&quoted(self));
    }
}

impl ToJson for String {
    fn write(&self, out: &mut String) {
        self.as_str().write(out);
    }
}

impl ToJson for bool {
    fn write(&self, out: &mut String) {
        out.push_str(if *self { "true" } else { "false" });
    }
}

impl ToJson for u64 {
    fn write(&self, out: &mut String) {
        out.push_str(&self.to_string());
    }
}

impl<T: ToJson> ToJson for Option<T> {
    fn write(&self, out: &mut String) {
        match self {
            Some(value) => value.write(out),
            None => out.push_str("null"),
        }
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn write(&self, out: &mut String) {
        out.push('[');
        for (index, item) in self.iter().enumerate() {
            out.push_str(if index > 0 { "," } else { "" });
            item.write(out);
        }
        out.push(']');
    }
}

impl<T: ToJson + ?Sized> ToJson for &T {
    fn write(&self, out: &mut String) {
        (**self).write(out);
    }

    fn is_absent(&self) -> bool {
        (**self).is_absent()
    }
}

impl ToJson for Box<dyn ToJson + '_> {
    fn write(&self, out: &mut String) {
        (**self).write(out);
    }
}
