//! Finds the values in a model's output, in one pass from left to right. No text is rewritten here.
//!
//! A *region* is the content of the whole input or of one code fence. A value's `Standing` says how likely it is to be
//! meant as the answer.

mod bracketless;
mod broken;
mod label;
mod locator;
mod restart;
mod standing;
mod template;
mod word_list;

use std::ops::Range;

pub use locator::{Broken, Found};
pub use standing::Standing;

use super::task::Task;
use crate::json::{Fix, Kind, Parser, Problem, SyntaxError, is_space};
use crate::text::{Mark, Scanner, is_quoted_bracket, lone_closer_in, may_start_mark, remarks};
use locator::{Locator, Parse};
use standing::Setting;

/// Reports each value to `found`. Only nesting past the limit is an error.
pub fn locate<'a>(text: &'a str, task: Task, found: &mut dyn FnMut(Found<'a>)) -> Result<(), SyntaxError> {
    let mut locator = Locator {
        text,
        task,
        found,
        rereading: 2 * text.len() + 4096,
        region: 0,
        scanner: Scanner::default(),
        members_from: 0,
    };
    let mut at = locator.enter_region(0)?;
    let is_notable = |&byte: &u8| may_start_mark(byte) || matches!(byte, b'{' | b'\n' | 0xef);
    while let Some(offset) = text.as_bytes()[at..].iter().position(is_notable) {
        at = locator.visit(at + offset)?;
    }
    Ok(())
}

/// The offset at which the search continues.
type Resume = Result<usize, SyntaxError>;

impl<'a> Locator<'a, '_> {
    fn visit(&mut self, at: usize) -> Resume {
        let rest = &self.text[at..];
        if let Some(next_line) = rest.strip_prefix('\n') {
            let line = at + 1 + next_line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            return Ok(self.members(line)?.unwrap_or(line));
        }
        match self.scanner.take(self.source(), at).unwrap_or_default() {
            Some((Mark::OpensFence, end)) => self.enter_region(end),
            Some((Mark::ClosesFence | Mark::Decoration, end)) => Ok(end),
            Some((Mark::ClosesReasoning, end)) => self.retract(end),
            Some((Mark::OpensReasoning, mut end)) => {
                self.scanner.pass_reasoning(self.source(), &mut end).ok();
                (self.found)(Found::Reasoning);
                let before = self.text.get(self.region..at).unwrap_or_default();
                if before.trim_end_matches(is_space).is_empty() { self.enter_region(end) } else { Ok(end) }
            }
            None if rest.starts_with("<|message|>") => self.enter_region(at + "<|message|>".len()),
            None if rest.starts_with(['{', '[', '｛', '［']) => self.container(at),
            None => Ok(at + 1),
        }
    }

    fn retract(&mut self, end: usize) -> Resume {
        (self.found)(Found::Retraction);
        self.scanner.leave_fence();
        self.enter_region(end)
    }

    /// Starts a region, and looks for a value without brackets at its start.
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

    fn container(&mut self, at: usize) -> Resume {
        if is_quoted_bracket(self.source(), at).unwrap_or_default() {
            return Ok(at + 1);
        }
        let parsed = match self.read(Parser::new(at))? {
            Parse::Value(parsed) => parsed,
            Parse::Failed(error, parser) if is_meant_as_json(&self.text[at..error.at], error, &parser) => {
                return match self.restart_in(at..parser.reach()) {
                    Some(restart) => Ok(restart),
                    None => self.pass_broken(at, error, *parser),
                };
            }
            Parse::Failed(_, parser) => return Ok(self.resume_inside(at..parser.reach())),
        };
        let span = parsed.span.clone();
        let is_guessed =
            |fix| matches!(fix, Fix::CutString | Fix::InnerQuote | Fix::DoubtfulQuotes | Fix::MissingQuote);
        // An abandoned value's open string may have swallowed a `</think>`, or the model's next attempt.
        if parsed.fixes.iter().any(|fix| is_guessed(fix.tag)) {
            if let Some(end) = self.swallowed_closer(span.clone()) {
                return if self.reread(end..span.end) { self.retract(end) } else { self.retract(span.end) };
            }
            if let Some(restart) = self.restart_in(span.clone()) {
                return Ok(restart);
            }
        }
        let setting = match () {
            _ if at == self.region && self.ends_region(span.end) => Setting::Alone,
            _ if self.scanner.is_amid_code(self.text, at) => Setting::Code,
            _ => Setting::Prose,
        };
        let as_word_list =
            || (setting == Setting::Alone && word_list::is_answer(&parsed, self.task)).then_some(Standing::Tentative);
        let Some(standing) = standing::of_container(self.text, &parsed, setting).or_else(as_word_list) else {
            // Skip a whole object such as {name: string}: the values nested in a template are not the answer either.
            let is_whole_object = parsed.tree.root().kind() == Kind::Object
                && !parsed.tree.root().is_cut()
                && !parsed.has_fix(Fix::MissingBrace);
            return Ok(if is_whole_object { span.end } else { self.resume_inside(span) });
        };
        (self.found)(Found::Value(parsed, standing));
        Ok(span.end)
    }

    /// The end of a marker such as `</think>` inside a faulty value. If the value starts its region, the marker counts
    /// only at the start of a line, and is otherwise part of a string.
    fn swallowed_closer(&self, value: Range<usize>) -> Option<usize> {
        let closer = lone_closer_in(self.text, value.clone())?;
        (value.start != self.region || self.text[..closer.start].ends_with('\n')).then_some(closer.end)
    }

    fn resume_inside(&mut self, prose: Range<usize>) -> usize {
        if self.reread(prose.clone()) { prose.start + 1 } else { prose.end }
    }

    fn pass_broken(&mut self, at: usize, error: SyntaxError, parser: Parser) -> Resume {
        let (end, searched_to) = match (error.problem, parser.depth()) {
            // The parser had already reached the value's end when it found the error.
            (Problem::UnclearCommentEnd, 0) => (parser.reach(), parser.reach()),
            (_, depth) => broken::end_of_broken(self.text, error.at, depth, self.rereading > 0),
        };
        let reach = parser.reach().max(searched_to);
        let end = if self.reread(end..reach) { end } else { reach };
        if let Some(closer_end) = self.swallowed_closer(at..end) {
            return if self.reread(closer_end..end) { self.retract(closer_end) } else { self.retract(end) };
        }
        let is_offered = !self.scanner.is_in_code()
            && remarks::on_value(self.text, at..end, false).is_none()
            && !template::opens_placeholder(&self.text[error.at..]);
        (self.found)(Found::Broken(Broken { error, fixes: parser.into_fixes(), span: at..end, is_offered }));
        Ok(end)
    }
}

/// Whether `read`, the text up to a syntax error, has enough structure to be JSON and not just a bracket in prose.
fn is_meant_as_json(read: &str, error: SyntaxError, parser: &Parser) -> bool {
    let has_structure = parser.items_read() > 0 && read.contains(['"', '\'', ':', '}']);
    let is_long_list = parser.items_read() > 2 && !read.contains(char::is_alphabetic);
    has_structure || is_long_list || matches!(error.problem, Problem::UnclearStringEnd | Problem::UnclearCommentEnd)
}
