//! How much the text after a quote looks like JSON going on, rather than the string.

use super::source::{Ahead, Bracket, Key, Peek, Quote, Source, Token};
use super::string_end::leads_into_quote;

/// Where a string stands in the value being read.
#[derive(Clone, Copy)]
pub struct Place {
    pub container: Option<Bracket>,
    pub parent: Option<Bracket>,
    pub depth: usize,
}

/// Whatever can follow a string in valid JSON is at least `Likely`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sequel {
    Unlike,
    Possible,
    Likely,
    Certain,
}

fn grade(holds: bool, sequel: Sequel) -> Sequel {
    if holds { sequel } else { Sequel::Unlike }
}

/// The usual case, decided from a few bytes: a comma and a quote, or the container's own closer.
#[inline]
pub fn is_routine(source: &Source, after: usize, container: Option<Bracket>) -> Peek<bool> {
    let closer = match container {
        Some(Bracket::Object) => b'}',
        Some(Bracket::Array) => b']',
        _ => return Ok(false),
    };
    Ok(match source.next_byte(after)? {
        (Some(b','), comma) => matches!(source.next_byte(comma + 1)?.0, Some(next) if next == b'"' || next == closer),
        (next, _) => next == Some(closer),
    })
}

pub fn sequel(source: &Source, after: usize, place: Place) -> Peek<Sequel> {
    let mut ahead = source.ahead(after);
    let token = ahead.peek()?;
    let (spaced, new_line) = (ahead.at > after, ahead.lines > 0);
    Ok(match token {
        // href="#top", href="//cdn": a comment does not touch its string, unless the line ends well.
        _ if matches!(source.byte(after)?, Some(b'#' | b'/')) => grade(new_line, Sequel::Possible),
        Token::End => Sequel::Likely,
        Token::Fence => grade(new_line || place.container.is_none(), Sequel::Likely),
        _ if place.container.is_none() => grade(matches!(source.byte(ahead.at)?, Some(b'<' | b'[')), Sequel::Possible),
        Token::Comma => after_comma(ahead, place)?,
        Token::Close(_) => after_closers(ahead, place)?,
        // "a" + "b" is code, and "a" | "b" is a type. Ending the string here gets them refused.
        Token::Word if spaced && (source.has(ahead.at, "+ ")? || source.has(ahead.at, "| \"")?) => Sequel::Likely,
        Token::Word if source.has(ahead.at, "<|")? => Sequel::Possible,
        Token::Word if source.has(ahead.at, "</")? => grade(!ahead.has_quote_ahead()?, Sequel::Possible),
        // ["a", "b" ...]
        Token::Ellipsis => grade(new_line || matches!(ahead.advance(token)?, Token::Close(_)), Sequel::Possible),
        _ if place.container == Some(Bracket::Object) => match ahead.key()? {
            Key::Quoted if new_line => Sequel::Certain,
            Key::Quoted => Sequel::Likely,
            Key::Cut if spaced && token != Token::Word => Sequel::Possible,
            Key::Bare => grade(new_line || (spaced && value_follows_key(ahead)?), Sequel::Possible),
            _ => grade(new_line || source.has(ahead.at, "=>")?, Sequel::Possible),
        },
        // ["size 9"", "b"]: it is the second quote that closes.
        Token::Quote(quote) if !spaced => {
            let is_lone = quote == Quote::Double && !source.text[..after].ends_with("\"\"");
            grade(
                is_lone && !matches!(source.next_byte(after + 1)?.0, Some(b',' | b']' | b'"') | None),
                Sequel::Possible,
            )
        }
        Token::Quote(_) if new_line => Sequel::Likely,
        // ["a", "b", "next": 1}
        Token::Colon => grade(value_follows_key(ahead)?, Sequel::Possible),
        _ => grade(new_line || (spaced && ahead.plain_value()?), Sequel::Possible),
    })
}

/// Passes a key and its colon, and tells whether a value follows beyond doubt.
pub fn value_follows_key(mut ahead: Ahead) -> Peek<bool> {
    let mut token = ahead.peek()?;
    while matches!(token, Token::Word | Token::Quote(_)) {
        token = ahead.advance(token)?;
    }
    Ok(token == Token::Colon && (ahead.advance(token)? == Token::End || ahead.plain_value()?))
}

