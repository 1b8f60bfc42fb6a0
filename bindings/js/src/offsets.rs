use std::ops::Range;

use llmend::internals::repair::Edit;

/// Turns byte offsets into JavaScript string indices. Each conversion scans only from the previous offset.
pub struct Utf16Offsets<'a> {
    text: &'a str,
    byte: usize,
    unit: usize,
}

impl<'a> Utf16Offsets<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, unit: 0 }
    }

    pub fn convert(&mut self, offset: &mut usize) {
        let units = |from: usize, to: usize| self.text[from..to].chars().map(char::len_utf16).sum::<usize>();
        self.unit = if *offset >= self.byte {
            self.unit + units(self.byte, *offset)
        } else {
            self.unit - units(*offset, self.byte)
        };
        self.byte = std::mem::replace(offset, self.unit);
    }

    pub fn converted(&mut self, mut span: Range<usize>) -> Range<usize> {
        self.convert(&mut span.start);
        self.convert(&mut span.end);
        span
    }

    pub fn convert_edits(&mut self, edits: &mut [Edit]) {
        for edit in edits {
            self.convert(&mut edit.start);
            self.convert(&mut edit.end);
        }
    }
}
