//! Finding the values in a model's output, in one pass from left to right. No text is rewritten here.

mod broken;
pub mod fence;
pub mod reasoning;
mod standing;

use std::ops::Range;

pub use standing::Standing;

use crate::json::{Bracket, Fix, Fixes, Kind, Parsed, Parser, Problem, Progress, SyntaxError, is_space, leading_key};
use reasoning::Marker;
use standing::Setting;

pub enum Found<'a> {
    Value(Parsed<'a>, Standing),
    Broken(Broken),
    /// All that was found so far stood in reasoning.
    Retraction,
    Reasoning,
}

/// Something that was plainly meant as JSON, and cannot be read.
pub struct Broken {
    pub error: SyntaxError,
    /// What was mended before the error.
    pub fixes: Fixes,
}

/// What the schema expects, for text that has no brackets to show that it is data.
pub trait Expectation {
    fn wants_list(&self) -> bool;
    fn declares_keys(&self) -> bool;
    fn declares(&self, key: &str) -> bool;
    /// Whether it lists the values that it allows.
    fn is_enumeration(&self) -> bool;
}

const MAX_BARE_ANSWER: usize = 200;

struct Locator<'a, 'c> {
    text: &'a str,
    expectation: &'c dyn Expectation,
    found: &'c mut dyn FnMut(Found<'a>),
    /// How many bytes may still be read twice. Once it is spent, the search never goes back, so it stays linear.
    rereading: usize,
    /// Where the content of the input, or of the current fence, starts.
    region: usize,
    fence: Option<FenceKind>,
    /// Lines before this are not the start of braceless members, since they continue an attempt that failed.
    members_from: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum FenceKind {
    Data,
    Code,
}

/// Reports each value to `found`. Only nesting past the limit is an error.
pub fn locate<'a>(
    text: &'a str,
    expectation: &dyn Expectation,
    found: &mut dyn FnMut(Found<'a>),
) -> Result<(), SyntaxError> {
    let mut locator =
        Locator { text, expectation, found, rereading: 2 * text.len() + 4096, region: 0, fence: None, members_from: 0 };
    let mut at = locator.enter_region(0)?;
    let is_notable = |byte: &u8| matches!(byte, b'{' | b'[' | b'<' | b'`' | b'~' | b'\n' | 0xe2 | 0xef);
    while let Some(offset) = text.as_bytes()[at..].iter().position(is_notable) {
        at = locator.visit(at + offset)?;
    }
    Ok(())
}

/// Where the search goes on.
type Resume = Result<usize, SyntaxError>;

enum Reading<'a> {
    Value(Parsed<'a>),
    Failed(SyntaxError, Box<Parser>),
}

