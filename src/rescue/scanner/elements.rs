//! Tracks the XML-like elements that are open in the prose. A call inside `<example>`, `<document>` or any other
//! element that is not a call's wrapper is only that element's content, and is not run.
//!
//! An opener is only recorded, so that an answer in HTML can stream without waiting. Its closer is searched for only
//! when a call is found.

use std::ops::Range;

use crate::json::{Peek, is_space};
use crate::rescue::Finish;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::END_OF_TURN;
use crate::rescue::piece::RawCall;
use crate::rescue::roles::{Markup, Role};
use crate::text::tag::Style;
use crate::words::is_among;

/// Prose is full of tags that are never closed, such as `<path>`. Past this many, the inner ones are not noted.
const MAX_OPEN: usize = 32;
/// After this many searches that reach the end of the text, only `NEAR` bytes are searched, to keep the time linear.
const MAX_FAILED_SEARCHES: usize = 8;
const NEAR: usize = 512;

#[derive(Default)]
pub(super) struct Elements {
    /// Where each opener starts, from the outermost in.
    open: Vec<usize>,
    /// Where the last recorded tag ends, so that a tag is not recorded twice when a starved visit is repeated.
    seen: usize,
    failed_searches: usize,
    last_end: usize,
    /// Where the first call opener in the prose starts or, if there is none yet, the latest call closer.
    last_marker: Option<usize>,
}

impl Elements {
    pub(super) fn note(&mut self, cursor: Cursor, tag: &Markup) -> Peek<()> {
        if tag.start < self.seen {
            return Ok(());
        }
        if tag.is_closing {
            let text = cursor.text();
            let is_opener = |&start: &usize| {
                text[start..].trim_start_matches('<').starts_with(tag.name) || tag.style != Style::Angle
            };
            let mut candidates = self.open.iter().enumerate().rev().filter(|(_, start)| is_opener(start));
            if let Some((index, _)) =
                candidates.find(|(_, start)| tag_at(cursor, **start).is_some_and(|it| tag.closes(&it)))
            {
                self.open.truncate(index);
            }
        } else if encloses(cursor, tag)? {
            if self.open.len() == MAX_OPEN {
                self.open.remove(MAX_OPEN / 2);
            }
            self.open.push(tag.start);
        }
        self.seen = tag.end;
        Ok(())
    }

    /// Records a call's opener or closer that was found in the prose. If it is a closer that has no opener since
    /// `floor`, and is outside every element, returns the start of the text that it closes.
    pub(super) fn note_marker(&mut self, cursor: Cursor, tag: &Markup, floor: usize) -> Option<usize> {
        let previous = self.last_marker.filter(|&start| start >= floor).and_then(|start| tag_at(cursor, start));
        if tag.start < self.seen || previous.is_some_and(|marker| !marker.is_closing) {
            return None;
        }
        self.last_marker = Some(tag.start);
        let is_element = |&start: &usize| tag_at(cursor, start).is_some_and(|it| it.style == Style::Angle);
        (tag.is_closing && !self.open.iter().any(is_element)).then(|| previous.map_or(floor, |closer| closer.end))
    }

    /// Where the last element that held a call ends. The words in it and in its tags do not introduce the next call.
    pub(super) fn last_end(&self) -> usize {
        self.last_end
    }

    /// If `calls` are inside an element, returns the offset at which the scan should continue.
    pub(super) fn end_of_enclosing(&mut self, calls: &[RawCall], after: Cursor) -> Peek<Option<usize>> {
        let start = calls[0].span.start;
        // A call that cannot be read may have run past the element's closer, so search from its start.
        let from = if calls.iter().all(RawCall::is_complete) { after } else { after.moved_to(start) };
        let open = self.open.iter().filter_map(|&opener| tag_at(after, opener));
        let openers = Vec::from_iter(open.filter(|opener| opener.end <= start));
        let mut end = None;
        if !openers.is_empty() {
            let reach = if self.failed_searches < MAX_FAILED_SEARCHES { usize::MAX } else { NEAR };
            let closer = first_closer(&openers, from, reach)?;
            end = closer.as_ref().map(|closer| closer.start);
            if end.is_none() && openers.iter().any(|opener| is_cut_off(opener, start, after)) {
                end = Some(after.source.at_end(after.text().len())?);
            }
            self.last_end = closer.map_or(self.last_end, |closer| closer.end);
            self.failed_searches += usize::from(end.is_none());
        }
        // Either none of these elements is ever closed, so forget them, or the scan continues at a closer.
        self.open.retain(|&opener| end.is_some() && opener < start);
        Ok(end)
    }
}

