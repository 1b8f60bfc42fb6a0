//! Sets of JSON types, and the keywords that both the shapes and the standard form read.

use crate::json::{Kind, Lookup, Number, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    pub const FRACTION: Self = Self(8);
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const SCALAR: Self = Self(1 | 2 | 4 | 8 | 16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const CONTAINER: Self = Self(32 | 64);
    pub const ALL: Self = Self(127);

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[cfg_attr(feature = "full", inline(always))]
    pub fn admit(self, value: Value) -> bool {
        let wants_whole = value.kind() == Kind::Number && !self.intersects(Self::FRACTION);
        self.intersects(Self::of(value.kind())) && (!wants_whole || value.number().is_some_and(Number::is_whole))
    }

    #[inline]
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Null => Self::NULL,
            Kind::True | Kind::False => Self::BOOLEAN,
            Kind::Number => Self::NUMBER,
            Kind::String => Self::STRING,
            Kind::Array => Self::ARRAY,
            Kind::Object => Self::OBJECT,
        }
    }

    pub(super) fn bits(self) -> u8 {
        self.0
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(super) fn types_named(name: Value) -> Option<Types> {
    Some(match &*name.string()? {
        "null" => Types::NULL,
        "boolean" => Types::BOOLEAN,
        "integer" | "bigint" => Types::INTEGER,
        "number" => Types::NUMBER,
        "string" | "Date" => Types::STRING,
        "array" => Types::ARRAY,
        "object" => Types::OBJECT,
        _ => return None,
    })
}

pub(super) fn types_of(schema: Value) -> Types {
    let named = |name| types_named(name).unwrap_or(Types::ALL);
    match schema.get("type") {
        Some(names) if names.kind() == Kind::Array => names.children().map(named).fold(Types::NONE, Types::or),
        Some(name) => named(name),
        None if schema.kind() == Kind::False => Types::NONE,
        None => Types::ALL,
    }
}

pub(super) fn prefix_of(schema: Value<'_>) -> Option<Value<'_>> {
    schema.get("prefixItems").of_kind(Kind::Array).or(schema.get("items").of_kind(Kind::Array))
}

pub(super) fn rest_of(schema: Value<'_>) -> Option<Value<'_>> {
    schema.get(if schema.get("items").of_kind(Kind::Array).is_some() { "additionalItems" } else { "items" })
}

/// Reads the value of a keyword such as `minItems` as a count.
pub(super) fn count_of(keyword: Value) -> Option<usize> {
    let digits = keyword.number()?.integer_digits().filter(|digits| !digits.starts_with('-'))?;
    Some(digits.parse::<u32>().map_or(usize::MAX, |count| count as usize))
}

/// Whether `value` has a form that a schema can have: an object or a boolean.
pub fn is_schema(value: Value) -> bool {
    matches!(value.kind(), Kind::Object | Kind::True | Kind::False)
}
