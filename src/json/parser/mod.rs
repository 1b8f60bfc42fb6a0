//! The grammar, as a state machine with an explicit stack.
//!
//! Each step does all its looking ahead before it changes any state. So a step that runs out of text (*starves*) can
//! simply be run again when more has arrived.

mod comments;
mod containers;
mod events;
mod figures;
mod indentation;
mod scalars;
mod state;
mod strings;

pub use events::{Event, OpenString};
pub use state::{Parser, Progress};

use super::ahead::Key;
use super::duplicates::mark_overridden;
use super::nesting::Opener;
use super::nodes::Nodes;
use super::source::{Bracket, Source, Starved, Token};
use super::{Fix, Fixes, Kind, Problem, SyntaxError, Tree, bare_text, word};
use state::{Expect, Settled, Step, Stop};

#[derive(Clone)]
pub struct Parsed<'a> {
    pub tree: Tree<'a>,
    /// The fixes that turn `span` of the source into the tree's text.
    pub fixes: Fixes,
    pub span: std::ops::Range<usize>,
}

impl Parsed<'_> {
    pub fn into_owned(self) -> Parsed<'static> {
        Parsed { tree: self.tree.into_owned(), fixes: self.fixes, span: self.span }
    }

    pub fn has_fix(&self, fix: Fix) -> bool {
        self.fixes.iter().any(|splice| splice.tag == fix)
    }
}

impl Parsed<'static> {
    /// Makes a JSON string of `span` of `text`, for a caller that knows the unquoted text to be a string.
    pub fn bare_string(text: &str, span: std::ops::Range<usize>) -> Self {
        let json = super::quoted(&text[span.clone()]);
        let mut fixes = Fixes::default();
        fixes.add(span.clone(), &json, Fix::BareWord);
        let Ok(tree) = parse_strict(&json) else { unreachable!("a quoted string is JSON") };
        Self { tree: tree.into_owned(), fixes, span }
    }
}

/// Parses `text` as valid JSON. Anything that would need a fix is an error.
pub fn parse_strict(text: &str) -> Result<Tree<'_>, SyntaxError> {
    parse_strict_into(text, Nodes::with_room())
}

/// Like `parse_strict`, but reuses the memory of `nodes`.
pub(super) fn parse_strict_into(text: &str, mut nodes: Nodes) -> Result<Tree<'_>, SyntaxError> {
    let source = Source { text, complete: true };
    nodes.clear();
    let mut parser = Parser::with_room(source.skip_blanks(0), nodes).strict(true);
    if let Progress::Failed(error) = parser.advance(text, true) {
        return Err(error);
    }
    let rest = source.skip_blanks(parser.at);
    match parser.fixes.first() {
        Some(fix) => Err(SyntaxError { problem: Problem::ExpectedValue, at: fix.span().start }),
        None if rest < text.len() => Err(SyntaxError { problem: Problem::ExpectedComma, at: rest }),
        None => Ok(parser.finish(text).tree),
    }
}

/// The value that starts at byte `start`, with whatever fixes it needs. Any text may follow it.
pub fn parse_at(text: &str, start: usize) -> Option<Parsed<'_>> {
    let mut parser = Parser::new(start);
    (parser.advance(text, true) == Progress::Done).then(|| parser.finish(text))
}

/// The tree of `text`, if that is a valid JSON object.
pub fn parse_object(text: &str) -> Option<Tree<'_>> {
    parse_strict(text).ok().filter(|tree| tree.root().kind() == Kind::Object)
}

/// Like [`parse_strict`], but takes ownership of the text to avoid copying it. An error returns the text too.
pub fn parse_owned(text: String) -> Result<Tree<'static>, (SyntaxError, String)> {
    let tree = match parse_strict(&text) {
        Ok(tree) => tree,
        Err(error) => return Err((error, text)),
    };
    if tree.text().len() < text.len() {
        return Ok(tree.into_owned());
    }
    let Tree { nodes, has_duplicates, has_long_numbers, spellings, .. } = tree;
    Ok(Tree { text: text.into(), nodes, has_duplicates, has_long_numbers, spellings })
}

impl Parser {
    /// A parser for the value that starts at byte `start`.
    pub fn new(start: usize) -> Self {
        Self::with_room(start, Nodes::with_room())
    }

    fn with_room(start: usize, nodes: Nodes) -> Self {
        let settled = Settled { at: start, ..Settled::default() };
        Self { start, at: start, searched_to: start, nodes, settled, ..Self::default() }
    }

