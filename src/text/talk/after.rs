//! Reads the prose after a call, and decides whether the call is made or only mentioned.

use super::before::{FULL_STOPS, is_decoration, last_sentence};
use super::cues_after::{expects_result, is_courtesy, negates, standing_by};
use super::cues_before::hedges;
use super::question::{QUESTION_MARKS, asks_question};
use super::source_code::{is_code, opens_statement};
use super::terms::MentionReason::{Disowned, InSentence, Question, Quoted, Shown, Withheld};
use super::terms::{Form, Intro, Place, Sign, Standing};
use crate::json::{Peek, Source, is_space};

/// How much of the prose after a call is read for cues.
const SEQUEL_BYTES: usize = 400;

/// The standing of a call that ends at `end`. It waits for no more text than it needs, so that prose keeps streaming.
pub fn standing(source: Source, end: usize, intro: Intro, form: Form) -> Peek<Standing> {
    let is_in_sentence = intro.place == Place::InSentence;
    match intro.sign {
        Sign::Disowned => return Ok(Standing::Mentioned(Disowned)),
        Sign::Quoted => return Ok(Standing::Mentioned(Quoted)),
        Sign::Hint if form != Form::Markup && is_in_sentence => return Ok(Standing::Mentioned(InSentence)),
        Sign::Hint if matches!(form, Form::Plain | Form::Code) => return Ok(Standing::Unclear(Shown)),
        _ if form != Form::Markup && is_in_sentence => return Ok(Standing::Unclear(InSentence)),
        _ => {}
    }
    let (next, at) = next_char(source, end, |c| is_decoration(c) || ",;，、]".contains(c))?;
    if line_goes_on(source, next, at, intro.place, form)? {
        let reason = if next.is_some_and(|c| QUESTION_MARKS.contains(&c)) { Question } else { InSentence };
        return Ok(if intro.sign == Sign::Hint { Standing::Mentioned(reason) } else { Standing::Unclear(reason) });
    }
    let sequel = sequel(source, at, form)?;
    if sequel.chars().all(is_space) {
        return Ok(Standing::Made);
    }
    let (rest_of_line, below) = sequel.split_once('\n').unwrap_or((sequel, ""));
    let nearest = below.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    if form != Form::Markup && (opens_statement(nearest) || below.lines().next().is_some_and(is_code)) {
        return Ok(Standing::Mentioned(Quoted));
    }
    let lead_in = lead_in(sequel);
    // A model that makes a call stops there, or goes on to the next call. Closing words suggest that it only showed
    // one.
    let is_before_call =
        sequel.contains("```") || (sequel.ends_with('\n') && source.byte(at + sequel.len())?.is_some());
    let has_last_word = lead_in.is_empty() && !is_before_call && sequel.contains(char::is_alphabetic);
    let is_shown = intro.sign == Sign::Hint
        || (intro.is_noncommittal && !expects_result(sequel) && !(intro.is_pleasantry && is_courtesy(sequel)))
        || (form == Form::FencedMarkup && !matches!(intro.place, Place::Apart | Place::Announced));
    let may_go_on_below = intro.place == Place::BelowSentence || (intro.place == Place::Labelled && lead_in.is_empty());
    let goes_on_below = !rest_of_line.contains(char::is_alphabetic)
        && (nearest.trim() == "or" || (may_go_on_below && continues_sentence(nearest, intro.place)));
    let is_put_off = nearest.starts_with("but ");
    let is_hedged = intro.place == Place::Announced
        && (is_put_off || (rest_of_line.starts_with(char::is_lowercase) && hedges(rest_of_line)));
    let is_supposed = form != Form::Markup && negates(rest_of_line);
    Ok(match standing_by(sequel, lead_in, form) {
        Standing::Made if is_hedged || is_supposed => Standing::Unclear(Withheld),
        Standing::Made if goes_on_below => Standing::Unclear(InSentence),
        Standing::Made if is_shown && has_last_word => Standing::Unclear(Shown),
        standing => standing,
    })
}

