//! Reads arguments in Python's notation (`(text="hi", pin=True)`) or Gemma's, and converts them to JSON token by token.

use super::python_string::{self, Literal};
use crate::json::{Fix, MAX_DEPTH, Parsed, Peek, Transcript, parse_at, quoted};
use crate::rescue::cursor::{Cursor, MAX_NAME, is_name_char};
use crate::rescue::piece::Body;

const DELIMITERS: [&str; 2] = ["<escape>", "<|\"|>"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Python,
    /// Strings may be between delimiter tokens, keys have no quotes, and commas are sometimes missing.
    Gemma,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Item,
    Colon,
    Value,
    Comma,
}

struct Open {
    closer: u8,
    is_object: bool,
    len: usize,
}

struct Transcriber<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    notation: Notation,
    transcript: Transcript,
    open: Vec<Open>,
    expect: Expect,
}

/// `Some` ends the arguments early, with the reason: `Body::Cut` or `Body::Malformed`.
type Fault = Option<Body>;

/// The result of trying to read a string at the cursor.
enum Quoted {
    Taken,
    Cut,
    Absent,
}

fn malformed(why: &str) -> Fault {
    Some(Body::Malformed(why.to_owned()))
}

/// Reads a name, in which Markdown may have escaped the underscores: `get\_time`.
pub fn identifier(cursor: &mut Cursor) -> Peek<String> {
    Ok(cursor.take_while(MAX_NAME, |c| is_name_char(c) || c == '\\')?.replace("\\_", "_"))
}

/// Reads the arguments from the `(` or `{` at the cursor to its closer, or up to the first fault.
pub fn arguments(cursor: &mut Cursor, notation: Notation) -> Peek<Body> {
    let is_parenthesised = cursor.sees("(")?;
    container(cursor, notation, Open { closer: if is_parenthesised { b')' } else { b'}' }, is_object: true, len: 0 })
}

/// Parses the rest of the text, if it is exactly one Python list, tuple or dict.
pub fn python_container(mut cursor: Cursor) -> Option<Parsed<'static>> {
    let open = Open::of(cursor.peek().ok()??)?;
    match container(&mut cursor, Notation::Python, open) {
        Ok(Body::Json(parsed)) if cursor.rest().is_empty() => Some(*parsed),
        _ => None,
    }
}

fn container(cursor: &mut Cursor, notation: Notation, open: Open) -> Peek<Body> {
    let transcript = Transcript::new(cursor.at);
    let mut transcriber = Transcriber { cursor, notation, transcript, open: Vec::new(), expect: Expect::Value };
    transcriber.enter(open);
    while !transcriber.open.is_empty() {
        if let Some(fault) = transcriber.step()? {
            return Ok(fault);
        }
    }
    Ok(match transcriber.transcript.finish(transcriber.cursor.text()) {
        Ok(parsed) => Body::Json(Box::new(parsed)),
        Err(error) => Body::Malformed(error.problem.to_string()),
    })
}

impl Open {
    fn of(opener: u8) -> Option<Self> {
        let closer = [b"{}", b"[]", b"()"].iter().find(|pair| pair[0] == opener)?[1];
        Some(Self { closer, is_object: opener == b'{', len: 0 })
    }
}

impl Transcriber<'_, '_> {
    fn step(&mut self) -> Peek<Fault> {
        self.cursor.skip_blanks()?;
        let Some(next) = self.cursor.peek()? else { return Ok(Some(Body::Cut)) };
        let (closer, is_object, len) =
            self.open.last().map(|open| (open.closer, open.is_object, open.len)).expect("a bracket is open");
        match (self.expect, next) {
            (_, b'#') if self.notation == Notation::Python => drop(self.cursor.seek("\n")?),
            // Markdown escapes the brackets of a list: `\[1, 2\]`.
            (_, b'\\') if self.cursor.sees_any(&["\\[", "\\]"])? => self.cursor.at += 1,
            (Expect::Item | Expect::Comma, _) if next == closer => {
                // With no comma, (3) is an expression in parentheses, and not a tuple.
                if closer == b')' && !is_object && len == 1 && self.expect == Expect::Comma {
                    return Ok(malformed("an argument is an expression, and only literals can be run"));
                }
                self.open.pop();
                self.emit(1, if is_object { "}" } else { "]" }, Expect::Comma);
            }
            (Expect::Comma, b',') => self.emit(1, "", Expect::Item),
            (Expect::Comma, _) if self.may_lack_comma(is_object)? => {
                self.transcript.mend(self.cursor.at, "", Fix::MissingComma);
                self.expect = Expect::Item;
            }
            (Expect::Comma, _) => return Ok(malformed("an argument is an expression, or its quotes do not pair up")),
            (Expect::Colon, b':' | b'=') => self.emit(1, ":", Expect::Value),
            (Expect::Colon, _) => return Ok(malformed("an argument has no name")),
            (Expect::Item, _) => {
                self.transcript.write(self.cursor.at, if len > 0 { "," } else { "" });
                self.open.last_mut().expect("a bracket is open").len += 1;
                return if is_object { self.key() } else { self.value(next) };
            }
            (Expect::Value, _) => {
                self.transcript.write(self.cursor.at, "");
                return self.value(next);
            }
        }
        Ok(None)
    }

    fn enter(&mut self, open: Open) {
        self.emit(1, if open.is_object { "{" } else { "[" }, Expect::Item);
        self.open.push(open);
    }

