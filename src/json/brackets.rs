//! Decides what was meant when brackets do not pair up. Each possible reading is tried on the text that follows, and
//! the one that gets furthest without a contradiction wins.

use super::ahead::{Ahead, Key};
use super::nesting::{Frame, Nest};
use super::source::{Bracket, Peek, Source, Token};

/// How many bytes of surplus closers may stand between a premature one and the members after it.
const MAX_SURPLUS_RUN: usize = 32;

/// How well a reading fits the text within the look-ahead. The variants run from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outlook {
    /// The text contradicts the reading at this offset. A later clash ranks higher, since it may be a separate mistake.
    Clash(usize),
    /// The text ends with containers still open.
    Unfinished,
    /// The value goes on past the look-ahead.
    Undecided,
    Balanced,
}

/// Follows the brackets from `from`, assuming that `frames` are open, with `opened` (if any) inside them.
fn outlook(source: &Source, from: usize, frames: &[Frame], opened: Option<Bracket>) -> Peek<Outlook> {
    let (mut ahead, mut nest) = (source.ahead(from), Nest::new(frames.len()));
    opened.into_iter().for_each(|bracket| nest.open(bracket));
    let mut token = ahead.peek()?;
    let mut only_closers = true;
    while let Some(innermost) = nest.innermost(frames) {
        let at = ahead.at;
        match token {
            Token::End if at < source.text.len() => return Ok(Outlook::Undecided),
            Token::End | Token::Fence => {
                return Ok(if only_closers { Outlook::Clash(at) } else { Outlook::Unfinished });
            }
            Token::Open(bracket) => nest.open(bracket),
            Token::Close(bracket) if bracket != innermost => return Ok(Outlook::Clash(at)),
            Token::Close(_) => nest.close(),
            _ => {}
        }
        only_closers &= matches!(token, Token::Close(_));
        let passed = token;
        token = ahead.advance(passed)?;
        if passed == Token::Comma && !suits(ahead, innermost)? {
            return Ok(Outlook::Clash(at));
        }
    }
    let at = ahead.at;
    let goes_on = match token {
        Token::Close(bracket) => bracket != Bracket::Tuple,
        Token::Comma => matches!(ahead.advance(token)?, Token::Open(_)) || ahead.key()? == Key::Quoted,
        _ => false,
    };
    Ok(if goes_on { Outlook::Clash(at) } else { Outlook::Balanced })
}

/// Whether what follows a comma belongs in `container`: a key in an object, or a value in a list.
fn suits(mut ahead: Ahead, container: Bracket) -> Peek<bool> {
    Ok(match ahead.key()? {
        Key::Quoted | Key::Bare => container == Bracket::Object,
        Key::Cut => true,
        Key::No => {
            container != Bracket::Object || matches!(ahead.peek()?, Token::Close(_) | Token::Ellipsis | Token::Fence)
        }
    })
}

fn outer(frames: &[Frame], levels: usize) -> &[Frame] {
    &frames[..frames.len() - levels]
}

/// The ways to explain a closer of the wrong kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mismatch {
    /// `{"tags": ["oak"}`: the closer belongs to an outer container, and the innermost one lacks its own.
    CloserMissing,
    /// `{"tags": ["oak"}, "n": 1}`
    WrongKind,
    /// `[{"a": 1}}, {"a": 2}]`
    Surplus,
    Unclear,
}

/// Explains the closer `found`, which ends at `after` and does not match the innermost container.
pub fn mismatch(source: &Source, after: usize, found: Bracket, frames: &[Frame]) -> Peek<Mismatch> {
    let mut readings = Vec::with_capacity(4);
    if let Some(owner) = frames.iter().rposition(|frame| frame.bracket == found) {
        readings.push((outlook(source, after, &frames[..owner], None)?, Mismatch::CloserMissing));
        // The two closers may be swapped: `}]` for `]}`.
        let mut ahead = source.ahead(after);
        if owner + 2 == frames.len() && ahead.peek()? == Token::Close(frames[owner + 1].bracket) {
            let after_both = ahead.at + source.token(ahead.at)?.1;
            readings.push((outlook(source, after_both, &frames[..owner], None)?, Mismatch::WrongKind));
        }
    }
    readings.push((outlook(source, after, outer(frames, 1), None)?, Mismatch::WrongKind));
    readings.push((outlook(source, after, frames, None)?, Mismatch::Surplus));
    Ok(match readings.into_iter().rev().max_by_key(|reading| reading.0) {
        Some((Outlook::Balanced | Outlook::Undecided, Mismatch::Surplus)) => Mismatch::Surplus,
        Some((Outlook::Clash(_), Mismatch::Surplus)) if source.ahead(after).peek()? != Token::Close(found) => {
            Mismatch::Surplus
        }
        Some((_, Mismatch::Surplus)) | None => Mismatch::Unclear,
        Some((_, reading)) => reading,
    })
}

