//! What the backslashes of a string mean, once an invalid escape has shown that it was not escaped for JSON.

use std::ops::Range;

use super::escapes::valid_escape_len;

/// Enough to recognise LaTeX, and every common command that starts with `n`, which a line break resembles.
const LATEX_COMMANDS: &str = "alpha approx bar begin beta binom boxed cap cdot cdots chi circ cos cup delta div dots ell \
    emph end epsilon equiv eta exists exp forall frac gamma ge geq hat hbar in infty int item kappa lambda langle ldots le \
    left leq lim ln log mathbb mathbf mathcal mathrm mu omega over overline partial phi pi pm prod psi quad rangle rho right \
    rightarrow section sigma sim sin sqrt subset sum tan tanh tau text textbf textit theta tilde times to varepsilon varphi vec xi \
    zeta nabla natural ne nearrow neg neq newcommand newline newpage nexists ngeq ni nleq nmid noindent nolimits nonumber \
    norm normalsize not notin nparallel nsubseteq nu";

pub enum Backslashes {
    /// There is no invalid escape, so JSON's reading stands.
    Json,
    /// Valid escapes stand, as in source code.
    Code,
    /// Those in this span are all literal.
    Path(Range<usize>),
    Latex,
}

impl Backslashes {
    pub fn of(content: &str) -> Self {
        if !has_invalid_escape(content) {
            return Self::Json;
        }
        if reads_as_path(content) {
            return Self::Path(0..content.len());
        }
        if let Some(start) = drive_at(content) {
            // After a line break or a quote that was escaped properly, only the path itself is exempt.
            let in_code = escapes(&content[..start]).next().is_some();
            let len = content[start..].find([' ', '"', '\'']).filter(|_| in_code).unwrap_or(content.len() - start);
            return Self::Path(start..start + len);
        }
        if escapes(content).any(|at| shows_latex(content, at)) { Self::Latex } else { Self::Code }
    }

    /// Whether an escape was left standing that may as well be the start of a word, as in `a\test`.
    pub fn is_doubtful(&self, content: &str) -> bool {
        let may_start_word =
            |at: usize| content[at + 1..].starts_with(['t', 'r', 'f']) && leading_letters(&content[at + 1..]).len() > 1;
        matches!(self, Self::Code) && escapes(content).any(may_start_word)
    }

    /// Whether the backslash at `at` is text, although JSON might read it as an escape.
    pub fn is_text(&self, content: &str, at: usize) -> bool {
        let rest = &content[at + 1..];
        match self {
            Self::Json => false,
            // In a pattern such as \bword\s, no one means a backspace.
            Self::Code => rest.starts_with('b'),
            Self::Path(span) => span.contains(&at),
            Self::Latex => !rest.starts_with('n') || opens_latex_command(rest),
        }
    }
}

fn has_invalid_escape(content: &str) -> bool {
    let is_invalid = |at: usize| valid_escape_len(&content.as_bytes()[at..]).is_none();
    escapes(content).any(|at| is_invalid(at) && !content[at + 1..].starts_with(['\'', '`']))
}

/// Whether the backslash that ends `content` is a path's, rather than the escape of the quote after it.
pub fn ends_in_path_separator(content: &str) -> bool {
    let is_unescaped_drive = content.get(1..3) == Some(":\\") && !content.contains("\\\\");
    reads_as_path(content) && (is_unescaped_drive || content.strip_suffix('\\').is_some_and(has_invalid_escape))
}

/// Where each escape starts.
fn escapes(content: &str) -> impl Iterator<Item = usize> {
    let mut next = 0;
    memchr::memchr_iter(b'\\', content.as_bytes()).filter(move |&at| {
        let starts = at >= next;
        next = if starts { at + 2 } else { next };
        starts
    })
}

fn leading_letters(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

fn opens_latex_command(text: &str) -> bool {
    let name = leading_letters(text);
    let is_capital_greek = |command: &str| !command.starts_with('n') && command.eq_ignore_ascii_case(name);
    name.len() > 1 && LATEX_COMMANDS.split(' ').any(|command| command == name || is_capital_greek(command))
}

/// Whether the backslash at `at` shows that `content` is LaTeX.
fn shows_latex(content: &str, at: usize) -> bool {
    let rest = &content[at + 1..];
    let name = leading_letters(rest);
    let takes_argument = name.len() > 2 && rest[name.len()..].starts_with('{');
    // In code, a tab after a line break is indentation.
    let is_indentation = rest.starts_with('t') && (content[..at].ends_with("\\n") || content[..at].ends_with("\\t"));
    match opens_latex_command(rest) {
        true => takes_argument || !is_indentation,
        false => takes_argument && !is_indentation && !rest.starts_with('n'),
    }
}

/// `\n` before anything but a lower-case letter starts a line rather than a folder's name.
fn breaks_line(escape: &[u8]) -> bool {
    matches!(escape, [b'\\', b'n', rest @ ..] if !rest.first().is_some_and(|next| next.is_ascii_lowercase()))
}

/// The first `C:\` that starts a word. In code, `for x in y:\n` has none.
fn drive_at(content: &str) -> Option<usize> {
    let bytes = content.as_bytes();
    content.match_indices(":\\").filter_map(|(colon, _)| colon.checked_sub(1)).find(|&letter| {
        let starts_word = letter == 0 || !bytes[letter - 1].is_ascii_alphanumeric();
        let escape = &bytes[letter + 2..];
        let is_drive = bytes[letter].is_ascii_uppercase() || letter == 0 || valid_escape_len(escape).is_none();
        bytes[letter].is_ascii_alphabetic() && is_drive && starts_word && !breaks_line(escape)
    })
}

/// Whether the whole of `content` looks like a Windows path.
fn reads_as_path(content: &str) -> bool {
    if content.get(1..3) == Some(":\\") {
        return drive_at(content) == Some(0);
    }
    let is_rooted = ["\\\\", ".\\", "..\\", "~\\", "%", "HK"].iter().any(|root| content.starts_with(root));
    let is_path_char = |c: char| c.is_alphanumeric() || "\\_-.~%$() ".contains(c);
    // \_ and \$ are Markdown's, and \d is a pattern's.
    let is_name = |part: &str| part.len() > 1 && part.starts_with(char::is_alphanumeric);
    let has_plain_folder =
        escapes(content).any(|at| valid_escape_len(&content.as_bytes()[at..]).is_none() && is_name(&content[at + 1..]));
    let names_file = content.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.ends_with('\\')
            && (1..=5).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    });
    let is_nested =
        !content.contains([' ', '(']) && content.split('\\').all(is_name) && content.split('\\').count() > 2;
    let has_lines = escapes(content).any(|at| breaks_line(&content.as_bytes()[at..]));
    content.chars().all(is_path_char)
        && !has_lines
        && (is_rooted || (has_plain_folder && (names_file || is_nested || content.ends_with('\\'))))
}
