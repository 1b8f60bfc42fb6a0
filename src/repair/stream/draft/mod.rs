//! The start of a reply's repaired JSON while the model is still writing, for a reader who can only be sent more text.
//!
//! A view may take back what it has shown, and a draft cannot. So it has only what a whole repair is nearly sure to
//! keep, and it stops at the first doubt. It never closes the value: only the whole repair can complete it.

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

/// A longer line before a value is more than an introduction.
const MAX_LEAD_BYTES: usize = 200;

/// What a tool call that is written as JSON looks like.
pub struct CallSigns {
    pub tool_names: Vec<String>,
    pub is_envelope_key: fn(&str) -> bool,
}

/// The next part of a draft.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'t> {
    /// The reply's own next text. So far, it has needed no repair.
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
    /// `calls` is given if the reply may be a tool call in place of an answer.
    pub fn new(schema: Arc<Schema>, options: Options, calls: Option<CallSigns>) -> Self {
        let (search, layout) = Default::default();
        Self { schema, options, calls, search, layout, read: 0, sent: String::new(), is_over: false }
    }

    /// `text` is all that has arrived.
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

    /// A value that is surely not the answer is given up, so that a later one can be drafted.
    fn may_begin(&mut self, text: &str) -> bool {
        let (region, writer) = (self.search.region, &mut self.search.follower);
        // A bracket that opens the reply commits to nothing, so it need not wait for data.
        let is_opener = self.calls.is_none() && writer.opens_reply(text, Task::new(&self.schema, &self.options));
        let may_be_call = self.calls.as_ref().is_some_and(|calls| writer.keys().all(calls.is_envelope_key));
        if !is_opener && (!writer.has_data || may_be_call) {
            return false;
        }
        if !is_introduced(text, region, writer.start) {
            writer.clear();
            return false;
        }
        // Markup that llmend cannot read yet may make the value the arguments of a tool that the text has named.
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
