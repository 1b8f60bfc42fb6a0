//! LaTeX commands that start like a JSON escape: `\frac`, `\times`, `\beta`, `\right`, `\neq`.

use super::validity::{escapes, is_invalid, leading_letters};
use crate::words::is_among;

/// Commands that are always read as LaTeX. Without its first letter none is a word, so `\frac` cannot be meant as a
/// form feed followed by `rac`.
const UNMISTAKABLE: &str = "backslash bar because begin beta bigcap bigcup bigg biggl biggr bigl bigoplus bigr binom \
    blacksquare bmod boldsymbol bowtie boxed boxplus breve bullet fbox footnote forall frac frown nabla natural nearrow \
    newcommand newline newpage noindent nolimits nonumber normalsize notin nsubseteq \
    rbrace rbrack rceil renewcommand rfloor right rightarrow rightharpoonup rightleftharpoons rvert tanh tbinom textbf \
    textcolor textit textrm textsf textstyle texttt tfrac therefore theta tilde times triangle triangleq";

/// Commands that need more evidence: `\text` may be a tab before `ext`, and `\nu` a line that starts with `u`.
const MISTAKABLE: &str = "bf big bot flat ne neg neq nexists ngeq ni nleq nmid not nparallel nu rangle ref rho rm \
    root tag tan tau text to top tt";

/// Commands that count as LaTeX between two spaces, as in `x \to 0`, where a tab or line break would be unusual.
const OPERATORS: [&str; 2] = ["to", "neq"];

/// How far a formula's `$` or `\(` is looked for.
const MAX_FORMULA_BYTES: usize = 200;

/// What one string shows about whether it holds LaTeX, and how that is escaped.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// The string has an unmistakable command with a single backslash, such as `\frac`.
    pub is_unescaped: bool,
    /// The string has a command that is properly escaped, such as `\\frac`.
    is_escaped: bool,
    /// An earlier string in the reply had unescaped LaTeX.
    follows_unescaped: bool,
    /// The string has a `\begin` or an invalid escape, and no `\\\\`. So a `\\` in it may be LaTeX's end of a row.
    has_bare_row_ends: bool,
    /// The string has lines indented with tabs, as source code does.
    is_indented: bool,
    /// The string looks like LaTeX, a regular expression or SQL, where the backslash of `\_` is meant.
    pub keeps_markdown_escapes: bool,
}

/// A bit set of the hashes of the listed commands. It quickly rules out most words that follow a `\t` or `\n`.
const DIGESTS: [u32; 64] = with_digests(with_digests([0; 64], UNMISTAKABLE.as_bytes()), MISTAKABLE.as_bytes());

/// Hashes the letters at `at`. Returns the hash, and the offset at which the letters end.
const fn digest(text: &[u8], mut at: usize) -> (usize, usize) {
    let mut digest = 0;
    while at < text.len() && text[at].is_ascii_alphabetic() {
        digest = (digest * 37 + text[at] as usize) % 2048;
        at += 1;
    }
    (digest, at)
}

const fn with_digests(mut bits: [u32; 64], names: &[u8]) -> [u32; 64] {
    let mut at = 0;
    while at < names.len() {
        let (digest, end) = digest(names, at);
        bits[digest / 32] |= 1 << (digest % 32);
        at = end + 1;
    }
    bits
}

/// Whether `text`, which follows a backslash, starts with a listed command.
pub fn is_command(text: &[u8]) -> bool {
    let (digest, end) = digest(text, 0);
    let is_listed = |name| is_among(name, UNMISTAKABLE) || is_among(name, MISTAKABLE);
    DIGESTS[digest / 32] & (1 << (digest % 32)) != 0 && str::from_utf8(&text[..end]).is_ok_and(is_listed)
}

impl Evidence {
    pub fn of(content: &str, follows_unescaped: bool) -> Self {
        let mut evidence = Self { follows_unescaped, ..Self::default() };
        let mut has_letter_escape = false;
        for at in escapes(content) {
            let rest = &content[at + 1..];
            let escaped = rest.strip_prefix('\\');
            evidence.is_escaped |= escaped.is_some_and(|rest| leading_letters(rest).len() > 1 || rest.starts_with('('));
            evidence.is_indented |= is_indentation(content, at) && !is_command(rest.as_bytes());
            evidence.is_unescaped =
                evidence.is_unescaped || is_unmistakable(content, at) || is_other_latex(content, at);
            has_letter_escape |=
                is_invalid(content, at) && !rest.starts_with(['_', '*', '$', '\'', '`', '#', '-', '!']);
        }
        evidence.has_bare_row_ends =
            (has_letter_escape || content.contains("\\begin{")) && !content.contains("\\\\\\\\");
        let is_formula = content.starts_with('$') && content.ends_with('$');
        let is_sql = content.contains("LIKE ") || content.contains("like '");
        evidence.keeps_markdown_escapes =
            evidence.is_unescaped || evidence.is_escaped || has_letter_escape || is_formula || is_sql;
        evidence
    }

