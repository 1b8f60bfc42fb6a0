//! Lets `jsonschema` validate our own tree, so no `serde_json::Value` is built.

use std::borrow::Cow;
use std::cell::Cell;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use jsonschema_value::LazyInstance;

use crate::json::{Children, Kind, Members, Number, Tree, Value, parse_strict};

pub struct TreeJson;

thread_local! {
    /// How many more errors may be made. At zero, the validator is shown no containers, which ends its work.
    static ERROR_BUDGET: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// The result of `diagnose`, unless it made more than `budget` errors. `jsonschema` explains every branch of a
/// union that fails, which for nested unions takes exponential time.
pub fn within_error_budget<T>(budget: usize, diagnose: impl FnOnce() -> T) -> Option<T> {
    ERROR_BUDGET.set(budget);
    let result = diagnose();
    (ERROR_BUDGET.replace(usize::MAX) > 0).then_some(result)
}

impl Json for TreeJson {
    type Node<'a> = Value<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    // A lookup is a pass over the members, so one pass always beats several lookups.
    const KEYS_PER_LOOKUP: usize = 64;
    const MEMBERS_PER_PROPERTY: usize = 1024;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), string: &str, visit: impl FnOnce(Value<'_>) -> T) -> T {
        visit(Tree::of_string(string).root())
    }
}

impl JsonNumber for Number<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        Some(self.to_f64().clamp(f64::MIN, f64::MAX))
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        let clamped = || self.as_f64().and_then(serde_json::Number::from_f64).expect("a clamped number is finite");
        Cow::Owned(self.0.parse().unwrap_or_else(|_| clamped()))
    }

    fn is_integer(&self) -> bool {
        self.is_whole()
    }
}

impl<'a> Node<'a, TreeJson> for Value<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Number<'a>;

    fn as_object(&self) -> Option<Self> {
        (self.kind() == Kind::Object && ERROR_BUDGET.get() > 0).then_some(*self)
    }

    fn as_array(&self) -> Option<Self> {
        (self.kind() == Kind::Array && ERROR_BUDGET.get() > 0).then_some(*self)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| self.characters())
    }

    fn as_number(&self) -> Option<Number<'a>> {
        self.number()
    }

    fn as_boolean(&self) -> Option<bool> {
        matches!(self.kind(), Kind::True | Kind::False).then(|| self.kind() == Kind::True)
    }

    fn is_null(&self) -> bool {
        self.kind() == Kind::Null
    }

    fn json_type(&self) -> JsonType {
        match self.kind() {
            Kind::Null => JsonType::Null,
            Kind::True | Kind::False => JsonType::Boolean,
            Kind::Number => JsonType::Number,
            Kind::String => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        let owned = |value: Value| value.to_value().into_owned();
        Cow::Owned(match self.kind() {
            Kind::Null => serde_json::Value::Null,
            Kind::True | Kind::False => (self.kind() == Kind::True).into(),
            Kind::Number => Number(self.json()).to_number().into_owned().into(),
            Kind::String => self.text().into(),
            Kind::Array => self.children().map(owned).collect(),
            Kind::Object => Value::members(*self).map(|member| (member.key.text(), owned(member.value))).collect(),
        })
    }

    /// Errors carry the value's id instead of a copy of it, which for nested errors would not be linear. The
    /// root is the exception: `jsonschema` looks in it for the text that a pattern gave up on.
    fn lazy_value(&self) -> LazyInstance<'a> {
        ERROR_BUDGET.set(ERROR_BUDGET.get().saturating_sub(1));
        if self.id() > 0 {
            return LazyInstance::Ready(Cow::Owned(self.id().into()));
        }
        let make = |json: &[u8], _| {
            let tree = str::from_utf8(json).ok().and_then(|json| parse_strict(json).ok());
            tree.expect("it was a tree's text").root().to_value().into_owned()
        };
        LazyInstance::Deferred { bytes: self.json().as_bytes(), tag: 0, make, cell: Default::default() }
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(self.address()))
    }
}

pub struct NamedMembers<'a>(Members<'a>);

impl<'a> Iterator for NamedMembers<'a> {
    type Item = (Cow<'a, str>, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|member| (member.key.characters(), member.value))
    }
}

impl<'a> Object<'a, TreeJson> for Value<'a> {
    type Node = Self;
    type MemberName = Cow<'a, str>;
    type MembersIter = NamedMembers<'a>;

    fn len(&self) -> usize {
        Value::len(*self)
    }

    fn get(&self, key: &String) -> Option<Self> {
        Value::get(*self, key)
    }

    fn members(&self) -> NamedMembers<'a> {
        NamedMembers(Value::members(*self))
    }
}

impl<'a> Array<'a, TreeJson> for Value<'a> {
    type Node = Self;
    type ElementsIter = Children<'a>;

    fn len(&self) -> usize {
        Value::len(*self)
    }

    fn elements(&self) -> Children<'a> {
        self.children()
    }
}
