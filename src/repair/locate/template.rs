//! Recognises templates: values such as `{"name": "<name>"}`, which show the form of an answer without giving one.

use crate::json::{Kind, Value};

pub const TYPE_NAMES: [&str; 8] = ["string", "str", "number", "integer", "int", "float", "boolean", "bool"];

/// Words with which a placeholder tells its reader what to write.
const INSTRUCTIONS: [&str; 7] = ["your", "insert", "enter", "fill", "put", "here", "placeholder"];

/// How sure it is that a value is a template, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Template {
    /// All of the value's strings are empty, which can happen in a real answer.
    Empty,
    /// The strings look like placeholders but could be data, as `"<div>"` and `"string"` can.
    Possible,
    /// Each string is its own key in brackets, as in `"name": "<name>"`, or the only string is an ellipsis.
    Named,
    /// The strings are plainly blanks to fill in, such as `"___"` or `"[your reason]"`.
    Blank,
}

/// Every scalar in the tree of `value`, with its key if it has one.
fn keyed_scalars(value: Value<'_>) -> impl Iterator<Item = (Option<Value<'_>>, Value<'_>)> {
    let containers = value.tree().values().filter(|parent| parent.is_container());
    let children = containers.flat_map(|parent| {
        let mut children = parent.children();
        std::iter::from_fn(move || {
            let key = if parent.kind() == Kind::Object { Some(children.next()?) } else { None };
            Some((key, children.next()?))
        })
    });
    children.filter(|(_, child)| !child.is_container())
}

pub fn scalars(root: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    keyed_scalars(root).map(|(_, scalar)| scalar)
}

/// The kind of template that `root` is. Returns `None` unless every string in it is empty or a placeholder.
///
/// ```example
/// {"why": "The dates overlap.", "n": 2,}
/// Next, reply as {"why": "___", "n": 0} or as:
/// {"why": "[your reason]", "n": "<n>"}
/// => {"why": "The dates overlap.", "n": 2}
/// I found no name.
/// {"name": "<name>"}
/// => refused
/// The tag is: {"tag": "<div>"}
/// => {"tag": "<div>"}
/// ```
pub fn of(root: Value) -> Option<Template> {
    let (mut weakest, mut has_data, mut has_empty_string) = (None, false, false);
    for (key, scalar) in keyed_scalars(root) {
        match scalar.json() {
            "0" | "0.0" | "null" | "false" => {}
            "\"\"" => has_empty_string = true,
            _ if scalar.kind() != Kind::String => has_data = true,
            json => {
                let own = placeholder(json.trim_matches('"'), key.map(|key| key.json().trim_matches('"')))?;
                weakest = Some(weakest.unwrap_or(own).min(own));
            }
        }
    }
    // A single "..." could be real data, especially if there are other values beside it.
    let mut strings = scalars(root).map(Value::json).filter(|json| json.starts_with('"') && json.len() > 2);
    if weakest.is_some() && matches!((strings.next(), strings.next()), (Some("\"...\"" | "\"…\""), None)) {
        weakest = Some(if root.len() > 1 { Template::Possible } else { Template::Named });
    }
    let template = match has_data {
        true => weakest.and(Some(Template::Possible)),
        false => weakest.or(has_empty_string.then_some(Template::Empty)),
    };
    template.filter(|&template| template > Template::Possible || root.get("type").is_none())
}

fn placeholder(text: &str, key: Option<&str>) -> Option<Template> {
    if matches!(text, "..." | "…") || (text.len() > 1 && text.bytes().all(|byte| byte == b'_')) {
        return Some(Template::Blank);
    }
    if TYPE_NAMES.contains(&text) || matches!(text, "TODO" | "TBD" | "???" | "xxx" | "XXX") {
        return Some(Template::Possible);
    }
    let brackets = [("<", ">"), ("[", "]"), ("{{", "}}"), ("{", "}")];
    let inside = brackets.iter().find_map(|(opener, closer)| text.strip_prefix(opener)?.strip_suffix(closer));
    let name = inside.unwrap_or(text).trim();
    let is_phrase = name.chars().all(|c| c.is_alphanumeric() || " _-.,'".contains(c));
    if name.len() > 80 || !name.starts_with(char::is_alphabetic) || !is_phrase {
        return None;
    }
    let has_word = |wanted: &str| name.split([' ', '_', '-']).any(|word| word.eq_ignore_ascii_case(wanted));
    let names_key = key.is_some_and(|key| name.eq_ignore_ascii_case(key) || has_word(key));
    match inside {
        // "your answer here"
        None => (names_key && has_word("your") && has_word("here")).then_some(Template::Blank),
        Some(_) if name.contains(' ') && INSTRUCTIONS.into_iter().any(has_word) => Some(Template::Blank),
        Some(_) if names_key && !text.starts_with('{') => Some(Template::Named),
        Some(_) => (names_key || text.starts_with('<') || has_word("your")).then_some(Template::Possible),
    }
}

/// Whether `text`, at which parsing failed, starts with a placeholder such as `<age>` or `...`.
pub fn opens_placeholder(text: &str) -> bool {
    ["<", "...", "…", "__", "?"].iter().any(|mark| text.starts_with(mark))
}
