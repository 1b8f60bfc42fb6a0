//! Fits a string to a `Date`. The result must not depend on the time zone of the machine that reads it.

use super::{Change, Cost, Fitter, Patch};
use crate::json::{Kind, Risk, Value, quoted};
use crate::repair::{Output, Strategy, TimeZone};
use crate::schema::{Branch, Revival, iso_date};

impl Fitter<'_> {
    /// ```example
    /// schema: {"type": "Date"}
    /// "2026-03-01T09:00:00"
    /// => refused
    /// "2026-03-01T09:00:00+01:00"
    /// => "2026-03-01T09:00:00+01:00"
    /// ```
    pub(super) fn fit_date(&mut self, value: Value, branch: &Branch) -> Cost {
        if value.kind() != Kind::String || !branch.allows(value) {
            return Cost::misfit(value);
        }
        let (written, options) = (value.text(), self.task.options);
        let text = written.trim();
        let date = iso_date(text);
        let may_revive = self.allows(Strategy::CoerceTypes);
        let mut json = quoted(text);
        // A validator that coerces hands any other text to `new Date`, which reads most forms as local time.
        if options.output == Output::Data && date.map_or(branch.coerces, |date| date.lacks_zone) {
            match options.time_zone {
                Some(TimeZone::Local) => {}
                Some(TimeZone::Utc) if date.is_some() && may_revive => json = quoted(&format!("{text}Z")),
                _ if value.is_cut() => return Cost::misfit(value),
                _ => return self.leave_zoneless(value),
            }
        }
        let is_past_limits = self.checks_limits && !branch.is_within_limits(value);
        let Some(date) = date.filter(|_| may_revive && !is_past_limits) else { return Cost::misfit(value) };
        if options.output == Output::Text && json == value.json() {
            return Cost::default();
        }
        let risk = if date.is_finer_than_milliseconds { Risk::Lossy } else { Risk::Safe };
        let patch = Patch { change: Change::Revive(Revival::Date), risk, subject: value.id() };
        self.patch_at_risk(value.span(), &json, patch)
    }

    /// Records a date that has no time zone. It counts as fitting, so that the error is only about the zone. It also
    /// counts as an edit, so that a union prefers a branch that takes the string unchanged.
    fn leave_zoneless(&mut self, value: Value) -> Cost {
        self.fitted.zoneless_dates.extend((!self.on_trial).then_some(value.id()));
        Cost { edits: 1, ..Cost::default() }
    }
}