/// Whether the closer that ends at `after` came too early, because more of its container's members follow it.
#[inline]
pub fn is_premature(source: &Source, after: usize, frames: &[Frame]) -> Peek<bool> {
    match frames {
        [_] => root_goes_on(source, after, frames),
        [.., parent, closed] if parent.bracket == Bracket::Array && closed.bracket == Bracket::Object => {
            let (Some(b','), comma) = source.next_byte(after)? else { return Ok(false) };
            Ok(source.next_byte(comma + 1)?.0 != Some(b'{') && more_members_follow(source, comma, frames)?)
        }
        _ => Ok(false),
    }
}

fn root_goes_on(source: &Source, after: usize, frames: &[Frame]) -> Peek<bool> {
    let mut ahead = source.ahead(after);
    let mut token = ahead.peek()?;
    // {"a": {"b": 1}}}, "c": 2}
    while matches!(token, Token::Close(_)) && ahead.at - after < MAX_SURPLUS_RUN {
        token = ahead.advance(token)?;
    }
    match token {
        Token::Comma => more_members_follow(source, ahead.at, frames),
        Token::Quote(_) if frames[0].bracket == Bracket::Object && ahead.key()? == Key::Quoted => {
            Ok(outlook(source, ahead.at, frames, None)? == Outlook::Balanced)
        }
        _ => Ok(false),
    }
}

fn more_members_follow(source: &Source, comma: usize, frames: &[Frame]) -> Peek<bool> {
    let closed = &frames[frames.len() - 1];
    let mut ahead = source.ahead(comma + source.token(comma)?.1);
    let next = ahead.peek()?;
    let if_open = || outlook(source, comma, frames, None);
    if closed.bracket != Bracket::Object {
        // `[1, 2], 3]` was closed too early. But `[1], [2]]` is more likely a list of lists that lacks its opener.
        let nests_alike =
            next != Token::Open(Bracket::Array) || source.next_byte(closed.opened_at + 1)?.0 == Some(b'[');
        return Ok(nests_alike && ahead.plain_value()? && if_open()? == Outlook::Balanced);
    }
    Ok(match (ahead.key()?, frames) {
        (Key::Quoted, [_]) => true,
        (Key::Bare, [_]) => if_open()? == Outlook::Balanced,
        (Key::Quoted, _) if repeats_key(source, closed, ahead)? => false,
        // In `{"items": [{"a": 1}, "total": 2}`, the brace is right and the list lacks its `]`.
        (Key::Quoted, [.., grandparent, _, _]) if grandparent.bracket == Bracket::Object => {
            if_open()? > outlook(source, comma, outer(frames, 2), None)?
        }
        (key, _) => key == Key::Quoted,
    })
}

/// Whether the object just closed already has `key`. If so, the key starts the next element, which lacks its `{`.
///
/// ```example
/// [{"a": 1}, "a": 2}]
/// => [{"a": 1}, {"a": 2}]
/// ```
fn repeats_key(source: &Source, object: &Frame, key: Ahead) -> Peek<bool> {
    let mut after_key = key;
    let token = after_key.peek()?;
    after_key.advance(token)?;
    let start_of_object = source.window(object.opened_at).text.len().min(key.at);
    Ok(source.text[object.opened_at..start_of_object].contains(&source.text[key.at..after_key.at]))
}

/// The ways to explain a key inside a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyInList {
    /// `{"tags": ["oak", "n": 1}`
    CloserMissing,
    /// `[{"a": 1}, "a": 2}]`
    OpenerMissing,
    /// `["a": 1]`
    IsObject,
    Unclear,
}

/// Explains the key at offset `key`, which was found inside a list.
pub fn key_in_list(source: &Source, key: usize, frames: &[Frame]) -> Peek<KeyInList> {
    let list = &frames[frames.len() - 1];
    let is_quoted = source.ahead(key).key()? == Key::Quoted;
    let mut readings = Vec::with_capacity(3);
    if matches!(frames, [.., parent, _] if parent.bracket == Bracket::Object) && list.len > 0 {
        readings.push((outlook(source, key, outer(frames, 1), None)?, KeyInList::CloserMissing));
    }
    if is_quoted {
        readings.push((outlook(source, key, frames, Some(Bracket::Object))?, KeyInList::OpenerMissing));
    }
    Ok(match readings.into_iter().rev().max_by_key(|reading| reading.0) {
        Some((Outlook::Clash(_) | Outlook::Unfinished, _)) if list.len == 0 => KeyInList::IsObject,
        // The list was closed later after all, so the key is a stray.
        Some((Outlook::Clash(at), _)) if source.has(at, "]")? => KeyInList::Unclear,
        Some((_, reading)) => reading,
        None => KeyInList::Unclear,
    })
}
