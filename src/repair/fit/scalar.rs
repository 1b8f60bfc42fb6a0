//! Fits a scalar by changing its type or spelling, where that loses nothing and invents nothing.

use std::borrow::Cow;

use super::{Change, Cost, Fitter};
use crate::json::{Kind, Number, Value, is_json_number, parse_strict, quoted};
use crate::repair::{Output, Strategy};
use crate::schema::{Branch, Revival, ShapeId, Types, undecorated};

impl Fitter<'_> {
    #[inline]
    pub(super) fn fit_scalar(&mut self, value: Value, branch: &Branch) -> Cost {
        if branch.revival.is_some() || !branch.types.admit(value) || !branch.allows(value) {
            return self.coerce(value, branch);
        }
        if self.checks_limits && !branch.is_within_limits(value) {
            return Cost::misfit(value);
        }
        match value.number() {
            Some(number) if value.tree().may_hide_loss() && self.would_round(number) => self.round(value, number),
            _ => Cost::default(),
        }
    }

    /// Whether `value` is a boolean or zero that `shape` could accept only as a string. Where a value is optional,
    /// models write these to say whether there is one, so converting them would be wrong.
    ///
    /// ```example
    /// schema: {"properties": {"order": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}
    /// {"order": false}
    /// => refused
    /// schema: {"properties": {"order": {"type": "string"}}, "required": ["order"]}
    /// {"order": false}
    /// => {"order": "false"}
    /// ```
    pub(super) fn may_stand_for_none(&self, value: Value, shape: ShapeId) -> bool {
        let schema = self.task.schema;
        is_flag(value) && !schema.admits(shape, Types::of(value.kind())) && !schema.lists(shape, value.json())
    }

    fn would_round(&self, number: Number) -> bool {
        self.task.options.output == Output::Data && number.exceeds_double()
    }

    /// Whether a quoted number can become a number. It stays a string if a JavaScript number would round it.
    ///
    /// ```example
    /// schema: {"items": {"type": "number"}}
    /// ["12345678901234567.89"]
    /// => refused
    /// ```
    fn keeps_every_digit(&self, number: Number) -> bool {
        self.task.options.output != Output::Data || !number.loses_digits_as_double()
    }

    fn round(&mut self, value: Value, number: Number) -> Cost {
        let held = number.rounded().unwrap_or_else(|| number.0.to_owned());
        self.patch(value.span(), &held, Change::Round, value)
    }

    #[inline(never)]
    fn coerce(&mut self, value: Value, branch: &Branch) -> Cost {
        if branch.revival == Some(Revival::Date) {
            return self.fit_date(value, branch);
        }
        if !self.allows(Strategy::CoerceTypes) {
            return Cost::misfit(value);
        }
        let text = if value.kind() == Kind::String { value.text() } else { value.spelling().into() };
        let coerced = match branch.revival {
            Some(Revival::BigInt) => to_bigint(value, text.trim()),
            _ if branch.allowed.is_some() => {
                respell(value, &text, branch).or_else(|| self.retype(value, undecorated(&text), branch.types))
            }
            _ => self.retype(value, &text, branch.types),
        };
        let Some((json, change)) = coerced else { return Cost::misfit(value) };
        let is_sure = if branch.allowed.is_some() {
            change == Change::EnumCase && !branch.has_limits()
        } else {
            !self.checks_limits
        };
        if !is_sure && !is_acceptable(&json, branch) {
            return Cost::misfit(value);
        }
        let makes_number = matches!(change, Change::ToNumber | Change::Revive(Revival::BigInt));
        if makes_number && value.kind() == Kind::String && may_have_thousands_point(&text, branch) {
            return Cost::misfit(value);
        }
        if matches!(change, Change::Revive(_)) && self.task.options.output == Output::Text && json == value.json() {
            return Cost::default();
        }
        self.patch(value.span(), &json, change, value)
    }

    fn retype<'t>(&self, value: Value, text: &'t str, wanted: Types) -> Option<(Cow<'t, str>, Change)> {
        if value.kind() != Kind::String {
            let is_text_wanted = value.kind() != Kind::Null
                && wanted.intersects(Types::STRING)
                && !(is_flag(value) && wanted.intersects(Types::NULL));
            return is_text_wanted.then(|| (quoted(text).into(), Change::ToString));
        }
        let text = text.trim();
        if is_json_number(text) {
            let number = Number(text);
            let is_wanted =
                wanted.intersects(Types::FRACTION) || (wanted.intersects(Types::INTEGER) && number.is_whole());
            return (is_wanted && self.keeps_every_digit(number)).then_some((text.into(), Change::ToNumber));
        }
        let is = |literal, types| wanted.intersects(types) && text.eq_ignore_ascii_case(literal);
        match ["true", "false"].into_iter().find(|literal| is(*literal, Types::BOOLEAN)) {
            Some(literal) => Some((literal.into(), Change::ToBoolean)),
            None => is("null", Types::NULL).then(|| ("null".into(), Change::ToNull)),
        }
    }
}

pub fn is_acceptable(json: &str, branch: &Branch) -> bool {
    parse_strict(json).is_ok_and(|tree| branch.allows(tree.root()) && branch.is_within_limits(tree.root()))
}

/// Whether the point in `number` may separate thousands, as it does in much of the world. It cannot if it follows a
/// lone zero or more than three digits, or if the schema rules out the larger number.
///
/// ```example
/// schema: {"items": {"type": "number"}}
/// ["1.299"]
/// => refused
/// schema: {"items": {"type": "number"}}
/// ["0.125", "3.14", "1234.567"]
/// => [0.125, 3.14, 1234.567]
/// schema: {"items": {"type": "number", "maximum": 90}}
/// ["52.520"]
/// => [52.520]
/// ```
fn may_have_thousands_point(number: &str, branch: &Branch) -> bool {
    let parts = number.contains('.').then(|| undecorated(number).split_once('.'));
    let Some((whole, group)) = parts.flatten() else { return false };
    let digits = whole.trim_start_matches('-');
    let is_grouped =
        digits.len() <= 3 && digits != "0" && group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    is_grouped && is_acceptable(&[whole, group].concat(), branch)
}

/// Finds the enum value that `text` is another spelling of. A string cut off after a separator is unfinished, and
/// matches none.
fn respell(value: Value, text: &str, branch: &Branch) -> Option<(Cow<'static, str>, Change)> {
    let would_go_on = value.is_cut() && !text.ends_with(char::is_alphanumeric);
    let listed = branch.listed_string(text).filter(|_| value.kind() != Kind::Null && !would_go_on)?;
    let change = if value.kind() == Kind::String { Change::EnumCase } else { Change::ToString };
    Some((listed.json().to_owned().into(), change))
}

fn to_bigint(value: Value, text: &str) -> Option<(Cow<'static, str>, Change)> {
    let number = value.number().or_else(|| is_json_number(text).then_some(Number(text)))?;
    Some((number.integer_digits()?.into(), Change::Revive(Revival::BigInt)))
}

/// Whether `value` is a boolean or zero.
pub fn is_flag(value: Value) -> bool {
    matches!(value.json(), "true" | "false" | "0")
}

/// Whether `value` is `null`, or the string `"null"` in any case.
pub fn means_null(value: Value) -> bool {
    value.kind() == Kind::Null || (value.kind() == Kind::String && value.text().trim().eq_ignore_ascii_case("null"))
}
