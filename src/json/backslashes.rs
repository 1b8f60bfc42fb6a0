//! What the backslashes of a string mean, once an invalid escape has shown that it was not escaped for JSON.

use std::ops::Range;

use super::escapes::valid_escape_len;

/// Enough to recognise LaTeX, and every common command that starts with `n`, which a line break resembles.
const LATEX_COMMANDS: &str = "alpha approx bar begin beta binom boxed cap cdot cdots chi circ cos cup delta div dots ell \
    emph end epsilon equiv eta exists exp forall frac gamma ge geq hat hbar in infty int item kappa lambda langle ldots le \
    left leq lim ln log mathbb mathbf mathcal mathrm mu omega over overline partial phi pi pm prod psi quad rangle rho right \
    rightarrow section sigma sim sin sqrt subset sum tan tau text textbf textit theta tilde times to varepsilon varphi vec xi \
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
        if escapes(content).any(|at| opens_latex_command(&content[at + 1..])) { Self::Latex } else { Self::Code }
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

fn opens_latex_command(text: &str) -> bool {
    let name = &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()];
    let is_capital_greek = |command: &str| !command.starts_with('n') && command.eq_ignore_ascii_case(name);
    name.len() > 1 && LATEX_COMMANDS.split(' ').any(|command| command == name || is_capital_greek(command))
}

/// The first `C:\` that starts a word. In code, `for x in y:\n` is a line break, so a drive inside text is a capital.
fn drive_at(content: &str) -> Option<usize> {
    let bytes = content.as_bytes();
    content.match_indices(":\\").filter_map(|(colon, _)| colon.checked_sub(1)).find(|&letter| {
        let starts_word = letter == 0 || !bytes[letter - 1].is_ascii_alphanumeric();
        let breaks_line = bytes[letter + 3..].starts_with(b"n ") || bytes[letter + 3..].starts_with(b"n\\t");
        bytes[letter].is_ascii_uppercase() && starts_word && !breaks_line
    })
}

/// Whether the whole of `content` looks like a Windows path.
fn reads_as_path(content: &str) -> bool {
    if let [drive, b':', b'\\', ..] = content.as_bytes() {
        return drive.is_ascii_alphabetic();
    }
    let is_path_char = |c: char| c.is_alphanumeric() || "\\_-.~%$ ".contains(c);
    let is_rooted = ["\\\\", ".\\", "..\\", "~\\", "%", "HK"].iter().any(|root| content.starts_with(root));
    let names_file = content.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.ends_with('\\')
            && (1..=5).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    });
    content.contains('\\') && content.chars().all(is_path_char) && (is_rooted || names_file || content.ends_with('\\'))
}
