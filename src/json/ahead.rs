//! Looks ahead at the next tokens without moving the parser.

use super::source::{Bracket, Peek, Source, Token};
use super::word;

/// The key that `text` opens with, quotes included, if a colon follows it.
pub fn leading_key(text: &str) -> Option<&str> {
    let source = Source { text, complete: true };
    if !matches!(source.token(0).ok()?.0, Token::Word | Token::Quote(_)) {
        return None;
    }
    let is_key = matches!(source.ahead(0).key().ok()?, Key::Quoted | Key::Bare);
    is_key.then(|| text.split([':', '：']).next()).flatten().map(str::trim_end)
}

impl<'a> Source<'a> {
    pub fn ahead(&self, from: usize) -> Ahead<'a> {
        Ahead { source: self.window(from), at: from, len: 0, lines: 0 }
    }
}

/// Whether a key comes next, and in what form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Quoted,
    Bare,
    /// The text ends before it shows whether this is a key.
    Cut,
    No,
}

/// A cursor for looking ahead. It never changes the parser, so copy it to try out a reading.
#[derive(Clone, Copy)]
pub struct Ahead<'a> {
    pub source: Source<'a>,
    pub at: usize,
    len: usize,
    /// Line breaks passed so far.
    pub lines: usize,
}

impl Ahead<'_> {
    /// Passes whitespace and comments, and stops at the token after them.
    pub fn peek(&mut self) -> Peek<Token> {
        loop {
            let blanks_end = self.source.skip_blanks(self.at);
            self.lines += self.source.bytes()[self.at..blanks_end].iter().filter(|&&byte| byte == b'\n').count();
            self.at = blanks_end;
            let (token, len) = self.source.token(self.at)?;
            let body = &self.source.text[self.at + len..];
            let skipped = match token {
                Token::Space => Some(0),
                Token::LineComment => body.find(['\n', '\r']),
                Token::BlockComment => body.find("*/").map(|end| end + 2),
                _ => {
                    self.len = len;
                    return Ok(token);
                }
            };
            self.at += len + skipped.map_or_else(|| self.source.at_end(body.len()), Ok)?;
        }
    }

    /// Skips `token`, which `peek` just returned, and peeks at the next. A string or word is skipped whole.
    pub fn advance(&mut self, token: Token) -> Peek<Token> {
        self.at += self.len;
        match token {
            Token::Quote(quote) => self.at += self.source.seek_closer(&mut self.at, quote)?.unwrap_or(0),
            Token::Word => self.at = word::end(&self.source, self.at)?,
            _ => {}
        }
        self.peek()
    }

    /// Whether a key and its colon come next.
    pub fn key(mut self) -> Peek<Key> {
        Ok(match self.peek()? {
            token @ Token::Quote(_) => match self.advance(token)? {
                Token::Colon => Key::Quoted,
                Token::End => Key::Cut,
                _ => Key::No,
            },
            Token::Word => match word::key(&self.source, self.at)? {
                word::Bare::Found { .. } => Key::Bare,
                word::Bare::Cut => Key::Cut,
                word::Bare::No => Key::No,
            },
            Token::End => Key::Cut,
            _ => Key::No,
        })
    }

    /// Skips a key and its colon, and tells whether an unmistakable value follows, or the text ends there.
    pub fn value_follows_key(mut self) -> Peek<bool> {
        let mut token = self.peek()?;
        while matches!(token, Token::Word | Token::Quote(_)) {
            token = self.advance(token)?;
        }
        Ok(token == Token::Colon && (self.advance(token)? == Token::End || self.plain_value()?))
    }

    fn is_at_scalar(&self) -> Peek<bool> {
        Ok(word::scalar(&self.source.text[self.at..word::end(&self.source, self.at)?]).is_some())
    }

    /// Whether what comes next can only be a value: a string, a bracket, a number or a literal.
    pub fn plain_value(mut self) -> Peek<bool> {
        Ok(match self.peek()? {
            Token::Quote(_) | Token::Open(Bracket::Object | Bracket::Array) => true,
            Token::Word => {
                // In `12 inches`, the number is part of a phrase.
                let lines = self.lines;
                self.is_at_scalar()?
                    && (self.advance(Token::Word)? != Token::Word || self.lines > lines || self.is_at_scalar()?)
            }
            _ => false,
        })
    }
}
