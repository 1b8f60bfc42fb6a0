//! Lets serde deserialise from a parsed tree. Using `serde_json` would add a second parser, compiled again for each
//! type, and code to read and print floats. Together those would be a fifth of the size of `llmend/lite`.

use std::fmt::{self, Display};

use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, Unexpected, Visitor};

use super::{Children, Kind, Value, parse_strict};

#[derive(Debug)]
pub struct Unreadable(pub String);

/// Deserialises strict JSON. The only numbers supported are `u32` and `u64`.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    T::deserialize(parse_strict(json).map_err(|error| Unreadable(error.problem.to_string()))?.root())
}

impl de::Error for Unreadable {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self(format!("expected {expected}"))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }
}

impl std::error::Error for Unreadable {}

impl Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

fn mismatch(value: Value, expected: &dyn Expected) -> Unreadable {
    Unreadable(format!("expected {expected}, not {}", String::from_iter(value.json().chars().take(60))))
}

/// Defines `deserialize_*` methods that each accept one kind of value, so a visitor's other methods are not compiled.
macro_rules! read_as {
    ($($($method:ident($($type:ty),*))|+ => |$value:ident, $visitor:ident| $kinds:pat, $visit:expr;)+) => {
        $(read_as!(@each $($method($($type),*))+; $value, $visitor, $kinds, $visit);)+
    };
    (@each $($method:ident($($type:ty),*))+; $value:ident, $visitor:ident, $kinds:pat, $visit:expr) => {
        $(fn $method<V: Visitor<'de>>(self, $(_: $type,)* $visitor: V) -> Result<V::Value, Unreadable> {
            let $value = self;
            if matches!($value.kind(), $kinds) { $visit } else { Err(mismatch($value, &$visitor)) }
        })+
    };
}

type Names = &'static [&'static str];

impl<'de> de::Deserializer<'de> for Value<'_> {
    type Error = Unreadable;

    read_as! {
        deserialize_bool() => |value, visitor| Kind::True | Kind::False, visitor.visit_bool(value.kind() == Kind::True);
        deserialize_u32() | deserialize_u64() => |value, visitor| Kind::Number, match value.json().parse() {
            Ok(count) => visitor.visit_u64(count),
            Err(_) => Err(mismatch(value, &visitor)),
        };
        deserialize_string() | deserialize_identifier() => |value, visitor| Kind::String, visitor.visit_str(&value.characters());
        deserialize_seq() => |value, visitor| Kind::Array, visitor.visit_seq(value.children());
        deserialize_map() | deserialize_struct(&str, Names) => |value, visitor| Kind::Object, visitor.visit_map(value.children());
        deserialize_enum(&str, Names) => |value, visitor| Kind::String | Kind::Object, visitor.visit_enum(value);
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        if self.kind() == Kind::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_unit()
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        Err(mismatch(self, &visitor))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 f64 char str bytes byte_buf unit unit_struct tuple tuple_struct
    }
}

impl<'de> de::SeqAccess<'de> for Children<'_> {
    type Error = Unreadable;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Unreadable> {
        self.next().map(|item| seed.deserialize(item)).transpose()
    }
}

/// An object's children are its keys and values in turn.
impl<'de> de::MapAccess<'de> for Children<'_> {
    type Error = Unreadable;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Unreadable> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Unreadable> {
        seed.deserialize(self.next().expect("a key has a value"))
    }
}

/// An enum variant is written as its name, or as an object whose only key is that name.
impl<'de> de::EnumAccess<'de> for Value<'_> {
    type Error = Unreadable;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Unreadable> {
        let (name, content) = self.members().next().map_or((self, self), |member| (member.key, member.value));
        Ok((seed.deserialize(name)?, content))
    }
}

impl<'de> de::VariantAccess<'de> for Value<'_> {
    type Error = Unreadable;

    fn unit_variant(self) -> Result<(), Unreadable> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Unreadable> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Unreadable> {
        de::Deserializer::deserialize_seq(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: Names, visitor: V) -> Result<V::Value, Unreadable> {
        de::Deserializer::deserialize_map(self, visitor)
    }
}
