//! JSON numbers, kept as text so that they can be compared and converted without losing digits.

use crate::borrowed as double;

/// The length of the JSON number that `bytes` opens with, if it opens with one.
#[inline]
pub fn number_len(bytes: &[u8]) -> Option<usize> {
    let digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let mut end = if bytes.get(sign) == Some(&b'0') { sign + 1 } else { digits(sign)? };
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

pub fn is_json_number(text: &str) -> bool {
    number_len(text.as_bytes()) == Some(text.len())
}

/// A JSON number as it was written.
#[derive(Clone, Copy)]
pub struct Number<'a>(pub &'a str);

/// A number's exact value: `digits` times ten to the `exponent`, with no zero at either end of the digits.
#[derive(PartialEq)]
struct Decimal {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Number<'_> {
    pub fn to_f64(self) -> f64 {
        double::parse_double(self.0)
    }

    pub fn is_plain_integer(self) -> bool {
        !self.0.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
    }

    pub fn is_whole(self) -> bool {
        self.is_plain_integer() || self.decimal().exponent >= 0
    }

    pub fn equals(self, other: Number) -> bool {
        self.0 == other.0 || self.decimal() == other.decimal()
    }

    /// Compares two numbers by their exact values, without rounding to a double.
    pub fn compare(self, other: Number) -> std::cmp::Ordering {
        let (ours, theirs) = (self.decimal(), other.decimal());
        let sign = |it: &Decimal| i8::from(!it.digits.is_empty()) * if it.negative { -1 } else { 1 };
        let magnitude = |it: &Decimal| it.digits.len() as i64 + it.exponent;
        let by_size = magnitude(&ours).cmp(&magnitude(&theirs)).then_with(|| ours.digits.cmp(&theirs.digits));
        sign(&ours).cmp(&sign(&theirs)).then(if ours.negative { by_size.reverse() } else { by_size })
    }

    /// The digits of a whole number, without fraction or exponent.
    pub fn integer_digits(self) -> Option<String> {
        if self.is_plain_integer() {
            return Some(self.0.to_owned());
        }
        let Decimal { negative, digits, exponent } = self.decimal();
        let zeros = usize::try_from(exponent).ok().filter(|&zeros| zeros <= f64::MAX_10_EXP as usize)?;
        Some(format!("{}{digits:0>1}{}", if negative { "-" } else { "" }, "0".repeat(zeros)))
    }

    /// A cheap test that rules out [`Self::exceeds_double`] for nearly every number.
    #[inline]
    pub fn is_long(self) -> bool {
        let bytes = self.0.as_bytes();
        bytes.len() > 15 || (bytes.len() > 4 && bytes[..bytes.len() - 3].iter().any(|byte| byte | 0x20 == b'e'))
    }

    /// Whether a double would turn this into another integer, or into infinity.
    #[inline]
    pub fn exceeds_double(self) -> bool {
        self.is_long() && self.changes_as_double()
    }

    /// Like [`Self::exceeds_double`], but also true if a double would lose digits after the decimal point.
    pub fn loses_digits_as_double(self) -> bool {
        let is_printed_back = || self.equals(Number(&double::shortest_form(self.to_f64())));
        self.exceeds_double() || (self.is_long() && !self.is_whole() && !is_printed_back())
    }

    fn changes_as_double(self) -> bool {
        let double = self.to_f64();
        // Nothing is lost if either the exact value, or the one that JavaScript prints, is what was written.
        let differs = |digits: String| double::exact_digits(double) != digits && self.rounded() != Some(digits);
        let is_whole_loss = || double != 0.0 && self.integer_digits().is_some_and(differs);
        // A number with an exponent was written as a float, so rounding it is expected.
        double.is_infinite() || (!self.0.contains(['e', 'E']) && is_whole_loss())
    }

    /// The digits of a whole number after conversion to a double and back. Returns `None` if it overflows to infinity.
    pub fn rounded(self) -> Option<String> {
        let double = Some(self.to_f64()).filter(|double| double.is_finite())?;
        Number(&double::shortest_form(double)).integer_digits()
    }

    /// The number in normalised scientific notation, such as `-1.25e-3`.
    pub fn scientific(self) -> String {
        let Decimal { negative, digits, exponent } = self.decimal();
        let (first, rest) = digits.split_at_checked(1).unwrap_or(("0", ""));
        let (sign, point) = (if negative { "-" } else { "" }, if rest.is_empty() { "" } else { "." });
        format!("{sign}{first}{point}{rest}e{}", exponent + rest.len() as i64)
    }

    fn decimal(self) -> Decimal {
        let unsigned = self.0.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let significant = all.trim_end_matches('0');
        if significant.is_empty() {
            return Decimal { negative: false, digits: String::new(), exponent: 0 };
        }
        let huge = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let shift = (all.len() - significant.len()) as i64 - fraction.len() as i64;
        Decimal {
            negative: self.0.starts_with('-'),
            digits: significant.trim_start_matches('0').to_owned(),
            exponent: i64::from(exponent.parse().unwrap_or(huge)) + shift,
        }
    }
}
