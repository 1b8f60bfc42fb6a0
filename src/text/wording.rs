//! Sentences as lists of words, to look cues up in.

use crate::words::is_among;

const CONNECTIVES: &str = "but so however therefore instead thus hence and";

/// In lower case, without punctuation.
pub fn words(text: &str) -> Vec<String> {
    let bare = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty()).map(lower_case).collect()
}

fn lower_case(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { word.replace('’', "'").to_lowercase() }
}

/// Whether `wanted`, which has spaces between its words, has any of `words`.
pub fn has(words: &[String], wanted: &str) -> bool {
    // Nearly every look finds nothing, so the first letter and the length rule out most of the table.
    let bit = |word: &[u8]| word.first().map_or(0, |&first| 1_u64 << ((usize::from(first) + 11 * word.len()) % 64));
    let bits = words.iter().fold(0, |bits, word| bits | bit(word.as_bytes()));
    let is_there = |known: &[u8]| bits & bit(known) != 0 && words.iter().any(|word| word.as_bytes() == known);
    bits != 0 && wanted.as_bytes().split(|&byte| byte == b' ').any(is_there)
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
