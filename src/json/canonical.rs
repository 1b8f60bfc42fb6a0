//! Writes a value in a canonical form. Values that are equal as JSON get the same text, which can serve as a map key.

use super::escapes::quoted;
use super::tree::{Kind, Value};
use crate::sort::sort_by;

pub fn canonical(value: Value) -> String {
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
        // A Rust string cannot hold a lone surrogate, so a string that has one falls through and stays as written.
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
