//! The call ids of a task: `call_` and a counter of nine digits.

use std::collections::BTreeSet;

use super::State;
use crate::reply::{Reading, assign_ids};

const PREFIX: &str = "call_";
const DIGITS: usize = 9;

impl State {
    /// Advances the counter past an id that is already in use.
    pub fn reserve_id(&mut self, id: &str) {
        self.last_id = self.last_id.max(number_in(id).unwrap_or(0));
    }

    pub(super) fn name_calls(&mut self, reading: &mut Reading) {
        // A model that writes its calls as text copies ids from the history, so drop any that was already issued.
        for call in reading.calls.iter_mut().filter(|call| call.is_rescued) {
            call.id.take_if(|id| number_in(id).is_some_and(|number| number <= self.last_id));
        }
        reading.calls.iter().flat_map(|call| &call.id).for_each(|id| self.reserve_id(id));
        assign_ids(reading.calls.iter_mut().map(|call| &mut call.id), BTreeSet::new(), |_| {
            self.last_id = self.last_id.wrapping_add(1);
            format!("{PREFIX}{:0DIGITS$}", self.last_id)
        });
    }
}

fn number_in(id: &str) -> Option<u32> {
    id.strip_prefix(PREFIX).filter(|digits| digits.len() == DIGITS)?.parse().ok()
}
