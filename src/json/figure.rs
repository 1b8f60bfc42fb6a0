//! Numbers as people write them: with a currency, with groups of digits, or with a decimal comma.

use crate::words::is_among;

/// Amounts with one of the first five signs are conventionally written with a decimal point.
const CURRENCY_SIGNS: [char; 14] = ['$', '£', '¥', '￥', '₹', '€', '₩', '₽', '₺', '₪', '₫', '฿', '₴', '₱'];
/// Codes are listed one by one, because three capital letters could also be a unit, as in `5 KGS`.
const CURRENCY_CODES: &str = "USD EUR GBP JPY CNY RMB INR CHF CAD AUD NZD HKD SGD TWD KRW SEK NOK DKK ISK PLN CZK HUF \
    RON RUB UAH TRY ILS AED SAR EGP ZAR NGN KES BRL MXN ARS CLP COP THB IDR MYR PHP VND PKR kr zł Kč";
/// Prefixes of a dollar sign, as in `US$`. Brazil's `R$` is left out, since its amounts have a decimal comma.
const DOLLAR_COUNTRIES: &str = "US CA C AU A NZ HK S NT MX";
/// Separators that can only group digits, and are never a decimal mark.
const GROUP_MARKS: [char; 7] = ['_', ' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// Converts a figure such as `$1,200.50` to a JSON number. Returns `None` if it is not a number, or is ambiguous.
///
/// `1,200` may mean 1200 or 1.2. It is read as 1200 after a leading `$`, `US$`, `£`, `¥` or `₹`, or if the caller wants
/// an integer (`is_whole`). `1.200` is always ambiguous.
pub fn figure(text: &str, is_whole: bool) -> Option<String> {
    let (outer_sign, rest) = split_sign(text.trim());
    let (inner_sign, digits) = split_sign(without_currency(rest));
    if outer_sign.is_some() && inner_sign.is_some() {
        return None;
    }
    let names_dollar = rest.split_once('$').is_some_and(|(country, _)| is_among(country, DOLLAR_COUNTRIES));
    let has_decimal_point = names_dollar || rest.starts_with(&CURRENCY_SIGNS[..5]);
    let (whole, fraction) = split_decimals(digits, is_whole || has_decimal_point)?;
    let mut json = String::from(outer_sign.or(inner_sign).unwrap_or(""));
    json += &if whole.is_empty() && digits.starts_with('.') { "0".to_owned() } else { ungrouped(whole)? };
    if let Some(fraction) = fraction {
        json.extend([".", Some(fraction).filter(|digits| is_digits(digits))?]);
    }
    Some(json)
}

/// Strips a currency sign such as `€` or `US$`, a code such as `EUR`, or one of each.
pub fn without_currency(text: &str) -> &str {
    let (first, after_first) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    let before_last = text.trim_end_matches(char::is_alphabetic);
    let names_country = after_first.starts_with('$') && (first == "R" || is_among(first, DOLLAR_COUNTRIES));
    let text = match () {
        _ if names_country || is_among(first, CURRENCY_CODES) => after_first.trim_start(),
        _ if is_among(&text[before_last.len()..], CURRENCY_CODES) => before_last.trim_end(),
        _ => text,
    };
    text.strip_prefix(CURRENCY_SIGNS).or_else(|| text.strip_suffix(CURRENCY_SIGNS)).unwrap_or(text).trim()
}

/// Splits off a leading sign, in JSON's spelling (`+` gives `""`). A dash before a space may be a bullet, so it stays.
fn split_sign(text: &str) -> (Option<&'static str>, &str) {
    match text.strip_prefix(['-', '−', '+']).filter(|rest| !rest.starts_with(char::is_whitespace)) {
        Some(rest) => (Some(if text.starts_with('+') { "" } else { "-" }), rest),
        None => (None, text),
    }
}

/// Splits `digits` at the decimal mark, if any. Returns `None` if the last mark could also be grouping thousands.
fn split_decimals(digits: &str, comma_groups: bool) -> Option<(&str, Option<&str>)> {
    let Some(at) = digits.rfind([',', '.']) else { return Some((digits, None)) };
    let (before, mark, after) = (&digits[..at], char::from(digits.as_bytes()[at]), &digits[at + 1..]);
    let may_group = after.len() == 3 && is_digits(before) && before != "0" && (before.len() <= 3 || mark == ',');
    match may_group {
        true => (mark == ',' && comma_groups).then_some((digits, None)),
        false if before.contains(mark) => Some((digits, None)),
        false => Some((before, Some(after))),
    }
}

/// Removes the group separators from a whole number. Groups must have three digits, or be Indian style (`12,34,567`).
fn ungrouped(whole: &str) -> Option<String> {
    // Digits with a leading zero, such as `0471`, are a code and not a number.
    if whole.len() > 1 && whole.starts_with('0') {
        return None;
    }
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return is_digits(whole).then(|| whole.to_owned());
    };
    let groups = Vec::from_iter(whole.split(mark));
    let [first, middle @ .., last] = &groups[..] else { return None };
    let have = |len: usize| first.len() <= len && last.len() == 3 && middle.iter().all(|group| group.len() == len);
    let is_grouped = (have(3) || (mark == ',' && have(2))) && groups.iter().all(|group| is_digits(group));
    (is_grouped && (GROUP_MARKS.contains(&mark) || matches!(mark, ',' | '.'))).then(|| groups.concat())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
