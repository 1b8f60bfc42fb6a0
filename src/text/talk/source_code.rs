//! Recognises lines of a program that are not in a fence.

use crate::words::is_among;

const DECLARATIONS: &str = "def class import const let var function fn func assert return await async yield raise";
const BLOCKS: &str = "if elif else for while with try except finally lambda case default";

/// Whether the line starts a statement, such as `def main():`, `import json` or `if ready:`. Prose does not start a
/// line with these keywords in lower case.
pub fn opens_statement(line: &str) -> bool {
    let line = line.trim();
    let (keyword, rest) = line.split_once([' ', ':']).unwrap_or_default();
    let looks_like_code = rest.contains(['(', '=', '{']) || !rest.contains(' ');
    (is_among(keyword, DECLARATIONS) && looks_like_code)
        || (is_among(keyword, BLOCKS) && line.ends_with([':', '{']))
        || (keyword == "from" && rest.contains(" import "))
        || line.starts_with("#!")
}

/// Whether the line looks like code, such as `steps = [`, `print(result)` or the quotes of a docstring.
pub fn is_code(line: &str) -> bool {
    let line = line.trim();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c));
    let acts_on_name = rest.len() < line.len() && (rest.starts_with('(') || rest.starts_with(" = "));
    let is_unfinished =
        (line.ends_with(['[', '(', '{', '=']) || line.ends_with(") =>")) && line.contains(char::is_alphanumeric);
    opens_statement(line)
        || line.starts_with("+ ")
        || acts_on_name
        || is_unfinished
        || line.starts_with("\"\"\"")
        || line.starts_with("'''")
}

/// Whether what follows `prose` is in a comment, or typed at a prompt. `prefix` is the last line of `prose`.
pub fn is_comment(prose: &str, prefix: &str) -> bool {
    let is_open = |(opener, closer): (&str, &str)| {
        let starts_line =
            |before: &str| before.trim_end_matches(' ').is_empty() || before.trim_end_matches(' ').ends_with('\n');
        prose.rsplit_once(opener).is_some_and(|(before, inside)| starts_line(before) && !inside.contains(closer))
    };
    ["# ", "// ", "-- ", "$ ", "... "].iter().any(|mark| prefix.trim_start().starts_with(mark))
        || (prose.contains(['/', '<']) && [("/*", "*/"), ("<!--", "-->")].into_iter().any(is_open))
}
