use std::ops::Range;

use super::{Fix, Fixes, Parsed, SyntaxError, parse_strict};

/// Translates a value in another notation, such as a Python call, to JSON from left to right. Each piece is recorded as
/// a fix, so offsets in the JSON can be traced back to the source.
pub struct Transcript {
    fixes: Fixes,
    span: Range<usize>,
}

impl Transcript {
    pub fn new(start: usize) -> Self {
        Self { fixes: Fixes::default(), span: start..start }
    }

    /// Writes `json` in place of the source up to `end`.
    pub fn write(&mut self, end: usize, json: &str) {
        self.mend(end, json, Fix::Notation);
    }

    /// Like `write`, but reports the change as `fix`. Use it where the source has a mistake.
    pub fn mend(&mut self, end: usize, json: &str, fix: Fix) {
        self.fixes.add(self.span.end..end, json, fix);
        self.span.end = end;
    }

    /// Adds a value that was parsed on its own, with its fixes. The source between the last piece and it is dropped.
    pub fn embed(&mut self, value: &Parsed) {
        self.write(value.span.start, "");
        self.fixes.extend(&value.fixes);
        self.span.end = value.span.end;
    }

    pub fn finish(self, source: &str) -> Result<Parsed<'static>, SyntaxError> {
        let tree = parse_strict(&self.fixes.apply(source, self.span.clone()))?.into_owned();
        Ok(Parsed { tree, fixes: self.fixes, span: self.span })
    }
}
