//! Runs the parser one step at a time and reports events, so that a stream can show a value as it is written.

use std::borrow::Cow;

use super::{Expect, Parser, Progress};
use crate::json::backslashes::Unescaped;
use crate::json::escapes::{escaped, without_cut_escape};
use crate::json::nodes::Nodes;
use crate::json::settled_escape::settled_escape_len;
use crate::json::source::{Bracket, Quote, Source, Token};
use crate::json::{Kind, word};

/// A parser that reports events discards its finished nodes once it has this many.
const MAX_REMEMBERED: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event<'t> {
    Open(Kind),
    /// The empty list just opened has turned out to be an object, as in `["a": 1]`.
    Reopen,
    /// A key, as a JSON string with its quotes.
    Key(Cow<'t, str>),
    Scalar {
        json: Cow<'t, str>,
        is_quoted: bool,
        /// If a repair makes this a string, its text will differ from `json`: `+49` keeps its sign, and `"a" + "b"` is
        /// joined.
        has_other_text: bool,
    },
    Close,
}

/// A string whose end has not been decided. Its text so far is provisional.
pub struct OpenString {
    start: usize,
    quote: Quote,
    /// False for `"` or `""` at the end of the text, which may still become `"""`.
    is_quote_certain: bool,
    /// The string is known to extend at least to this offset.
    reach: usize,
    /// The text up to this offset has been returned to the caller.
    given: usize,
    /// Up to here, `take_settled` has found nothing that later text could change.
    checked: usize,
    is_at_line_start: bool,
    /// The quote at `reach` may close the string.
    is_at_closer: bool,
}

impl Parser {
    /// Parses more of the unfinished `text`, and calls `tell` with each event once it is certain. Finished nodes are
    /// discarded, so do not call `finish` afterwards.
    pub(crate) fn advance_with(&mut self, text: &str, mut tell: impl FnMut(Event)) -> Progress {
        loop {
            self.forget_finished();
            let (at, nodes, depth) = (self.at, self.nodes.len(), self.frames.len());
            let bracket = self.frames.last().map(|frame| frame.bracket);
            let progress = self.run(&Source { text, complete: false }, true);
            (self.frames.len()..depth).for_each(|_| tell(Event::Close));
            if self.nodes.len() > nodes {
                tell(match self.nodes.kind(nodes as u32) {
                    kind @ (Kind::Array | Kind::Object) => Event::Open(kind),
                    _ if matches!(self.expect, Expect::Colon | Expect::MemberValue) => {
                        Event::Key(self.json_of(text, at, nodes))
                    }
                    kind => {
                        let is_quoted = kind == Kind::String && self.is_at_quote(text, at);
                        let has_other_text = self.spellings.of(nodes as u32).is_some()
                            || text[self.at..].trim_ascii_start().starts_with('+');
                        Event::Scalar { json: self.json_of(text, at, nodes), is_quoted, has_other_text }
                    }
                });
            } else if depth == self.frames.len() && bracket != self.frames.last().map(|frame| frame.bracket) {
                tell(Event::Reopen);
            }
            if let Some(progress) = progress {
                return progress;
            }
        }
    }

    /// Discards all but the open containers, the last node and the last fix. No step looks further back than those, so
    /// a long value needs no more memory than a short one.
    fn forget_finished(&mut self) {
        let is_settled = self.settled.nodes == self.nodes.len() && self.settled.fixes == self.fixes.len();
        if self.nodes.len() < self.frames.len() + MAX_REMEMBERED || !is_settled {
            return;
        }
        let all = std::mem::replace(&mut self.nodes, Nodes::with_room());
        let open = self.frames.iter_mut().zip(0..).map(|(frame, id)| std::mem::replace(&mut frame.node, id));
        for id in open.chain([all.len() as u32 - 1]) {
            self.nodes.push(all.kind(id), all.span(id).start as u32..all.span(id).end as u32, false);
        }
        let fixes = std::mem::take(&mut self.fixes);
        fixes.last().into_iter().for_each(|fix| self.fixes.add(fix.span(), fixes.replacement(fix), fix.tag));
        (self.settled.nodes, self.settled.fixes) = (self.nodes.len(), self.fixes.len());
        self.spellings = Default::default();
        self.objects_to_check.clear();
    }

