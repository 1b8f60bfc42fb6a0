//! Recognises a string that may really be several items, or a way to say "none". Neither should be wrapped in a list.

use crate::schema::lower_case;
use crate::words::is_among;

const LIST_MARKS: [char; 19] =
    [',', ';', '\n', '\r', '\t', '|', '，', '；', '、', '،', '؛', '•', '·', '・', '\u{2028}', '和', '与', '及', 'と'];
/// "And" and "or", as symbols and in the most common languages.
const CONJUNCTIONS: &str = "& + / - * and or and/or und oder et ou y o e en og och i ve dan и или 및 و";
/// A text with one of these words in it may say that there is nothing.
const DENIALS: &str = "no not none nothing nobody cannot can't don't n/a unknown unspecified unavailable kein keine nicht \
    nichts unbekannt aucun aucune rien inconnu ninguno ninguna nada desconocido nenhum nenhuma nessuno nessuna geen \
    ingen brak yok нет неизвестно 없음";
/// Words that mean "nothing" only when they are the whole text. Spaces and punctuation are ignored.
const BLANKS: &str = "na nan nil null undefined empty blank missing unclear tbd tba false notapplicable notavailable \
    notfound notspecified ka 无 無 没有 暂无 未知 不明 なし 無し 該当なし 特になし";

/// Whether `table` has `word` in any case.
pub fn is_listed(word: &str, table: &str) -> bool {
    is_among(&String::from_iter(lower_case(word)), table)
}

/// Whether `text` may be a list that was written as one string.
///
/// ```example
/// schema: {"properties": {"to": {"type": "array"}}}
/// {"to": "Ana and Bo"}
/// => refused
/// schema: {"properties": {"to": {"type": "array"}}}
/// {"to": "Ana Lind"}
/// => {"to": ["Ana Lind"]}
/// ```
pub fn may_be_several(text: &str) -> bool {
    let text = text.trim();
    let words = text.split_whitespace();
    let has_conjunction = words.clone().rev().skip(1).any(|word| is_listed(word, CONJUNCTIONS));
    // Tags, addresses, links and numbered items need nothing but a space between them.
    let is_item = |word: &&str| {
        let is_numbering = word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
        is_numbering || word.starts_with('#') || word.contains('@') || word.contains("://")
    };
    text.contains(LIST_MARKS) || has_conjunction || words.filter(is_item).nth(1).is_some()
}

/// Whether `text` may say that there is no value.
///
/// ```example
/// schema: {"properties": {"tags": {"type": "array"}}}
/// {"tags": "N/A"}
/// => refused
/// schema: {"properties": {"tags": {"type": "array"}}}
/// {"tags": "No tags found."}
/// => refused
/// ```
pub fn may_mean_none(text: &str) -> bool {
    let text = text.trim();
    // "." and ".." are not filler, since they name the current folder and its parent.
    let is_filler = text == "..." || text.chars().all(|c| "-‐–—−_?？…∅{}()".contains(c));
    let mut words = text.split([' ', '_']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let letters = String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    is_filler || is_listed(&letters, BLANKS) || words.any(|word| is_listed(word, DENIALS))
}
