//! Numbers as people write them: with a currency, with groups of digits, or with a decimal comma.

use crate::words::is_among;

/// The first five are written with a decimal point.
const CURRENCY_SIGNS: [char; 14] = ['$', '£', '¥', '￥', '₹', '€', '₩', '₽', '₺', '₪', '₫', '฿', '₴', '₱'];
/// They are listed because three capitals may as well be a unit, as in `5 KGS`.
const CURRENCY_CODES: &str = "USD EUR GBP JPY CNY RMB INR CHF CAD AUD NZD HKD SGD TWD KRW SEK NOK DKK ISK PLN CZK HUF \
    RON RUB UAH TRY ILS AED SAR EGP ZAR NGN KES BRL MXN ARS CLP COP THB IDR MYR PHP VND PKR kr zł Kč";
/// These name a dollar, as in `US$`. Brazil's `R$` is apart, since it is written with a decimal comma.
const DOLLAR_COUNTRIES: &str = "US CA C AU A NZ HK S NT MX";
/// These only ever group digits.
const GROUP_MARKS: [char; 7] = ['_', ' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// The JSON number that `text` stands for, if it has one reading.
///
/// A lone comma or point before three digits may group thousands or start the decimals. The comma groups them after a
/// leading `$`, `US$`, `£`, `¥` or `₹`, and if the number `is_whole`. The point is never decided.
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

/// Takes off a sign such as `€` or `US$`, a code such as `EUR`, or one of each.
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

/// The sign as JSON writes it, if there is one. A dash with a space after it may be a bullet, and is left.
fn split_sign(text: &str) -> (Option<&'static str>, &str) {
    match text.strip_prefix(['-', '−', '+']).filter(|rest| !rest.starts_with(char::is_whitespace)) {
        Some(rest) => (Some(if text.starts_with('+') { "" } else { "-" }), rest),
        None => (None, text),
    }
}

/// The part before the decimal mark, and the part after it. `None` if a mark may or may not be that.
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

/// The digits of a whole number. Its groups have three digits, or as in India, two before the last three.
fn ungrouped(whole: &str) -> Option<String> {
    // A leading zero makes a code, and no number.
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
