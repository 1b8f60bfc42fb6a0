//! A hypothesis is one way to read a string and the text after it. Its weight is the sum of the evidence against it.

use super::evidence::{CLEAR_LEAD, Habits, Sign};
use super::gap::{self, Beyond};
use super::quotations::{Role, Surroundings};
use super::unclosed::{self, Offer, Text};
use super::{Ending, StringEnd};
use crate::json::nesting::{Frame, Nest};
use crate::json::source::{Peek, Quote, Source};

const MAX_COMMON_SLIPS: u32 = 2;
/// The *horizon*: how far past the string's end the search goes. The parser rereads that text, so this limit keeps the
/// total time linear.
const HORIZON_BYTES: usize = 4096;
const HORIZON_QUOTES: u32 = 64;

/// What kind of text a hypothesis is currently reading.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Place {
    /// In a string, with these containers open.
    Value(Nest),
    /// In prose that interrupted the value.
    #[default]
    Prose,
    /// After the value's last closer, on the same line.
    AfterValue,
    /// The value and its line have ended.
    BelowValue,
}

#[derive(Clone, Default)]
pub struct Hypothesis {
    pub at: usize,
    pub weight: u32,
    /// Where the first string ends under this hypothesis, once it has ended. This is the result that the search is
    /// after.
    pub answer: Option<StringEnd>,
    /// The smallest margin by which this hypothesis beat one with a different answer, when the two were merged.
    pub lead: u32,
    quotes_since_answer: u32,
    /// The number of `Sign::CommonSlip`s so far. They add no weight while `is_sound` holds.
    common_slips: u32,
    omits_commas: bool,
    has_odd_keys: bool,
    pub place: Place,
    text: Text,
    /// So far this is ordinary JSON, perhaps cut off: each string ends at its first quote, and the gaps between strings
    /// have nothing worse than common slips.
    pub is_sound: bool,
    has_inner_quotes: bool,
    /// An earlier string ended with a bracket open in its text. That adds weight only if an inner quote turns up later.
    has_open_bracket: bool,
    pub is_at_end: bool,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub source: &'a Source<'a>,
    pub frames: &'a [Frame],
    pub habits: Habits,
}

impl Hypothesis {
    pub fn new(quote: Quote, content_start: usize, depth: usize) -> Self {
        let (place, text) = (Place::Value(Nest::new(depth)), Text::new(quote, content_start));
        Self { at: content_start, lead: u32::MAX, place, text, is_sound: true, ..Self::default() }
    }

    /// Whether this hypothesis is clearly better than `rival`. One that needs inner quotes never beats a sound one.
    pub fn beats(&self, rival: &Self) -> bool {
        rival.weight - self.weight >= CLEAR_LEAD && !(rival.is_sound && self.has_inner_quotes)
    }

    pub fn is_past_horizon(&self, at: usize) -> bool {
        self.answer.is_some_and(|answer| at > answer.end + HORIZON_BYTES) || self.quotes_since_answer > HORIZON_QUOTES
    }

    /// Whether both hypotheses have an answer and will read the rest of the text identically, so they can be merged.
    pub fn goes_on_as(&self, other: &Self) -> bool {
        let is_alike = |one: &Self| (one.at, one.is_at_end, one.text.start, one.text.quotations);
        self.answer.is_some()
            && other.answer.is_some()
            && is_alike(self) == is_alike(other)
            && self.place == other.place
    }

    pub fn nest(&self) -> Option<&Nest> {
        match &self.place {
            Place::Value(nest) => Some(nest),
            _ => None,
        }
    }

    fn note(&mut self, sign: Sign) {
        self.weight += sign.weight();
        self.is_sound &= self.nest().is_none() || matches!(sign, Sign::Cut | Sign::SwallowedEnd);
    }

    /// Skips towards the next byte that may be a quote, bracket, backslash or line break. Returns whether it moved.
    pub fn skip_to_mark(&mut self, source: &Source) -> bool {
        let is_mark = |byte: &u8| b"\n\"'`\\{}[]()\xc2\xe2\xe3\xef".contains(byte);
        let rest = &source.bytes()[self.at..];
        let len = rest.iter().take(HORIZON_BYTES).take_while(|byte| !is_mark(byte)).count();
        self.at += len;
        len > 0
    }

    /// Reads one character. If the string could end there, the hypothesis in which it does is added to `forks`.
    pub fn take_mark(&mut self, context: Context, forks: &mut Vec<Self>) -> Peek<()> {
        let (source, at) = (context.source, self.at);
        let Some(mark) = source.char(at)? else {
            self.take_end(context);
            return Ok(());
        };
        if let Some(len) = source.closer(at, self.text.quote)? {
            return self.take_quote(context, len, forks);
        }
        self.at += mark.len_utf8();
        match mark {
            '\n' if self.place == Place::AfterValue => self.place = Place::BelowValue,
            '\\' => {
                self.at = (at + source.escape_len(at, self.text.quote)?).min(source.text.len());
                if self.at == at + 2 && source.closer(at + 1, self.text.quote)? == Some(1) {
                    self.take_other_quote(unclosed::at_escaped_quote(source, &self.text, at), context, forks)?;
                    self.text.quotations.pass_escaped_quote();
                }
                return Ok(());
            }
            '"' | '\'' | '“' | '”' | '‘' | '’' if !source.char(self.at)?.is_some_and(char::is_alphanumeric) => {
                self.take_other_quote(unclosed::at_other_quote(source, &self.text, at, mark), context, forks)?;
            }
            '"' | '\'' | '“' | '‘' => {
                self.text.has_other_quote |= !source.text[..at].ends_with(char::is_alphanumeric);
            }
            _ => {}
        }
        if self.text.quotations.pass(mark) && self.nest().is_some() {
            self.text.stray_closer.get_or_insert(at);
            self.fork_at(unclosed::before_closer(source, &self.text, at)?, context, forks)?;
        }
        Ok(())
    }

