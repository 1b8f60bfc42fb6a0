//! The lead: the prose of a reply before its first call. It only ever grows, so a stream can pass it on at once.

use std::ops::Range;

use crate::json::is_space;

#[derive(Default)]
pub struct Lead {
    /// The prose so far, without trailing blanks or any reasoning before it.
    pub span: Option<Range<usize>>,
    /// Where the lead was ended by a call, or by reasoning that may hold one.
    pub end: Option<usize>,
    /// How far the text has been looked at.
    seen: usize,
}

impl Lead {
    /// Whether the text that comes next can still be part of the lead.
    pub fn is_open(&self, is_in_reasoning: bool) -> bool {
        self.end.is_none() && (self.span.is_some() || !is_in_reasoning)
    }

    pub fn add(&mut self, text: &str, prose: Range<usize>) {
        let from = prose.start.max(self.seen);
        let Some(fresh) = text.get(from..prose.end) else { return };
        self.seen = prose.end;
        let words = fresh.trim_start_matches(is_space);
        if !words.is_empty() {
            // Leading blanks are kept at the start of the reply, but dropped after markup.
            let start = if prose.start == 0 { 0 } else { prose.end - words.len() };
            let end = from + fresh.trim_end_matches(is_space).len();
            self.span = Some(self.span.as_ref().map_or(start, |span| span.start)..end);
        }
    }
}
