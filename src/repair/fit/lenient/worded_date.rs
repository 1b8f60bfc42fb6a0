//! Parses dates whose month is an English word, such as `March 3rd, 2025` or an RFC 2822 date.

use crate::schema::days_in_month;

const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";
/// RFC 2822's names, with their hours from UTC. CST is left out, since it is China's and Cuba's time too.
const AMERICAN_ZONES: [(&str, i32); 7] =
    [("edt", -4), ("est", -5), ("cdt", -5), ("mdt", -6), ("mst", -7), ("pdt", -7), ("pst", -8)];
const MINUTES_IN_DAY: i32 = 24 * 60;
const MAX_DATE_BYTES: usize = 100;

#[derive(Clone, Copy)]
pub struct WordedDate {
    year: u32,
    month: u32,
    day: u32,
    time: Option<Time>,
}

#[derive(Clone, Copy)]
struct Time {
    /// Minutes since midnight.
    minutes: i32,
    second: u32,
    /// The offset from UTC in minutes, if a zone was written.
    offset: Option<i32>,
}

impl WordedDate {
    /// Parses all of `text` as a date with an optional time. The day must exist, and match the weekday if one is given.
    ///
    /// ```example
    /// lenient: dates
    /// schema: {"items": {"type": "Date"}}
    /// ["March 3rd, 2025", "Mon, the 3rd of Mar. 2025", "03-Mar-2025", "Mon, 3 Mar 2025 14:05:09 +0100"]
    /// => ["2025-03-03", "2025-03-03", "2025-03-03", "2025-03-03T14:05:09+01:00"]
    /// lenient: dates
    /// schema: {"items": {"type": "Date"}}
    /// ["2025-Mar-03", "2025 March 3"]
    /// => ["2025-03-03", "2025-03-03"]
    /// lenient: dates
    /// schema: {"type": "Date"}
    /// "Tuesday, March 3, 2025"
    /// => refused
    /// lenient: dates
    /// schema: {"type": "Date"}
    /// "03/04/2025"
    /// => refused
    /// ```
    pub fn read(text: &str) -> Option<Self> {
        let text = (text.len() <= MAX_DATE_BYTES).then(|| text.to_ascii_lowercase())?;
        let mut rest = Rest(&text);
        let weekday = rest.name_among(WEEKDAYS);
        let leading_year = rest.past_separators().number(4, 4);
        let leading_month = rest.name_among(MONTHS);
        rest.word("the");
        let day = rest.past_separators().number(1, 2)?;
        let _ordinal = ["st", "nd", "rd", "th"].into_iter().any(|ending| rest.take(ending));
        let month = 1 + leading_month.or_else(|| {
            rest.word("of");
            rest.name_among(MONTHS)
        })?;
        let year = leading_year.or_else(|| rest.past_separators().number(4, 4)).filter(|&year| year >= 1000)?;
        let mut date = Self { year, month, day, time: None };
        if !rest.is_done() {
            rest.word("at");
            date.time = Some(rest.time(leading_month.is_none())?);
        }
        let exists = (1..=days_in_month(year, month)).contains(&day);
        (exists && rest.is_done() && weekday.is_none_or(|weekday| weekday == date.weekday())).then_some(date)
    }

    /// The day of the week, with 0 for Sunday, by Zeller's congruence.
    fn weekday(self) -> u32 {
        let (year, month) = if self.month < 3 { (self.year - 1, self.month + 12) } else { (self.year, self.month) };
        (self.day + 13 * (month + 1) / 5 + year + year / 4 - year / 100 + year / 400 + 6) % 7
    }

    /// The same moment, for a schema that takes no offset.
    pub fn in_utc(mut self) -> Self {
        let Some(Time { minutes, second, offset: Some(offset) }) = self.time else { return self };
        let minutes = minutes - offset;
        self.time = Some(Time { minutes: minutes.rem_euclid(MINUTES_IN_DAY), second, offset: Some(0) });
        self.day = self.day.wrapping_add_signed(minutes.div_euclid(MINUTES_IN_DAY));
        if self.day == 0 {
            (self.year, self.month) = if self.month == 1 { (self.year - 1, 12) } else { (self.year, self.month - 1) };
            self.day = days_in_month(self.year, self.month);
        } else if self.day > days_in_month(self.year, self.month) {
            (self.year, self.month, self.day) = (self.year + self.month / 12, self.month % 12 + 1, 1);
        }
        self
    }