    fn take_other_quote(&mut self, offer: Option<Offer>, context: Context, forks: &mut Vec<Self>) -> Peek<()> {
        self.text.other_closer_end = offer.as_ref().map(|offer| offer.end);
        self.text.has_other_quote = true;
        self.fork_at(offer, context, forks)
    }

    fn take_end(&mut self, context: Context) {
        self.is_at_end = true;
        if self.nest().is_none() {
            return;
        }
        let is_unclear = match context.frames.is_empty() {
            true => self.text.has_inner_quotes,
            false => unclosed::has_swallowed_end(context.source, &self.text),
        };
        self.note(if is_unclear { Sign::SwallowedEnd } else { Sign::Cut });
        self.settle_answer(if is_unclear { Ending::Unclear } else { Ending::Cut }, self.at, self.at);
    }

    fn take_quote(&mut self, context: Context, len: usize, forks: &mut Vec<Self>) -> Peek<()> {
        let (source, at) = (context.source, self.at);
        let around = Surroundings {
            before: &source.text[self.text.start..at],
            is_single: matches!(self.text.quote, Quote::Single | Quote::CurlySingle),
            next: source.char(at + len)?.unwrap_or(' '),
        };
        let is_end_of_value = match self.nest() {
            None => match source.next_byte(at + len)? {
                (Some(b','), comma) => source.next_byte(comma + 1)?.0 == Some(b'"'),
                (next, _) => matches!(next, Some(b'}' | b']')),
            },
            Some(_) => self.fork_at_quote(context, around, len, forks)?,
        };
        let container = self.nest().and_then(|nest| nest.innermost(context.frames));
        if let Some(container) = container
            && let Some(next) = unclosed::next_item(source, &self.text, at, container)?
        {
            self.fork_at(unclosed::before_next_item(source, &self.text, &next), context, forks)?;
            if next.is_aligned {
                self.note(Sign::SwallowedItem);
            }
        }
        self.quotes_since_answer += u32::from(self.answer.is_some());
        self.at += len;
        if self.opens_triple_quote(source, at)? {
            let mut past_all = self.clone();
            past_all.at = at + 3;
            past_all.note_inner_quote(Role::Mentioned, context.habits);
            forks.push(past_all);
        }
        let role = self.text.quotations.pass_quote(around);
        self.note_inner_quote(role, context.habits);
        let is_alone = matches!(role, Role::Stray | Role::UnitMark) || (self.nest().is_none() && role == Role::Opens);
        // In `"if (x) {", "…`, the quote after the brace ends the string. Code does not open a quotation with a comma.
        let ends_line_of_code = role == Role::Opens && around.before.ends_with('{');
        let ends_key = role == Role::Stray && around.next == ':' && self.answer.is_some();
        if ends_key || ((is_alone || ends_line_of_code) && is_end_of_value) {
            self.note(Sign::SkippedEnd);
        } else if is_end_of_value && self.text.has_stray_quote && self.text.quotations.open_brackets == 0 {
            self.note(Sign::SkippedEndAgain);
        }
        Ok(())
    }

    /// Whether the quote at `at` starts a triple quote, as in Python code. That needs no partner within the string.
    fn opens_triple_quote(&self, source: &Source, at: usize) -> Peek<bool> {
        Ok(match self.text.quote {
            _ if self.text.quotations.needs_partner() => false,
            Quote::Double => source.has(at, "\"\"\"")?,
            Quote::Single => source.has(at, "'''")?,
            _ => false,
        })
    }

    fn note_inner_quote(&mut self, role: Role, habits: Habits) {
        if !self.text.has_inner_quotes && self.nest().is_some() {
            let is_expected = role == Role::Expected || habits.leaves_inner_quotes;
            if !self.has_inner_quotes {
                self.note(if is_expected { Sign::ExpectedInnerQuote } else { Sign::InnerQuote });
            }
            (self.text.has_inner_quotes, self.has_inner_quotes) = (true, true);
            if std::mem::take(&mut self.has_open_bracket) {
                self.note(Sign::OpenBracket);
            }
        }
        role.sign().into_iter().for_each(|sign| self.note(sign));
        self.text.has_stray_quote |= matches!(role, Role::Stray | Role::UnitMark | Role::OpensAgain);
    }

