//! One value in a stream's text, while it is being read.

use super::follower::Follower;
use crate::json::{Event, OpenString, Parser, Progress};
use crate::repair::task::Task;

/// An unfinished bare word is reparsed with each chunk up to this length, and then only each time it grows by a
/// quarter.
const EAGER_BYTES: usize = 2048;

/// Whether a value may replace the one that is shown.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Claim {
    #[default]
    Granted,
    /// The value may replace it once it looks like data: it has a key, a quoted string, another bracket or a second
    /// number.
    NeedsSubstance,
    Denied,
}

#[derive(Default)]
pub struct OpenValue {
    pub start: usize,
    pub claim: Claim,
    pub has_substance: bool,
    parser: Parser,
    events: usize,
    /// The string that is being written, and whether it is shown.
    string: Option<(OpenString, bool)>,
    retry_at: usize,
    pub balance: Balance,
}

impl OpenValue {
    pub fn new(start: usize, claim: Claim, task: Task) -> Self {
        let balance = Balance { at: start, ..Balance::default() };
        let parser = Parser::new(start).reading_figures(task.lenient.numbers);
        Self { start, claim, parser, balance, ..Self::default() }
    }

    /// The offset at which the search continues once this value has ended.
    pub fn end(&self, text: &str) -> usize {
        self.parser.waiting_at().max(self.start + text[self.start..].chars().next().map_or(0, char::len_utf8))
    }

    pub fn read_on(&mut self, text: &str, fresh: usize, follower: &mut impl Follower, task: Task) -> Progress {
        let progress = self.read(text, fresh, follower, task);
        if self.claim != Claim::NeedsSubstance || !self.has_substance {
            return progress;
        }
        // The follower has been told nothing so far. Reading it all again takes less memory than keeping the events.
        *self = Self { has_substance: true, ..Self::new(self.start, Claim::Granted, task) };
        follower.restart(self.start);
        self.read(text, fresh, follower, task)
    }

    fn read(&mut self, text: &str, fresh: usize, follower: &mut impl Follower, task: Task) -> Progress {
        self.balance.count(text);
        let is_in_string = self.string.as_mut().is_some_and(|(string, _)| !string.read_on(text, &self.parser));
        let is_in_long_word =
            text.len() < self.retry_at && !text[fresh..].contains(['{', '}', '[', ']', ',', '"', ' ', '\n']);
        if !is_in_string && !is_in_long_word {
            let progress = self.parser.advance_with(text, |event| {
                self.has_substance = self.has_substance || is_telling(&event, self.events);
                (self.events, self.string) = (self.events + 1, None);
                if self.claim == Claim::Granted {
                    follower.take(event, task);
                }
            });
            if progress != Progress::NeedsMore {
                return progress;
            }
            let waited = text.len() - self.parser.waiting_at();
            self.retry_at = if waited > EAGER_BYTES { text.len() + waited / 4 } else { 0 };
            self.find_open_value(text, follower, task);
        }
        if let Some((string, is_shown)) = &mut self.string {
            string.read_on(text, &self.parser);
            if *is_shown {
                follower.extend_string(string, text, &self.parser, task);
            }
        }
        Progress::NeedsMore
    }

    /// Whether the host can add text to the open string itself.
    pub fn is_in_plain_text(&self, text: &str) -> bool {
        self.string.as_ref().is_some_and(|(string, is_shown)| *is_shown && string.is_plain(text))
    }

    /// Skips the text up to `end`, which the host has added to the open string itself.
    pub fn pass_over(&mut self, end: usize) {
        self.string.iter_mut().for_each(|(string, _)| string.pass_over(end));
    }

    fn find_open_value(&mut self, text: &str, follower: &mut impl Follower, task: Task) {
        if self.string.as_ref().is_some_and(|(string, _)| string.is_still_open(&self.parser)) {
            return;
        }
        let string = self.parser.open_string(text);
        let is_value = string.is_some() && self.parser.awaits_value();
        self.has_substance |= is_value;
        let is_granted = self.claim == Claim::Granted;
        self.string = string.map(|string| (string, is_granted && is_value && follower.show_string(task)));
        if let Some(json) = self.parser.open_scalar(text).filter(|_| is_granted) {
            follower.show_scalar(&json, task);
        }
    }
}

/// Whether `event` shows that the value is data. `earlier` is the number of events before it.
fn is_telling(event: &Event, earlier: usize) -> bool {
    match event {
        Event::Key(_) | Event::Scalar { is_quoted: true, .. } => true,
        Event::Open(_) => earlier > 0,
        // An unquoted scalar whose JSON is a string was a bare word, which may be prose.
        Event::Scalar { json, .. } => earlier > 1 && !json.starts_with('"'),
        _ => false,
    }
}

/// Counts brackets to find where the value would end if it were valid JSON. The parser cannot confirm the end until it
/// has seen the text that follows.
#[derive(Default)]
pub struct Balance {
    at: usize,
    depth: usize,
    is_in_string: bool,
    pub end: Option<usize>,
}

impl Balance {
    fn count(&mut self, text: &str) {
        while let Some(&byte) = text.as_bytes().get(self.at).filter(|_| self.end.is_none()) {
            self.at += 1;
            match (byte, self.is_in_string) {
                (b'\\', true) => self.at += 1,
                (b'"', _) => self.is_in_string = !self.is_in_string,
                (b'{' | b'[', false) => self.depth += 1,
                (b'}' | b']', false) => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            let may_end = matches!(byte, b'"' | b'}' | b']') && !self.is_in_string && self.depth == 0;
            self.end = may_end.then_some(self.at);
        }
    }
}
