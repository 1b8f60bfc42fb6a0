//! Whether something that parses was meant as data. Prose is full of brackets.

use crate::json::{Fix, Kind, Parsed, is_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Offered as data.
    Firm,
    /// Mentioned in passing. It is the answer only if nothing else tries to be.
    Aside,
    /// One way to read text that may be prose. It counts only if it fits.
    Tentative,
}

const TYPE_NAMES: [&str; 10] =
    ["string", "str", "number", "integer", "int", "float", "boolean", "bool", "text", "value"];

pub fn count(parsed: &Parsed, fix: Fix) -> usize {
    parsed.fixes.iter().filter(|splice| splice.tag == fix).count()
}

/// Whether every value in it is a bare word.
pub fn has_only_bare_values(parsed: &Parsed) -> bool {
    let keys: usize = parsed
        .tree
        .values()
        .filter(|value| value.kind() == Kind::Object)
        .map(|object| object.written_members().count())
        .sum();
    let bare_words = count(parsed, Fix::BareWord);
    bare_words > 0 && parsed.tree.values().filter(|value| !value.is_container()).count() - keys == bare_words
}

/// `None` for prose. `is_alone` says that it fills the input or a fence.
pub fn of_container(text: &str, parsed: &Parsed, is_alone: bool) -> Option<Standing> {
    if is_made_of_words(text, parsed, is_alone) {
        return None;
    }
    let root = parsed.tree.root();
    let (before, after) = (&text[..parsed.span.start], &text[parsed.span.end..]);
    // row["id"], items[0]
    if root.kind() == Kind::Array
        && root.len() < 2
        && !is_alone
        && before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_])".contains(c))
        && !root.children().any(|child| child.is_container())
    {
        return None;
    }
    let is_slight =
        root.is_empty() || (root.kind() == Kind::Array && root.children().all(|child| child.kind() == Kind::Number));
    if is_alone || !is_slight {
        return Some(Standing::Firm);
    }
    let lead = before.trim_end_matches([' ', '\t', '*']);
    let rest = after.trim_start_matches([' ', '\t', '\r', '*', '.', ',', ';', '`']);
    let is_introduced = lead.ends_with([':', '：', '=', '>', '`']);
    let ends_line = rest.is_empty() || rest.starts_with(['\n', '<', ']']);
    let is_citation =
        root.len() == 1 && root.children().all(|child| child.json().bytes().all(|byte| byte.is_ascii_digit()));
    let is_checkbox = &text[parsed.span.clone()] == "[ ]";
    if ends_line && (is_introduced || lead.is_empty() || lead.ends_with('\n')) {
        Some(Standing::Firm)
    } else if is_checkbox || (is_citation && !is_introduced) {
        None
    } else if root.len() > 1 && rest.trim_start_matches(is_space).is_empty() {
        Some(Standing::Firm)
    } else {
        Some(Standing::Aside)
    }
}

/// `[the guide]`, `[Smith, 2020]`, `{name: string}`, `[...]`, `[#12]`.
fn is_made_of_words(text: &str, parsed: &Parsed, is_alone: bool) -> bool {
    let root = parsed.tree.root();
    let source = &text[parsed.span.clone()];
    if parsed.fixes.is_empty() {
        return false;
    }
    if source
        .get(1..)
        .and_then(|inside| inside.strip_prefix('#'))
        .is_some_and(|tag| tag.starts_with(char::is_alphanumeric))
    {
        return true;
    }
    // "you forgot a { in the template. Anyway: ..."
    let is_unclosed = parsed.fixes.last().is_some_and(|fix| matches!(fix.tag, Fix::CutObject | Fix::MissingBrace));
    let first = &parsed.fixes[0];
    if is_unclosed && first.tag == Fix::BareKey && text[first.span()].contains(' ') {
        return true;
    }
    if root.is_empty() {
        let dropped_words = count(parsed, Fix::CutMember) > 0 && !source.contains(['"', '\'']);
        return dropped_words || count(parsed, Fix::Ellipsis) > 0;
    }
    let bare_words = count(parsed, Fix::BareWord);
    let strings = || parsed.tree.values().filter(|value| value.kind() == Kind::String);
    if bare_words == 0 || strings().count() > bare_words + count(parsed, Fix::BareKey) {
        return false;
    }
    if count(parsed, Fix::BareKey) == 0 {
        return true;
    }
    let is_template = root.kind() == Kind::Object
        && root.members().any(|member| TYPE_NAMES.contains(&member.value.json().trim_matches('"')));
    has_only_bare_values(parsed) && (!is_alone || is_template)
}
