//! Tracks whether the quotes and brackets inside a string's text pair up. An *inner quote* is an unescaped quote of the
//! string's own kind that is read as text, and a *quotation* is a quoted passage within the string.

use super::evidence::Sign;

/// Whether a quote after this byte would more naturally open something than close it.
#[inline]
pub fn leads_into_quote(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'(' | b'[' | b'{' | b'=' | b',' | b':')
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quotation {
    /// The quotation was opened by an inner quote, and must be closed by another.
    Plain,
    /// The quotation opened just inside a backtick or other quote, and ends at that mark's partner at the latest.
    Within(char),
    /// The quotation was opened by a typographic or escaped quote, so the string may end without closing it.
    Marked,
    /// The opening quote is inside a word, as is usual in Chinese, so it may not have opened anything.
    Possible,
}

/// What an inner quote does in its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Opens,
    Closes,
    /// The quote is an apostrophe, or closes a quotation that a typographic or escaped quote opened.
    Expected,
    /// The quote character is itself being quoted or escaped, as in `'"'`.
    Mentioned,
    UnitMark,
    Stray,
    OpensAgain,
}

impl Role {
    pub fn sign(self) -> Option<Sign> {
        match self {
            Self::UnitMark => Some(Sign::UnitMark),
            Self::Stray => Some(Sign::StrayQuote),
            Self::OpensAgain => Some(Sign::QuotationInQuotation),
            _ => None,
        }
    }
}

/// A quote, with the string's text before it and the character after it.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub before: &'a str,
    pub is_single: bool,
    pub next: char,
}

impl Surroundings<'_> {
    /// `\n` and `\t` count as the space that they stand for.
    fn previous(&self) -> char {
        let is_escaped_space = matches!(self.before.as_bytes(), [.., earlier, b'\\', b'n' | b't'] if *earlier != b'\\')
            || matches!(self.before, "\\n" | "\\t");
        self.before.chars().next_back().filter(|_| !is_escaped_space).unwrap_or(' ')
    }

    fn follows_opening(&self) -> bool {
        u8::try_from(self.previous()).is_ok_and(leads_into_quote)
    }

    /// Whether the quote follows a string prefix, as in Python's `f"` or `r'`.
    fn follows_prefix(&self) -> bool {
        let stem = self.before.trim_end_matches(['f', 'r', 'b', 'u']);
        let stands_alone = Self { before: stem, ..*self }.follows_opening();
        (1..=2).contains(&(self.before.len() - stem.len())) && stands_alone
    }

    fn precedes_closing(&self) -> bool {
        self.next.is_whitespace() || ",.;:)]}<>\\\"'`，。、".contains(self.next)
    }

    /// The backtick or other kind of quote that opens just before this quote, if any.
    fn wrapper(&self) -> Option<char> {
        let follows_word = || self.before.chars().nth_back(1).is_some_and(char::is_alphanumeric);
        Some(self.previous()).filter(|&mark| self.is_other_mark(mark) && !follows_word())
    }

    fn is_other_mark(&self, mark: char) -> bool {
        mark == '`' || mark == if self.is_single { '"' } else { '\'' }
    }

    /// Whether this is `\\"`: the string holds code, in which the quote is escaped.
    fn is_escaped_in_text(&self) -> bool {
        self.before.bytes().rev().take(16).take_while(|&byte| byte == b'\\').count() % 4 == 2
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Quotations {
    open: Option<Quotation>,
    /// The number of brackets that are open in the text, not counting those inside quotations.
    pub open_brackets: u32,
}

impl Quotations {
    pub fn is_quoting(&self) -> bool {
        self.open.is_some()
    }

    pub fn needs_partner(&self) -> bool {
        matches!(self.open, Some(Quotation::Plain | Quotation::Within(_)))
    }

    /// Reads an inner quote as text, and returns its role.
    pub fn pass_quote(&mut self, around: Surroundings) -> Role {
        let (previous, next) = (around.previous(), around.next);
        if around.is_single && previous.is_alphanumeric() && next.is_alphanumeric() && !around.follows_prefix() {
            return Role::Expected;
        }
        if around.is_escaped_in_text() {
            return Role::Mentioned;
        }
        let stands_as_opener = around.follows_opening() && next.is_alphanumeric();
        let (role, open) = match self.open {
            None => return self.open_with(around),
            Some(Quotation::Marked | Quotation::Possible) if stands_as_opener => (Role::Opens, Some(Quotation::Plain)),
            Some(_) if stands_as_opener => (Role::OpensAgain, Some(Quotation::Plain)),
            Some(Quotation::Marked) => (Role::Expected, None),
            Some(_) => (Role::Closes, None),
        };
        self.open = open;
        role
    }

    fn open_with(&mut self, around: Surroundings) -> Role {
        let previous = around.previous();
        let quotation = match around.wrapper() {
            Some(mark) if mark == around.next => return Role::Mentioned,
            Some(mark) => Quotation::Within(mark),
            None if around.follows_opening() || around.follows_prefix() => Quotation::Plain,
            None if previous.is_ascii_digit() && !around.next.is_alphabetic() => return Role::UnitMark,
            None if around.precedes_closing() && around.is_single && previous == 's' => return Role::UnitMark,
            None if around.precedes_closing() => return Role::Stray,
            // &'a and <'a> are lifetimes.
            None if previous.is_alphanumeric() || (around.is_single && "&<".contains(previous)) => Quotation::Possible,
            None => Quotation::Plain,
        };
        self.open = Some(quotation);
        Role::Opens
    }

    pub fn pass_escaped_quote(&mut self) {
        self.open = self.open.is_none().then_some(Quotation::Marked);
    }

    /// Reads any other character. Returns whether it is a `}` or `]` that nothing in the string has opened.
    pub fn pass(&mut self, mark: char) -> bool {
        match (mark, self.open) {
            (_, Some(Quotation::Within(wrapper))) if wrapper == mark => self.open = None,
            ('“' | '”' | '»' | '」', Some(Quotation::Marked)) => self.open = None,
            ('„' | '“' | '«' | '「', None) => self.open = Some(Quotation::Marked),
            (_, Some(Quotation::Plain | Quotation::Within(_))) => {}
            ('{' | '[' | '(', _) => self.open_brackets += 1,
            ('}' | ']', _) if self.open_brackets == 0 => return true,
            ('}' | ']' | ')', _) => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        false
    }
}