fn tag_at(cursor: Cursor<'_>, start: usize) -> Option<Markup<'_>> {
    cursor.moved_to(start).tag().ok()?
}

fn encloses(cursor: Cursor, tag: &Markup) -> Peek<bool> {
    let is_list_of_tools = tag.role == Role::Section && !tag.is_sure && tag.style == Style::Angle;
    let is_transparent = tag.role == Role::Answer || (tag.is_wrapper() && !is_list_of_tools);
    // Harmony's <|start|> has no word, and <|end|> is not its closer.
    let is_element =
        !tag.is_empty && tag.words().next().is_some() && !is_among(tag.name, "br hr img input link meta s");
    // A generic type, such as Vec<T>, is not an element.
    let is_generic =
        tag.role == Role::Other && !tag.is_html() && cursor.text()[..tag.start].ends_with(char::is_alphanumeric);
    if !is_element || is_transparent || is_generic {
        return Ok(false);
    }
    // In "I will fix the <div> now.", the tag is only named. The next </div> may well be in a call's arguments.
    let may_be_named = tag.role != Role::Quotation && !cursor.starts_line();
    Ok(!(may_be_named && cursor.moved_to(tag.end).sees_any(&[" ", ".", ",", ":", ";", ")"])?))
}

pub(super) fn is_closed_nearby(opener: &Markup, from: Cursor) -> Peek<bool> {
    Ok(first_closer(&[*opener], from, NEAR)?.is_some())
}

/// Finds the first closer of any of `openers`. It skips those that belong to nested elements, and those inside a later
/// call: `"</p>"` in its arguments does not close a stray `<p>`.
fn first_closer(openers: &[Markup], from: Cursor, reach: usize) -> Peek<Option<Range<usize>>> {
    let mut depths = [0_usize; MAX_OPEN];
    // The later call that is open, and a closer in it, which counts if that call turns out not to be closed.
    let (mut open_call, mut closer_in_call) = (None, None);
    let rest = from.rest().as_bytes();
    for offset in memchr::memchr2_iter(b'<', b'[', &rest[..rest.len().min(reach)]) {
        let Some(tag) = from.moved_to(from.at + offset).tag()?.filter(|tag| !tag.is_empty) else { continue };
        match open_call {
            Some(opener) if tag.closes(&opener) => (open_call, closer_in_call) = (None, None),
            _ if tag.opens_call() && closer_in_call.is_some() => return Ok(closer_in_call),
            _ if tag.opens_call() => open_call = Some(tag),
            _ => {}
        }
        let Some(index) = openers.iter().position(|opener| opener.role == tag.role && tag.has_words_of(opener)) else {
            continue;
        };
        match (tag.is_closing, depths[index]) {
            // A whole reply may be between <|im_start|> and <|im_end|>, which does not make it a quotation.
            (true, 0) if END_OF_TURN.contains(&&from.text()[tag.start..tag.end]) => {}
            (true, 0) if open_call.is_some() && tag.role != Role::Quotation => {
                closer_in_call.get_or_insert(tag.start..tag.end);
            }
            (true, 0) => return Ok(Some(tag.start..tag.end)),
            (true, _) => depths[index] -= 1,
            (false, _) => depths[index] += 1,
        }
    }
    if rest.len() < reach { from.source.at_end(closer_in_call) } else { Ok(closer_in_call) }
}

/// Whether the text may have been cut off inside the element, with the call at `start` in it.
fn is_cut_off(opener: &Markup, start: usize, cursor: Cursor) -> bool {
    let holds_call = opener.style == Style::Angle && cursor.text()[opener.end..start].chars().all(is_space);
    let is_quotation = opener.role == Role::Quotation && opener.style == Style::Angle;
    let is_block = cursor.moved_to(opener.start).starts_line();
    match cursor.finish {
        Finish::Stopped => is_quotation && is_block && holds_call,
        Finish::Unknown => is_block && ((holds_call && !opener.is_html()) || is_quotation),
        Finish::Interrupted(_) => is_block && opener.style == Style::Angle,
    }
}
