//! Reads tokens from text that may still be arriving. Looking past the end of unfinished text returns [`Starved`] (the
//! read *starves*). So a decision is either final or postponed, and cannot depend on how the text was split.

/// How many bytes any decision may look ahead. This limit keeps parsing linear.
const LOOK_AHEAD: usize = 1024;
const LOOK_BEHIND: usize = 256;

/// The answer depends on text that has not arrived.
#[derive(Debug)]
pub struct Starved;

/// The result of looking at the text: an answer, or `Starved` if more text is needed.
pub type Peek<T> = Result<T, Starved>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Object,
    Array,
    Tuple,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quote {
    #[default]
    Double,
    Single,
    Backtick,
    CurlyDouble,
    CurlySingle,
    /// `\"`, as in JSON that was escaped once too often.
    Escaped,
    /// Python's `"""`.
    TripleDouble,
    TripleSingle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    End,
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    Quote(Quote),
    Ellipsis,
    Fence,
    /// Whitespace that JSON does not allow.
    Space,
    LineComment,
    BlockComment,
    Word,
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    /// No more text will follow.
    pub complete: bool,
}

/// Whitespace of any kind, and the invisible characters that come along with copied text.
pub fn is_space(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{ad}')
}

impl<'a> Source<'a> {
    pub fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    /// Returns `answer` if the text is complete, and starves otherwise. Call it on reaching the end of the text.
    pub fn at_end<T>(&self, answer: T) -> Peek<T> {
        if self.complete { Ok(answer) } else { Err(Starved) }
    }

    #[inline]
    pub fn byte(&self, at: usize) -> Peek<Option<u8>> {
        match self.bytes().get(at) {
            Some(&byte) => Ok(Some(byte)),
            None => self.at_end(None),
        }
    }

    pub fn char(&self, at: usize) -> Peek<Option<char>> {
        match self.text[at..].chars().next() {
            Some(c) => Ok(Some(c)),
            None => self.at_end(None),
        }
    }

    pub fn has(&self, at: usize, expected: &str) -> Peek<bool> {
        let rest = &self.bytes()[at..];
        if rest.len() < expected.len() && expected.as_bytes().starts_with(rest) {
            return self.at_end(false);
        }
        Ok(rest.starts_with(expected.as_bytes()))
    }

    /// The end of the run of JSON's own whitespace at `at`.
    #[inline]
    pub fn skip_blanks(&self, mut at: usize) -> usize {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.bytes().get(at) {
            at += 1;
        }
        at
    }

    /// The first byte from `from` that is not whitespace, and its offset. The search stops after `LOOK_AHEAD` bytes.
    #[inline]
    pub fn next_byte(&self, from: usize) -> Peek<(Option<u8>, usize)> {
        let mut at = from;
        loop {
            match self.byte(at)? {
                Some(b' ' | b'\n' | b'\r' | b'\t') if at - from < LOOK_AHEAD => at += 1,
                byte => return Ok((byte, at)),
            }
        }
    }

    /// The indentation of the line that contains `at`, if a line break is found within `LOOK_BEHIND` bytes.
    pub fn indent_at(&self, at: usize) -> Option<usize> {
        let near = at.saturating_sub(LOOK_BEHIND);
        let line = memchr::memrchr(b'\n', &self.bytes()[near..at]).map(|line_break| near + line_break + 1)?;
        Some(self.bytes()[line..at].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count())
    }

    /// Whether only indentation stands between a line break and `at`.
    pub fn starts_line(&self, at: usize) -> bool {
        self.indent_at(at).is_some_and(|indent| self.bytes()[at - indent - 1] == b'\n')
    }

    /// The token at `at`, where there must be no JSON whitespace. The length returned is that of the opening mark only:
    /// the quote of a string, the `//` of a comment, and 0 for a word.
    #[cfg_attr(feature = "full", inline(always))]
    pub fn token(&self, at: usize) -> Peek<(Token, usize)> {
        Ok(match self.byte(at)? {
            None => (Token::End, 0),
            Some(b'{') => (Token::Open(Bracket::Object), 1),
            Some(b'}') => (Token::Close(Bracket::Object), 1),
            Some(b'[') => (Token::Open(Bracket::Array), 1),
            Some(b']') => (Token::Close(Bracket::Array), 1),
            Some(b',') => (Token::Comma, 1),
            Some(b':') => (Token::Colon, 1),
            Some(b'"') if self.byte(at + 1)? != Some(b'"') => (Token::Quote(Quote::Double), 1),
            Some(b'0'..=b'9' | b'a'..=b'z' | b'-') => (Token::Word, 0),
            Some(_) => return self.rare_token(at),
        })
    }

