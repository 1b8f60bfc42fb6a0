//! Whether something that parses was meant as data. Prose is full of brackets.

use crate::json::{Fix, Kind, Parsed, Value, is_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Offered as data.
    Firm,
    /// Mentioned in passing. It is the answer only if nothing else tries to be.
    Aside,
    /// One way to read text that may be prose. It counts only if it fits.
    Tentative,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// It fills the input or a fence.
    Alone,
    Prose,
    /// It stands in the middle of a program.
    Code,
}

const TYPE_NAMES: [&str; 8] = ["string", "str", "number", "integer", "int", "float", "boolean", "bool"];
const EXAMPLE_CUES: [&str; 4] = ["example", "e.g", "template", "placeholder"];
const CITATION_CUES: [&str; 6] = ["source", "sources", "reference", "references", "see", "citation"];
/// How far back the words that introduce a value are looked for.
const LEAD_BYTES: usize = 48;

fn count(parsed: &Parsed, fix: Fix) -> usize {
    parsed.fixes.iter().filter(|splice| splice.tag == fix).count()
}

fn scalars<'t>(parsed: &'t Parsed) -> impl Iterator<Item = Value<'t>> {
    let children = parsed.tree.values().flat_map(|parent| {
        let is_object = parent.kind() == Kind::Object;
        parent.children().skip(usize::from(is_object)).step_by(1 + usize::from(is_object))
    });
    children.filter(|value| !value.is_container())
}

/// Whether every value in it is a bare word.
pub fn has_only_bare_values(parsed: &Parsed) -> bool {
    let bare_words = count(parsed, Fix::BareWord);
    bare_words > 0 && scalars(parsed).count() == bare_words
}

/// `None` for prose.
pub fn of_container(text: &str, parsed: &Parsed, setting: Setting) -> Option<Standing> {
    let (before, after) = (&text[..parsed.span.start], &text[parsed.span.end..]);
    if before.is_empty() && after.is_empty() && parsed.fixes.is_empty() {
        return Some(Standing::Firm);
    }
    if is_made_of_words(text, parsed, setting)
        || (setting != Setting::Alone && is_subscript(parsed.tree.root(), before))
    {
        return None;
    }
    let lead = before.trim_end_matches([' ', '\t', '*']);
    let rest = after.trim_start_matches([' ', '\t', '\r', '*', '.', ',', ';', '`']);
    let layout = Layout {
        starts_line: setting == Setting::Alone || lead.is_empty() || lead.ends_with('\n'),
        is_introduced: lead.ends_with([':', '：', '=', '>', '`']),
        ends_line: setting == Setting::Alone || rest.is_empty() || rest.starts_with(['\n', '<', ']']),
        ends_text: rest.trim_start_matches(is_space).is_empty(),
        words: last_words(before),
    };
    let standing = by_content(&text[parsed.span.clone()], parsed, &layout)?;
    let is_example = layout.words.iter().any(|word| EXAMPLE_CUES.contains(&&**word))
        || layout.words == ["format"]
        || layout.words.windows(2).any(|pair| pair == ["instance", "for"]);
    Some(if is_example || setting == Setting::Code { Standing::Aside } else { standing })
}

struct Layout {
    starts_line: bool,
    is_introduced: bool,
    ends_line: bool,
    ends_text: bool,
    /// The last few before the value, nearest first, in lower case and from one sentence.
    words: Vec<String>,
}

fn last_words(before: &str) -> Vec<String> {
    let start = (before.len().saturating_sub(LEAD_BYTES)..before.len()).find(|&at| before.is_char_boundary(at));
    let near = before[start.unwrap_or(before.len())..].trim_end();
    let lead =
        near.rsplit_once("```").filter(|(_, tag)| !tag.contains(is_space)).map_or(near, |(lead, _)| lead.trim_end());
    let sentence = lead.rsplit(['\n', '}', ']', '!', '?']).next().unwrap_or(lead);
    let sentence =
        sentence.rsplit_once(". ").filter(|(earlier, _)| !earlier.ends_with("e.g")).map_or(sentence, |(_, last)| last);
    let words = sentence
        .split_whitespace()
        .rev()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase());
    words.filter(|word| !word.is_empty()).take(4).collect()
}

