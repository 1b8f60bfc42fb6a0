//! Following every plausible reading of a string, side by side, until one is clearly the lightest.
//!
//! At each quote a reading forks: in one the string ends, and in the other the quote is text. Both go on through the
//! strings that follow, and through the prose after the value, so that all readings are weighed on the same text.

use super::evidence::{CLEAR_LEAD, Habits};
use super::reading::{Context, Place, Reading};
use super::{Ending, StringEnd};
use crate::json::nesting::Frame;
use crate::json::source::{Peek, Quote, Source};

/// A reading that weighs this much more than the best is given up.
const HOPELESS: u32 = 11;
/// The same, while the best has no fault but common slips. It is lower, so that a stream is not kept waiting.
const HOPELESS_BESIDE_VALID: u32 = 6;
const MAX_READINGS: usize = 6;

pub struct Search {
    /// The lightest comes first.
    readings: Vec<Reading>,
    /// A reading that was given up at the horizon had not been beaten.
    has_unbeaten_rival: bool,
}

impl Search {
    pub fn new(quote: Quote, content_start: usize, depth: usize) -> Self {
        Self { readings: vec![Reading::new(quote, content_start, depth)], has_unbeaten_rival: false }
    }

    /// How far the string goes in the best reading so far.
    pub fn reach(&self) -> usize {
        self.readings[0].answer.map_or(self.readings[0].at, |answer| answer.content_end)
    }

    pub fn run(&mut self, source: &Source, frames: &[Frame], habits: Habits) -> Peek<StringEnd> {
        let context = Context { source, frames, habits };
        loop {
            let going = self.readings.iter().enumerate().filter(|(_, reading)| !reading.is_at_end);
            let hindmost = going.min_by_key(|(_, reading)| reading.at).map(|(index, _)| index);
            let Some(index) = hindmost.filter(|&index| !self.is_decided(self.readings[index].at)) else {
                return Ok(self.verdict());
            };
            let at = self.readings[index].at;
            if self.readings[index].skip_to_mark(source)? {
                continue;
            }
            // A step that starves must leave no trace, so it is taken on a copy.
            let (mut reading, mut forks) = (self.readings[index].clone(), Vec::new());
            reading.take_mark(context, &mut forks)?;
            self.readings.remove(index);
            forks.into_iter().chain([reading]).for_each(|reading| self.add(reading));
            self.prune(at);
        }
    }

    /// `at` is how far all readings have come.
    fn prune(&mut self, at: usize) {
        let best = self.readings.remove(0);
        let limit = best.weight + if best.weight == 0 { HOPELESS_BESIDE_VALID } else { HOPELESS };
        self.readings.retain(|rival| {
            let has_lapsed = rival.answer != best.answer && rival.is_past_horizon(at);
            self.has_unbeaten_rival |= has_lapsed && !best.beats(rival);
            !has_lapsed && (rival.weight < limit || rival.is_sound)
        });
        self.readings.insert(0, best);
        self.readings.truncate(MAX_READINGS);
    }

    /// `at` is how far all readings have come.
    fn is_decided(&self, at: usize) -> bool {
        let best = &self.readings[0];
        let is_plain_data = best.is_at_end && best.weight == 0;
        // Prose has quotes of its own, and must not overturn a value that has ended well.
        let has_ended_well = best.place == Place::BelowValue && best.at <= at && self.is_clear();
        let is_agreed = self.readings.iter().all(|reading| reading.answer == best.answer);
        best.answer.is_some() && (best.is_past_horizon(at) || is_plain_data || has_ended_well || is_agreed)
    }

    /// Whether the best reading has beaten every one with another answer.
    fn is_clear(&self) -> bool {
        let best = &self.readings[0];
        let mut rivals = self.readings.iter().filter(|reading| reading.answer != best.answer);
        best.is_sound || (best.lead >= CLEAR_LEAD && !self.has_unbeaten_rival && rivals.all(|rival| best.beats(rival)))
    }

    fn verdict(&self) -> StringEnd {
        let answer = self.readings[0].answer.expect("a reading that has reached the end has an answer");
        if self.is_clear() { answer } else { StringEnd { ending: Ending::Unclear, ..answer } }
    }

    /// Of two readings that will go on alike, only the lighter is kept.
    fn add(&mut self, mut reading: Reading) {
        if let Some(index) = self.readings.iter().position(|other| other.goes_on_as(&reading)) {
            let mut other = self.readings.remove(index);
            if other.weight <= reading.weight {
                std::mem::swap(&mut other, &mut reading);
            }
            let own_lead = if other.answer == reading.answer { other.lead } else { 0 };
            reading.lead = reading.lead.min(own_lead.saturating_add(other.weight - reading.weight));
        }
        let place = self.readings.partition_point(|other| other.weight <= reading.weight);
        self.readings.insert(place, reading);
    }
}
