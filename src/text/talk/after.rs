//! What the prose after a call makes of it.

use super::before::{FULL_STOPS, QUESTION_MARKS, is_decoration};
use super::cues;
use super::source_code::{is_code, opens_statement};
use super::terms::{Form, Intro, Standing};
use crate::json::{Peek, Source, is_space};

/// How much of the prose after a call is read for cues.
const SEQUEL_BYTES: usize = 400;

/// What a call that ends at `end` comes to. It waits for no more text than it needs, so that prose stays live.
pub fn standing(source: Source, end: usize, intro: Intro, form: Form) -> Peek<Standing> {
    let is_intent = intro == Intro::Sentence { is_intent: true } && !form.needs_own_line;
    let is_in_sentence = matches!(intro, Intro::Sentence { .. }) && !is_intent;
    if intro == Intro::Disowning || (is_in_sentence && !form.has_markup) {
        return Ok(Standing::Mentioned);
    }
    let (next, at) = next_char(source, end, |c| is_decoration(c) || ",;，、]".contains(c))?;
    let is_mention = match next {
        None | Some('\n' | '\r' | '<' | '[' | '{') => false,
        Some(c) if QUESTION_MARKS.contains(&c) || "»”」』)".contains(c) => true,
        _ if is_in_sentence => true,
        Some(c) if c.is_alphabetic() && !c.is_uppercase() => {
            // One stray word after markup is no sentence.
            let is_stray = form.has_markup && intro == Intro::None && is_last_word(source, at)?;
            !is_intent && !is_stray && !leads_on(source, at)?
        }
        Some(c) => form.needs_own_line && !FULL_STOPS.contains(&c) && c != '#',
    };
    if is_mention {
        return Ok(Standing::Mentioned);
    }
    let sequel = sequel(source, at, form)?;
    if sequel.chars().all(is_space) {
        return Ok(Standing::Made);
    }
    let (rest_of_line, below) = sequel.split_once('\n').unwrap_or((sequel, ""));
    let is_own_line = !rest_of_line.contains(char::is_alphabetic);
    let nearest = below.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let is_in_program = !form.has_markup && (opens_statement(nearest) || below.lines().next().is_some_and(is_code));
    let goes_on_below = intro != Intro::None && is_own_line && continues_sentence(nearest);
    let is_explained = form.is_displayed && intro != Intro::None && sequel.contains(char::is_alphabetic);
    let is_hedged = is_intent && cues::hedges(rest_of_line);
    Ok(if is_in_program || goes_on_below || is_explained || is_hedged {
        Standing::Mentioned
    } else {
        cues::verdict_of(sequel, form)
    })
}

/// Whether a question ends at `at`, where in a URL or a pattern the mark has more after it.
pub fn asks_question(source: Source, at: usize) -> Peek<bool> {
    let Some(mark) = source.char(at)?.filter(|c| QUESTION_MARKS.contains(c)) else { return Ok(false) };
    // A question in quotation marks is the user's, repeated.
    Ok(!mark.is_ascii() || source.char(at + 1)?.is_none_or(|next| is_space(next) || "*_)<!".contains(next)))
}

fn next_char(source: Source, mut at: usize, skips: impl Fn(char) -> bool) -> Peek<(Option<char>, usize)> {
    loop {
        match source.char(at)? {
            Some(c) if skips(c) => at += c.len_utf8(),
            next => return Ok((next, at)),
        }
    }
}

/// Whether the word at `at` leads to what comes next, and is no verb of which the call is the subject: `and`, or a name
/// before its arguments.
fn leads_on(source: Source, at: usize) -> Peek<bool> {
    let (next, end) = next_char(source, at, |c| c.is_ascii_alphanumeric() || "_.\\".contains(c))?;
    Ok(matches!(&source.text[at..end], "and" | "then") || (end > at && next.is_some_and(|c| "([{<=".contains(c))))
}

fn is_last_word(source: Source, at: usize) -> Peek<bool> {
    Ok(matches!(next_char(source, at, |c| c.is_ascii_graphic())?.0, None | Some('\n' | '\r')))
}

/// The prose from `at` up to where another call may start, or to a question that will settle the matter.
fn sequel(source: Source<'_>, at: usize, form: Form) -> Peek<&str> {
    let mut end = at;
    while let Some(c) = source.char(end)?.filter(|c| !"{[<".contains(*c) && end - at < SEQUEL_BYTES) {
        if !form.has_markup && asks_question(source, end)? {
            break;
        }
        end += c.len_utf8();
    }
    Ok(&source.text[at..end])
}

/// `but I should ask first.` A line that starts with "where" only explains the call above it.
fn continues_sentence(line: &str) -> bool {
    let (word, rest) = line.trim_start().split_once([' ', ',']).unwrap_or_default();
    let is_word = !word.is_empty() && word.chars().all(|c| c.is_lowercase() || "'’".contains(c));
    is_word && rest.contains(char::is_alphabetic) && !matches!(word, "where" | "which" | "with" | "and" | "then")
}
