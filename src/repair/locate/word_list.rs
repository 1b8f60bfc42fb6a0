//! Recognises a list of unquoted words, such as `[oak, elm]`. Inside a sentence it is prose, but alone it can be data.

use crate::json::{Fix, Kind, Parsed, Risk, Value};
use crate::repair::phrases::{is_listed, may_mean_none};
use crate::repair::task::Task;

/// An item with more words than this is a sentence.
const MAX_ITEM_WORDS: usize = 4;
/// Words that suggest a note to the reader, or a blank to fill in.
const NOTE_WORDS: &str =
    "i sorry please unable insert enter your here placeholder redacted omitted separated e.g etc todo string str";
/// With a number after them, these are blanks: `[tag1, tag2]`.
const BLANK_NAMES: &str = "item tag value name label keyword word entry element option example";

/// Whether `parsed`, which fills the input or a fence, is the list that the schema asks for. One word in brackets is
/// usually a note, so it counts only if the schema lists it.
///
/// ```example
/// schema: {"type": "array", "items": {"type": "string"}}
/// [cedar, silver birch]
/// => ["cedar", "silver birch"]
/// schema: {"type": "array", "items": {"type": "string"}}
/// [inaudible]
/// => refused
/// schema: {"type": "array", "items": {"enum": ["bug", "docs"]}}
/// [bug]
/// => ["bug"]
/// ```
pub fn is_answer(parsed: &Parsed, task: Task) -> bool {
    let list = parsed.tree.root();
    let is_whole =
        !list.is_cut() && parsed.fixes.iter().all(|fix| fix.tag.risk() < Risk::Lossy && fix.tag != Fix::Comment);
    let holds_words =
        list.kind() == Kind::Array && !list.is_empty() && list.children().all(|item| item.kind() == Kind::String);
    task.wants_list()
        && is_whole
        && holds_words
        && (list.children().all(|item| task.lists_item(&item.text())) || (list.len() > 1 && !is_note(list)))
}

/// Whether the words are a remark or a template that happens to have a comma in it.
///
/// ```example
/// schema: {"type": "array", "items": {"type": "string"}}
/// [insert tags here, one per topic]
/// => refused
/// schema: {"type": "array", "items": {"type": "string"}}
/// [tag1, tag2]
/// => refused
/// ```
fn is_note(list: Value) -> bool {
    list.children().enumerate().any(|(place, item)| {
        let text = item.text();
        let mut words = text.split_whitespace();
        let word_count = words.clone().count();
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        // The "no" of [yes, no] is an item.
        let says_none = (place == 0 || word_count > 1) && may_mean_none(&text);
        let is_blank = text.starts_with('<')
            || (name.len() < text.len() && is_listed(name.trim_end_matches([' ', '_']), BLANK_NAMES));
        says_none
            || is_blank
            || word_count > MAX_ITEM_WORDS
            || words.any(|word| is_listed(word.trim_end_matches('.'), NOTE_WORDS))
    })
}