    /// The JSON of the key or scalar `node`, which was just read by the step that began at offset `from`.
    fn json_of<'t>(&self, text: &'t str, from: usize, node: usize) -> Cow<'t, str> {
        let fixed = self.fixes.apply_since(text, from..self.at);
        let (node, start) = (self.nodes.span(node as u32), self.fixed_offset() as usize - fixed.len());
        let span = node.start - start..node.end - start;
        match fixed {
            Cow::Borrowed(fixed) => fixed[span].into(),
            Cow::Owned(fixed) => fixed[span].to_owned().into(),
        }
    }

    fn is_at_quote(&self, text: &str, at: usize) -> bool {
        let source = Source { text, complete: true };
        matches!(source.token(source.skip_blanks(at)), Ok((Token::Quote(_), _)))
    }

    /// The start of the token that the parser is waiting to see the end of.
    pub(crate) fn waiting_at(&self) -> usize {
        self.at
    }

    pub(crate) fn awaits_value(&self) -> bool {
        let is_in_list = self.frames.last().is_some_and(|frame| frame.bracket != Bracket::Object);
        matches!(self.expect, Expect::Root | Expect::MemberValue) || (self.expect == Expect::Next && is_in_list)
    }

    /// The JSON of the unfinished number or literal, as it would be read if the text ended here.
    pub(crate) fn open_scalar<'t>(&self, text: &'t str) -> Option<Cow<'t, str>> {
        let source = Source { text, complete: true }.window(self.at);
        let end = word::end(&source, self.at).ok().filter(|_| self.awaits_value())?;
        word::scalar(&text[self.at..end]).map(|scalar| scalar.json)
    }

    /// The unfinished string or key that the parser is waiting on.
    pub(crate) fn open_string(&self, text: &str) -> Option<OpenString> {
        let Ok((Token::Quote(quote), len)) = (Source { text, complete: true }).token(self.at) else { return None };
        let content = self.at + len;
        let is_quote_certain = Source { text, complete: false }.token(self.at).is_ok();
        let is_at_closer = !is_quote_certain;
        let (start, reach, given, checked) = (self.at, content, content, content);
        Some(OpenString {
            start,
            quote,
            is_quote_certain,
            reach,
            given,
            checked,
            is_at_line_start: false,
            is_at_closer,
        })
    }
}

impl OpenString {
    pub fn is_still_open(&self, parser: &Parser) -> bool {
        self.is_quote_certain && self.start == parser.at
    }

    /// Scans `text` for a closing quote. Returns whether there is one, in which case the parser has a decision to make.
    pub fn read_on(&mut self, text: &str, parser: &Parser) -> bool {
        // The parser has decided that a quote is part of the string, so move past it.
        if let Some(passed) = parser.string.as_ref().map(|scan| scan.reach()).filter(|&passed| passed > self.reach) {
            (self.reach, self.is_at_closer) = (passed, false);
        }
        if !self.is_at_closer {
            self.is_at_closer = Source { text, complete: false }.seek_closer(&mut self.reach, self.quote).is_ok();
        }
        self.is_at_closer
    }

    /// Returns the text that has arrived since the last call, escaped for JSON but without quotes.
    pub fn take<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let reach = (self.given..=self.reach).rfind(|&at| text.is_char_boundary(at)).unwrap_or(self.given);
        let fresh = &text[self.given..reach];
        let fresh = if self.is_at_closer { fresh } else { without_cut_escape(fresh) };
        self.given += fresh.len();
        match fresh.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            true => fresh.into(),
            false => escaped(fresh, self.quote, &mut Unescaped::default()).0,
        }
    }

    /// Like `take`, for a caller that cannot retract text. It stops before a backslash that may be literal. In case the
    /// closing quote is missing, it also ends on a letter or digit, and stops at a line that starts with a quote.
    pub fn take_settled(&mut self, text: &str, parser: &Parser) -> String {
        let reach = parser.string.as_ref().and_then(|scan| scan.least_reach()).unwrap_or(self.reach).min(self.reach);
        let mut end = self.given;
        while let Some(next) = text[self.checked..].chars().next().filter(|_| self.checked < reach) {
            let len = match next {
                '"' | '\\'
                    if self.is_at_line_start
                        && ["\"", "\\\""].iter().any(|it| text[self.checked..].starts_with(it)) =>
                {
                    None
                }
                '\\' => settled_escape_len(text, self.checked, parser.unescaped),
                _ => Some(next.len_utf8()),
            };
            let Some(len) = len else { break };
            self.checked += len;
            self.is_at_line_start = next == '\n' || (self.is_at_line_start && next.is_whitespace());
            if next.is_alphanumeric() || (next == '\\' && len > 2) {
                end = self.checked;
            }
        }
        let fresh = &text[std::mem::replace(&mut self.given, end)..end];
        escaped(fresh, self.quote, &mut Unescaped::default()).0.into_owned()
    }

    /// Whether new text can be copied as it is, up to the next double quote or backslash.
    pub fn is_plain(&self, text: &str) -> bool {
        self.quote == Quote::Double && !self.is_at_closer && self.given == text.len()
    }

    pub fn pass_over(&mut self, end: usize) {
        (self.reach, self.given) = (end, end);
    }
}
