//! A beam search for a string's end. It follows every plausible hypothesis until one clearly has the lowest weight.
//!
//! At each quote a hypothesis forks: in one the string ends, and in the other the quote is text. Both go on through the
//! strings that follow, and through the prose after the value, so that all hypotheses are weighed on the same text.

use super::evidence::{CLEAR_LEAD, Habits};
use super::hypothesis::{Context, Hypothesis, Place};
use super::{Ending, StringEnd};
use crate::json::nesting::Frame;
use crate::json::source::{Peek, Quote, Source};

/// A hypothesis that weighs this much more than the best is given up.
const HOPELESS: u32 = 11;
/// Replaces `HOPELESS` while the best hypothesis has no weight. It is lower, so that a stream is not kept waiting.
const HOPELESS_BESIDE_VALID: u32 = 6;
const MAX_HYPOTHESES: usize = 6;

pub struct Search {
    /// Sorted by weight, so the best comes first.
    hypotheses: Vec<Hypothesis>,
    /// Set if a hypothesis was dropped at the horizon without having been beaten.
    has_unbeaten_rival: bool,
}

impl Search {
    pub fn new(quote: Quote, content_start: usize, depth: usize) -> Self {
        Self { hypotheses: vec![Hypothesis::new(quote, content_start, depth)], has_unbeaten_rival: false }
    }

    /// How far the string goes in the best hypothesis so far.
    pub fn reach(&self) -> usize {
        self.hypotheses[0].answer.map_or(self.hypotheses[0].at, |answer| answer.content_end)
    }

    /// The earliest offset at which any hypothesis could end the string.
    pub fn least_reach(&self) -> usize {
        self.hypotheses.iter().map(|it| it.answer.map_or(it.at, |answer| answer.content_end)).min().unwrap_or_default()
    }

    pub fn run(&mut self, source: &Source, frames: &[Frame], habits: Habits) -> Peek<StringEnd> {
        let context = Context { source, frames, habits };
        loop {
            let going = self.hypotheses.iter().enumerate().filter(|(_, it)| !it.is_at_end);
            let hindmost = going.min_by_key(|(_, hypothesis)| hypothesis.at).map(|(index, _)| index);
            let Some(index) = hindmost.filter(|&index| !self.is_decided(self.hypotheses[index].at)) else {
                return Ok(self.verdict());
            };
            let at = self.hypotheses[index].at;
            if self.hypotheses[index].skip_to_mark(source) {
                continue;
            }
            // A step that starves must leave no trace, so it is taken on a copy.
            let (mut hypothesis, mut forks) = (self.hypotheses[index].clone(), Vec::new());
            hypothesis.take_mark(context, &mut forks)?;
            self.hypotheses.remove(index);
            forks.into_iter().chain([hypothesis]).for_each(|hypothesis| self.add(hypothesis));
            self.prune(at);
        }
    }

    /// Drops the hypotheses that are hopeless or past their horizon. All of them have read up to `at`.
    fn prune(&mut self, at: usize) {
        let best = self.hypotheses.remove(0);
        let limit = best.weight + if best.weight == 0 { HOPELESS_BESIDE_VALID } else { HOPELESS };
        self.hypotheses.retain(|rival| {
            let has_lapsed = rival.answer != best.answer && rival.is_past_horizon(at);
            self.has_unbeaten_rival |= has_lapsed && !best.beats(rival);
            !has_lapsed && (rival.weight < limit || rival.is_sound)
        });
        self.hypotheses.insert(0, best);
        self.hypotheses.truncate(MAX_HYPOTHESES);
    }

    /// Whether the search can stop, given that all hypotheses have read up to `at`.
    fn is_decided(&self, at: usize) -> bool {
        let best = &self.hypotheses[0];
        let is_plain_data = best.is_at_end && best.weight == 0;
        // Prose has quotes of its own, and must not overturn a value that has ended well.
        let has_ended_well = best.place == Place::BelowValue && best.at <= at && self.is_clear();
        let is_agreed = self.hypotheses.iter().all(|other| other.answer == best.answer);
        best.answer.is_some() && (best.is_past_horizon(at) || is_plain_data || has_ended_well || is_agreed)
    }

    /// Whether the best hypothesis has beaten every one with another answer.
    fn is_clear(&self) -> bool {
        let best = &self.hypotheses[0];
        let mut rivals = self.hypotheses.iter().filter(|other| other.answer != best.answer);
        best.is_sound || (best.lead >= CLEAR_LEAD && !self.has_unbeaten_rival && rivals.all(|rival| best.beats(rival)))
    }

    fn verdict(&self) -> StringEnd {
        let answer = self.hypotheses[0].answer.expect("a hypothesis that has reached the end has an answer");
        if self.is_clear() { answer } else { StringEnd { ending: Ending::Unclear, ..answer } }
    }

    /// Inserts a hypothesis in order. Of two that will read the rest of the text identically, only the lighter is kept.
    fn add(&mut self, mut hypothesis: Hypothesis) {
        if let Some(index) = self.hypotheses.iter().position(|other| other.goes_on_as(&hypothesis)) {
            let mut other = self.hypotheses.remove(index);
            if other.weight <= hypothesis.weight {
                std::mem::swap(&mut other, &mut hypothesis);
            }
            let own_lead = if other.answer == hypothesis.answer { other.lead } else { 0 };
            hypothesis.lead = hypothesis.lead.min(own_lead.saturating_add(other.weight - hypothesis.weight));
        }
        let place = self.hypotheses.partition_point(|other| other.weight <= hypothesis.weight);
        self.hypotheses.insert(place, hypothesis);
    }
}
