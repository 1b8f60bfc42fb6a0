//! The state of the search, what it reports, and the helpers that every part of it uses.

use std::ops::Range;

use super::Standing;
use crate::json::{Fixes, Parsed, Parser, Problem, Progress, Source, SyntaxError, is_space};
use crate::repair::Strategy;
use crate::repair::task::Task;
use crate::text::{Scanner, opening_fence};

pub enum Found<'a> {
    Value(Parsed<'a>, Standing),
    Broken(Broken),
    /// Everything found so far was reasoning, as a lone `</think>` has just shown.
    Retraction,
    /// A block of reasoning was skipped.
    Reasoning,
}

/// Something that was plainly meant as JSON, and cannot be read.
pub struct Broken {
    pub error: SyntaxError,
    /// The fixes that were made before the error.
    pub fixes: Fixes,
    pub span: Range<usize>,
    /// The value seems to be meant as the answer, and not as an example, a template or part of a program.
    pub is_offered: bool,
}

pub struct Locator<'a, 'c> {
    pub text: &'a str,
    pub task: Task<'c>,
    pub found: &'c mut dyn FnMut(Found<'a>),
    /// How many more bytes may be read twice. Once this is spent, the search stops going back, which keeps it linear.
    pub rereading: usize,
    /// Where the content of the input, or of the current fence, starts.
    pub region: usize,
    pub scanner: Scanner,
    /// Members without braces are not looked for before this offset, since an earlier attempt covered that text.
    pub members_from: usize,
}

pub enum Parse<'a> {
    Value(Parsed<'a>),
    Failed(SyntaxError, Box<Parser>),
}

impl<'a> Locator<'a, '_> {
    /// The text is complete, so looking ahead in it never gives `Starved`.
    pub fn source(&self) -> Source<'a> {
        Source { text: self.text, complete: true }
    }

    pub fn ends_region(&self, at: usize) -> bool {
        let rest = self.text[at..].trim_start_matches(is_space);
        let closes_fence = opening_fence(rest)
            .is_some_and(|fence| self.scanner.is_in_fence() || rest[fence.end..].trim_start().is_empty());
        rest.is_empty() || closes_fence || rest.starts_with("<|") || rest.starts_with("</s>")
    }

    pub fn read(&mut self, parser: Parser) -> Result<Parse<'a>, SyntaxError> {
        let mut parser = parser
            .strict(!self.task.options.allows(Strategy::FixJsonSyntax))
            .reading_figures(self.task.lenient.numbers);
        match parser.advance(self.text, true) {
            Progress::Failed(error) if error.problem == Problem::TooDeep => Err(error),
            Progress::Failed(error) => Ok(Parse::Failed(error, Box::new(parser))),
            _ => Ok(Parse::Value(parser.finish(self.text))),
        }
    }

    /// Charges `span` to the budget for reading text twice, and returns whether going back over it is allowed.
    pub fn reread(&mut self, span: Range<usize>) -> bool {
        self.rereading = self.rereading.saturating_sub(span.len());
        self.rereading > 0 || span.len() < 16
    }
}
