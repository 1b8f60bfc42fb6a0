//! Detects a value that has swallowed markup, because the tags around it were misspelt, doubled or left out. A tag in
//! the middle of a sentence is taken as text. One at a place where the value could have ended is a sign of damage.

use crate::json::Source;
use crate::rescue::Tool;
use crate::rescue::cursor::{MAX_NAME, is_name_char};
use crate::rescue::roles::Markup;
use crate::text::tag::{Style, Tag, tag_at};

pub const MISCLOSED: &str = "a value's tags are misspelt or doubled, or stray text stands between two values";

/// How many lines after a stray closer are searched for the next value's opener.
const LINES_OF_DEBRIS: usize = 3;

/// Value tags that are so well known that a value's text may simply mention them.
const WELL_KNOWN: [&str; 2] = ["parameter", "arg_value"];

/// Whether `value` contains an unpaired tag with the same name as `opener`. A well-known tag may only be mentioned, so
/// it counts only as an opener at the start, or where it is joined to the word or the tag before it.
pub fn has_unpaired_tag(opener: &Markup, value: &str) -> bool {
    if opener.style == Style::Spelt {
        return ["<|open|>", "<|close|>", "<|sep|>"].iter().any(|token| value.contains(token));
    }
    let is_well_known = WELL_KNOWN.contains(&opener.name) || opener.name.contains("DSML");
    // A model that puts a value's tags on lines of their own does not end it in the middle of a line.
    let has_own_lines = value.starts_with(['\n', '\r']);
    let (mut depth, mut has_stray_opener) = (0_usize, false);
    for tag in tags_in(value).filter(|tag| tag.has_words_of(opener) && !tag.is_empty) {
        let before = &value[..tag.start];
        let is_joined = !has_own_lines && before.chars().next_back().is_some_and(char::is_alphanumeric);
        if !tag.is_closer() {
            has_stray_opener |=
                depth == 0 && (is_joined || before.trim_end().is_empty() || before.ends_with("</arg_key>"));
            depth += 1;
        } else if depth == 0 && (is_joined || !is_well_known) {
            return true;
        } else {
            (depth, has_stray_opener) = (depth.saturating_sub(1), false);
        }
    }
    has_stray_opener || (depth > 0 && !is_well_known)
}

/// Whether a value that has no proper closer ends in a damaged one: `a</para>` or `a</acme:parameter`.
fn ends_in_damaged_closer(tag: &str, value: &str) -> bool {
    let Some((_, last)) = value.rsplit_once('<') else { return false };
    let name = last.trim_start_matches(['/', '|', '｜', '‖']);
    name.len() < last.len()
        && name.bytes().take(2).eq(tag.bytes().take(2))
        && !value.contains(&format!("<{}", name.trim_end()))
}

/// Whether `value` has swallowed markup because a tag around it is misspelt, doubled or out of place. `tag` is the
/// dialect's name for a value's tags, and `is_closed` says that a proper closer follows the value.
pub fn is_misclosed(tag: &str, key: &str, value: &str, is_closed: bool, tool: Option<&Tool>) -> bool {
    let has_stray_closer = |name: &str| value.contains(&format!("</{name}")) && !value.contains(&format!("<{name}"));
    if !is_closed && ["param", "arg_", "value>", &format!("{key}>")].into_iter().any(has_stray_closer) {
        return true;
    }
    if !is_closed && ends_in_damaged_closer(tag, value) {
        return true;
    }
    let opener = format!("<{tag}>");
    let last_line = value.trim_end().rsplit('\n').next().unwrap_or_default().trim();
    (value.trim_start().starts_with(&opener) && !value.contains(&format!("</{tag}>")))
        || last_line == opener
        || (last_line == format!("</{key}>") && has_stray_closer(key))
        || has_early_closer(tag, value, tool)
}

fn tags_in(value: &str) -> impl Iterator<Item = Tag<'_>> {
    let source = Source { text: value, complete: true };
    memchr::memchr2_iter(b'<', b'[', value.as_bytes()).filter_map(move |at| tag_at(source, at).ok()?)
}

/// Whether the value seems to have really ended at a closer inside it, because only more closers or a damaged parameter
/// come after that.
fn has_early_closer(tag: &str, value: &str, tool: Option<&Tool>) -> bool {
    let Some(closer) = tags_in(value).find(|it| it.name == tag).filter(|it| it.has_closing_mark) else { return false };
    let (before, written, after) =
        (&value[..closer.start], &value[closer.start..closer.end], value[closer.end..].trim());
    match after {
        // A closer after a space is only mentioned: "The last tag is </parameter>".
        "" => before.trim_end_matches([' ', '\t']).ends_with('\n') || !before.ends_with(' '),
        _ if after.replace(written, "").trim().is_empty() => true,
        _ => after.lines().take(LINES_OF_DEBRIS).any(|line| is_damaged_opener(line.trim_start(), tag, tool)),
    }
}

/// Whether `line` starts a parameter with no proper opener: `<parameter timeout>`, `<timeout>`,
/// `timeout<arg_value>` and `timeout=`.
fn is_damaged_opener(line: &str, tag: &str, tool: Option<&Tool>) -> bool {
    let mut words = line.split(|c| !is_name_char(c)).filter(|word| !word.is_empty());
    // <paramete name="timeout">
    let is_of_tag = |word: &str| line.starts_with('<') && word.len() > 3 && tag.starts_with(word);
    let key =
        words.find(|word| !matches!(*word, "parameter" | "param" | "name" | "DSML" | "arg_key") && !is_of_tag(word));
    let is_markup = line.bytes().take(MAX_NAME).any(|byte| matches!(byte, b'<' | b'>' | b'='));
    line.starts_with(&format!("<{tag} ")) || (is_markup && key.zip(tool).is_some_and(|(key, tool)| tool.declares(key)))
}
