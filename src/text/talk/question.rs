//! Recognises questions by their question marks, in several scripts.

use crate::json::{Peek, Source, is_space};

/// Latin, full-width, Arabic, Greek, Armenian and Ethiopic. Greek is mostly typed with a semicolon for its own.
pub const QUESTION_MARKS: [char; 6] = ['?', '？', '؟', '\u{37e}', '՞', '፧'];

fn is_greek(c: char) -> bool {
    matches!(c, 'Ά'..='ώ')
}

/// Whether the sentence is a question. The Armenian mark goes inside a word, and not at the end.
pub fn is_question(sentence: &str) -> bool {
    sentence.ends_with(QUESTION_MARKS)
        || sentence.contains('՞')
        || sentence.strip_suffix(';').is_some_and(|words| words.ends_with(is_greek))
}

/// Whether a question ends at `at`. A `?` with text straight after it does not count, as in a URL, a regex or a
/// quotation.
pub fn asks_question(source: Source, at: usize) -> Peek<bool> {
    Ok(match source.char(at)? {
        Some('?') => source.char(at + 1)?.is_none_or(|next| is_space(next) || "*_)<!".contains(next)),
        Some(';') => source.text[..at].ends_with(is_greek),
        mark => mark.is_some_and(|mark| QUESTION_MARKS.contains(&mark)),
    })
}
