//! What the prose before a call makes of it.

use super::cues;
use super::source_code::{is_code, is_comment, opens_statement};
use super::terms::{Form, Intro};
use crate::json::{Source, is_space};
use crate::text::lines::list_marker;

/// How much of the prose before a call is read.
const INTRO_BYTES: usize = 600;
pub(super) const FULL_STOPS: [char; 7] = ['.', '!', '。', '！', '…', '।', '۔'];
pub(super) const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
/// What ends a label, as in `Next: ` or `Oslo -> `.
const LABEL_ENDS: [char; 8] = [':', '：', '>', '→', '-', '–', '—', '|'];
/// The lines of a ReAct trace, which stand between its introduction and its call.
const TRACE_LABELS: [&str; 5] = ["Thought:", "Question:", "Observation:", "Action:", "Action Input:"];

/// `prose` is all of it that stands before the call.
pub fn intro(prose: &str, form: Form) -> Intro {
    let start = (prose.len().saturating_sub(INTRO_BYTES)..=prose.len()).find(|&at| prose.is_char_boundary(at));
    let prose = &prose[start.unwrap_or_default()..];
    if prose.chars().all(is_space) {
        return Intro::None;
    }
    let (above, prefix) = prose.rsplit_once('\n').unwrap_or(("", prose));
    let is_indented_code = form.needs_own_line && (prefix == "\t" || prefix == "    ");
    if is_quoted(prose, prefix)
        || is_comment(prose, prefix)
        || is_indented_code
        || (!form.has_markup && (is_code(prefix) || is_in_program(above)))
    {
        return Intro::Disowning;
    }
    let is_inline = item_text(prefix).contains(char::is_alphanumeric);
    let is_said =
        |line: &&str| item_text(line).contains(char::is_alphanumeric) && !line.trim_start().starts_with("```");
    let mut lines =
        prose.rsplit('\n').filter(is_said).map(|line| line.trim_matches(|c| is_space(c) || is_decoration(c)));
    let Some(line) = lines.next() else { return Intro::None };
    // "You could run one of these:" is about each item of the list below it.
    let is_part = |line: &str| item_text(line).len() < line.len() || is_trace(line);
    let heading = if is_part(line) { lines.find(|line| !is_part(line)) } else { None };
    let disowns = |line: &str| line.ends_with(QUESTION_MARKS) || cues::disowns(last_sentence(line), form);
    if (!is_trace(line) && disowns(line)) || heading.is_some_and(|it| it.ends_with([':', '：']) && disowns(it)) {
        return Intro::Disowning;
    }
    if cues::is_transcript(prose) {
        return Intro::Disowning;
    }
    // One word is a label even with no colon: `assistant [note(..)]`.
    let is_label = line.ends_with(LABEL_ENDS) || line.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match () {
        _ if is_trace(line) && heading.is_some_and(|it| it.ends_with([':', '：'])) => Intro::Leading,
        _ if line.ends_with(FULL_STOPS) || is_trace(line) => Intro::None,
        _ if is_label || !is_inline => Intro::Leading,
        _ => Intro::Sentence { is_intent: cues::announces(last_sentence(line)) },
    }
}

/// Whether `gap`, which is all that stands between two calls, makes them one batch.
pub fn is_joiner(gap: &str) -> bool {
    let is_filler = |c: char| is_space(c) || is_decoration(c) || ",;[]'\"、，".contains(c);
    gap.lines().all(|line| matches!(item_text(line).trim_matches(is_filler), "" | "and" | "then"))
}

/// `line` without the marker of a list's item.
fn item_text(line: &str) -> &str {
    let text = line.trim_start();
    &text[list_marker(Source { text, complete: true }, 0).unwrap_or_default()..]
}

fn is_trace(line: &str) -> bool {
    TRACE_LABELS.iter().any(|label| line.starts_with(label))
}

fn last_sentence(line: &str) -> &str {
    let inner = line.trim_end_matches(FULL_STOPS);
    let ends_sentence = |&(at, stop): &(usize, &str)| {
        let is_spaced = inner[at + stop.len()..].starts_with(' ') && !inner[..at].ends_with("e.g");
        is_spaced || !stop.is_ascii()
    };
    let mut stops = inner.rmatch_indices(|c| FULL_STOPS.contains(&c) || QUESTION_MARKS.contains(&c));
    stops.find(ends_sentence).map_or(line, |(at, stop)| &line[at + stop.len()..])
}

/// In a block quote, a table, a docstring, or quotation marks that are still open.
fn is_quoted(prose: &str, prefix: &str) -> bool {
    let paragraph = prose.rsplit("\n\n").next().unwrap_or_default();
    let opens = |(at, mark): (usize, &str)| {
        let (before, after) = (&paragraph[..at], &paragraph[at + mark.len()..]);
        let starts_word = before.is_empty() || before.ends_with(|c: char| is_space(c) || ":：(=".contains(c));
        match mark {
            "„" | "「" | "『" => true,
            "”" | "」" | "』" => false,
            // German closes with “ and opens with », where English and French do the opposite.
            "“" => !before.contains('„'),
            "«" | "»" => before.matches(['«', '»']).count() % 2 == 0,
            _ => starts_word && (after.trim().is_empty() || after.starts_with(char::is_alphanumeric)),
        }
    };
    let mut marks = paragraph.rmatch_indices(['"', '“', '”', '„', '«', '»', '「', '」', '『', '』']);
    let is_open = marks.next().is_some_and(opens);
    let is_in_docstring = ["\"\"\"", "'''"].iter().any(|marks| prose.matches(marks).count() % 2 == 1);
    is_open || is_in_docstring || prefix.trim_start().starts_with(['>', '|'])
}

fn is_in_program(above: &str) -> bool {
    let nearest = above.rsplit('\n').find(|line| !line.trim().is_empty());
    above.rsplit('\n').next().is_some_and(is_code) || nearest.is_some_and(opens_statement)
}

/// Markdown's emphasis, and what else may stand between a call and its sentence.
pub(super) fn is_decoration(c: char) -> bool {
    matches!(c, ' ' | '\t' | '*' | '_' | '`' | '\u{a0}' | '\u{feff}')
}
