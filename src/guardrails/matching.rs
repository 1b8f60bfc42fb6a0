//! Match keys: the JSON text `[tool, argument, value]`, spelt so that deeply equal values give the same text.

use crate::json::{Kind, Value, parse_object, parse_strict, quoted};
use crate::reply::ReadCall;
use crate::sort::sort_by;

/// A call, as far as steps and prerequisites care.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    pub tool: &'a str,
    /// JSON text. Anything but an object matches nothing.
    pub arguments: &'a str,
}

impl<'a> Invocation<'a> {
    /// Prerequisites compare what a tool is given, which a host's validator may have changed.
    pub fn of(call: &'a ReadCall) -> Self {
        Self { tool: &call.tool, arguments: call.given.as_deref().unwrap_or(&call.args) }
    }

    /// The value of an argument, in its one spelling.
    pub(super) fn value_of(self, argument: &str) -> Option<String> {
        parse_object(self.arguments)?.root().get(argument).map(canonical)
    }

    pub(super) fn match_keys(self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let Some(tree) = parse_object(self.arguments) else { return Vec::new() };
        let wanted = tree.root().members().filter(|member| is_wanted(&member.key.text()));
        wanted.map(|member| match_key(self.tool, &member.key.text(), &canonical(member.value))).collect()
    }
}

pub(super) fn match_key(tool: &str, argument: &str, value: &str) -> String {
    format!("[{},{},{value}]", quoted(tool), quoted(argument))
}

pub(super) fn is_match_key(text: &str) -> bool {
    let kinds = parse_strict(text).ok().filter(|tree| tree.root().kind() == Kind::Array);
    let kinds = kinds.map(|tree| tree.root().children().map(Value::kind).collect::<Vec<_>>());
    matches!(kinds.as_deref(), Some([Kind::String, Kind::String, _]))
}

fn canonical(value: Value) -> String {
    let mut out = String::new();
    write_canonical(value, &mut out);
    out
}

/// The parser's limit on nesting bounds the recursion.
fn write_canonical(value: Value, out: &mut String) {
    match (value.kind(), value.number()) {
        (_, Some(number)) => match number.integer_digits() {
            Some(digits) => out.push_str(if digits == "-0" { "0" } else { &digits }),
            None => out.push_str(&number.scientific()),
        },
        // A string with a lone surrogate has no Rust form, and stays as written.
        (Kind::String, _) if value.text() == value.characters() => out.push_str(&quoted(&value.text())),
        (Kind::Array, _) => {
            out.push('[');
            for (index, element) in value.children().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_canonical(element, out);
            }
            out.push(']');
        }
        (Kind::Object, _) => {
            let mut members = Vec::from_iter(value.members().map(|member| (canonical(member.key), member.value)));
            sort_by(&mut members, |(one, _), (other, _)| one.cmp(other));
            out.push('{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                out.extend([if index > 0 { "," } else { "" }, &key, ":"]);
                write_canonical(member, out);
            }
            out.push('}');
        }
        _ => out.push_str(value.json()),
    }
}
