//! The bounds on a number, and on the length of a string.

use std::cmp::Ordering;

use super::violation::{Bound, Limit, Measure};
use crate::json::{Kind, Number, Value};

/// A keyword such as `minimum`, with its number.
pub struct Bounded {
    pub limit: &'static Limit,
    digits: String,
    double: f64,
}

impl Bounded {
    /// Returns `None` unless `keyword` bounds a number or a string's length, and `operand` is a number.
    pub fn of(keyword: &str, operand: Value) -> Option<Self> {
        let limit = Limit::named(keyword).filter(|it| matches!(it.measure, Measure::Number | Measure::Characters))?;
        operand.number().map(|number| Self { limit, digits: number.0.to_owned(), double: number.to_f64() })
    }

    pub fn admits(&self, value: Value) -> bool {
        let order = match (self.limit.measure, value.kind()) {
            (Measure::Number, Kind::Number) => self.order_of(Number(value.json())),
            (Measure::Characters, Kind::String) => {
                (value.characters().chars().count() as f64).partial_cmp(&self.double)
            }
            _ => None,
        };
        order.is_none_or(|order| match self.limit.bound {
            Bound::AtLeast => order.is_ge(),
            Bound::AtMost => order.is_le(),
            Bound::MoreThan => order.is_gt(),
            Bound::LessThan => order.is_lt(),
        })
    }

    /// Compares `number` with the bound. A fraction is compared as the double that the caller will get, an integer
    /// exactly.
    fn order_of(&self, number: Number) -> Option<Ordering> {
        match number.is_long() && number.is_plain_integer() {
            true => Some(number.compare(Number(&self.digits))),
            false => number.to_f64().partial_cmp(&self.double),
        }
    }
}