    /// Whether the backslash at `at` is LaTeX's, although JSON might read it as an escape.
    pub fn is_text(&self, content: &str, at: usize) -> bool {
        let rest = &content[at + 1..];
        match rest.as_bytes().first() {
            Some(b'\\') => self.is_row_end(content, at),
            Some(b'b' | b'f' | b'r' | b't' | b'n') => {
                is_unmistakable(content, at) || self.is_command_here(content, at) || self.is_unlisted(content, at)
            }
            _ => false,
        }
    }

    /// Whether a `MISTAKABLE` command at `at` is really a command, because the text around it is mathematics.
    ///
    /// ```example
    /// ["$\nu \to 0$", "x \neq 0", "\text{ cm}", "name\text\nu = 3", "\\[\nu = 3\n\\]"]
    /// => ["$\\nu \\to 0$", "x \\neq 0", "\\text{ cm}", "name\text\nu = 3", "\\[\nu = 3\n\\]"]
    /// ```
    fn is_command_here(&self, content: &str, at: usize) -> bool {
        let (before, name) = (&content[..at], leading_letters(&content[at + 1..]));
        if !is_among(name, MISTAKABLE) || (is_indentation(content, at) && !self.is_unescaped) {
            return false;
        }
        let after = &content[at + 1 + name.len()..];
        let is_operator = OPERATORS.contains(&name) && before.ends_with(' ') && after.starts_with(' ');
        if !name.starts_with('n') {
            let is_spaced = before.is_empty() || before.ends_with([' ', '(', '{']);
            let is_latex = self.is_unescaped || ((self.follows_unescaped || self.is_escaped) && is_spaced);
            let is_applied = is_spaced
                && matches!(name, "tan" | "tau" | "rho")
                && (after.starts_with(['(', '^', '_']) || (before.is_empty() && is_operand(after)));
            let sets_font = before.ends_with('{') && matches!(name, "rm" | "bf" | "tt") && after.starts_with(' ');
            return is_latex || is_operator || is_applied || sets_font || is_in_formula(content, at);
        }
        // `\n` is nearly always a line break, so commands that start with `n` need stronger evidence.
        let ends_line = before.trim_end_matches(' ').ends_with([':', '.', ';', '[', '\n']) || before.ends_with("\\n");
        let is_relation = name == "neq" && !after.starts_with(" =");
        let is_latex = self.is_unescaped || (self.follows_unescaped && !self.is_escaped);
        let is_mid_line = before.is_empty() || before.ends_with([' ', '(', '{']) || is_relation;
        !ends_line && (is_in_formula(content, at) || (is_latex && is_mid_line) || (is_operator && is_relation))
    }

    /// In a string with unescaped LaTeX, a word that starts with `\b`, `\f`, `\r` or `\t` is a command even if
    /// unlisted.
    ///
    /// ```example
    /// ["\alpha \rtimes \beta\nSo"]
    /// => ["\\alpha \\rtimes \\beta\nSo"]
    /// ```
    fn is_unlisted(&self, content: &str, at: usize) -> bool {
        let name = leading_letters(&content[at + 1..]);
        let is_word = name.len() > 1 && name.as_bytes()[1].is_ascii_lowercase() || name == "rVert";
        let is_column = name.starts_with('t') && content[..at].ends_with(char::is_alphabetic);
        self.is_unescaped && !self.is_indented && is_word && !is_column && !name.starts_with('n')
    }

    /// Whether the `\\` at `at` ends a row of unescaped LaTeX. Before a command or a delimiter, it is an escaped
    /// backslash.
    ///
    /// ```example
    /// ["\begin{cases} x \\ y \end{cases}", "$\\frac{3}{4} \cdot 8$"]
    /// => ["\\begin{cases} x \\\\ y \\end{cases}", "$\\frac{3}{4} \\cdot 8$"]
    /// ```
    fn is_row_end(&self, content: &str, at: usize) -> bool {
        let after = &content[at + 2..];
        let escapes_something =
            leading_letters(after).len() > 1 || after.starts_with(|c| "()[]{}%$|,;!_#\"".contains(c));
        self.is_unescaped && self.has_bare_row_ends && !escapes_something
    }
}