    /// Set this if no fixes will be accepted. A valid string is then left alone, even if it holds `\frac`.
    pub(crate) fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Set this for a lenient repair, which reads `-7,250.00` as one number.
    pub(crate) fn reading_figures(self, reads_figures: bool) -> Self {
        Self { reads_figures, ..self }
    }

    /// Tells the parser to supply a missing closer before each of `keys`, which are node ids in ascending order.
    pub(crate) fn closing_before(mut self, keys: &[u32]) -> Self {
        self.hints.outer_keys = keys.iter().rev().copied().collect();
        self
    }

    fn restarted(&self) -> Self {
        let without_opener = |bracket| Self::without_opener(self.start, bracket);
        self.absent_opener.map_or_else(|| Self::new(self.start), without_opener).reading_figures(self.reads_figures)
    }

    /// Reads the members or elements at byte `start` as a container that lacks its opener, and perhaps its closer.
    pub(crate) fn without_opener(start: usize, bracket: Bracket) -> Self {
        let mut parser = Self { absent_opener: Some(bracket), ..Self::new(start) };
        parser.push_frame(bracket, 0, Opener::Absent);
        parser
    }

    /// Continues parsing. `text` is all that has arrived so far, and `complete` says that no more will.
    pub fn advance(&mut self, text: &str, complete: bool) -> Progress {
        let source = Source { text, complete };
        if self.second_pass.is_some() {
            return self.go_on_with_second_pass(&source);
        }
        let first = self.run_to_end(&source);
        self.with_second_pass(&source, first)
    }

    fn run_to_end(&mut self, source: &Source) -> Progress {
        self.text_len = if source.complete { source.text.len() } else { 0 };
        self.run(source, false).expect("it stops only when it has to")
    }

    /// Runs until parsing ends or starves. With `is_one_step`, returns `None` after one successful step instead.
    fn run(&mut self, source: &Source, is_one_step: bool) -> Option<Progress> {
        while self.expect != Expect::Nothing {
            match self.step(source) {
                Ok(()) if is_one_step => return None,
                Ok(()) => {}
                Err(Stop::Starved) => return Some(Progress::NeedsMore),
                Err(Stop::Failed(error)) => return Some(Progress::Failed(error)),
            }
        }
        Some(self.hidden_end().map_or(Progress::Done, Progress::Failed))
    }

