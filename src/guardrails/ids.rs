//! Call ids. Those made here are `call_` and a counter of nine digits.

use std::collections::BTreeSet;

use super::{State, Turn};

const PREFIX: &str = "call_";
const DIGITS: usize = 9;

impl State {
    /// Makes the counter pass an id that is in use.
    pub fn reserve_id(&mut self, id: &str) {
        self.last_id = self.last_id.max(number_in(id).unwrap_or(0));
    }

    /// Gives an id to each call that has none, or whose id is taken.
    pub(super) fn assign_ids(&mut self, turn: &mut Turn) {
        let mut taken = BTreeSet::new();
        for call in &mut turn.calls {
            // A model that writes its calls as text copies ids from the history.
            let is_copied = |id: &str| turn.is_rescued && number_in(id).is_some_and(|number| number <= self.last_id);
            call.id.take_if(|id| id.is_empty() || is_copied(id) || !taken.insert(id.clone()));
        }
        taken.iter().for_each(|id| self.reserve_id(id));
        for call in turn.calls.iter_mut().filter(|call| call.id.is_none()) {
            self.last_id = self.last_id.wrapping_add(1);
            call.id = Some(format!("{PREFIX}{:0DIGITS$}", self.last_id));
        }
    }
}

fn number_in(id: &str) -> Option<u32> {
    id.strip_prefix(PREFIX).filter(|digits| digits.len() == DIGITS)?.parse().ok()
}
