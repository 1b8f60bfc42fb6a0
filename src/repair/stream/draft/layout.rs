//! Preserves the model's whitespace. A draft is written without any. While the reply differs from the draft only in
//! whitespace between tokens, the reply's own text is sent instead, so valid JSON arrives as the model wrote it.

#[derive(Default)]
pub struct Layout {
    /// How much of the reply has been matched.
    at: usize,
    is_in_string: bool,
    is_escaped: bool,
    has_diverged: bool,
}

impl Layout {
    /// The part of `text` that matches `json`, the draft's next piece. Returns `None` from the first mismatch on.
    pub fn follow<'t>(&mut self, text: &'t str, json: &str) -> Option<&'t str> {
        let start = self.at;
        self.has_diverged = self.has_diverged || !json.bytes().all(|byte| self.pass(text.as_bytes(), byte));
        (!self.has_diverged).then(|| &text[start..self.at])
    }

    fn pass(&mut self, text: &[u8], byte: u8) -> bool {
        while !self.is_in_string && matches!(text.get(self.at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
        self.is_in_string ^= byte == b'"' && !self.is_escaped;
        self.is_escaped = byte == b'\\' && !self.is_escaped;
        self.at += 1;
        text.get(self.at - 1) == Some(&byte)
    }
}
