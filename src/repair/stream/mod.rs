//! A value while the model is still writing it, at a cost that is linear in the text.
//!
//! What it shows is provisional, and decides nothing: it follows one value at a time, on the parser and the scalar
//! rules of a whole repair. Where a value ends, it asks the host for that repair, which may choose otherwise.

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

/// Whole repairs may read this many times the text, in all.
const REPAIR_BUDGET: usize = 6;

pub struct Stream {
    pub(crate) schema: Arc<Schema>,
    pub(crate) options: Options,
    pub(crate) text: String,
    search: Search<View>,
    /// The length of the text at the host's last whole repair, for as long as the host shows that repair.
    settled: Option<usize>,
    repaired_bytes: usize,
}

impl Stream {
    pub fn new(schema: Arc<Schema>, options: Options) -> Self {
        Self { schema, options, text: String::new(), search: Search::default(), settled: None, repaired_bytes: 0 }
    }

    /// Takes plain text that the host has appended itself, as [`Action::AllowPlain`] lets it.
    pub fn pass_over(&mut self, shown: &str) {
        self.text.push_str(shown);
        self.search.open_value().into_iter().for_each(|value| value.pass_over(self.text.len()));
    }

    /// A host may pass a long chunk in parts, so that there are few changes at a time. Only the last `ends_chunk`.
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
