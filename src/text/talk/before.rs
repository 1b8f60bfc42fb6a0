//! Reads the prose before a call, for signs that the call is made or only mentioned.

use super::cues_before::Sentence;
use super::question::{QUESTION_MARKS, is_question};
use super::source_code::{is_code, is_comment, opens_statement};
use super::terms::{Form, Intro, Place, Sign};
use super::vocabulary::has_pair;
use crate::json::{Source, is_space};
use crate::text::lines::list_marker;
use crate::text::wording::{has, words};

/// How much of the prose before a call is read.
const INTRO_BYTES: usize = 600;
pub(super) const FULL_STOPS: [char; 7] = ['.', '!', '。', '！', '…', '।', '۔'];
/// What ends a label, as in `Next: ` or `Oslo -> `.
const LABEL_ENDS: [char; 8] = [':', '：', '>', '→', '-', '–', '—', '|'];
/// The labels on the lines of a ReAct trace, which come between its introduction and its call.
const TRACE_LABELS: [&str; 5] = ["Thought:", "Question:", "Observation:", "Action:", "Action Input:"];

/// Analyses `prose`, the text that leads up to a call. `follows_call` means that another call was made before it.
pub fn intro<'a>(prose: &'a str, form: Form, follows_call: bool) -> Intro {
    let start = (prose.len().saturating_sub(INTRO_BYTES)..=prose.len()).find(|&at| prose.is_char_boundary(at));
    let prose = &prose[start.unwrap_or_default()..];
    if prose.chars().all(is_space) {
        return Intro::default();
    }
    let (above, prefix) = prose.rsplit_once('\n').unwrap_or(("", prose));
    if is_quoted(prose, prefix) || is_in_source(prose, above, prefix, form) {
        return Intro { sign: Sign::Quoted, ..Intro::default() };
    }
    let is_said =
        |line: &&str| item_text(line).contains(char::is_alphanumeric) && !line.trim_start().starts_with("```");
    let mut lines =
        prose.rsplit('\n').filter(is_said).map(|line| line.trim_matches(|c| is_space(c) || is_decoration(c)));
    let Some(line) = lines.next() else { return Intro::default() };
    // "You could run one of these:" is about each item of the list below it.
    let is_part = |line: &str| item_text(line).len() < line.len() || is_trace(line);
    let heading = if is_part(line) { lines.find(|line| !is_part(line)) } else { None };
    let heading = heading.filter(|line| line.ends_with([':', '：']));
    let earlier = line[..line.len() - last_sentence(line).len()].trim_end();
    let sentence = |line: &'a str| Sentence::new(last_sentence(line));
    let said = Said {
        own: (!is_trace(line)).then(|| sentence(line)),
        earlier: (!earlier.is_empty()).then(|| sentence(earlier)),
        heading: heading.map(sentence),
    };
    // ReAct's `Action: note(text="hi")` needs no sentence to announce it.
    let is_action = prefix.trim() == "Action:" && heading.is_none();
    let is_shown_code =
        form == Form::Code && !follows_call && !is_action && !said.about_call().any(Sentence::leads_to_call);
    Intro {
        place: said.place(line, prefix, form),
        sign: said.sign(form).max(if is_shown_code { Sign::Hint } else { Sign::None }),
        is_noncommittal: !follows_call && said.is_noncommittal(),
        is_pleasantry: said.own.as_ref().is_some_and(Sentence::is_pleasantry),
    }
}

/// The sentences that may be about a call.
struct Said<'a> {
    /// The last sentence before the call, unless that is a line of a ReAct trace.
    own: Option<Sentence<'a>>,
    /// The sentence before that one, on the same line.
    earlier: Option<Sentence<'a>>,
    /// The sentence that introduces the list or the trace that the call is in.
    heading: Option<Sentence<'a>>,
}

impl<'a> Said<'a> {
    fn about_call(&self) -> impl Iterator<Item = &Sentence<'a>> {
        self.own.iter().chain(&self.heading)
    }

    fn sign(&self, form: Form) -> Sign {
        // "Do not run this. It deletes your files:"
        if self.earlier.as_ref().is_some_and(Sentence::declines_next)
            && self.own.as_ref().is_some_and(Sentence::only_explains)
        {
            return Sign::Disowned;
        }
        // After "Please give me the city.", a call holds a placeholder for the missing value, and must not run.
        let is_blank_form = self.earlier.as_ref().is_some_and(Sentence::lacks_a_value)
            && !self.about_call().any(Sentence::announces_next);
        self.about_call().map(|it| it.sign(form)).chain(is_blank_form.then_some(Sign::Hint)).max().unwrap_or_default()
    }

    fn is_noncommittal(&self) -> bool {
        self.about_call().any(Sentence::is_english) && !self.about_call().chain(&self.earlier).any(Sentence::affirms)
    }

    /// `line` is the last line that has words in it, and `prefix` is the text before the call on the call's own line.
    fn place(&self, line: &str, prefix: &str, form: Form) -> Place {
        let Some(own) = &self.own else {
            let is_introduced = self.heading.as_ref().is_some_and(|it| !it.announces_next());
            return if is_introduced { Place::Labelled } else { Place::Apart };
        };
        // One word is a label even with no colon: `assistant [note(..)]`.
        let is_label = line.ends_with(LABEL_ENDS) || line.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match () {
            _ if line.ends_with(FULL_STOPS) || is_question(line) => Place::Apart,
            _ if is_label && own.announces_next() => Place::Announced,
            _ if is_label => Place::Labelled,
            _ if !item_text(prefix).contains(char::is_alphanumeric) => Place::BelowSentence,
            _ if form != Form::Code && own.announces() => Place::Announced,
            _ => Place::InSentence,
        }
    }
}