    /// Returns the parsed value. Call it once [`Self::advance`] has returned `Progress::Done`.
    pub fn finish(mut self, text: &str) -> Parsed<'_> {
        self.nodes.shrink_if_sparse();
        let span = self.start..self.at;
        let mut tree = Tree {
            text: self.fixes.apply(text, span.clone()),
            nodes: self.nodes,
            has_duplicates: false,
            has_long_numbers: self.has_long_numbers,
            spellings: self.spellings,
        };
        for object in self.objects_to_check {
            mark_overridden(&mut tree, object);
        }
        Parsed { tree, fixes: self.fixes, span }
    }

    /// The fixes that were made before a failure.
    pub(crate) fn into_fixes(self) -> Fixes {
        self.fixes
    }

    /// How many containers are open.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// How many keys and values have been read, not counting the containers still open.
    pub(crate) fn items_read(&self) -> usize {
        self.nodes.len() - self.frames.len()
    }

    /// The furthest byte that was examined, not counting look-ahead.
    pub(crate) fn reach(&self) -> usize {
        self.at.max(self.searched_to)
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn step(&mut self, source: &Source) -> Step {
        let blanks = self.at;
        self.at = source.skip_blanks(blanks);
        if self.hints.are_given() && self.close_by_hint(source, blanks)? {
            return Ok(());
        }
        let (token, len) = source.token(self.at)?;
        match (self.expect, token) {
            (Expect::Next, Token::Comma) => self.comma(len),
            (Expect::Next, Token::Close(bracket)) => self.closer(source, bracket, len)?,
            (Expect::Colon, Token::Colon) => self.colon(len),
            (_, Token::Space) => {
                self.habits.escapes_its_layout |= source.bytes()[self.at] == b'\\';
                self.remove(len, Fix::Space);
            }
            (_, Token::LineComment) if self.is_hash_value(source)? => self.word(source)?,
            (_, Token::LineComment | Token::BlockComment) => self.comment(source, token, len)?,
            (Expect::Root, Token::End) => return self.fail(Problem::ExpectedValue),
            (_, Token::End) => self.end_of_text(source)?,
            (Expect::Next, _) => self.next_item(source, token, len)?,
            (Expect::Colon, _) => self.missing_colon(source)?,
            _ => self.value(source, token, len)?,
        }
        Ok(())
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn next_item(&mut self, source: &Source, token: Token, len: usize) -> Step {
        let in_object = self.frame().bracket == Bracket::Object;
        let is_separated = self.comma.is_some() && self.frame().opener != Opener::Absent;
        match token {
            Token::Ellipsis => self.ellipsis(source),
            Token::Word
                if !in_object
                    && source.bytes()[self.at] == b'e'
                    && source.has(self.at, "etc.")?
                    && word::end(source, self.at)? == self.at + 4 =>
            {
                self.remove(4, Fix::Ellipsis);
                Ok(())
            }
            Token::Word if self.comma.is_none() && self.joins_strings(source)? => self.joined_string(source),
            Token::Fence => self.abandon_containers(),
            // ("x" "y") is one string in Python, and (1 2) is nothing.
            _ if !is_separated && self.frame().len > 0 && self.frame().bracket == Bracket::Tuple => {
                self.fail(Problem::ExpectedComma)
            }
            _ if !is_separated && self.frame().len > 0 && self.prose_follows(source, token)? => {
                self.abandon_containers()
            }
            Token::Quote(quote) if in_object => self.key(source, quote, len),
            Token::Word if in_object => self.bare_key(source),
            Token::Open(Bracket::Object) if in_object => self.object_in_place_of_key(source),
            _ if in_object => self.fail(Problem::ExpectedKey),
            _ => self.value(source, token, len),
        }
    }

    #[cfg_attr(feature = "full", inline(always))]
    fn value(&mut self, source: &Source, token: Token, len: usize) -> Step {
        match token {
            Token::Quote(quote) => self.string(source, quote, len),
            Token::Word => self.word(source),
            Token::Open(bracket) => self.opener(source, bracket, len),
            _ => self.fail(Problem::ExpectedValue),
        }
    }

    /// Whether the model went back to prose without closing what it had opened.
    fn prose_follows(&self, source: &Source, token: Token) -> Result<bool, Starved> {
        let lines = source.text[self.settled.at..self.at].matches('\n').count();
        if self.frame().opener == Opener::Absent && self.frame().bracket == Bracket::Object {
            let key = source.ahead(self.at).key()?;
            let is_member = key == Key::Quoted || (key == Key::Bare && lines < 2);
            return Ok(lines > 0 && !is_member && (key != Key::Cut || self.comma.is_none()));
        }
        if token != Token::Word {
            return Ok(false);
        }
        let is_markup = source.has(self.at, "</")? || source.has(self.at, "<|")?;
        let starts_paragraph = lines > 1 && source.text[..self.at].ends_with('\n');
        Ok(is_markup
            || (starts_paragraph
                && !source.ahead(self.at).plain_value()?
                && !source.ahead(self.at).value_follows_key()?))
    }

    #[inline]
    fn comma(&mut self, len: usize) {
        if !self.lacks_comma() {
            return self.remove(len, Fix::ExtraComma);
        }
        self.comma = Some(self.at..self.at + len);
        self.at += len;
    }

    #[inline]
    fn colon(&mut self, len: usize) {
        self.pass(len, ":", (len > 1).then_some(Fix::Punctuation));
        self.expect = Expect::MemberValue;
    }

    fn missing_colon(&mut self, source: &Source) -> Step {
        if source.has(self.at, "=")? {
            self.replace(if source.has(self.at, "=>")? { 2 } else { 1 }, ":", Fix::Punctuation);
        } else if source.ahead(self.at).plain_value()? && source.ahead(self.at).key()? != Key::Quoted {
            self.replace(0, ":", Fix::MissingColon);
        } else {
            return self.fail(Problem::ExpectedColon);
        }
        self.expect = Expect::MemberValue;
        Ok(())
    }

    fn ellipsis(&mut self, source: &Source) -> Step {
        let mut end = bare_text::ellipsis_end(source, self.at)?;
        if !self.lacks_comma() && source.has(end, ",")? {
            end += 1;
        }
        self.remove(end - self.at, Fix::Ellipsis);
        Ok(())
    }
}
