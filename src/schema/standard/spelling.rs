//! Rewrites a pattern so that Rust's engine and JavaScript's (with the `u` flag) read it the same way.

const ANY_CHARACTER: &str = "[^]";
const CLASS_ESCAPES: [char; 6] = ['d', 'D', 's', 'S', 'w', 'W'];
const BRACED_ESCAPES: [&str; 4] = ["\\p", "\\P", "\\u", "\\x"];
/// With the `u` flag, only these symbols may be escaped, and also `-` inside a class.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

/// Without the `u` flag, JavaScript reads a symbol literally wherever it can mean nothing else, as in `[\w-.]`,
/// `^{.*}$` and `a\:b`. This adds or removes backslashes there, and converts Python's `\A`, `\Z` and `(?P<name>`.
pub fn strict_spelling(source: &str) -> String {
    let is_class_escape = |text: &str| text.strip_prefix('\\').is_some_and(|it| it.starts_with(CLASS_ESCAPES));
    // JavaScript closes these classes at their first `]`, and other engines at their second.
    let has_unclear_class = ["[]", "[^]", ":]]"].iter().any(|it| source.replace("\\[", "").contains(it));
    let (mut strict, mut is_in_class, mut is_in_braces, mut previous) = (String::new(), false, false, "");
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let escaped = rest[first.len_utf8()..].chars().next().filter(|_| first == '\\');
        let is_any = !is_in_class && rest.starts_with(ANY_CHARACTER);
        let length = if is_any { ANY_CHARACTER.len() } else { first.len_utf8() + escaped.map_or(0, char::len_utf8) };
        let (token, after) = rest.split_at(length);
        let respelt = match token {
            ANY_CHARACTER => r"[\s\S]",
            r"\A" if !is_in_class => "^",
            r"\Z" | r"\z" if !is_in_class => "$",
            r"\-" if is_in_class => token,
            "P" if !is_in_class && strict.ends_with("(?") && !strict.ends_with(r"\(?") && after.starts_with('<') => "",
            _ if escaped.is_some_and(|it| !it.is_ascii_alphanumeric() && !SYNTAX.contains(it)) => &token[1..],
            _ => token,
        };
        let is_literal = match token {
            "-" => is_in_class && (is_class_escape(previous) || is_class_escape(after)),
            // Python reads `{,5}` as a count and JavaScript as text, so that is left for the engine to refuse.
            "{" => !BRACED_ESCAPES.contains(&previous) && !after.starts_with(|c: char| c.is_ascii_digit() || c == ','),
            "}" => !is_in_class && !is_in_braces,
            "]" => !is_in_class && !has_unclear_class,
            _ => false,
        };
        strict.extend([if is_literal { "\\" } else { "" }, respelt]);
        is_in_class = token == "[" || (is_in_class && token != "]");
        is_in_braces = (token == "{" && !is_literal) || (is_in_braces && token != "}");
        (previous, rest) = (token, after);
    }
    strict
}