fn after_comma(mut ahead: Ahead, place: Place) -> Peek<Sequel> {
    // `;` and `、` are common in text and code, and rare as separators.
    let is_plain_comma = ahead.source.has(ahead.at, ",")? || ahead.source.has(ahead.at, "，")?;
    let mut token = Token::Comma;
    while token == Token::Comma {
        token = ahead.advance(token)?;
    }
    let in_object = place.container == Some(Bracket::Object);
    let sequel = match token {
        Token::Close(_) => after_closers(ahead, place)?,
        Token::End | Token::Fence | Token::Ellipsis => Sequel::Likely,
        // [{"sku": "F6", {"sku": "G7"}]
        Token::Open(Bracket::Object) if in_object => grade(place.parent == Some(Bracket::Array), Sequel::Likely),
        _ if in_object => match ahead.key()? {
            Key::Quoted => Sequel::Certain,
            Key::Bare if ahead.lines > 0 || value_follows_key(ahead)? => Sequel::Likely,
            Key::Cut => Sequel::Likely,
            Key::Bare => Sequel::Possible,
            Key::No => grade(matches!(token, Token::Quote(_)) || ahead.lines > 0, Sequel::Possible),
        },
        _ if ahead.plain_value()? => Sequel::Likely,
        Token::Word if lacks_opening_quote(ahead)? => Sequel::Possible,
        Token::Word => match ahead.advance(token)? {
            Token::End => Sequel::Likely,
            next => grade(!matches!(next, Token::Word | Token::Quote(_)), Sequel::Possible),
        },
        _ => Sequel::Possible,
    };
    Ok(if is_plain_comma || sequel == Sequel::Certain { sequel } else { sequel.min(Sequel::Possible) })
}

/// `["TV 55", black", "Radio"]` has two items or three.
pub fn may_be_inch_mark(source: &Source, quote: usize, place: Place) -> Peek<bool> {
    let follows_number = source.bytes()[quote - 1].is_ascii_digit() && source.has(quote, "\",")?;
    if !follows_number || place.container == Some(Bracket::Object) {
        return Ok(false);
    }
    let mut ahead = source.ahead(quote + 2);
    Ok(ahead.peek()? == Token::Word && lacks_opening_quote(ahead)?)
}

/// The second item of `["red", green", "blue"]`.
fn lacks_opening_quote(ahead: Ahead) -> Peek<bool> {
    let rest = &ahead.source.bytes()[ahead.at..];
    let Some(len) = rest.iter().position(|byte| b"\",[]{}\n".contains(byte)) else { return ahead.source.at_end(false) };
    let ends_item = rest[len] == b'"' && len > 0 && !leads_into_quote(rest[len - 1]);
    Ok(ends_item && matches!(ahead.source.next_byte(ahead.at + len + 1)?.0, Some(b',' | b']')))
}

fn after_closers(mut ahead: Ahead, place: Place) -> Peek<Sequel> {
    let mut token = ahead.peek()?;
    if token == Token::Close(Bracket::Tuple) && place.container != Some(Bracket::Tuple) {
        return Ok(Sequel::Unlike);
    }
    let (mut closed, mut last, mut lines) = (0, ahead.at, ahead.lines);
    while let Token::Close(_) = token {
        (closed, last, lines) = (closed + 1, ahead.at, ahead.lines);
        token = ahead.advance(token)?;
    }
    let goes_on = match token {
        Token::End | Token::Fence => true,
        // "return "}";"
        Token::Quote(_) if ahead.at == last + 1 => ahead.key()? == Key::Quoted,
        _ if closed >= place.depth || ahead.lines > lines => true,
        Token::Comma => {
            let next = ahead.advance(token)?;
            next != Token::Word || ahead.key()? != Key::No || ahead.plain_value()? || ahead.advance(next)? == Token::End
        }
        Token::Open(_) => true,
        _ => ahead.key()? == Key::Quoted,
    };
    Ok(grade(goes_on, Sequel::Certain))
}
