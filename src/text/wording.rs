//! Sentences as lists of words, to look cues up in.

use crate::words::is_among;

const CONNECTIVES: &str = "but so however therefore instead thus hence and";

/// In lower case, without punctuation.
pub fn words(text: &str) -> Vec<String> {
    let bare = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty()).map(|word| word.replace('’', "'").to_lowercase()).collect()
}

pub fn has(words: &[String], wanted: &str) -> bool {
    words.iter().any(|word| is_among(word, wanted))
}

pub fn first(words: &[String], count: usize) -> &[String] {
    &words[..words.len().min(count)]
}

pub fn last(words: &[String], count: usize) -> &[String] {
    &words[words.len().saturating_sub(count)..]
}

/// The words of an unfinished sentence since its last comma or connective.
pub fn open_clause(sentence: &str) -> Vec<String> {
    let mut clause = words(sentence.rsplit([',', ';', '—']).next().unwrap_or_default());
    clause.drain(..clause.iter().rposition(|word| is_among(word, CONNECTIVES)).unwrap_or(0));
    clause
}
