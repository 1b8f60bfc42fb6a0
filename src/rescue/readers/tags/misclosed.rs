//! Markup that has slipped into a value between tags. A tag in the middle of a sentence is text, but one where the
//! value would end shows that the tags round it are not what they seem.

use crate::json::Source;
use crate::rescue::Tool;
use crate::rescue::cursor::{MAX_NAME, is_name_char};
use crate::rescue::roles::Markup;
use crate::text::tag::{Style, tag_at};

pub const MISCLOSED: &str = "a value's tags are misspelt or doubled, or stray text stands between two values";

/// How far after a stray closer the next value's opener is looked for.
const LINES_OF_DEBRIS: usize = 3;

/// The names of value tags that are well enough known for a value to talk about them.
const FAMOUS: [&str; 2] = ["parameter", "arg_value"];

/// Whether `value` holds one of its own tags that has no partner. A famous one counts only as an opener at its start.
pub fn has_unpaired_tag(opener: &Markup, value: &str) -> bool {
    let source = Source { text: value, complete: true };
    if opener.style == Style::Spelt {
        return ["<|open|>", "<|close|>", "<|sep|>"].iter().any(|token| value.contains(token));
    }
    let tags = memchr::memchr2_iter(b'<', b'[', value.as_bytes()).filter_map(|at| tag_at(source, at).ok()?);
    let is_famous = FAMOUS.contains(&opener.name) || opener.name.contains("DSML");
    let (mut depth, mut starts_with_opener) = (0_usize, false);
    for tag in tags.filter(|tag| tag.has_words_of(opener) && !tag.is_empty) {
        if !tag.is_closer() {
            starts_with_opener |= depth == 0 && value[..tag.start].trim_start().is_empty();
            depth += 1;
        } else if depth == 0 && !is_famous {
            return true;
        } else {
            (depth, starts_with_opener) = (depth.saturating_sub(1), false);
        }
    }
    starts_with_opener || (depth > 0 && !is_famous)
}

/// `a</para>` and `a</acme:parameter`: a value with no closer ends in a damaged one.
fn ends_in_damaged_closer(tag: &str, value: &str) -> bool {
    let Some((_, last)) = value.rsplit_once('<') else { return false };
    let name = last.trim_start_matches(['/', '|', '｜', '‖']);
    name.len() < last.len()
        && name.bytes().take(2).eq(tag.bytes().take(2))
        && !value.contains(&format!("<{}", name.trim_end()))
}

/// `tag` is the dialect's name for a value's tags, and `is_closed` says that a proper closer follows the value.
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
        || first_stray_closer(tag, value).is_some_and(|(before, after)| match after.trim_start() {
            "" => before.trim_end_matches([' ', '\t']).ends_with('\n') || !before.ends_with(' '),
            next if next.split(&format!("</{tag}>")).all(|between| between.trim().is_empty()) => true,
            next => next.lines().take(LINES_OF_DEBRIS).any(|line| is_damaged_opener(line.trim_start(), tag, tool)),
        })
}

/// The text before and after a value's closer that no opener in the value explains.
fn first_stray_closer<'v>(tag: &str, value: &'v str) -> Option<(&'v str, &'v str)> {
    let (before, is_closer, after) = value.match_indices(tag).find_map(|(at, _)| {
        let lead = value[..at].trim_end_matches(['｜', '|', '‖', ' ', 'D', 'S', 'M', 'L']);
        let before = lead.strip_suffix("</").or(lead.strip_suffix('<'))?;
        Some((before, lead.ends_with('/'), &value[at + tag.len()..]))
    })?;
    Some((before, after.strip_prefix('>').filter(|_| is_closer)?))
}

/// `<parameter timeout>`, `<timeout>`, `timeout<arg_value>` and `timeout=`.
fn is_damaged_opener(line: &str, tag: &str, tool: Option<&Tool>) -> bool {
    let mut words = line.split(|c| !is_name_char(c)).filter(|word| !word.is_empty());
    // <paramete name="timeout">
    let is_of_tag = |word: &str| line.starts_with('<') && word.len() > 3 && tag.starts_with(word);
    let key =
        words.find(|word| !matches!(*word, "parameter" | "param" | "name" | "DSML" | "arg_key") && !is_of_tag(word));
    let is_markup = line.bytes().take(MAX_NAME).any(|byte| matches!(byte, b'<' | b'>' | b'='));
    line.starts_with(&format!("<{tag} ")) || (is_markup && key.zip(tool).is_some_and(|(key, tool)| tool.declares(key)))
}