/// Templates, citations, intervals and empty brackets are common in sentences.
fn by_content(source: &str, parsed: &Parsed, layout: &Layout) -> Option<Standing> {
    let root = parsed.tree.root();
    let is_featured = layout.ends_line && (layout.starts_line || layout.is_introduced);
    if is_template(parsed) || (!is_featured && root.kind() == Kind::Object && has_only_bare_values(parsed)) {
        return (layout.starts_line || layout.is_introduced).then_some(Standing::Aside);
    }
    if root.is_empty() {
        return match source {
            _ if layout.starts_line && layout.ends_line => Some(Standing::Firm),
            "[ ]" if !is_featured => None,
            _ => Some(Standing::Aside),
        };
    }
    if root.kind() != Kind::Array || !root.children().all(|child| child.kind() == Kind::Number) {
        return Some(Standing::Firm);
    }
    let is_cited = layout.words.first().is_some_and(|word| CITATION_CUES.contains(&&**word));
    let is_citation =
        root.len() == 1 && root.children().all(|child| child.json().bytes().all(|byte| byte.is_ascii_digit()));
    match root.len() {
        _ if is_citation && (is_cited || !(is_featured || layout.is_introduced)) => None,
        _ if is_featured && !is_cited => Some(Standing::Firm),
        3.. if layout.ends_text && !is_cited => Some(Standing::Firm),
        _ => Some(Standing::Aside),
    }
}

/// Every string in it is `...`, `<name>` or the name of a type.
fn is_template(parsed: &Parsed) -> bool {
    let is_placeholder = |string: Value| {
        let text = string.json().trim_matches('"');
        let name = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        matches!(text, "..." | "…")
            || TYPE_NAMES.contains(&text)
            || name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains(['<', '>', '=', '/']))
    };
    let mut strings = scalars(parsed).filter(|value| value.kind() == Kind::String).peekable();
    strings.peek().is_some() && strings.all(is_placeholder) && parsed.tree.root().get("type").is_none()
}

/// `row["id"]`, `items[0]`
fn is_subscript(root: Value, before: &str) -> bool {
    let follows_name = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_])".contains(c));
    follows_name && root.kind() == Kind::Array && root.len() < 2 && !root.children().any(Value::is_container)
}

/// `[the guide]`, `[Smith, 2020]`, `{name: string}`, `[...]`, `[#12]`.
fn is_made_of_words(text: &str, parsed: &Parsed, setting: Setting) -> bool {
    let root = parsed.tree.root();
    let source = &text[parsed.span.clone()];
    let Some(first) = parsed.fixes.first() else { return false };
    let is_tag = source
        .get(1..)
        .and_then(|inside| inside.strip_prefix('#'))
        .is_some_and(|tag| tag.starts_with(char::is_alphanumeric));
    // "you forgot a { in the template. Anyway: ..."
    let is_unclosed = parsed.fixes.last().is_some_and(|fix| matches!(fix.tag, Fix::CutObject | Fix::MissingBrace));
    let holds_one_whole_value = root.len() == 1 && root.children().any(|child| child.is_container() && !child.is_cut());
    let is_lone_brace = is_unclosed
        && first.tag == Fix::BareKey
        && (text[first.span()].contains(' ') || (setting == Setting::Prose && holds_one_whole_value));
    if is_tag || is_lone_brace {
        return true;
    }
    if root.is_empty() {
        return parsed.has_fix(Fix::Ellipsis) || (parsed.has_fix(Fix::CutMember) && !source.contains(['"', '\'']));
    }
    let bare_words = || parsed.fixes.iter().filter(|fix| fix.tag == Fix::BareWord).map(|fix| fix.span());
    let names_type = |word: std::ops::Range<usize>| {
        let is_under_type_key = text[..word.start].trim_end_matches([' ', ':', '"', '\'']).ends_with("ype");
        TYPE_NAMES.contains(&&text[word]) && !is_under_type_key
    };
    // In a program, a bare word is a variable.
    if bare_words().any(names_type) || (setting == Setting::Code && bare_words().next().is_some()) {
        return true;
    }
    let bare_strings = bare_words().count() + count(parsed, Fix::BareKey);
    if bare_words().next().is_none()
        || parsed.tree.values().filter(|value| value.kind() == Kind::String).count() > bare_strings
    {
        return false;
    }
    !parsed.has_fix(Fix::BareKey) || (has_only_bare_values(parsed) && setting != Setting::Alone)
}