    /// The date as a JSON string in ISO 8601. It has a time and a zone only if they were written.
    pub fn json(self) -> String {
        let clock = |minutes: i32| format!("{:02}:{:02}", minutes / 60, minutes % 60);
        let time = self.time.map(|Time { minutes, second, offset }| {
            let zone = offset.map(|offset| match offset {
                0 => "Z".to_owned(),
                _ => String::from(if offset < 0 { "-" } else { "+" }) + &clock(offset.abs()),
            });
            format!("T{}:{second:02}{}", clock(minutes), zone.unwrap_or_default())
        });
        format!("\"{}-{:02}-{:02}{}\"", self.year, self.month, self.day, time.unwrap_or_default())
    }
}

/// The text that has yet to be read, in lower case.
struct Rest<'t>(&'t str);

impl<'t> Rest<'t> {
    fn is_done(&self) -> bool {
        matches!(self.0.trim(), "" | ".")
    }

    fn past_separators(&mut self) -> &mut Self {
        self.0 = self.0.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '.' | '-' | '/'));
        self
    }

    fn take(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|after| self.0 = after).is_some()
    }

    /// Takes `word` if it comes next, with any space before it.
    fn word(&mut self, word: &str) -> bool {
        self.0.trim_start_matches([' ', ',', '\u{202f}']).strip_prefix(word).map(|after| self.0 = after).is_some()
    }

    /// Takes a number that has from `least` to `most` digits.
    fn number(&mut self, least: usize, most: usize) -> Option<u32> {
        let (digits, after) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().ok().filter(|_| (least..=most).contains(&digits.len()))?;
        self.0 = after;
        Some(number)
    }

    /// Consumes one of `names`, or an abbreviation of at least three letters, and returns its index.
    fn name_among(&mut self, names: &str) -> Option<u32> {
        let text = Rest(self.0).past_separators().0;
        let (word, after) = text.split_at(text.bytes().take_while(u8::is_ascii_lowercase).count());
        let place = names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))?;
        self.0 = after;
        Some(place as u32)
    }

    /// Parses `14:05`, `14:05:09 +0100` or `2 pm UTC`. `2:05` is rejected, since it could be am or pm.
    fn time(&mut self, is_day_first: bool) -> Option<Time> {
        let has_two_digits = Rest(self.past_separators().0).number(2, 2).is_some();
        let hour = self.number(1, 2)?;
        let minute = if self.take(":") { Some(self.number(2, 2)?) } else { None };
        let second = if self.take(":") { self.number(2, 2)? } else { 0 };
        let half = ["am", "pm", "a.m.", "p.m."].into_iter().position(|half| self.word(half));
        let hour = match half {
            Some(half) if (1..=12).contains(&hour) => hour % 12 + 12 * (half as u32 % 2),
            None if has_two_digits && minute.is_some() && hour < 24 => hour,
            _ => return None,
        };
        let minute = minute.unwrap_or(0);
        let offset = if self.is_done() { None } else { Some(self.offset(is_day_first && half.is_none())?) };
        (minute < 60 && second < 60).then_some(Time { minutes: (hour * 60 + minute) as i32, second, offset })
    }

    /// Parses a zone. Names such as `EST` count only in RFC 2822 dates, since elsewhere people use them in summer too.
    fn offset(&mut self, is_rfc_2822: bool) -> Option<i32> {
        if let Some((_, hours)) = AMERICAN_ZONES.into_iter().find(|(name, _)| is_rfc_2822 && self.word(name)) {
            return Some(hours * 60);
        }
        let is_named = ["utc", "ut", "gmt", "z"].into_iter().any(|name| self.word(name));
        let Some((_, sign)) = [("+", 1), ("-", -1)].into_iter().find(|(sign, _)| self.word(sign)) else {
            return is_named.then_some(0);
        };
        let (hours, minutes) = match self.number(4, 4) {
            Some(both) => (both / 100, both % 100),
            // Without `UTC` before it, `10:00-11:00` is a span of time.
            None if !is_named && sign < 0 => return None,
            None => (self.number(1, 2)?, if self.take(":") { self.number(2, 2)? } else { 0 }),
        };
        // Mail and JavaScript repeat the zone in words: `+0100 (CET)`.
        if self.word("(") {
            self.0 = self.0.split_once(')')?.1;
        }
        (hours <= 14 && minutes < 60).then_some(sign * (hours * 60 + minutes) as i32)
    }
}
