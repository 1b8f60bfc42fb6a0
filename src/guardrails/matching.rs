//! Match keys, which record that a tool succeeded with a given argument, for prerequisites that have a `match_arg`. A
//! key is the JSON text `[tool, argument, value]` in canonical form, so deeply equal values give the same key.

use crate::json::{Kind, Value, canonical, parse_object, parse_strict, quoted};
use crate::reply::ReadCall;

/// The parts of a call that steps, prerequisites and repeats depend on.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    pub tool: &'a str,
    /// The arguments that prerequisites compare, as JSON. Anything but an object matches nothing.
    pub arguments: &'a str,
    /// All the arguments, for finding repeats. Empty if they are not known.
    pub written: &'a str,
}

impl<'a> Invocation<'a> {
    /// Prerequisites compare what a tool is given, which a host's validator may have changed.
    pub fn of(call: &'a ReadCall) -> Self {
        Self { tool: &call.tool, arguments: call.given.as_deref().unwrap_or(&call.args), written: &call.args }
    }

    /// The value of an argument, as canonical JSON.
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
