//! Scores a *gap*, the text between the end of one string and the start of the next, by how much it looks like JSON.
//!
//! The score only helps to choose where a string ends. The parser reads the gap afterwards, and may still reject it.

use super::evidence::{Habits, Sign};
use crate::json::bare_text;
use crate::json::nesting::{Frame, Nest};
use crate::json::source::{Bracket, Peek, Quote, Source, Token};
use crate::json::word::{self, Bare};

/// After this many tokens without a string, the gap is certainly data, and the walk stops.
const MAX_TOKENS: usize = 32;
const MAX_KEY_BYTES: usize = 80;

/// What comes after a gap.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Beyond {
    /// A string in these quotes.
    String(Quote),
    /// The value has been closed, and its line goes on.
    RestOfLine,
    /// The value has been closed, and its line has ended or markup follows.
    Apart,
    /// Prose that interrupts the value, the end of the text, or the rest of a value that has a separate mistake.
    Prose,
    /// More JSON, which is not followed because the walk has reached its limit.
    #[default]
    Data,
}

#[derive(Default)]
pub struct Gap {
    /// The total weight of the gap's mistakes. It leaves out `is_cut` and the next three fields, which the caller
    /// weighs.
    pub weight: u32,
    pub common_slips: u32,
    /// A comma is missing within a line.
    pub omits_comma: bool,
    /// The gap has a key that does not look like a name, such as `': '`.
    pub has_odd_key: bool,
    /// A comment in the gap may be the rest of the string, so the end is unclear even if this hypothesis wins.
    pub hides_string_end: bool,
    /// The text ends inside the gap.
    pub is_cut: bool,
    pub nest: Nest,
    pub beyond: Beyond,
    /// The offset at which the gap ends. If a string follows, this is just after its opening quote.
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Comma,
    Item,
    Value,
}

/// How far a token stands from the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Touching,
    Spaced,
    NextLine,
    NextParagraph,
}

enum Step {
    Next,
    Reached(Beyond),
    Clash,
}

struct Walk<'a> {
    source: Source<'a>,
    /// The look-ahead ends before the text does.
    is_window: bool,
    frames: &'a [Frame],
    habits: Habits,
    at: usize,
    expect: Expect,
    distance: Distance,
    /// What has been found so far.
    gap: Gap,
    /// The sign to note if a token does not fit. While it is `None`, such a token rules the hypothesis out.
    clash: Option<Sign>,
}

/// The gap after a string that ends at `from`, or `None` if JSON cannot go on like that.
pub fn after(source: &Source, from: usize, nest: &Nest, frames: &[Frame], habits: Habits) -> Peek<Option<Gap>> {
    let window = source.window(from);
    let mut walk = Walk {
        source: window,
        is_window: window.text.len() < source.text.len(),
        frames,
        habits,
        at: from,
        expect: Expect::Comma,
        distance: Distance::Touching,
        gap: Gap { nest: nest.clone(), ..Gap::default() },
        clash: None,
    };
    for _ in 0..MAX_TOKENS {
        walk.gap.beyond = match (walk.step()?, walk.clash) {
            (Step::Next, _) => continue,
            (Step::Reached(beyond), _) => beyond,
            (Step::Clash, None) => return Ok(None),
            (Step::Clash, Some(sign)) => {
                walk.note(sign);
                Beyond::Prose
            }
        };
        break;
    }
    Ok(Some(Gap { end: walk.at, ..walk.gap }))
}

