use crate::json::Risk;

/// What messages call the form of a date.
pub const DATE_FORMAT: &str = "ISO 8601";

/// The risk of handing `text` to JavaScript's `Date`, if it is an ISO 8601 date or time that exists. `Date` itself
/// would turn 30 February into March, and guess at any other form.
pub fn iso_date_risk(text: &str) -> Option<Risk> {
    let mut rest = text;
    let year = field(&mut rest, "", 4, 9999)?;
    let month = field(&mut rest, "-", 2, 12)?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        0 => return None,
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    field(&mut rest, "-", 2, days).filter(|&day| day > 0)?;
    if rest.is_empty() {
        return Some(Risk::Safe);
    }
    rest = rest.strip_prefix(['T', ' '])?;
    field(&mut rest, "", 2, 23)?;
    field(&mut rest, ":", 2, 59)?;
    let mut risk = Risk::Safe;
    if field(&mut rest, ":", 2, 59).is_some()
        && let Some(fraction) = rest.strip_prefix('.')
    {
        rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = fraction.strip_suffix(rest).filter(|digits| !digits.is_empty())?;
        // A Date holds milliseconds.
        risk = if digits.trim_end_matches('0').len() > 3 { Risk::Lossy } else { risk };
    }
    match rest {
        "Z" => Some(risk),
        // With no zone, it is read as local time.
        "" => Some(risk.max(Risk::Guess)),
        _ => {
            rest = rest.strip_prefix(['+', '-'])?;
            field(&mut rest, "", 2, 23)?;
            field(&mut rest, ":", 2, 59).filter(|_| rest.is_empty()).map(|_| risk)
        }
    }
}

fn field(rest: &mut &str, separator: &str, digits: usize, max: u32) -> Option<u32> {
    let (number, after) = rest.strip_prefix(separator)?.split_at_checked(digits)?;
    let value = number.parse().ok().filter(|&value| value <= max && !number.starts_with('+'))?;
    *rest = after;
    Some(value)
}