    /// Adds the hypotheses in which the current quote ends the string. Returns whether JSON plainly continues after it.
    fn fork_at_quote(&self, context: Context, around: Surroundings, len: usize, forks: &mut Vec<Self>) -> Peek<bool> {
        let (at, quotations) = (self.at, self.text.quotations);
        let is_bare = !self.text.has_inner_quotes && !quotations.is_quoting() && around.next == '"';
        if is_bare && self.text.quote == Quote::Double && !around.before.ends_with(|c: char| c.is_ascii_digit()) {
            // In `"x""`, the first of the two quotes could also close a quotation whose opening quote is missing. So
            // the closer counts as doubled only after a whole sentence.
            let is_sentence = around.before.starts_with(char::is_alphanumeric)
                && around.before.ends_with(['.', '?', '!', '。', '？', '！']);
            let ending = if is_sentence { Ending::Guessed } else { Ending::Unclear };
            let doubled = self.ended(ending, at, at + 2, context)?.filter(|_| !around.before.is_empty());
            forks.extend(doubled.map(|fork| Self { weight: fork.weight + Sign::DoubledCloser.weight(), ..fork }));
        }
        // After a stray quote, quoted and unquoted text may be swapped, so the open bracket may be inside a quotation.
        let (_, next) = context.source.next_byte(at + len + usize::from(around.next == ','))?;
        let is_muddled = self.text.has_stray_quote && quotations.open_brackets > 0 && !context.source.starts_line(next);
        let ending = if quotations.needs_partner() || is_muddled { Ending::Unclear } else { Ending::Closed };
        let Some(mut fork) = self.ended(ending, at, at + len, context)? else { return Ok(false) };
        let slips = if around.next == ',' { fork.common_slips - self.common_slips } else { 0 };
        let is_valid = fork.weight <= self.weight + slips;
        if quotations.needs_partner() {
            fork.note(Sign::SharedCloser);
        }
        match quotations.open_brackets {
            0 => {}
            _ if self.has_inner_quotes || fork.omits_commas => fork.note(Sign::OpenBracket),
            _ => fork.has_open_bracket = true,
        }
        forks.push(fork);
        Ok(is_valid)
    }

    fn fork_at(&self, offer: Option<Offer>, context: Context, forks: &mut Vec<Self>) -> Peek<()> {
        let Some(Offer { content_end, end, sign }) = offer.filter(|_| !context.frames.is_empty()) else {
            return Ok(());
        };
        if let Some(mut fork) = self.ended(Ending::Guessed, content_end, end, context)? {
            fork.note(sign);
            forks.push(fork);
        }
        Ok(())
    }

    /// A copy of this hypothesis in which the string ends at `end`, moved past the gap that follows. Returns `None` if
    /// JSON cannot continue from there.
    fn ended(&self, ending: Ending, content_end: usize, end: usize, context: Context) -> Peek<Option<Self>> {
        let Some(nest) = self.nest() else { return Ok(None) };
        let Some(gap) = gap::after(context.source, end, nest, context.frames, context.habits)? else { return Ok(None) };
        let mut fork = self.clone();
        fork.settle_answer(if gap.hides_string_end { Ending::Unclear } else { ending }, content_end, end);
        (fork.at, fork.weight) = (gap.end, self.weight + gap.weight);
        // A reply that has one comment, or omits one comma, tends to do so throughout. So repeats add little weight.
        fork.common_slips = (self.common_slips + gap.common_slips).min(MAX_COMMON_SLIPS);
        fork.omits_commas |= gap.omits_comma;
        // In `'split(', ', ': ')'`, the odd key is really code inside the open bracket. With none open, it is just a
        // key.
        fork.has_odd_keys |= gap.has_odd_key && self.text.quotations.open_brackets > 0;
        let habits = |one: &Self| u32::from(one.omits_commas) + u32::from(one.has_odd_keys);
        fork.weight += (habits(&fork) - habits(self)) * Sign::RareSlip.weight();
        let is_broken_off = gap.beyond == Beyond::Prose && !gap.is_cut && gap.common_slips > 0;
        fork.is_sound &= ending == Ending::Closed && gap.weight == 0 && habits(&fork) == 0 && !is_broken_off;
        fork.weight +=
            if fork.is_sound { 0 } else { (fork.common_slips - self.common_slips) * Sign::CommonSlip.weight() };
        fork.weight += if gap.is_cut { Sign::Cut.weight() } else { 0 };
        fork.is_at_end = gap.beyond == Beyond::Data;
        fork.text = Text::new(self.text.quote, gap.end);
        fork.place = match gap.beyond {
            Beyond::String(quote) => {
                fork.text.quote = quote;
                Place::Value(gap.nest)
            }
            Beyond::RestOfLine => Place::AfterValue,
            Beyond::Apart => Place::BelowValue,
            Beyond::Prose | Beyond::Data => Place::Prose,
        };
        Ok(Some(fork))
    }

    fn settle_answer(&mut self, ending: Ending, content_end: usize, end: usize) {
        self.answer.get_or_insert(StringEnd { ending, content_end, end, has_inner_quotes: self.text.has_inner_quotes });
    }
}
