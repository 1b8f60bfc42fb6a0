//! A *draft* is the start of a reply's repaired JSON, sent while the model is still writing. It can only be appended
//! to.
//!
//! Unlike a view, a draft cannot take anything back. So it holds only what a whole repair is almost sure to keep, and
//! stops at the first doubt. It never closes the value: only the whole repair can complete it.

mod completion;
mod frame;
mod layout;
mod writer;

use std::sync::Arc;

use super::follower::Follower;
use super::search::Search;
use crate::json::parse_strict;
use crate::repair::Options;
use crate::repair::task::Task;
use crate::schema::Schema;
use crate::text::remarks;
use layout::Layout;
use writer::Writer;

/// A first line longer than this is too long to be just an introduction to the value.
const MAX_LEAD_BYTES: usize = 200;

/// The signs that a JSON value may be a tool call rather than an answer.
pub struct CallSigns {
    pub tool_names: Vec<String>,
    pub is_envelope_key: fn(&str) -> bool,
}

/// The next part of a draft.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'t> {
    /// The next part of the reply, unchanged. It has needed no repair so far.
    AsWritten(&'t str),
    Repaired(String),
}

pub struct Draft {
    schema: Arc<Schema>,
    options: Options,
    calls: Option<CallSigns>,
    search: Search<Writer>,
    layout: Layout,
    /// How much of the text has been read.
    read: usize,
    sent: String,
    /// Nothing more is sent before the reply has ended.
    is_over: bool,
}

impl Draft {
    /// Pass `calls` if the reply may be a tool call instead of an answer.
    pub fn new(schema: Arc<Schema>, options: Options, calls: Option<CallSigns>) -> Self {
        let (search, layout) = Default::default();
        Self { schema, options, calls, search, layout, read: 0, sent: String::new(), is_over: false }
    }

    /// Returns the next piece to send, if any. `text` is all that has arrived so far.
    pub fn advance<'t>(&mut self, text: &'t str) -> Option<Piece<'t>> {
        let fresh = std::mem::replace(&mut self.read, text.len());
        let has_begun = !self.sent.is_empty();
        self.is_over |= text.len() > self.options.max_input_bytes || (has_begun && self.search.follower.is_stopped);
        if self.is_over {
            return None;
        }
        self.search.read_on(text, fresh, Task::new(&self.schema, &self.options).leniently());
        if !has_begun && !self.may_begin(text) {
            return None;
        }
        let json = Some(self.search.follower.take_json()).filter(|json| !json.is_empty())?;
        let as_written = self.layout.follow(text, json);
        self.sent.push_str(as_written.unwrap_or(json));
        Some(as_written.map_or_else(|| Piece::Repaired(json.to_owned()), Piece::AsWritten))
    }

    /// The text that turns what has been sent into `whole`, or into JSON with the same value. `None` if there is none.
    pub fn rest(&self, whole: &str) -> Option<String> {
        if let Some(rest) = whole.strip_prefix(&self.sent) {
            return Some(rest.to_owned());
        }
        let closers = self.search.follower.closers();
        let closed = [&*self.sent, &closers].concat();
        completion::rest(parse_strict(&closed).ok()?.root(), closers.len(), parse_strict(whole).ok()?.root())
    }

    /// Whether sending can begin. A value that is surely not the answer is discarded, so that a later one can be
    /// drafted.
    fn may_begin(&mut self, text: &str) -> bool {
        let (region, writer) = (self.search.region, &mut self.search.follower);
        // Any repair will start with the bracket that opens the reply, so it can be sent before any data arrives.
        let is_opener = self.calls.is_none() && writer.opens_reply(text, Task::new(&self.schema, &self.options));
        let may_be_call = self.calls.as_ref().is_some_and(|calls| writer.keys().all(calls.is_envelope_key));
        if !is_opener && (!writer.has_data || may_be_call) {
            return false;
        }
        if !is_introduced(text, region, writer.start) {
            writer.clear();
            return false;
        }
        // If the text names a tool, the value may be that tool's arguments, inside markup that is not yet complete.
        self.is_over = self.calls.iter().flat_map(|calls| &calls.tool_names).any(|name| text[region..].contains(name));
        !self.is_over
    }
}

/// Whether the prose from `region` on offers the value at `start` as the answer. A value within a sentence, or
/// within a later line, is usually a step of the model's thinking.
fn is_introduced(text: &str, region: usize, start: usize) -> bool {
    let lead = text[region.min(start)..start].trim_end_matches([' ', '\t']);
    let is_first_line = lead.len() <= MAX_LEAD_BYTES && !lead.contains('\n') && !lead.ends_with(char::is_alphanumeric);
    let is_featured = is_first_line || ["\n", "```", "```json"].iter().any(|end| lead.ends_with(end));
    is_featured && remarks::on_value(text, start..start, false).is_none()
}