/// Whether `gap`, between two calls, only labels the second: "or this:" and "2. Ping:".
pub fn is_short_label(gap: &str) -> bool {
    let words = words(item_text(gap.trim_start_matches(is_space)));
    gap.len() < 64
        && words.len() <= 3
        && !gap.trim_start().starts_with(FULL_STOPS)
        && !has(&words, "instead but so let i i'll stattdessen")
}

/// Whether `gap`, the whole text between two calls, is so slight that they form one batch.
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

pub(super) fn last_sentence(line: &str) -> &str {
    let inner = line.trim_end_matches(FULL_STOPS);
    let ends_sentence = |&(at, stop): &(usize, &str)| {
        let is_spaced = inner[at + stop.len()..].starts_with(' ') && !inner[..at].ends_with("e.g");
        is_spaced || !stop.is_ascii()
    };
    let mut stops = inner.rmatch_indices(|c| FULL_STOPS.contains(&c) || QUESTION_MARKS.contains(&c));
    stops.find(ends_sentence).map_or(line, |(at, stop)| &line[at + stop.len()..])
}

/// Whether the call is struck out, or is inside a block quote, a table, a transcript, an e-mail, a docstring or open
/// quotation marks.
fn is_quoted(prose: &str, prefix: &str) -> bool {
    let has_label = |labels: [&str; 2]| {
        prose.lines().any(|line| labels.iter().any(|it| line.trim_start_matches('*').starts_with(it)))
    };
    // After "I'll send this:", the headers are those of the model's own draft.
    let is_received_mail = || has_label(["To:", "Cc:"]) && !has_pair(&words(prose), "i'll will", "send", 1);
    let may_have_quotes = prose.bytes().any(|byte| matches!(byte, b'"' | b'\'' | 0x80..));
    prefix.trim_start().starts_with(['>', '|'])
        || prefix.ends_with("~~")
        || (has_label(["User:", "Human:"]) && has_label(["Assistant:", "AI:"]))
        || (has_label(["Subject:", "Re:"]) && (has_label(["From:", "Sender:"]) || is_received_mail()))
        || (may_have_quotes && (has_open_quote(last_paragraph(prose)) || has_open_docstring(prose)))
}

fn last_paragraph(text: &str) -> &str {
    text.rsplit("\n\n").next().unwrap_or_default()
}

fn has_open_quote(paragraph: &str) -> bool {
    let opens = |(at, mark): (usize, &str)| {
        let (before, after) = (&paragraph[..at], &paragraph[at + mark.len()..]);
        let starts_word = before.is_empty() || before.ends_with(|c: char| is_space(c) || ":：(=".contains(c));
        match mark {
            "„" | "「" | "『" => true,
            "”" | "」" | "』" => false,
            // German closes with “ and « and opens with », where English and French do the opposite.
            "“" => !before.contains('„'),
            "«" => !before.contains('»'),
            _ => starts_word && (after.trim().is_empty() || after.starts_with(char::is_alphanumeric)),
        }
    };
    paragraph.rmatch_indices(['"', '“', '”', '„', '«', '»', '「', '」', '『', '』']).next().is_some_and(opens)
}

fn has_open_docstring(prose: &str) -> bool {
    ["\"\"\"", "'''"].iter().any(|marks| {
        let opens = |before: &str| {
            before.trim_end().ends_with([':', '=', '(']) || last_paragraph(prose).matches(marks).count() % 2 == 1
        };
        prose.rsplit_once(marks).is_some_and(|(before, _)| opens(before))
    })
}

fn is_in_source(prose: &str, above: &str, prefix: &str, form: Form) -> bool {
    let is_marked_as_code = matches!(prefix, "\t" | "    " | "#" | "//" | "+ ") || prefix.starts_with("In [");
    is_comment(prose, prefix)
        || (form == Form::Code && is_marked_as_code)
        || (form != Form::Markup && is_in_program(above, prefix))
}

fn is_in_program(above: &str, prefix: &str) -> bool {
    let nearest = above.rsplit('\n').find(|line| !line.trim().is_empty()).unwrap_or_default();
    let is_among_items = above.ends_with(',') && last_paragraph(above).lines().any(is_code);
    is_code(prefix) || above.rsplit('\n').next().is_some_and(is_code) || opens_statement(nearest) || is_among_items
}

/// Spaces and Markdown's marks for emphasis and code, which may come between a call and its sentence.
pub(super) fn is_decoration(c: char) -> bool {
    matches!(c, ' ' | '\t' | '*' | '_' | '`' | '\u{a0}' | '\u{feff}')
}
