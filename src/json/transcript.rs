use std::ops::Range;

use super::{Fix, Fixes, Parsed, SyntaxError, parse_strict};

/// A value in another notation, written over as JSON from left to right. Its parts keep their places in the source.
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

    /// The same, where the source has a fault.
    pub fn mend(&mut self, end: usize, json: &str, fix: Fix) {
        self.fixes.add(self.span.end..end, json, fix);
        self.span.end = end;
    }

    /// Takes over a value that was read at this place.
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