    fn rare_token(&self, at: usize) -> Peek<(Token, usize)> {
        let Some(first) = self.char(at)? else { return Ok((Token::End, 0)) };
        let token = match first {
            // `""""` is an ordinary opening quote, followed by text that starts with three quotes.
            '"' if self.has(at, "\"\"\"\"")? && !self.has(at, "\"\"\"\"\"\"")? => Token::Quote(Quote::Double),
            '"' if self.has(at, "\"\"\"")? => return Ok((Token::Quote(Quote::TripleDouble), 3)),
            '\'' if self.has(at, "'''")? => return Ok((Token::Quote(Quote::TripleSingle), 3)),
            '`' if self.has(at, "```")? => return Ok((Token::Fence, 3)),
            '~' if self.has(at, "~~~")? => return Ok((Token::Fence, 3)),
            '.' if self.has(at, "...")? => return Ok((Token::Ellipsis, 3)),
            '/' if self.has(at, "//")? => return Ok((Token::LineComment, 2)),
            '/' if self.has(at, "/*")? => return Ok((Token::BlockComment, 2)),
            '\\' => {
                return Ok(match self.byte(at + 1)? {
                    Some(b'"') => (Token::Quote(Quote::Escaped), 2),
                    Some(b'n' | b'r' | b't') => (Token::Space, 2),
                    _ => (Token::Word, 0),
                });
            }
            '#' => Token::LineComment,
            '"' => Token::Quote(Quote::Double),
            '\'' => Token::Quote(Quote::Single),
            '`' => Token::Quote(Quote::Backtick),
            '“' | '”' | '„' | '＂' => Token::Quote(Quote::CurlyDouble),
            '‘' | '’' => Token::Quote(Quote::CurlySingle),
            '(' => Token::Open(Bracket::Tuple),
            ')' => Token::Close(Bracket::Tuple),
            '｛' => Token::Open(Bracket::Object),
            '｝' => Token::Close(Bracket::Object),
            '［' => Token::Open(Bracket::Array),
            '］' => Token::Close(Bracket::Array),
            '，' | '、' | ';' | '；' => Token::Comma,
            '：' => Token::Colon,
            '…' => Token::Ellipsis,
            c if is_space(c) => Token::Space,
            _ => return Ok((Token::Word, 0)),
        };
        Ok((token, first.len_utf8()))
    }

    /// The length of the mark at `at`, if it can close a string that `quote` opened.
    pub fn closer(&self, at: usize, quote: Quote) -> Peek<Option<usize>> {
        let closers: &[&str] = match quote {
            Quote::Double => &["\""],
            Quote::Single => &["'"],
            Quote::Backtick => &["`"],
            Quote::CurlyDouble => &["”", "“", "\"", "＂"],
            Quote::CurlySingle => &["’", "‘", "'"],
            Quote::Escaped => &["\\\"", "\""],
            Quote::TripleDouble => &["\"\"\""],
            Quote::TripleSingle => &["'''"],
        };
        for closer in closers {
            if self.has(at, closer)? {
                return Ok(Some(closer.len()));
            }
        }
        Ok(None)
    }

    /// Moves `at` to the next unescaped closing quote and returns that quote's length. With no such quote, it moves to
    /// the end of the text. `at` is updated even if the search starves, so the next call resumes from there.
    pub fn seek_closer(&self, at: &mut usize, quote: Quote) -> Peek<Option<usize>> {
        loop {
            let rest = &self.bytes()[*at..];
            let found = match quote {
                Quote::Double | Quote::Escaped | Quote::TripleDouble => memchr::memchr2(b'"', b'\\', rest),
                Quote::Single | Quote::TripleSingle => memchr::memchr2(b'\'', b'\\', rest),
                Quote::Backtick => memchr::memchr2(b'`', b'\\', rest),
                _ => rest.iter().position(|byte| matches!(byte, b'"' | b'\'' | b'\\' | 0xe2 | 0xef)),
            };
            let Some(offset) = found else {
                *at = self.text.len();
                return self.at_end(None);
            };
            *at += offset;
            if let Some(len) = self.closer(*at, quote)? {
                return Ok(Some(len));
            }
            *at = (*at + self.escape_len(*at, quote)?).min(self.text.len());
        }
    }

    /// How many bytes to skip at `at`: a backslash with what it escapes, or else one byte.
    pub fn escape_len(&self, at: usize, quote: Quote) -> Peek<usize> {
        if self.bytes()[at] != b'\\' {
            return Ok(1);
        }
        if self.byte(at + 1)? != Some(b'\\') || quote != Quote::Escaped {
            return Ok(2);
        }
        // Escaped twice: `\\` is one backslash, which in turn escapes what follows it.
        Ok(if self.byte(at + 2)? == Some(b'\\') && self.byte(at + 3)?.is_some() { 4 } else { 2 })
    }

    /// The text cut off `LOOK_AHEAD` bytes after `from`. A shortened text counts as complete, so it never starves.
    pub fn window(&self, from: usize) -> Self {
        let mut limit = from + LOOK_AHEAD;
        if limit >= self.text.len() {
            return *self;
        }
        while !self.text.is_char_boundary(limit) {
            limit -= 1;
        }
        Self { text: &self.text[..limit], complete: true }
    }
}
