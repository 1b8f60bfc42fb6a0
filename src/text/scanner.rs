//! Tracks whether a position in the text is inside a fence or a block of reasoning. The caller moves through the text,
//! skips the values and calls that it reads, and asks the scanner about each byte between them that may start a mark.

use super::fence::fence_at;
use super::lines::{ends_line, starts_line};
use super::mention::is_between_words;
use super::reasoning::{marker_at, marker_starts};
use crate::json::{Peek, Source, is_space};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    OpensFence,
    ClosesFence,
    /// A fence's marks in a place where they neither open nor close a fence.
    Decoration,
    OpensReasoning,
    /// If no block was open, its opener was in the prompt, and everything before this mark is reasoning.
    ClosesReasoning,
}

pub const fn may_start_mark(byte: u8) -> bool {
    matches!(byte, b'`' | b'~' | b'<' | b'[' | b'H' | 0xe2)
}

/// The open fence and block of reasoning. The scanner does not borrow the text, and changes no state while waiting for
/// more, so chunking cannot change a result.
#[derive(Clone, Copy, Default)]
pub struct Scanner {
    fence: Option<OpenFence>,
    /// The closer that the open block of reasoning waits for, and any fence that was open around that block.
    reasoning: Option<(&'static str, Option<OpenFence>)>,
}

#[derive(Clone, Copy)]
struct OpenFence {
    mark: u8,
    content_start: usize,
    is_code: bool,
    /// The fence's content starts on a line of its own.
    is_block: bool,
    /// A `<think>` in this fence was only quoted, so a `</think>` in it is too.
    has_opener: bool,
}

impl Scanner {
    pub fn in_reasoning(closer: &'static str) -> Self {
        Self { fence: None, reasoning: Some((closer, None)) }
    }

    pub fn is_in_fence(&self) -> bool {
        self.fence.is_some()
    }

    pub fn is_in_code(&self) -> bool {
        self.fence.is_some_and(|fence| fence.is_code)
    }

    /// Whether `at` is in a fence of code, with some of that code before it.
    pub fn is_amid_code(&self, text: &str, at: usize) -> bool {
        self.fence.is_some_and(|it| it.is_code && text[..at].trim_end_matches(is_space).len() > it.content_start)
    }

    /// Closes the open fence, for a caller that has consumed its closing marks itself.
    pub fn leave_fence(&mut self) {
        self.fence = None;
    }

    /// Consumes the mark at `at`, if there is one, and returns it with its end.
    pub fn take(&mut self, source: Source, at: usize) -> Peek<Option<(Mark, usize)>> {
        match source.byte(at)? {
            Some(b'`' | b'~') => self.take_fence(source, at),
            Some(byte) if may_start_mark(byte) => self.take_marker(source, at),
            _ => Ok(None),
        }
    }

    /// Moves `at` past the open block of reasoning, and gives the end of its text. A block that is never closed runs to
    /// the end. If the text is unfinished, `at` keeps the progress for the next call.
    pub fn pass_reasoning(&mut self, source: Source, at: &mut usize) -> Peek<usize> {
        for start in marker_starts(source, *at) {
            *at = start;
            if let Some((_, end)) = self.take_marker(source, start)? {
                *at = end;
                return Ok(start);
            }
        }
        *at = source.text.len();
        source.at_end(*at)
    }

    fn take_fence(&mut self, source: Source, at: usize) -> Peek<Option<(Mark, usize)>> {
        let Some(found) = fence_at(source, at)? else { return Ok(None) };
        let (mark, is_tagged, is_code) = (source.bytes()[at], !found.tag.is_empty(), !found.holds_data());
        let (is_first, is_block) = (starts_line(source.text, at), ends_line(source.window(at), found.end)?);
        let is_decoration = match self.fence {
            None => !is_first && (mark == b'~' || is_between_words(source, at..found.end)?),
            Some(open) if open.mark != mark => open.is_code || !is_tagged,
            Some(open) => open.is_code && open.is_block && !is_first && !is_block,
        };
        if is_decoration {
            return Ok(Some((Mark::Decoration, found.end)));
        }
        // A language tag here means a new fence, with the last left open. But the word could also be prose after a
        // closer.
        let opens = self.fence.is_none_or(|open| is_tagged && (is_block || !is_code || open.mark != mark));
        self.fence =
            opens.then_some(OpenFence { mark, content_start: found.end, is_code, is_block, has_opener: false });
        Ok(Some((if opens { Mark::OpensFence } else { Mark::ClosesFence }, found.end)))
    }

    /// A marker inside a fence is only quoted, unless its place on the line shows that it is meant. A fence that was
    /// opened in reasoning and never closed does not hide the end of that reasoning.
    ///
    /// ````example
    /// {"n": 1}
    /// ```python
    /// answer = reply.split("</think>")[-1]
    /// ```
    /// => {"n": 1}
    /// Perhaps {"n": 1}, by
    /// ```python
    /// n = 1
    /// </think>
    /// I cannot tell.
    /// => refused
    /// ````
    fn take_marker(&mut self, source: Source, at: usize) -> Peek<Option<(Mark, usize)>> {
        let Some(marker) = marker_at(source, at, self.reasoning.map(|(closer, _)| closer))? else { return Ok(None) };
        let is_first = starts_line(source.text, at);
        match (marker.awaits, self.reasoning, &mut self.fence) {
            (Some(_), Some(_), _) => return Ok(None),
            (Some(_), None, Some(fence)) if fence.is_code || !is_first => {
                // The fence displays markup, so treat the rest of it as code and not as an answer.
                (fence.has_opener, fence.is_code) = (true, true);
                return Ok(None);
            }
            (Some(closer), None, _) => self.reasoning = Some((closer, self.fence.take())),
            (None, None, Some(fence))
                if fence.has_opener || (!is_first && (fence.is_code || !ends_line(source.window(at), marker.end)?)) =>
            {
                return Ok(None);
            }
            (None, ..) => self.fence = self.reasoning.take().and_then(|(_, outer)| outer),
        }
        Ok(Some((if marker.awaits.is_some() { Mark::OpensReasoning } else { Mark::ClosesReasoning }, marker.end)))
    }
}

/// The reasoning in a block that opens the text, if one does, and the text after it.
pub fn split_reasoning(text: &str) -> (&str, &str) {
    let (source, mut scanner) = (Source { text: text.trim_start(), complete: true }, Scanner::default());
    let Ok(Some((Mark::OpensReasoning, start))) = scanner.take(source, 0) else { return ("", text) };
    let mut rest = start;
    let end = scanner.pass_reasoning(source, &mut rest).unwrap_or(rest);
    (source.text[start..end].trim(), source.text[rest..].trim_start())
}