    fn emit(&mut self, len: usize, json: &str, next: Expect) {
        self.cursor.at += len;
        self.transcript.write(self.cursor.at, json);
        self.expect = next;
    }

    /// Whether the next item starts here, with its comma missing. Python needs a space and then a key, because
    /// `"a" "b"` is one string, and `"say "x=1""` is not two arguments.
    fn may_lack_comma(&self, is_object: bool) -> Peek<bool> {
        let mut ahead = *self.cursor;
        let is_spaced = ahead.text()[..ahead.at].ends_with(char::is_whitespace);
        let is_key = is_object && !ahead.name()?.is_empty() && (ahead.sees_any(&["=", ":"])? || ahead.is_at_end()?);
        Ok(match self.notation {
            Notation::Gemma => is_key || self.cursor.sees_any(&DELIMITERS)? || self.cursor.is_cut_in(&DELIMITERS)?,
            Notation::Python => is_key && is_spaced,
        })
    }

    fn key(&mut self) -> Peek<Fault> {
        match self.string(Expect::Colon)? {
            Quoted::Taken => return Ok(None),
            Quoted::Cut => return Ok(Some(Body::Cut)),
            Quoted::Absent => {}
        }
        let mut ahead = *self.cursor;
        let name = ahead.take_while(MAX_NAME, |c| c.is_alphanumeric() || "_-$.@\\".contains(c))?;
        // In a Python dict, a bare key is a variable.
        let is_dict = self.notation == Notation::Python && self.open.last().is_some_and(|open| open.closer == b'}');
        if name.is_empty() || name.starts_with("...") || (is_dict && !name.starts_with(char::is_numeric)) {
            return Ok(malformed("an argument has no name"));
        }
        self.emit(name.len(), &quoted(&name.replace("\\_", "_")), Expect::Colon);
        Ok(None)
    }

    fn string(&mut self, next: Expect) -> Peek<Quoted> {
        for delimiter in DELIMITERS.into_iter().filter(|_| self.notation == Notation::Gemma) {
            if self.cursor.eat(delimiter)? {
                let start = self.cursor.at;
                if !self.cursor.seek(delimiter)? {
                    return Ok(Quoted::Cut);
                }
                self.emit(delimiter.len(), &quoted(&self.cursor.text()[start..self.cursor.at]), next);
                return Ok(Quoted::Taken);
            }
        }
        Ok(match python_string::read(self.cursor)? {
            Literal::Found(json, is_guess) => {
                self.transcript.mend(self.cursor.at, &json, if is_guess { Fix::TextBackslash } else { Fix::Notation });
                self.expect = next;
                Quoted::Taken
            }
            Literal::Cut => Quoted::Cut,
            Literal::Nothing if self.cursor.is_cut_in(&DELIMITERS)? => Quoted::Cut,
            Literal::Nothing => Quoted::Absent,
        })
    }

    fn value(&mut self, first: u8) -> Peek<Fault> {
        if let Some(open) = Open::of(first) {
            if self.open.len() == MAX_DEPTH {
                return Ok(malformed(&crate::json::Problem::TooDeep.to_string()));
            }
            self.enter(open);
            return Ok(None);
        }
        match self.string(Expect::Comma)? {
            Quoted::Taken => return Ok(None),
            Quoted::Cut => return Ok(Some(Body::Cut)),
            Quoted::Absent => {}
        }
        let mut ahead = *self.cursor;
        let word = ahead.take_while(usize::MAX, |c| c.is_alphanumeric() || "_+-.".contains(c))?;
        if ahead.is_at_end()? {
            return Ok(Some(Body::Cut));
        }
        let scalar = scalar_json(word);
        let is_delimited = ahead.after_blanks()?.sees_any(&[",", ")", "]", "}"])?;
        if !(scalar.is_some() && is_delimited) && self.notation == Notation::Gemma && self.unopened_string()? {
            return Ok(None);
        }
        Ok(match scalar {
            Some(json) => {
                self.emit(word.len(), &json, Expect::Comma);
                None
            }
            None if word.starts_with("...") => malformed("an ellipsis stands for something that was left out"),
            None => malformed("an argument is a variable or an expression, and only literals can be run"),
        })
    }

    /// Reads a string that lacks its opening delimiter: `text:hi<|"|>,`.
    fn unopened_string(&mut self) -> Peek<bool> {
        let mut ahead = *self.cursor;
        let text = ahead.take_while(4096, |c| c != '<')?;
        if text.ends_with([':', '=', '[', ','])
            || !ahead.eat_any(&DELIMITERS)?
            || !ahead.sees_any(&[",", "}", "]", ")"])?
        {
            return Ok(false);
        }
        self.cursor.at = ahead.at;
        self.transcript.mend(ahead.at, &quoted(text), Fix::MissingQuote);
        self.expect = Expect::Comma;
        Ok(true)
    }
}

/// The JSON for a number, or for a literal of Python or JSON such as `True` or `null`.
fn scalar_json(word: &str) -> Option<String> {
    let word = if word.starts_with(|c: char| c.is_ascii_digit()) { word.replace('_', "") } else { word.to_owned() };
    let parsed = parse_at(&word, 0)?;
    let is_literal =
        parsed.span.end == word.len() && !parsed.has_fix(Fix::NotFinite) && !parsed.has_fix(Fix::Undefined);
    is_literal.then(|| parsed.tree.text().to_owned())
}
