//! The looser readings that the option `lenient` allows. Each is a last resort for a value that does not fit without it.

mod missing;
mod worded_date;

use super::scalar::is_acceptable;
use super::{Change, Cost, Fitter};
use crate::json::{Kind, Number, Value, figure, parse_strict};
use crate::repair::task::Task;
use crate::repair::{Lenient, Output, Strategy, TimeZone};
use crate::schema::{Branch, Revival, ShapeId, Types};
use worded_date::WordedDate;

/// Whether `task` has a lenient reading for `text`, whatever the schema then says of it.
pub fn has_lenient_reading(text: &str, task: Task) -> bool {
    !readings(text, task).is_empty()
}

/// The values that `text` may stand for, as JSON, best first. A date comes with its own offset and then in UTC.
///
/// ```example
/// lenient: booleans
/// schema: {"items": {"type": "boolean"}}
/// ["yes", "No", 1, "0"]
/// => [true, false, true, false]
/// lenient: numbers
/// schema: {"items": {"type": "number"}}
/// ["$1,200.50", "1.200,50 EUR", "-€5", "1'200", "12,34,567", "US$1,200", "￥1,200"]
/// => [1200.50, 1200.50, -5, 1200, 1234567, 1200, 1200]
/// lenient: numbers
/// schema: {"items": {"type": "number"}}
/// ["R$ 1,200"]
/// => refused
/// lenient: numbers
/// schema: {"items": {"type": "number"}}
/// ["1,200"]
/// => refused
/// lenient: numbers
/// schema: {"items": {"type": "integer"}}
/// ["1,200"]
/// => [1200]
/// lenient: nulls
/// schema: {"items": {"type": ["number", "null"]}}
/// ["N/A", "none", ""]
/// => [null, null, null]
/// ```
fn readings(text: &str, task: Task) -> Vec<(String, Change)> {
    let Lenient { booleans, numbers, nulls, dates } = task.lenient;
    let (text, mut readings) = (text.trim(), Vec::new());
    let is_one_of =
        |digit, word| text == digit || text.trim_matches('*').trim_end_matches('.').eq_ignore_ascii_case(word);
    for (digit, word, json) in [("1", "yes", "true"), ("0", "no", "false")] {
        readings.extend((booleans && is_one_of(digit, word)).then(|| (json.to_owned(), Change::LenientBoolean)));
    }
    if nulls && says_none(text) {
        readings.push(("null".to_owned(), Change::LenientNull));
    }
    // If the schema accepts a list, "100,200,300" may be three items.
    if numbers && !(text.contains([',', ' ']) && task.schema.admits(task.shape, Types::ARRAY)) {
        let number = figure(text, !task.schema.admits(task.shape, Types::FRACTION)).filter(|json| json != text);
        readings.extend(number.map(|json| (json, Change::LenientNumber)));
    }
    // With this time zone, `z.coerce.date()` is given any text as it is.
    let is_left_to_host = task.options.time_zone == Some(TimeZone::Local) && coerces_dates(task);
    if let Some(date) = (dates && !is_left_to_host).then(|| WordedDate::read(text)).flatten() {
        readings.extend((!task.writes_utc).then(|| (date.json(), Change::LenientDate)));
        readings.push((date.in_utc().json(), Change::LenientDate));
    }
    readings
}

fn coerces_dates(task: Task) -> bool {
    task.branches().iter().any(|branch| branch.coerces)
}