impl Walk<'_> {
    fn note(&mut self, sign: Sign) {
        match sign {
            Sign::CommonSlip => self.gap.common_slips += 1,
            _ => self.gap.weight += sign.weight(),
        }
    }

    fn note_if(&mut self, holds: bool, sign: Sign) {
        if holds {
            self.note(sign);
        }
    }

    fn pass(&mut self, end: usize, expect: Expect) -> Step {
        (self.at, self.expect, self.distance) = (end, expect, Distance::Touching);
        Step::Next
    }

    fn skip_blanks(&mut self) {
        let end = self.source.skip_blanks(self.at);
        let distance = match self.source.bytes()[self.at..end].iter().filter(|&&byte| byte == b'\n').count() {
            0 if end == self.at => Distance::Touching,
            0 => Distance::Spaced,
            1 => Distance::NextLine,
            _ => Distance::NextParagraph,
        };
        (self.at, self.distance) = (end, self.distance.max(distance));
    }

    fn step(&mut self) -> Peek<Step> {
        self.skip_blanks();
        let (token, len) = self.source.token(self.at)?;
        let Some(container) = self.gap.nest.innermost(self.frames) else { return self.after_root(token, len) };
        Ok(match (token, self.expect) {
            (Token::End, _) => self.end_of_text(),
            (Token::Space, _) => self.odd_space(len),
            (Token::LineComment, Expect::Item | Expect::Value)
                if bare_text::is_hash_value(&self.source, self.at, self.expect == Expect::Item)? =>
            {
                self.value(Token::Word, 0)?
            }
            (Token::LineComment | Token::BlockComment, _) => self.comment(token)?,
            (_, Expect::Value) => self.value(token, len)?,
            (Token::Comma, _) => self.comma(len),
            (Token::Close(bracket), _) => {
                let is_doubled = self.gap.nest.is_doubled(self.frames) && self.source.has(self.at, "}}")?;
                self.closer(bracket, container, len + usize::from(is_doubled))?
            }
            (Token::Ellipsis, _) if self.expect == Expect::Item || self.distance > Distance::Touching => {
                self.note(Sign::RareSlip);
                self.pass(bare_text::ellipsis_end(&self.source, self.at)?, Expect::Comma)
            }
            (Token::Fence, _) if self.is_closing_fence()? => self.leave(Sign::CommonSlip),
            (Token::Word, _) if self.source.has(self.at, "</")? || self.source.has(self.at, "<|")? => {
                self.leave(Sign::CommonSlip)
            }
            (Token::Word, Expect::Comma) if self.source.has(self.at, "+")? => self.plus()?,
            (Token::Colon, Expect::Comma) if container == Bracket::Array => self.key_in_list(len),
            _ => self.item(token, len, container)?,
        })
    }

    fn end_of_text(&mut self) -> Step {
        self.gap.is_cut = !self.is_window;
        Step::Reached(if self.is_window { Beyond::Data } else { Beyond::Prose })
    }

    /// Whether the fence mark here closes the code block around the value, rather than being part of a string.
    ///
    /// ````example
    /// ```json
    /// {"code": "eat("```")", "status": "sent"```
    /// => {"code": "eat(\"```\")", "status": "sent"}
    /// ````
    fn is_closing_fence(&self) -> Peek<bool> {
        let after = self.source.text.len() - self.source.text[self.at..].trim_start_matches(['`', '~']).len();
        Ok(self.distance >= Distance::NextLine || self.source.char(after)?.is_none_or(char::is_whitespace))
    }

    /// Ends the walk where the value breaks off with its closers missing, as at a closing fence or at prose.
    fn leave(&mut self, sign: Sign) -> Step {
        self.note(sign);
        self.note_if(self.distance == Distance::Touching, Sign::CommonSlip);
        Step::Reached(Beyond::Prose)
    }

    fn after_root(&mut self, token: Token, len: usize) -> Peek<Step> {
        let next = self.source.byte(self.at)?;
        let is_end = matches!(token, Token::End | Token::Fence) || matches!(next, Some(b'<' | b'['));
        if self.frames.is_empty() && token != Token::Space {
            return Ok(if is_end { Step::Reached(Beyond::Prose) } else { Step::Clash });
        }
        match (token, self.distance) {
            (Token::Space, _) => return Ok(self.odd_space(len)),
            (Token::Close(Bracket::Object | Bracket::Array), _) => {
                self.note(Sign::CommonSlip);
                return Ok(self.pass(self.at + len, Expect::Comma));
            }
            (Token::Quote(Quote::Backtick), _) => {}
            (Token::Quote(_), Distance::Touching) => self.note(Sign::TextAsStructure),
            (_, Distance::Touching) if !is_end && !next.is_some_and(|it| b".,;:)*".contains(&it)) => {
                self.note(Sign::CommonSlip);
            }
            _ => {}
        }
        let is_apart = is_end || self.distance >= Distance::NextLine;
        Ok(Step::Reached(if is_apart { Beyond::Apart } else { Beyond::RestOfLine }))
    }

    fn odd_space(&mut self, len: usize) -> Step {
        let is_escape = self.source.bytes()[self.at] == b'\\';
        self.note_if(is_escape && !self.habits.escapes_its_layout, Sign::RareSlip);
        (self.at, self.distance) = (self.at + len, self.distance.max(Distance::Spaced));
        Step::Next
    }

    /// Skips and weighs a comment. One with an unpaired quote may really be the rest of the string.
    ///
    /// ```example
    /// {"a": "tag "#x"
    /// }
    /// => refused
    /// ```
    fn comment(&mut self, token: Token) -> Peek<Step> {
        let rest = &self.source.text[self.at..];
        let len = if token == Token::LineComment { rest.find(['\n', '\r']) } else { rest.find("*/").map(|at| at + 2) };
        let comment = &rest[..len.map_or_else(|| self.source.at_end(rest.len()), Ok)?];
        let is_touching = self.distance == Distance::Touching && self.expect == Expect::Comma;
        let count = |quote: u8| comment.bytes().filter(|&byte| byte == quote).count();
        let last = comment.trim_end_matches([',', '}', ']', ' ']).bytes().next_back();
        let ends_string = matches!(last, Some(quote @ (b'"' | b'\'')) if count(quote) % 2 == 1);
        let holds_text = count(b'"') % 2 == 1 || ends_string || (is_touching && count(b'"') > 0);
        self.gap.hides_string_end |= self.expect == Expect::Comma && (ends_string || (holds_text && is_touching));
        self.note(if holds_text { Sign::TextAsStructure } else { Sign::CommonSlip });
        self.note_if(is_touching, Sign::CommonSlip);
        (self.at, self.distance) = (self.at + comment.len(), self.distance.max(Distance::Spaced));
        Ok(Step::Next)
    }

    fn comma(&mut self, len: usize) -> Step {
        match &self.source.text[self.at..self.at + len] {
            "," => self.note_if(self.expect == Expect::Item, Sign::CommonSlip),
            "，" => self.note(Sign::CommonSlip),
            _ => self.note(Sign::RareSlip),
        }
        self.pass(self.at + len, Expect::Item)
    }

    fn closer(&mut self, found: Bracket, container: Bracket, len: usize) -> Peek<Step> {
        if found != container && found == Bracket::Tuple {
            return Ok(Step::Clash);
        }
        let follows_comma = self.expect == Expect::Item && self.source.text[..self.at].trim_ascii_end().ends_with(',');
        self.note_if(follows_comma, Sign::CommonSlip);
        self.note_if(found != container, Sign::RareSlip);
        self.gap.nest.close();
        // {"tags": ["oak"}: unless more members follow, the brace closes the object as well.
        let is_outer = found != container && self.gap.nest.innermost(self.frames) == Some(found);
        if is_outer && !matches!(self.source.next_byte(self.at + len)?.0, Some(b',' | b'}' | b']')) {
            self.gap.nest.close();
        }
        self.clash = self.clash.or(Some(Sign::TextAsStructure));
        Ok(self.pass(self.at + len, Expect::Comma))
    }

    /// `"a" + "b"` is one string. `"a" + name` is a program, which the parser will refuse.
    fn plus(&mut self) -> Peek<Step> {
        let is_touching = self.distance == Distance::Touching;
        self.pass(self.at + 1, Expect::Value);
        self.skip_blanks();
        Ok(match self.source.token(self.at)? {
            (Token::Quote(_), _) => {
                self.note(if is_touching { Sign::RareSlip } else { Sign::CommonSlip });
                Step::Next
            }
            _ if self.source.char(self.at)?.is_some_and(char::is_alphabetic) => {
                self.note(Sign::CommonSlip);
                self.clash = Some(Sign::RareSlip);
                self.pass(word::end(&self.source, self.at)?, Expect::Comma);
                self.at -= usize::from(self.source.text[..self.at].ends_with('+'));
                Step::Next
            }
            _ => Step::Clash,
        })
    }

    /// `["a", "b", "next": 1}`: the string was a key.
    fn key_in_list(&mut self, len: usize) -> Step {
        self.note(Sign::RareSlip);
        self.gap.nest.close();
        if self.gap.nest.innermost(self.frames) != Some(Bracket::Object) {
            self.gap.nest.open(Bracket::Object);
        }
        self.pass(self.at + len, Expect::Value)
    }

    fn item(&mut self, token: Token, len: usize, container: Bracket) -> Peek<Step> {
        let (start, distance, weight) = (self.at, self.distance, (self.gap.weight, self.gap.common_slips));
        let lacks_comma = self.expect == Expect::Comma;
        match distance {
            _ if !lacks_comma => {}
            Distance::Touching => self.note(Sign::TextAsStructure),
            Distance::Spaced => self.gap.omits_comma = true,
            _ => self.note(Sign::CommonSlip),
        }
        let step = match token {
            Token::Word if lacks_comma && distance == Distance::Touching => Step::Clash,
            // {{"a": 1}}
            Token::Open(Bracket::Object) if self.source.text[..start].ends_with('{') => {
                self.note(Sign::CommonSlip);
                self.value(token, len)?
            }
            // [{"sku": "F6", {"sku": "G7"}]
            Token::Open(Bracket::Object) if container == Bracket::Object => {
                self.note(Sign::RareSlip);
                self.pass(self.at + len, Expect::Item)
            }
            Token::Quote(quote) if container == Bracket::Object => self.quoted_key(quote, len, lacks_comma)?,
            Token::Word if container == Bracket::Object => self.bare_key()?,
            _ if container == Bracket::Object => Step::Clash,
            Token::Word
                if lacks_comma && distance == Distance::Spaced && !self.source.ahead(start).plain_value()? =>
            {
                Step::Clash
            }
            _ => self.value(token, len)?,
        };
        if matches!(step, Step::Clash) && distance >= Distance::NextLine && token == Token::Word {
            (self.at, (self.gap.weight, self.gap.common_slips)) = (start, weight);
            let starts_paragraph = distance == Distance::NextParagraph;
            return Ok(self.leave(if starts_paragraph { Sign::RareSlip } else { Sign::TextAsStructure }));
        }
        Ok(step)
    }

    fn quoted_key(&mut self, quote: Quote, len: usize, lacks_comma: bool) -> Peek<Step> {
        let (start, mut end) = (self.at + len, self.at + len);
        let closer_len = self.source.seek_closer(&mut end, quote)?.unwrap_or(0);
        let key = &self.source.text[start..end];
        let is_name = key.len() <= MAX_KEY_BYTES
            && key.starts_with(|c: char| c.is_alphanumeric() || "_$@#/.".contains(c))
            && !key.contains(['\n', '\\', '{', ';', '`']);
        match (is_name, quote, self.gap.weight + u32::from(self.gap.omits_comma)) {
            // If the gap has had no mistakes so far, any double-quoted text can be a key.
            (true, ..) | (_, Quote::Double, 0) if !key.contains('\n') => {}
            (.., 0) => self.gap.has_odd_key = true,
            _ => self.note(Sign::TextAsStructure),
        }
        self.clash = self.clash.or((!lacks_comma).then_some(Sign::TextAsStructure));
        self.pass(end + closer_len, Expect::Value);
        self.colon()
    }

    fn bare_key(&mut self) -> Peek<Step> {
        Ok(match word::key(&self.source, self.at)? {
            Bare::Found { text_end, end } => {
                let is_phrase = self.source.text[self.at..text_end].contains(' ');
                self.note(if is_phrase { Sign::RareSlip } else { Sign::CommonSlip });
                self.pass(end, Expect::Value);
                let clash = self.clash;
                let step = self.colon()?;
                // Prose is full of words before colons, so this colon is no evidence that the text is JSON.
                self.clash = clash;
                step
            }
            Bare::Cut if self.expect == Expect::Item => {
                self.note(Sign::CommonSlip);
                self.at = self.source.text.len();
                self.end_of_text()
            }
            _ => Step::Clash,
        })
    }

    fn colon(&mut self) -> Peek<Step> {
        self.skip_blanks();
        let len = match self.source.token(self.at)? {
            (Token::Colon, len) => len,
            (Token::End, _) => return Ok(self.end_of_text()),
            _ if self.source.has(self.at, "=")? => {
                self.note(Sign::CommonSlip);
                if self.source.has(self.at, "=>")? { 2 } else { 1 }
            }
            _ if self.distance == Distance::Spaced && self.source.ahead(self.at).plain_value()? => {
                self.note(Sign::RareSlip);
                0
            }
            _ => return Ok(Step::Clash),
        };
        self.clash = Some(Sign::RareSlip);
        Ok(self.pass(self.at + len, Expect::Value))
    }

    fn value(&mut self, token: Token, len: usize) -> Peek<Step> {
        Ok(match token {
            Token::Quote(quote) => {
                self.at += len;
                Step::Reached(Beyond::String(quote))
            }
            Token::Open(bracket) => {
                self.note_if(bracket == Bracket::Tuple, Sign::CommonSlip);
                self.gap.nest.open(bracket);
                self.pass(self.at + len, Expect::Item)
            }
            Token::Word => self.word()?,
            _ => Step::Clash,
        })
    }

    fn word(&mut self) -> Peek<Step> {
        let end = word::end(&self.source, self.at)?;
        if let Some(scalar) = word::scalar(&self.source.text[self.at..end]) {
            self.note_if(scalar.fix.is_some(), Sign::CommonSlip);
            let has_stray_quote = bare_text::has_stray_quote(&self.source, end)?;
            self.note_if(has_stray_quote, Sign::StrayQuote);
            return Ok(self.pass(end + usize::from(has_stray_quote), Expect::Comma));
        }
        // A number or literal that is cut off, such as `tr` or `-`, is no fault.
        let is_unfinished = end == self.source.text.len();
        Ok(match bare_text::bare_string(&self.source, self.at)? {
            Bare::Found { text_end, end } => {
                self.note(Sign::RareSlip);
                self.note_if(end > text_end, Sign::CommonSlip);
                self.pass(end, Expect::Comma)
            }
            Bare::Cut => {
                self.note_if(!is_unfinished, Sign::RareSlip);
                self.at = self.source.text.len();
                self.end_of_text()
            }
            Bare::No => Step::Clash,
        })
    }
}
