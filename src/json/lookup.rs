//! Convenient accessors for JSON from outside, in which anything may be missing, `null` or of an unexpected type.

use std::borrow::Cow;

use super::{Kind, Member, Value};

pub trait Lookup<'t>: Sized {
    fn value(self) -> Option<Value<'t>>;

    /// The member under `key`, unless it is absent or `null`.
    fn at(self, key: &str) -> Option<Value<'t>> {
        self.value()?.get(key).filter(|value| value.kind() != Kind::Null)
    }

    fn of_kind(self, kind: Kind) -> Option<Value<'t>> {
        self.value().filter(|value| value.kind() == kind)
    }

    fn string(self) -> Option<Cow<'t, str>> {
        self.of_kind(Kind::String).map(Value::characters)
    }

    /// The value's text, if it is a non-empty string.
    fn word(self) -> Option<String> {
        self.string().filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    fn is(self, text: &str) -> bool {
        self.string().is_some_and(|own| own == text)
    }

    fn flag(self) -> Option<bool> {
        self.value()?.json().parse().ok()
    }

    fn count(self) -> Option<u64> {
        self.value()?.json().parse().ok()
    }

    fn items(self) -> impl Iterator<Item = Value<'t>> {
        self.of_kind(Kind::Array).into_iter().flat_map(Value::children)
    }

    fn entries(self) -> impl Iterator<Item = Member<'t>> {
        self.of_kind(Kind::Object).into_iter().flat_map(Value::members)
    }
}

impl<'t> Lookup<'t> for Value<'t> {
    fn value(self) -> Option<Value<'t>> {
        Some(self)
    }
}

impl<'t> Lookup<'t> for Option<Value<'t>> {
    fn value(self) -> Self {
        self
    }
}