fn says_none(text: &str) -> bool {
    ["", "n/a", "none"].into_iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

impl Fitter<'_> {
    /// Runs `walk` with no lenient readings.
    pub(super) fn strictly<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let lenient = std::mem::take(&mut self.task.lenient);
        let result = walk(self);
        self.task.lenient = lenient;
        result
    }

    /// Fits a scalar by a lenient reading. Returns `None` if it fits without one, or if none fits.
    ///
    /// ```example
    /// lenient: booleans nulls
    /// schema: {"prefixItems": [{"type": "boolean"}, {"type": ["boolean", "string"]}, {"enum": ["None", null]}]}
    /// ["yes", "yes", "none"]
    /// => [true, "yes", "None"]
    /// ```
    #[cold]
    #[inline(never)]
    pub(super) fn fit_leniently(&mut self, value: Value, shape: ShapeId, may_wrap: bool) -> Option<Cost> {
        if value.kind() == Kind::Number {
            self.note_doubtful_separators(value, shape);
        }
        if value.is_cut() || !self.allows(Strategy::CoerceTypes) {
            return None;
        }
        let text = if value.kind() == Kind::String { value.text() } else { value.json().into() };
        let readings = readings(&text, Task { shape, ..self.task });
        if readings.is_empty() || self.fits_strictly(value, shape, may_wrap) {
            return None;
        }
        let (json, change) = readings.into_iter().find(|(json, _)| self.takes(json, shape))?;
        Some(self.patch(value.span(), &json, change, value))
    }

    /// Whether an optional key should be dropped: its value is `"N/A"` or the like, and fits neither as it is nor as
    /// null.
    ///
    /// ```example
    /// lenient: nulls
    /// schema: {"properties": {"age": {"type": "integer"}, "note": {"type": "string"}}}
    /// {"age": "N/A", "note": ""}
    /// => {"note": ""}
    /// ```
    #[inline]
    pub(super) fn stands_for_absence(&mut self, value: Value, shape: ShapeId) -> bool {
        self.task.lenient.nulls
            && value.kind() == Kind::String
            && !value.is_cut()
            && says_none(&value.text())
            && self.allows(Strategy::CoerceTypes)
            && !self.takes("null", shape)
            && !self.fits_strictly(value, shape, true)
    }

    fn fits_strictly(&mut self, value: Value, shape: ShapeId, may_wrap: bool) -> bool {
        let cost = self.strictly(|it| it.trial(|it| it.fit_or_reshape(value, shape, may_wrap)));
        let is_refused = self.refused_strings.binary_search(&value.id()).is_ok();
        // Where a validator coerces dates, any text counts as fitting with one edit, and is then refused for its zone.
        let is_loose_date = cost.edits > 0 && coerces_dates(Task { shape, ..self.task });
        cost.fits() && !is_refused && !is_loose_date
    }

    /// Whether `shape` accepts the scalar `json` unchanged, with no digit lost to rounding.
    fn takes(&self, json: &str, shape: ShapeId) -> bool {
        let Ok(tree) = parse_strict(json) else { return false };
        let is_rounded = self.task.options.output == Output::Data
            && tree.root().number().is_some_and(Number::loses_digits_as_double);
        let takes = |branch: &Branch| {
            branch.types.admit(tree.root())
                && (!is_rounded || branch.revival == Some(Revival::BigInt))
                && is_acceptable(json, branch)
        };
        self.task.schema.contenders(shape, tree.root()).any(|(_, branch)| takes(branch))
    }

    /// Rejects an unquoted number whose separators are ambiguous. The parser read `1,200` as 1200, but only the schema
    /// can rule out 1.2 or a list. With no schema, the number needs an underscore or a second separator.
    ///
    /// ```example
    /// lenient: numbers
    /// schema: {"properties": {"people": {"type": "integer"}, "price": {"type": "number"}}}
    /// {"people": 1,200, "price": 12,50}
    /// => {"people": 1200, "price": 12.50}
    /// lenient: numbers
    /// {"people": 1,200}
    /// => refused
    /// lenient: numbers
    /// schema: {"properties": {"ids": {"type": "array"}}}
    /// {"ids": 100,200,300}
    /// => refused
    /// ```
    fn note_doubtful_separators(&mut self, number: Value, shape: ShapeId) {
        let (written, schema) = (number.spelling(), self.task.schema);
        if self.on_trial || !written.contains([',', ' ']) {
            return;
        }
        let is_certain = match shape {
            ShapeId::ANY => written.matches([',', '.']).nth(1).is_some(),
            _ if schema.admits(shape, Types::ARRAY) => false,
            _ => figure(written, !schema.admits(shape, Types::FRACTION)).is_some(),
        };
        if !is_certain {
            let message =
                format!("expected a number with no separators, got {written}, which has more than one reading");
            self.note_lost(number, String::new(), message);
        }
    }
}
