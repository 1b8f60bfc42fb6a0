//! Decides when two spellings are the same name. Keys, tool names and enum values are all compared this way.

use crate::json::is_space;

/// Markdown's emphasis and code marks, and quotes. They are decoration only in pairs: `A*` is not `A`.
const PAIRS: [(char, char); 11] = [
    ('*', '*'),
    ('_', '_'),
    ('`', '`'),
    ('"', '"'),
    ('\'', '\''),
    ('“', '”'),
    ('„', '“'),
    ('‘', '’'),
    ('«', '»'),
    ('「', '」'),
    ('『', '』'),
];
const CLOSING_PUNCTUATION: [char; 10] = ['.', ',', ';', ':', '!', '。', '，', '：', '！', '।'];
const HYPHENS: [char; 5] = ['-', '‐', '‑', '–', '—'];

/// `text` without the emphasis, quotes and closing punctuation around it.
///
/// ```example
/// schema: {"items": {"enum": ["billing", "C#"]}}
/// ["**Billing.**", "`C#`"]
/// => ["billing", "C#"]
/// schema: {"items": {"enum": ["A", "B"]}}
/// ["A*"]
/// => refused
/// ```
pub fn undecorated(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space).trim_end_matches(|c| is_space(c) || CLOSING_PUNCTUATION.contains(&c));
        match PAIRS.iter().find_map(|&(opener, closer)| text.strip_prefix(opener)?.strip_suffix(closer)) {
            Some(inside) => text = inside,
            None => return text,
        }
    }
}

/// `text` in lower case. Greek has two lower-case sigmas, which are treated as one.
pub fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c })
}

/// The form in which names are compared: in lower case, without decoration or the separators between words.
/// Every other symbol stays, because it is part of the meaning.
///
/// ```example
/// schema: {"required": ["net_price", "weight_kg"]}
/// {"Net Price:": 5, "Weight (kg)": 2}
/// => {"net_price": 5, "weight_kg": 2}
/// schema: {"required": ["O+"]}
/// {"O-": 4}
/// => refused
/// ```
pub fn normal_key(name: &str) -> String {
    if !name.contains(char::is_alphanumeric) {
        return name.trim().to_owned();
    }
    let mut rest = undecorated(name)
        .trim_start_matches("\\_")
        .trim_start_matches('_')
        .trim_end_matches(['_', '?', '？', '(', ')']);
    // Drop the bracket of `(B)`, which is the option B. Keep that of `(5)`, which may be a negative amount.
    rest = rest.strip_prefix('(').filter(|inside| inside.starts_with(char::is_alphabetic)).unwrap_or(rest);
    let mut normal = String::with_capacity(rest.len());
    let mut previous = None;
    while !rest.is_empty() {
        let (gap, from_word) = rest.split_at(rest.find(char::is_alphanumeric).unwrap_or(rest.len()));
        let (word, after) =
            from_word.split_at(from_word.find(|c: char| !c.is_alphanumeric()).unwrap_or(from_word.len()));
        match previous.zip(word.chars().next()) {
            Some((before, next)) if only_separates(gap, next) => normal.extend(digit_boundary(before, next)),
            _ => normal.extend(symbols(gap)),
        }
        normal.extend(lower_case(word));
        (previous, rest) = (word.chars().next_back(), after);
    }
    normal
}

/// Whether `gap`, which stands between two words, has no meaning of its own. A hyphen that touches only one of the
/// words is a sign, and a point before a digit is a decimal point.
///
/// ```example
/// schema: {"items": {"enum": ["in_progress", "wont_fix"]}}
/// ["In Progress", "in-progress", "InProgress", "Won't fix"]
/// => ["in_progress", "in_progress", "in_progress", "wont_fix"]
/// schema: {"items": {"enum": ["offset_1"]}}
/// ["offset -1"]
/// => refused
/// ```
fn only_separates(gap: &str, next: char) -> bool {
    let is_hyphen = |text: &str| text.strip_prefix(HYPHENS) == Some("");
    let is_spaced_hyphen = gap.strip_prefix(' ').and_then(|rest| rest.strip_suffix(' ')).is_some_and(is_hyphen);
    let is_decimal_point = gap.ends_with('.') && next.is_numeric();
    let is_separator = |c| is_space(c) || matches!(c, '_' | '.' | '\'' | '’' | '(' | ')');
    // Markdown writes an underscore as \_.
    is_hyphen(gap) || is_spaced_hyphen || gap == "\\_" || (gap.chars().all(is_separator) && !is_decimal_point)
}

/// The `_` that replaces a separator between two digits, so that `1-2` does not become `12`.
///
/// ```example
/// schema: {"items": {"enum": ["age_18_24"]}}
/// ["Age 18-24"]
/// => ["age_18_24"]
/// schema: {"items": {"enum": ["12"]}}
/// ["1-2"]
/// => refused
/// ```
fn digit_boundary(before: char, next: char) -> Option<char> {
    (before.is_numeric() && next.is_numeric()).then_some('_')
}

fn symbols(gap: &str) -> impl Iterator<Item = char> {
    gap.chars().filter(|&c| !is_space(c) && c != '_')
}

/// The words of a key, in lower case and without a plural ending, and then the whole key as one word.
pub fn words_of(key: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(key.len());
    let (mut previous, mut chars) = (' ', key.chars().peekable());
    while let Some(c) = chars.next() {
        // The capital that starts a word in `itemCode` and in `ISOCode`, but not the one in `URLs`.
        let starts_lower_case = chars.peek().is_some_and(|&next| next.is_lowercase() && next != 's');
        if c.is_uppercase() && (previous.is_lowercase() || starts_lower_case) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
        previous = c;
    }
    let whole = normal_key(key);
    spaced.split_whitespace().chain([&*whole]).map(singular).collect()
}

/// Strips a plural ending. The result need not be a word: `category` and `categories` both give `categor`.
fn singular(word: &str) -> String {
    let word = String::from_iter(lower_case(word));
    let stem = word.trim_end_matches(['s', 'e', 'i', 'y']);
    if stem.len() < 2 { word } else { stem.to_owned() }
}
