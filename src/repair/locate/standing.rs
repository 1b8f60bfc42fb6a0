//! Judges whether something that parses was meant as data, since prose is full of brackets too.

use super::template::{self, TYPE_NAMES, Template, scalars};
use crate::json::{Fix, Kind, Parsed, Value, is_space};
use crate::text::remarks::{self, Remark};
use crate::text::without_opening_fences;

/// How strongly the reply presents a value as its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Offered as data.
    Firm,
    /// Offered as data, but inside a sentence.
    Inline,
    /// Mentioned in passing. It is the answer only if there is no other attempt at one.
    Aside,
    /// One way to read text that may be prose. It counts only if it fits.
    Tentative,
    /// A blank template, an echo of the input, or a value that its sentence declines. It is never the answer.
    Withheld,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// The value fills the input or a fence.
    Alone,
    Prose,
    /// The value is in the middle of a program.
    Code,
}

/// The most bytes that an opening fence with its language tag, a closing fence and their line breaks can take.
const MAX_FENCE_BYTES: usize = 24;

fn count(parsed: &Parsed, fix: Fix) -> usize {
    parsed.fixes.iter().filter(|splice| splice.tag == fix).count()
}

/// Whether every scalar in `parsed` was an unquoted word, as in `{name: string}`.
pub fn has_only_bare_values(parsed: &Parsed) -> bool {
    let bare_words = count(parsed, Fix::BareWord);
    bare_words > 0 && scalars(parsed.tree.root()).count() == bare_words
}

/// The standing of a parsed list or object, or `None` if it is only prose.
pub fn of_container(text: &str, parsed: &Parsed, setting: Setting) -> Option<Standing> {
    let (before, after) = (&text[..parsed.span.start], &text[parsed.span.end..]);
    if parsed.fixes.is_empty() && before.trim_ascii_end().is_empty() && after.trim_ascii_start().is_empty() {
        return Some(Standing::Firm);
    }
    if is_made_of_words(text, parsed, setting)
        || (setting != Setting::Alone && is_subscript(parsed.tree.root(), before))
    {
        return None;
    }
    let lead = before.trim_end_matches([' ', '\t', '*']);
    let rest = after.trim_start_matches([' ', '\t', '\r', '*', '.', ',', ';', '`']);
    let is_whole_reply = setting == Setting::Alone
        && before.len() + after.len() < MAX_FENCE_BYTES
        && without_opening_fences(before).trim_ascii().is_empty();
    let layout = Layout {
        starts_line: setting == Setting::Alone || lead.is_empty() || lead.ends_with('\n'),
        is_introduced: lead.ends_with([':', '：', '=', '>', '`']),
        ends_line: setting == Setting::Alone || rest.is_empty() || rest.starts_with(['\n', '<', ']']),
        ends_text: rest.trim_start_matches(is_space).is_empty(),
        is_whole_reply,
    };
    let standing = by_content(text, parsed, &layout)?;
    let is_inline = !layout.starts_line || !layout.ends_line;
    let remark = if is_whole_reply { None } else { remarks::on_value(text, parsed.span.clone(), is_inline) };
    Some(match remark {
        Some(Remark::Withheld) => Standing::Withheld,
        _ if standing == Standing::Withheld => standing,
        Some(Remark::Example) => Standing::Aside,
        None if setting == Setting::Code => Standing::Aside,
        None if standing == Standing::Firm && (!layout.is_featured() || is_code_span_in_sentence(lead)) => {
            Standing::Inline
        }
        None => standing,
    })
}

fn is_code_span_in_sentence(lead: &str) -> bool {
    lead.strip_suffix('`').is_some_and(|before| before.trim_end_matches(' ').ends_with(char::is_alphabetic))
}

struct Layout {
    starts_line: bool,
    is_introduced: bool,
    ends_line: bool,
    ends_text: bool,
    /// Nothing surrounds the value, except perhaps a fence.
    is_whole_reply: bool,
}

impl Layout {
    fn is_featured(&self) -> bool {
        self.ends_line && (self.starts_line || self.is_introduced)
    }
}

/// Judges a value by what it holds. Templates, citations, intervals and empty brackets are common in sentences.
fn by_content(text: &str, parsed: &Parsed, layout: &Layout) -> Option<Standing> {
    let root = parsed.tree.root();
    let is_featured = layout.is_featured();
    let template = template::of(root);
    match template {
        Some(Template::Blank) => return Some(Standing::Withheld),
        Some(Template::Named) if !layout.is_whole_reply => return Some(Standing::Withheld),
        Some(Template::Empty) => return Some(Standing::Aside),
        _ => {}
    }
    if template.is_some() || (!is_featured && root.kind() == Kind::Object && has_only_bare_values(parsed)) {
        return (layout.starts_line || layout.is_introduced).then_some(Standing::Aside);
    }
    if root.is_empty() {
        return match &text[parsed.span.clone()] {
            _ if layout.starts_line && layout.ends_line => Some(Standing::Firm),
            "[ ]" if !is_featured => None,
            _ => Some(Standing::Aside),
        };
    }
    if root.kind() != Kind::Array || !root.children().all(|child| child.kind() == Kind::Number) {
        return Some(Standing::Firm);
    }
    let is_cited = !layout.is_whole_reply && remarks::cites(&text[..parsed.span.start]);
    let is_citation =
        root.len() == 1 && root.children().all(|child| child.json().bytes().all(|byte| byte.is_ascii_digit()));
    match root.len() {
        _ if is_citation && (is_cited || !(is_featured || layout.is_introduced)) => None,
        _ if is_featured && !is_cited => Some(Standing::Firm),
        3.. if layout.ends_text && !is_cited => Some(Standing::Firm),
        _ => Some(Standing::Aside),
    }
}

/// Whether the list is a subscript in code, as in `row["id"]` or `items[0]`.
fn is_subscript(root: Value, before: &str) -> bool {
    let follows_name = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_])".contains(c));
    follows_name && root.kind() == Kind::Array && root.len() < 2 && !root.children().any(Value::is_container)
}

/// Whether the brackets hold prose, as in `[the guide]`, `[Smith, 2020]`, `{name: string}`, `[...]` or `[#12]`.
fn is_made_of_words(text: &str, parsed: &Parsed, setting: Setting) -> bool {
    let root = parsed.tree.root();
    let source = &text[parsed.span.clone()];
    let Some(first) = parsed.fixes.first() else { return false };
    let is_tag = source.get(1..2) == Some("#") && source[2..].starts_with(char::is_alphanumeric);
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
    let bare_words = count(parsed, Fix::BareWord);
    let names_type = |word: std::ops::Range<usize>| {
        let is_under_type_key = text[..word.start].trim_end_matches([' ', ':', '"', '\'']).ends_with("ype");
        TYPE_NAMES.contains(&&text[word]) && !is_under_type_key
    };
    let has_type_name = parsed.fixes.iter().any(|fix| fix.tag == Fix::BareWord && names_type(fix.span()));
    // In a program, a bare word is a variable.
    if has_type_name || (setting == Setting::Code && bare_words > 0) {
        return true;
    }
    let strings = parsed.tree.values().filter(|value| value.kind() == Kind::String);
    if bare_words == 0 || strings.count() > bare_words + count(parsed, Fix::BareKey) {
        return false;
    }
    !parsed.has_fix(Fix::BareKey) || (has_only_bare_values(parsed) && setting != Setting::Alone)
}
