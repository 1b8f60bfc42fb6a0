//! Runs `pattern` for a schema that came with a request. A pattern takes as long to compile as a hundred other
//! keywords, so each is compiled only when a value reaches it, and only within a budget (*allowance*) for the reply. A
//! match that cannot be worked out is _undecided_, and passes.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;

use jsonschema::{Keyword, ValidationError};

use super::instance::TreeJson;
use super::pattern::Pattern;
use crate::json::{Lookup, Value};
use crate::schema::Recent;

/// The budget for one reply, in the unit of [`Pattern::cost`]. It covers about 300 ordinary patterns.
const ALLOWANCE: usize = 7 << 20;
const COST_OF_GIVING_UP: usize = ALLOWANCE / 2;

#[derive(Default)]
struct Allowance {
    spent: usize,
    /// The patterns already charged. One that is unusable or has hit its backtracking limit is `None`, and is not run.
    patterns: HashMap<String, Option<Arc<Pattern>>>,
    undecided: Undecided,
}

/// The addresses of the validators that let a value pass an undecided match.
pub type Undecided = HashSet<usize>;

thread_local! {
    static CURRENT: RefCell<Option<Allowance>> = const { RefCell::new(None) };
    static HAS_UNDECIDED_MATCH: Cell<bool> = const { Cell::new(false) };
    static COMPILED: Recent<(String, usize), Pattern> = const { Recent::new(64) };
}

/// Runs `work`, with one allowance shared among all the patterns that it meets.
pub fn within_allowance<T>(work: impl FnOnce() -> T) -> (T, Undecided) {
    let outer = CURRENT.replace(Some(Allowance::default()));
    let result = work();
    (result, CURRENT.replace(outer).unwrap_or_default().undecided)
}

/// Runs `validate`, and also returns whether every match was decided. `validator` is the validator's address.
pub fn watching<T>(validator: usize, validate: impl FnOnce() -> T) -> (T, bool) {
    HAS_UNDECIDED_MATCH.set(false);
    let result = validate();
    let is_decided = !HAS_UNDECIDED_MATCH.get();
    if !is_decided {
        CURRENT.with_borrow_mut(|current| current.as_mut().map(|it| it.undecided.insert(validator)));
    }
    (result, is_decided)
}

impl Allowance {
    /// Matches `text`, or returns `None` if that is undecided. A cached pattern is charged like a new one, so that the
    /// result does not depend on earlier requests.
    fn matches(&mut self, source: &str, text: &str) -> Option<bool> {
        if !self.patterns.contains_key(source) {
            let size_limit = Pattern::size_limit(ALLOWANCE.saturating_sub(self.spent))?;
            let compile = |_: &_| Ok::<_, Infallible>(Pattern::new(source, size_limit));
            let Ok(pattern) = COMPILED.with(|recent| recent.get((source.to_owned(), size_limit), compile));
            self.spent += pattern.cost;
            self.patterns.insert(source.to_owned(), pattern.is_usable().then_some(pattern));
        }
        let pattern = self.patterns.get_mut(source)?;
        let verdict = pattern.as_ref()?.matches(text);
        if verdict.is_none() {
            *pattern = None;
            self.spent += COST_OF_GIVING_UP;
        }
        verdict
    }
}

pub struct LatePattern(pub String);

impl<'i> Keyword<'i, TreeJson> for LatePattern {
    fn is_valid(&self, value: Value<'i>) -> bool {
        let Some(text) = value.string() else { return true };
        let verdict = CURRENT
            .with_borrow_mut(|current| current.as_mut().unwrap_or(&mut Allowance::default()).matches(&self.0, &text));
        HAS_UNDECIDED_MATCH.set(HAS_UNDECIDED_MATCH.get() || verdict.is_none());
        verdict.unwrap_or(true)
    }

    /// The error's message is the pattern.
    fn validate(&self, value: Value<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) { Ok(()) } else { Err(ValidationError::custom(&self.0)) }
    }
}
