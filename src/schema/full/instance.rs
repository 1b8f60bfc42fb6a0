//! Lets `jsonschema` validate our own tree, so no `serde_json::Value` is built.

use std::borrow::Cow;
use std::cell::Cell;

use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use jsonschema::{JsonType, ValidationError};
use jsonschema_value::LazyInstance;

use crate::json::{Children, Kind, Member, Members, Number, Tree, Value, parse_strict};
use crate::schema::standard::has_unique_items;

pub struct TreeJson;

/// The bit set in the stamp of an error that was made after the budget was spent.
pub const LATE: u64 = 1 << 31;
const UNLIMITED: usize = usize::MAX;

thread_local! {
    /// How many more errors may be made. At zero, the validator is shown empty containers, which ends its work.
    static ERROR_BUDGET: Cell<usize> = const { Cell::new(UNLIMITED) };
}

/// Runs `diagnose` with a limit on the number of errors. `jsonschema` collects every error before it returns the first,
/// and explains every branch of a failed union, which takes exponential time for nested unions.
pub fn within_error_budget<T>(budget: usize, diagnose: impl FnOnce() -> T) -> T {
    ERROR_BUDGET.set(budget);
    let result = diagnose();
    ERROR_BUDGET.set(UNLIMITED);
    result
}

fn is_spent() -> bool {
    ERROR_BUDGET.get() == 0
}

/// Charges one error to the budget, and returns its *stamp*: the value's id, with [`LATE`] set if the budget was spent.
/// Errors carry this instead of a copy of the value, since copies for nested errors would take quadratic time.
fn stamp(value: Value) -> u64 {
    let left = ERROR_BUDGET.get();
    ERROR_BUDGET.set(if left == UNLIMITED { left } else { left.saturating_sub(1) });
    u64::from(value.id()) | if left == 0 { LATE } else { 0 }
}

pub fn stamp_of(error: &ValidationError) -> Option<u64> {
    error.instance().as_u64()
}

fn copy_of(value: Value) -> serde_json::Value {
    match value.kind() {
        Kind::Null => serde_json::Value::Null,
        Kind::True | Kind::False => (value.kind() == Kind::True).into(),
        Kind::Number => Number(value.json()).to_number().into_owned().into(),
        Kind::String => value.text().into(),
        Kind::Array => value.children().map(copy_of).collect(),
        Kind::Object => value.members().map(|member| (member.key.text(), copy_of(member.value))).collect(),
    }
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
        (self.kind() == Kind::Object).then_some(*self)
    }

    fn as_array(&self) -> Option<Self> {
        (self.kind() == Kind::Array).then_some(*self)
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

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match (self.kind(), expected) {
            (Kind::Array, serde_json::Value::Array(items)) => {
                Value::len(*self) == items.len() && self.children().zip(items).all(|(own, item)| own.equals_value(item))
            }
            (Kind::Object, serde_json::Value::Object(members)) => {
                let is_there = |own: Member| members.get(&*own.key.text()).is_some_and(|it| own.value.equals_value(it));
                Value::len(*self) == members.len() && Value::members(*self).all(is_there)
            }
            _ => !self.is_container() && jsonschema_value::cmp::equal(&copy_of(*self), expected),
        }
    }

    /// With `equals_value` and `is_unique` given here, `jsonschema` calls this only for an error.
    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(stamp(*self).into())
    }

    /// Defers copying the root. `jsonschema` needs a real copy only to find the text on which a pattern gave up.
    fn lazy_value(&self) -> LazyInstance<'a> {
        if self.id() > 0 {
            return LazyInstance::Ready(self.to_value());
        }
        let make = |json: &[u8], stamp: u32| {
            if ERROR_BUDGET.get() == UNLIMITED {
                return stamp.into();
            }
            let tree = str::from_utf8(json).ok().and_then(|json| parse_strict(json).ok());
            copy_of(tree.expect("it was a tree's text").root())
        };
        LazyInstance::Deferred {
            bytes: self.json().as_bytes(),
            tag: stamp(*self) as u32,
            make,
            cell: Default::default(),
        }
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
        self.0.next().filter(|_| !is_spent()).map(|member| (member.key.characters(), member.value))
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
        Value::get(*self, key).filter(|_| !is_spent())
    }

    fn members(&self) -> NamedMembers<'a> {
        NamedMembers(Value::members(*self))
    }
}

pub struct Items<'a>(Children<'a>);

impl<'a> Iterator for Items<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        self.0.next().filter(|_| !is_spent())
    }
}

impl<'a> Array<'a, TreeJson> for Value<'a> {
    type Node = Self;
    type ElementsIter = Items<'a>;

    fn len(&self) -> usize {
        Value::len(*self)
    }

    fn elements(&self) -> Items<'a> {
        Items(self.children())
    }

    fn is_unique(&self) -> bool {
        has_unique_items(*self)
    }
}
