//! Splits sentences into words, so that cues can be looked up in them. A list of cues is one string, with spaces
//! between.

use crate::words::is_among;

const CONNECTIVES: &str = "but so however therefore instead thus hence and";

/// The words of `text`, in lower case and without the punctuation around them.
pub fn words(text: &str) -> Vec<String> {
    let bare = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty()).map(lower_case).collect()
}

fn lower_case(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { word.replace('’', "'").to_lowercase() }
}

/// Whether any of `words` is in the space-separated list `wanted`.
pub fn has(words: &[String], wanted: &str) -> bool {
    // Nearly every search finds nothing, so a hash of each word's first letter and length rules out most of the list.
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