impl<'a> Locator<'a, '_> {
    fn visit(&mut self, at: usize) -> Resume {
        let rest = &self.text[at..];
        if let Some(next_line) = rest.strip_prefix('\n') {
            let line = at + 1 + next_line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            return Ok(self.members(line)?.unwrap_or(line));
        }
        if let Some(fence) = fence::fence(rest) {
            let tag = fence.tag.to_ascii_lowercase();
            let is_data = tag.is_empty()
                || tag.contains("json")
                || matches!(&*tag, "markdown" | "md" | "text" | "txt" | "output");
            let opens = self.fence.is_none() || !tag.is_empty();
            self.fence = opens.then_some(if is_data { FenceKind::Data } else { FenceKind::Code });
            return if opens { self.enter_region(at + fence.len) } else { Ok(at + fence.len) };
        }
        match reasoning::marker_at(self.text, at) {
            Some(Marker::LoneCloser { end }) => self.retract(end),
            Some(Marker::Block { end }) => {
                (self.found)(Found::Reasoning);
                if self.is_blank(self.region..at) { self.enter_region(end) } else { Ok(end) }
            }
            None if rest.starts_with("<|message|>") => self.enter_region(at + "<|message|>".len()),
            None if rest.starts_with(['{', '[', '｛', '［']) => self.container(at),
            None => Ok(at + 1),
        }
    }

    fn is_blank(&self, span: Range<usize>) -> bool {
        self.text.get(span).is_none_or(|between| between.trim_end_matches(is_space).is_empty())
    }

    fn retract(&mut self, end: usize) -> Resume {
        (self.found)(Found::Retraction);
        self.fence = None;
        self.enter_region(end)
    }

    fn ends_region(&self, at: usize) -> bool {
        let rest = self.text[at..].trim_start_matches(is_space);
        let closes_fence =
            fence::fence(rest).is_some_and(|fence| self.fence.is_some() || rest[fence.len..].trim_start().is_empty());
        rest.is_empty() || closes_fence || rest.starts_with("<|") || rest.starts_with("</s>")
    }

    /// Text without brackets is a value only if it fills the input or a fence.
    fn enter_region(&mut self, from: usize) -> Resume {
        let at = self.text.len() - self.text[from..].trim_start_matches(is_space).len();
        self.region = at;
        if self.text[at..].starts_with(['{', '[', '<']) || self.ends_region(at) || self.rereading == 0 {
            return Ok(at);
        }
        if let Some(end) = self.scalar(at)? {
            return Ok(end);
        }
        if let Some(end) = self.members(at)? {
            return Ok(end);
        }
        self.elements(at)?;
        self.bare_answer(at);
        Ok(at)
    }

    fn read(&mut self, mut parser: Parser) -> Result<Reading<'a>, SyntaxError> {
        match parser.advance(self.text, true) {
            Progress::Failed(error) if error.problem == Problem::TooDeep => Err(error),
            Progress::Failed(error) => Ok(Reading::Failed(error, Box::new(parser))),
            _ => Ok(Reading::Value(parser.finish(self.text))),
        }
    }

    /// Accounts for going back over `span`, and tells whether that is still allowed.
    fn reread(&mut self, span: Range<usize>) -> bool {
        self.rereading = self.rereading.saturating_sub(span.len());
        self.rereading > 0 || span.len() < 16
    }

    /// Reads something that may well be prose, at the cost of reading it again.
    fn try_read(&mut self, parser: Parser, at: usize) -> Result<Reading<'a>, SyntaxError> {
        let reading = self.read(parser)?;
        self.reread(match &reading {
            Reading::Value(parsed) => parsed.span.clone(),
            Reading::Failed(_, parser) => at..parser.reach(),
        });
        Ok(reading)
    }

    fn scalar(&mut self, at: usize) -> Result<Option<usize>, SyntaxError> {
        if self.text[at..].starts_with(['｛', '［']) {
            return Ok(None);
        }
        let Reading::Value(parsed) = self.try_read(Parser::new(at), at)? else { return Ok(None) };
        let (root, end) = (parsed.tree.root(), parsed.span.end);
        // 'Tis is not a string that was cut off.
        let is_prose = root.is_cut() && !self.text[at..].starts_with('"');
        if is_prose
            || !self.ends_region(end)
            || root.kind() == Kind::Object
            || (root.is_container() && parsed.has_fix(Fix::BareWord))
        {
            return Ok(None);
        }
        // '{"a": 1}' may as well be an object in prose.
        let is_plain = root.kind() != Kind::String
            || parsed.fixes.iter().all(|fix| matches!(fix.tag, Fix::ControlChar | Fix::InvalidEscape));
        (self.found)(Found::Value(parsed, if is_plain { Standing::Firm } else { Standing::Tentative }));
        Ok(is_plain.then_some(end))
    }

    /// `"a", "b"` where a list is wanted.
    fn elements(&mut self, at: usize) -> Result<(), SyntaxError> {
        if !self.expectation.wants_list()
            || !self.text[at..].starts_with(|c: char| c.is_ascii_digit() || "\"'-".contains(c))
        {
            return Ok(());
        }
        let Reading::Value(parsed) = self.try_read(Parser::without_opener(at, Bracket::Array), at)? else {
            return Ok(());
        };
        let root = parsed.tree.root();
        // 1,234 is one number, and "1. {" is a numbered line.
        let has_thousands = self.text[parsed.span.clone()]
            .split(',')
            .skip(1)
            .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        let is_one_number = has_thousands && !parsed.has_fix(Fix::MissingComma);
        let is_doubtful = parsed.fixes.iter().any(|fix| matches!(fix.tag, Fix::BareWord | Fix::NumberForm));
        if root.len() > 1
            && !is_one_number
            && !is_doubtful
            && !root.children().any(|child| child.is_container())
            && self.ends_region(parsed.span.end)
        {
            (self.found)(Found::Value(parsed, Standing::Tentative));
        }
        Ok(())
    }

    /// `positive`, where the schema lists its values.
    fn bare_answer(&mut self, at: usize) {
        if !self.expectation.is_enumeration() {
            return;
        }
        let len = self.text[at..].bytes().take(MAX_BARE_ANSWER).position(|byte| matches!(byte, b'\n' | b'`' | b'<'));
        let end = len.map_or(self.text.len(), |len| at + len);
        if end - at <= MAX_BARE_ANSWER && self.ends_region(end) {
            let span = at..at + self.text[at..end].trim_end().len();
            (self.found)(Found::Value(Parsed::bare_string(self.text, span), Standing::Tentative));
        }
    }

    /// Members that lack their opening brace, and perhaps the closing one.
    fn members(&mut self, at: usize) -> Result<Option<usize>, SyntaxError> {
        let Some(key) =
            (at >= self.members_from && self.rereading > 0).then(|| leading_key(&self.text[at..])).flatten()
        else {
            return Ok(None);
        };
        let is_quoted = !key.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_declared = self.expectation.declares(key);
        if !is_quoted && !is_declared && (at != self.region || self.expectation.declares_keys()) {
            return Ok(None);
        }
        let parsed = match self.try_read(Parser::without_opener(at, Bracket::Object), at)? {
            Reading::Value(parsed) => parsed,
            Reading::Failed(error, parser) => {
                self.members_from =
                    if is_quoted || is_declared { broken::end_of_broken(self.text, error.at, 1, false).0 } else { 0 };
                let is_json = is_quoted && (parser.items_read() > 2 || error.problem != Problem::ExpectedComma);
                return if is_json { self.pass_broken(at, error, *parser).map(Some) } else { Ok(None) };
            }
        };
        let (root, end) = (parsed.tree.root(), parsed.span.end);
        let looks_like_data = root.len() > 1
            && !parsed.has_fix(Fix::BareWord)
            && !parsed.has_fix(Fix::MissingComma)
            && self.ends_region(end);
        if standing::has_only_bare_values(&parsed) || !(is_quoted || is_declared || looks_like_data) {
            return Ok(None);
        }
        // In `Answer: {"answer": 1}`, the first word may be a label.
        let may_be_label = !is_quoted && !looks_like_data && root.members().any(|member| member.value.is_container());
        (self.found)(Found::Value(parsed, if may_be_label { Standing::Tentative } else { Standing::Firm }));
        self.members_from = end;
        Ok((!may_be_label).then_some(end))
    }

    fn container(&mut self, at: usize) -> Resume {
        let parsed = match self.read(Parser::new(at))? {
            Reading::Value(parsed) => parsed,
            Reading::Failed(error, parser) if is_meant_as_json(&self.text[at..error.at], error, &parser) => {
                return self.pass_broken(at, error, *parser);
            }
            Reading::Failed(_, parser) => return Ok(self.resume_inside(at..parser.reach())),
        };
        let span = parsed.span.clone();
        // A draft that was never finished has swallowed the end of the reasoning.
        if parsed
            .fixes
            .iter()
            .any(|fix| matches!(fix.tag, Fix::CutString | Fix::InnerQuote | Fix::DoubtfulQuotes | Fix::MissingQuote))
            && let Some(end) = self.swallowed_closer(span.clone())
        {
            return if self.reread(end..span.end) { self.retract(end) } else { self.retract(span.end) };
        }
        let setting = match self.fence {
            _ if at == self.region && self.ends_region(span.end) => Setting::Alone,
            Some(FenceKind::Code) if at != self.region => Setting::Code,
            _ => Setting::Prose,
        };
        let Some(standing) = standing::of_container(self.text, &parsed, setting) else {
            // The parts of a template are no more the answer than it is.
            let is_whole_object = parsed.tree.root().kind() == Kind::Object
                && !parsed.tree.root().is_cut()
                && !parsed.has_fix(Fix::MissingBrace);
            return Ok(if is_whole_object { span.end } else { self.resume_inside(span) });
        };
        (self.found)(Found::Value(parsed, standing));
        Ok(span.end)
    }

    /// The end of a closer of reasoning inside a faulty value. In a value that opens the output, it is only text,
    /// unless it has a line of its own.
    fn swallowed_closer(&self, value: Range<usize>) -> Option<usize> {
        let closer = reasoning::lone_closer_in(self.text, value.clone())?;
        (value.start != self.region || self.text[..closer.start].ends_with('\n')).then_some(closer.end)
    }

    fn resume_inside(&mut self, prose: Range<usize>) -> usize {
        if self.reread(prose.clone()) { prose.start + 1 } else { prose.end }
    }

    fn pass_broken(&mut self, at: usize, error: SyntaxError, parser: Parser) -> Resume {
        let (end, searched_to) = broken::end_of_broken(self.text, error.at, parser.depth(), self.rereading > 0);
        let reach = parser.reach().max(searched_to);
        let end = if self.reread(end..reach) { end } else { reach };
        if let Some(closer_end) = self.swallowed_closer(at..end) {
            return if self.reread(closer_end..end) { self.retract(closer_end) } else { self.retract(end) };
        }
        (self.found)(Found::Broken(Broken { error, fixes: parser.into_fixes() }));
        Ok(end)
    }
}

/// Whether `read`, the text up to an error, shows more than a bracket in prose would.
fn is_meant_as_json(read: &str, error: SyntaxError, parser: &Parser) -> bool {
    let has_structure = parser.items_read() > 0 && read.contains(['"', '\'', ':', '}']);
    let is_long_list = parser.items_read() > 2 && !read.contains(char::is_alphabetic);
    has_structure || is_long_list || error.problem == Problem::UnclearStringEnd
}