/// Whether `next`, the character at `at`, continues a sentence or an expression that the call is part of.
fn line_goes_on(source: Source, next: Option<char>, at: usize, place: Place, form: Form) -> Peek<bool> {
    Ok(match next {
        None | Some('\n' | '\r' | '{') => false,
        // `[note(..)][0]`
        Some('[') => source.byte(at + 1)?.is_some_and(|next| next.is_ascii_digit()),
        Some('<') => form != Form::Markup && source.has(at, "<-")?,
        Some(c) if QUESTION_MARKS.contains(&c) || "»”」』)".contains(c) => true,
        // Chinese for "please wait". It starts a new sentence, although there is no capital letter to show that.
        _ if form == Form::Markup && source.has(at, "请稍")? => false,
        _ if place == Place::InSentence => true,
        Some('.') => form != Form::Markup && source.char(at + 1)?.is_some_and(char::is_lowercase),
        Some(c) if c.is_alphabetic() && !c.is_uppercase() => {
            // One stray word after markup is not a sentence.
            let is_stray = form == Form::Markup && place == Place::Apart && is_last_word(source, at)?;
            place != Place::Announced && !is_stray && !leads_on(source, at)?
        }
        Some('+' | '=' | '&' | '|') => form != Form::Markup,
        Some(c) => form == Form::Code && !FULL_STOPS.contains(&c) && c != '#',
    })
}

/// The last sentence of `sequel`, if it ends in a colon and so introduces something. Otherwise an empty string.
fn lead_in(sequel: &str) -> &str {
    let unfenced = sequel.split_once("```").map_or(sequel, |(before, _)| before);
    let said = unfenced.trim_end_matches(|c| is_space(c) || is_decoration(c));
    let line = said.rsplit('\n').next().unwrap_or_default();
    let len = if said.ends_with([':', '：']) { sequel.len() - said.len() + last_sentence(line).len() } else { 0 };
    &sequel[sequel.len() - len..]
}

fn next_char(source: Source, mut at: usize, skips: impl Fn(char) -> bool) -> Peek<(Option<char>, usize)> {
    loop {
        match source.char(at)? {
            Some(c) if skips(c) => at += c.len_utf8(),
            next => return Ok((next, at)),
        }
    }
}

/// Whether the word at `at` leads on to another call: `and`, `then`, or a name before its arguments. Any other word may
/// be a verb with the call as its subject.
fn leads_on(source: Source, at: usize) -> Peek<bool> {
    let (next, end) = next_char(source, at, |c| c.is_ascii_alphanumeric() || "_.\\".contains(c))?;
    Ok(matches!(&source.text[at..end], "and" | "then") || (end > at && next.is_some_and(|c| "([{<=".contains(c))))
}

fn is_last_word(source: Source, at: usize) -> Peek<bool> {
    Ok(matches!(next_char(source, at, |c| c.is_ascii_graphic())?.0, None | Some('\n' | '\r')))
}

/// The prose from `at` up to where another call may start, or up to a question, which the scanner handles itself.
fn sequel(source: Source<'_>, at: usize, form: Form) -> Peek<&str> {
    let mut end = at;
    while let Some(c) = source.char(end)?.filter(|c| !"{[<".contains(*c) && end - at < SEQUEL_BYTES) {
        if form != Form::Markup && asks_question(source, end)? {
            break;
        }
        end += c.len_utf8();
    }
    Ok(&source.text[at..end])
}

/// Whether `line` continues the sentence that the call is in, as `but I should ask first.` does. A line that starts
/// with "where" only explains the call above it.
fn continues_sentence(line: &str, place: Place) -> bool {
    let (word, rest) = line.trim_start().split_once([' ', ',']).unwrap_or_default();
    let only_explains =
        matches!(word, "where" | "which" | "with") || (matches!(word, "and" | "then") && place == Place::Labelled);
    let is_word = !word.is_empty() && word.chars().all(|c| c.is_lowercase() || "'’".contains(c));
    is_word && rest.contains(char::is_alphabetic) && !rest.ends_with("...") && !only_explains
}
