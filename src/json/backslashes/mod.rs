//! Decides whether each backslash in a string is an escape or literal text. Models mix `\frac`, `\\frac` and `\n` in
//! one string, so each backslash is judged separately, using the rest of the string and earlier strings as evidence.

mod latex;
mod path;
mod validity;

use std::ops::Range;

pub use path::ends_in_path_separator;
pub use validity::valid_escape_len;

use validity::{escapes, has_invalid_escape, leading_letters};

/// What kind of escapes a valid JSON string has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escapes {
    None,
    Plain,
    /// At least one escape may have been meant as literal text, as in `\frac`.
    Suspect,
}

/// Whether earlier strings in the reply had LaTeX or Windows paths with unescaped backslashes.
#[derive(Clone, Copy, Default)]
pub struct Unescaped {
    latex: bool,
    paths: bool,
}

impl Unescaped {
    pub fn has_any(self) -> bool {
        self.latex || self.paths
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// The backslash starts a JSON escape. If that is invalid, the backslash can only be text.
    AsInJson,
    /// The backslash is literal text, although JSON might read it as an escape.
    Text,
    /// The backslash is a Markdown escape, as in `first\_name`, and is dropped.
    Markdown,
}

pub struct Backslashes<'a> {
    content: &'a str,
    has_invalid_escape: bool,
    latex: latex::Evidence,
    /// The spans of the Windows paths in `content`, in order.
    paths: Vec<Range<usize>>,
    is_pattern: bool,
}

impl<'a> Backslashes<'a> {
    pub fn of(content: &'a str, earlier: &mut Unescaped) -> Self {
        let has_invalid_escape = has_invalid_escape(content);
        let paths = path::find(content, has_invalid_escape, earlier.paths);
        let latex = if paths.is_empty() { latex::Evidence::of(content, earlier.latex) } else { Default::default() };
        earlier.latex |= latex.is_unescaped;
        earlier.paths |= !paths.is_empty();
        Self { content, has_invalid_escape, latex, paths, is_pattern: has_word_boundaries(content) }
    }

    pub fn meaning(&self, at: usize) -> Meaning {
        let is_text = match self.paths.get(self.paths.partition_point(|path| path.end <= at)) {
            Some(path) if path.contains(&at) => path::is_separator(self.content, path, at),
            _ if self.is_markdown_escape(at) => return Meaning::Markdown,
            _ => self.is_word_boundary(at) || self.latex.is_text(self.content, at),
        };
        if is_text { Meaning::Text } else { Meaning::AsInJson }
    }

    /// Whether the string has an invalid escape, and also a valid one that could be the start of a word, as in
    /// `a\test \d`.
    pub fn is_doubtful(&self) -> bool {
        let may_start_word = |at: usize| {
            let word = leading_letters(&self.content[at + 1..]);
            word.len() > 1 && word.starts_with(['t', 'r', 'f']) && self.meaning(at) == Meaning::AsInJson
        };
        self.has_invalid_escape && escapes(self.content).any(may_start_word)
    }

    /// Models trained on Markdown escape `_` and a lone `*`. In LaTeX, a regular expression or SQL's `LIKE`, the
    /// backslash is intended and stays.
    ///
    /// ```example
    /// {"unit\_price": "2 \* 3", "sql": "name LIKE 'a\_%'", "re": "^\w\_\d$"}
    /// => {"unit_price": "2 * 3", "sql": "name LIKE 'a\\_%'", "re": "^\\w\\_\\d$"}
    /// ```
    fn is_markdown_escape(&self, at: usize) -> bool {
        let (before, after) = (&self.content[..at], &self.content[at + 1..]);
        let is_between = |is_side: fn(char) -> bool| {
            before.ends_with(is_side) && after.strip_prefix('*').is_some_and(|after| after.starts_with(is_side))
        };
        let is_product = is_between(|c| c == ' ') || is_between(|c| c.is_ascii_digit());
        (after.starts_with('_') || is_product) && !self.latex.keeps_markdown_escapes
    }

    /// Whether the `\b` at `at` is a regular expression's word boundary rather than a backspace.
    ///
    /// ```example
    /// ["\bcat\b", "\bword\s+\n", "row\bx"]
    /// => ["\\bcat\\b", "\\bword\\s+\n", "row\bx"]
    /// ```
    fn is_word_boundary(&self, at: usize) -> bool {
        self.content[at + 1..].starts_with('b') && (self.is_pattern || self.has_invalid_escape)
    }
}

/// A quick test of whether the valid escape at `at` may be text. It is false for nearly every real line break and tab.
#[inline]
pub fn may_be_text(bytes: &[u8], at: usize) -> bool {
    match &bytes[at + 1..] {
        [b'b' | b'f', ..] | [b'r', b'a'..=b'z', ..] => true,
        rest @ [b'n' | b't', b'a'..=b'z', ..] => bytes[at - 1] == b':' || latex::is_command(rest),
        _ => false,
    }
}

/// Whether a valid JSON string has a backslash that was nevertheless meant as text, as in `"\frac"`.
#[inline]
pub fn hides_text(content: &str, escapes: Escapes, earlier: Unescaped) -> bool {
    (escapes == Escapes::Suspect || (escapes == Escapes::Plain && earlier.paths)) && has_text(content, earlier)
}

fn has_text(content: &str, mut earlier: Unescaped) -> bool {
    let backslashes = Backslashes::of(content, &mut earlier);
    escapes(content).any(|at| backslashes.meaning(at) != Meaning::AsInJson)
}

/// Whether `content` uses `\b` as a regular expression does: before a word or group, or at the very end after a group.
/// A real backspace would follow the letter that it erases.
fn has_word_boundaries(content: &str) -> bool {
    let is_boundary = |at: usize| {
        let (before, Some(after)) = (&content[..at], content[at + 1..].strip_prefix('b')) else { return false };
        let opens_word = !before.ends_with(|c: char| !" (|^/'\":)".contains(c))
            && after.starts_with(|c: char| c.is_alphanumeric() || "([".contains(c));
        opens_word || (before.ends_with([')', ']', '+']) && matches!(after, "" | "$"))
    };
    escapes(content).any(is_boundary)
}
