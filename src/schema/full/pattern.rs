//! Compiles a JavaScript regular expression at a bounded cost.

use fancy_regex::{CompileError, Error, Regex, RegexBuilder};
use jsonschema_regex::{RepeatedClass, Search, search_form, split_leading_lookaheads, to_rust_regex};

use crate::schema::standard::strict_spelling;

/// Compile time grows with the size of a pattern's automaton, and `\p{L}{200}x` needs many megabytes. The engine does
/// not report that size, so these limits are tried in turn, and the sum of those tried counts as the cost.
const SIZE_LIMITS: [usize; 3] = [16 << 10, 256 << 10, 3 << 20];
/// The fixed cost of parsing a pattern, in the same unit.
const COST_OF_READING: usize = 4 << 10;
const COST_PER_BYTE: usize = 64;
const MAX_PATTERN_BYTES: usize = 16 << 10;
const MAX_BACKTRACKS: usize = 100_000;

pub struct Pattern {
    /// `None` if the pattern is invalid or too large.
    matcher: Option<Matcher>,
    /// What compiling the pattern cost, measured in bytes of automaton.
    pub cost: usize,
}

enum Matcher {
    /// One repeated class, such as `^\p{L}{1,200}$`, which can be checked by counting and needs no automaton.
    Count(RepeatedClass),
    Engine(Regex),
}

impl Pattern {
    /// The largest size limit that a remaining budget of `funds` allows. Half is held back for other patterns.
    pub fn size_limit(funds: usize) -> Option<usize> {
        SIZE_LIMITS.into_iter().rfind(|&limit| limit <= funds / 2)
    }

    pub fn new(source: &str, size_limit: usize) -> Self {
        let mut cost = COST_OF_READING;
        let matcher =
            (source.len() <= MAX_PATTERN_BYTES).then(|| Matcher::new(&strict_spelling(source), size_limit, &mut cost));
        Self { matcher: matcher.flatten(), cost }
    }

    pub fn is_usable(&self) -> bool {
        self.matcher.is_some()
    }

    /// Whether `text` matches. Returns `None` if the pattern is unusable, or backtracks too much on `text`.
    pub fn matches(&self, text: &str) -> Option<bool> {
        match self.matcher.as_ref()? {
            Matcher::Count(class) => Some(class.is_match(text)),
            Matcher::Engine(regex) => regex.is_match(text).ok(),
        }
    }
}

impl Matcher {
    fn new(source: &str, size_limit: usize, cost: &mut usize) -> Option<Self> {
        *cost += COST_PER_BYTE * source.len();
        let translated = to_rust_regex(source).ok()?;
        let cheapest = match search_form(source, &translated) {
            Some(Search::RepeatedClass(class)) => return Some(Self::Count(class)),
            Some(Search::Collapsed(collapsed)) => collapsed.into(),
            None => translated,
        };
        let is_too_large =
            |error: &Error| matches!(error, Error::CompileError(why) if matches!(**why, CompileError::InnerError(_)));
        let mut attempts = SIZE_LIMITS.into_iter().filter(|&limit| limit <= size_limit).map(|limit| {
            *cost += limit;
            RegexBuilder::new(&cheapest).delegate_size_limit(limit).backtrack_limit(MAX_BACKTRACKS).build()
        });
        attempts.find(|built| !built.as_ref().is_err_and(is_too_large))?.ok().map(Self::Engine)
    }
}

/// Whether the pattern has a back-reference or a look-around. Look-aheads at its start do not count, as they run once.
pub fn may_backtrack(source: &str) -> bool {
    // A negative look-ahead takes as long as a positive one.
    let source = source.replace("(?!", "(?=");
    let parts = split_leading_lookaheads(&source).unwrap_or_else(|| vec![source]);
    // A back-reference is translated to a condition, `(?(1)\1)`.
    let backtracks = |translated: &str| ["(?=", "(?<=", "(?<!", "(?("].iter().any(|it| translated.contains(it));
    parts.iter().any(|part| to_rust_regex(part).is_ok_and(|translated| backtracks(&translated)))
}