/// Whether the backslash at `at` starts a LaTeX command, whatever the rest of the string holds.
///
/// ```example
/// {"step": "3 \times 4 = \frac{24}{2}", "log": "total:\t4\ntimes:\t3"}
/// => {"step": "3 \\times 4 = \\frac{24}{2}", "log": "total:\t4\ntimes:\t3"}
/// ```
fn is_unmistakable(content: &str, at: usize) -> bool {
    let rest = &content[at + 1..];
    let name = leading_letters(rest);
    if name.len() < 2 || !name.starts_with(['b', 'f', 'n', 'r', 't']) {
        return false;
    }
    let takes_argument = rest[name.len()..].starts_with('{');
    let is_never_meant = name.starts_with(['b', 'f']) && name.len() > 2;
    // `\bar\b` is a regular expression that finds "ar".
    let ends_pattern = name.starts_with('b') && rest[name.len()..].strip_prefix("\\b").is_some_and(str::is_empty);
    let is_known = is_command(rest.as_bytes());
    !ends_pattern
        && ((is_known && is_among(name, UNMISTAKABLE))
            || (takes_argument && (is_never_meant || is_known && name != "not")))
}

/// Whether the backslash at `at` is an invalid escape that points to LaTeX: a delimiter such as `\(`, or a word such as
/// `\alpha`. A regular expression's `\d` or `\w` does not count.
fn is_other_latex(content: &str, at: usize) -> bool {
    let rest = &content[at + 1..];
    let name = leading_letters(rest);
    let is_delimiter = ["( ", "[ ", "[\n"].iter().any(|opening| rest.starts_with(opening));
    let is_class = name.starts_with(['d', 'w', 's', 'D', 'W', 'S']) && !rest[name.len()..].starts_with([' ', '{', '_']);
    let is_word = name.len() > 1 && !name.starts_with(['x', 'u']) && !(is_class && name.len() < 3);
    is_invalid(content, at) && (is_delimiter || is_word)
}

/// Whether `text` could follow a function such as `\tan`: it is empty, or has a space and then at most one letter.
fn is_operand(text: &str) -> bool {
    text.strip_prefix(' ').map_or(text.is_empty(), |operand| leading_letters(operand).len() < 2)
}

/// Whether the escape at `at` is a `\t` after `\n` or `\t`, as in indented code.
fn is_indentation(content: &str, at: usize) -> bool {
    content[at + 1..].starts_with('t') && (content[..at].ends_with("\\n") || content[..at].ends_with("\\t"))
}

/// Whether `at` is inside an inline formula, `\(…\)` or `$…$`, on one line. No space may be just inside a `$`.
fn is_in_formula(content: &str, at: usize) -> bool {
    let bytes = content.as_bytes();
    let (before, after) = (&bytes[at.saturating_sub(MAX_FORMULA_BYTES)..at], &bytes[at + 1..]);
    let after = &after[..after.len().min(MAX_FORMULA_BYTES)];
    let is_bound = |pair: &[u8]| matches!(pair, [b'\\', b'(' | b')'] | [b'\n', _]);
    if before.windows(2).rfind(|pair| is_bound(pair)) == Some(b"\\(") {
        return after.windows(2).find(|pair| is_bound(pair)) == Some(b"\\)");
    }
    let is_dollar = |byte: &u8| *byte == b'$';
    let (Some(opener), Some(closer)) = (before.iter().rposition(is_dollar), after.iter().position(is_dollar)) else {
        return false;
    };
    // Prices and shell variables have a `$` only in front, so the second `$` in `$5 or $6` closes nothing.
    let closes = closer > 0
        && !b" (\"=".contains(&after[closer - 1])
        && !after.get(closer + 1).is_some_and(|next| next.is_ascii_alphanumeric() || b"{(".contains(next));
    let opens = before.get(opener + 1) != Some(&b' ') && (opener == 0 || b" ($\nn".contains(&before[opener - 1]));
    let ends_line = after[..closer].ends_with(b"\\n") || after[..closer].ends_with(b"\\t");
    opens && closes && !ends_line && !before[opener..].contains(&b'\n')
}
