/// The name of llmend's own `format` for a `Date`.
pub const DATE_FORMAT: &str = "ISO 8601";

/// What would go wrong in handing a date's text to JavaScript's `Date`.
#[derive(Clone, Copy, Default)]
pub struct IsoDate {
    /// The text has a time but no zone, so `Date` would use the machine's. A date alone is read as UTC everywhere.
    pub lacks_zone: bool,
    pub is_finer_than_milliseconds: bool,
}

/// Checks that `text` is an ISO 8601 date or date-time that exists. JavaScript's `Date` cannot be trusted with that: it
/// turns 30 February into March, and guesses at other forms.
pub fn iso_date(text: &str) -> Option<IsoDate> {
    let mut rest = text;
    let year = field(&mut rest, "", 4, 9999)?;
    let month = field(&mut rest, "-", 2, 12).filter(|&month| month > 0)?;
    field(&mut rest, "-", 2, days_in_month(year, month)).filter(|&day| day > 0)?;
    let mut date = IsoDate::default();
    if rest.is_empty() {
        return Some(date);
    }
    rest = rest.strip_prefix(['T', ' '])?;
    field(&mut rest, "", 2, 23)?;
    field(&mut rest, ":", 2, 59)?;
    if field(&mut rest, ":", 2, 59).is_some()
        && let Some(fraction) = rest.strip_prefix('.')
    {
        rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = fraction.strip_suffix(rest).filter(|digits| !digits.is_empty())?;
        date.is_finer_than_milliseconds = digits.trim_end_matches('0').len() > 3;
    }
    match rest {
        "Z" => Some(date),
        "" => Some(IsoDate { lacks_zone: true, ..date }),
        _ => {
            rest = rest.strip_prefix(['+', '-'])?;
            field(&mut rest, "", 2, 23)?;
            field(&mut rest, ":", 2, 59).filter(|_| rest.is_empty()).map(|_| date)
        }
    }
}

pub fn days_in_month(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn field(rest: &mut &str, separator: &str, digits: usize, max: u32) -> Option<u32> {
    let (number, after) = rest.strip_prefix(separator)?.split_at_checked(digits)?;
    let value = number.parse().ok().filter(|&value| value <= max && !number.starts_with('+'))?;
    *rest = after;
    Some(value)
}
