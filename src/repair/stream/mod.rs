//! A value while the model is still writing it, at a cost that is linear in the text.
//!
//! What it shows is provisional, and decides nothing: it follows one value at a time, on the parser and the scalar
//! rules of a whole repair. Where a value ends, it asks the host for that repair, which may choose otherwise.

mod changes;
mod draft;
mod expected;
mod follower;
mod open_value;
mod search;
mod view;

use std::sync::Arc;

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

    /// Returns the changes. `shown` came before `chunk`, and is plain text that the host has appended itself.
    pub fn push(&mut self, shown: &str, chunk: &str) -> Option<String> {
        let fresh = self.text.len() + shown.len();
        self.text.extend([shown, chunk]);
        if let Some(value) = self.search.open_value().filter(|_| !shown.is_empty()) {
            value.pass_over(fresh);
        }
        self.search.read_on(&self.text, fresh, Task::new(&self.schema, &self.options).leniently());
        self.conclude()
    }

    fn conclude(&mut self) -> Option<String> {
        let text = &self.text;
        let has_ended = std::mem::take(&mut self.search.has_ended);
        let is_in_plain_text = self.search.open_value().is_some_and(|value| value.is_in_plain_text(text));
        let changes = &mut self.search.follower.changes;
        // Until new text follows the repaired part, a change is only the parser catching up with the repair.
        let has_gone_on =
            |end: &mut usize| !changes.is_empty() && !text[*end..].trim_start_matches(is_space).is_empty();
        if self.settled.take_if(has_gone_on).is_some() {
            changes.signal("unsettle");
        }
        // Such changes would overwrite the repaired value, so ask for the repair again.
        let wants_repair = has_ended || (self.settled.is_some() && !changes.is_empty());
        if wants_repair && self.repaired_bytes <= REPAIR_BUDGET * text.len() {
            (self.repaired_bytes, self.settled) = (self.repaired_bytes + text.len(), Some(text.len()));
            changes.signal("settle");
        } else if self.settled.is_none() && is_in_plain_text {
            changes.signal("plain");
        }
        changes.take()
    }
}
