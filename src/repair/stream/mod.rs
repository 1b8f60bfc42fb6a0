//! Shows a value while the model is still writing it, in time linear in the text.
//!
//! What is shown is provisional, and does not affect the result. The stream follows one value at a time, using the same
//! parser and scalar rules as a *whole repair* (an ordinary repair of all the text so far). When a value ends, the
//! stream asks the host for a whole repair, which may choose differently.

mod changes;
mod draft;
mod expected;
mod few;
mod follower;
mod open_value;
mod search;
mod view;

use std::sync::Arc;

pub use changes::{Action, Slot, ViewChange};
pub use draft::{CallSigns, Draft, Piece};

use super::Options;
use super::task::Task;
use crate::json::is_space;
use crate::schema::Schema;
use search::Search;
use view::View;

/// In total, the whole repairs that a stream asks for may read about this many times the length of the text.
const REPAIR_BUDGET: usize = 6;

pub struct Stream {
    pub(crate) schema: Arc<Schema>,
    pub(crate) options: Options,
    pub(crate) text: String,
    search: Search<View>,
    /// While the host is showing a whole repair, the length of the text that it was made from.
    settled: Option<usize>,
    repaired_bytes: usize,
}

impl Stream {
    pub fn new(schema: Arc<Schema>, options: Options) -> Self {
        Self { schema, options, text: String::new(), search: Search::default(), settled: None, repaired_bytes: 0 }
    }

    /// Records plain text that the host has already appended itself, after an [`Action::AllowPlain`].
    pub fn pass_over(&mut self, shown: &str) {
        self.text.push_str(shown);
        self.search.open_value().into_iter().for_each(|value| value.pass_over(self.text.len()));
    }

    /// Reads more text and returns the changes. A host may split a long chunk into parts to get fewer changes at a
    /// time, and then sets `ends_chunk` only for the last part.
    pub fn push(&mut self, part: &str, ends_chunk: bool) -> impl Iterator<Item = ViewChange<'_>> {
        let fresh = self.text.len();
        self.text.push_str(part);
        self.search.follower.changes.clear();
        self.search.read_on(&self.text, fresh, Task::new(&self.schema, &self.options).leniently());
        if ends_chunk {
            self.conclude();
        }
        self.search.follower.changes.iter()
    }

    fn conclude(&mut self) {
        let text = &self.text;
        let has_ended = std::mem::take(&mut self.search.has_ended);
        let is_in_plain_text = self.search.open_value().is_some_and(|value| value.is_in_plain_text(text));
        let changes = &mut self.search.follower.changes;
        let has_changed = std::mem::take(&mut changes.has_changed);
        // Until new text follows the repaired part, a change is only the parser catching up with the repair.
        let has_gone_on = |end: &mut usize| has_changed && !text[*end..].trim_start_matches(is_space).is_empty();
        if self.settled.take_if(has_gone_on).is_some() {
            changes.signal(Action::Unsettle);
        }
        // Such changes would overwrite the repaired value, so ask for the repair again.
        let wants_repair = has_ended || (self.settled.is_some() && has_changed);
        if wants_repair && self.repaired_bytes <= REPAIR_BUDGET * text.len() {
            (self.repaired_bytes, self.settled) = (self.repaired_bytes + text.len(), Some(text.len()));
            changes.signal(Action::Settle);
        } else if self.settled.is_none() && is_in_plain_text {
            changes.signal(Action::AllowPlain);
        }
    }
}
