//! Compiles as much as possible of a schema that came with someone else's request. One keyword that cannot be checked
//! should neither stop an agent nor switch off the other checks, and a slow pattern should not delay other requests.

mod key_patterns;
mod rewrite;

use super::compile::{self, Shapes};
use super::cycles;
use super::full::{Undecided, Validator, within_allowance};
use super::last_word::LastWord;
use super::references::References;
use super::standard::{Draft, Reader};
use crate::json::{Tree, parse_strict};
use key_patterns::KeyPatterns;
use rewrite::{Rewritten, rewritten};

/// Records which validators skipped a pattern during a piece of work, because it was invalid or too costly.
pub struct Skipped(Undecided);

impl Skipped {
    /// Runs `work`, with one budget shared among all the patterns that it meets.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (result, undecided) = within_allowance(work);
        (result, Self(undecided))
    }

    pub(super) fn has_pattern_of(&self, validator: &Validator) -> bool {
        self.0.contains(&validator.address())
    }
}

/// Returns the shapes for the checkable part of `written`, what validates that part, and whether anything was left out.
pub fn compile_checkable(written: &Tree<'static>) -> (Shapes, LastWord, bool) {
    let key_patterns = KeyPatterns::of(written);
    let mut whole = None;
    // Making shapes compiles the patterns for keys with no limit, so it has to wait until they are known to be cheap.
    if key_patterns.are_all_usable {
        let shapes = compile::shapes(written.root());
        if shapes.are_exact && cycles::check(written.root()).is_ok() {
            return (shapes, LastWord::Shapes, false);
        }
        whole = validator_of(written).map(|validator| (shapes, Some(validator), false));
    }
    let (mut shapes, validator, is_loose) = whole.unwrap_or_else(|| {
        let (checkable, is_loose) = checkable(written, &key_patterns, false);
        (compile::shapes(checkable.root()), validator_of(&checkable), is_loose)
    });
    let limits = shapes.all.iter_mut().flat_map(|shape| shape.iter_mut()).flat_map(|branch| &mut branch.limits);
    limits.for_each(|check| check.has_late_patterns = true);
    let (source, is_partial) = (written.text().to_owned(), is_loose || validator.is_none());
    let validator = validator.map(|it| it.with_fallback(move || doubting_patterns(&source)));
    (shapes, validator.map_or(LastWord::Host, LastWord::Validator), is_partial)
}

fn validator_of(schema: &Tree) -> Option<Validator> {
    cycles::check(schema.root()).and_then(|()| Validator::with_late_patterns(schema)).ok()
}

/// The fallback validator for a value that met an undecided pattern. Such a pattern passes, which under `not` would
/// reject the value, so this validator drops the keywords that can turn a pass into a failure.
fn doubting_patterns(json: &str) -> Option<Validator> {
    let written = parse_strict(json).ok()?;
    validator_of(&checkable(&written, &KeyPatterns::of(&written), true).0)
}

/// The checkable part of `schema`, and whether anything was left out.
fn checkable(schema: &Tree, key_patterns: &KeyPatterns, doubts_patterns: bool) -> (Tree<'static>, bool) {
    let reader = Reader {
        draft: Draft::of(schema.root()),
        references: &References::new(schema.root()),
        keeps_refs_to_drafts: false,
        takes_pattern: &|_| true,
        takes_key_pattern: &|source| key_patterns.is_usable(source),
    };
    let Rewritten { json, is_loose } = rewritten(schema.root(), &reader, doubts_patterns);
    match parse_strict(&json) {
        Ok(tree) => (tree.into_owned(), is_loose),
        // Rewriting has taken the schema past the limit on nesting.
        Err(_) => (parse_strict("true").unwrap_or_else(|_| unreachable!("this is JSON")), true),
    }
}
