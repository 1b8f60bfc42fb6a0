//! A schema that came with someone else's request. One keyword that cannot be checked should neither take a whole agent
//! down nor switch off the other checks, and no pattern should hold up the requests of others.

mod key_patterns;
mod rewrite;

use super::compile::{self, Shapes};
use super::cycles;
use super::full::{Undecided, Validator, within_allowance};
use super::references::References;
use super::standard::{Draft, Reader};
use crate::json::{Tree, parse_strict};
use key_patterns::KeyPatterns;
use rewrite::{Rewritten, rewritten};

/// The patterns that a piece of work had to leave undecided.
pub struct Skipped(Undecided);

impl Skipped {
    /// All the patterns that are met in `work` share one allowance.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (result, undecided) = within_allowance(work);
        (result, Self(undecided))
    }

    pub(super) fn has_pattern_of(&self, validator: &Validator) -> bool {
        self.0.contains(&validator.address())
    }
}

/// The shapes and the validator of what can be checked, and whether that is less than all.
/// `whole` are the shapes of all that is written.
pub fn compile_checkable(written: &Tree<'static>, whole: Shapes) -> (Shapes, Option<Validator>, bool) {
    let key_patterns = KeyPatterns::of(written);
    let (mut shapes, validator, is_loose) = match key_patterns.are_all_usable.then(|| validator_of(written)) {
        Some(Some(validator)) => (whole, Some(validator), false),
        _ => {
            let (checkable, is_loose) = checkable(written, &key_patterns, false);
            (compile::shapes(checkable.root()), validator_of(&checkable), is_loose)
        }
    };
    let limits = shapes.all.iter_mut().flat_map(|shape| shape.iter_mut()).flat_map(|branch| &mut branch.limits);
    limits.for_each(|check| check.has_late_patterns = true);
    let (source, is_partial) = (written.text().to_owned(), is_loose || validator.is_none());
    (shapes, validator.map(|it| it.with_fallback(move || doubting_patterns(&source))), is_partial)
}

fn validator_of(schema: &Tree) -> Option<Validator> {
    cycles::check(schema.root()).and_then(|()| Validator::with_late_patterns(schema)).ok()
}

/// For a value that has met an undecided pattern, which passes it, and under `not` would so refuse it.
fn doubting_patterns(json: &str) -> Option<Validator> {
    let written = parse_strict(json).ok()?;
    validator_of(&checkable(&written, &KeyPatterns::of(&written), true).0)
}

/// What can be checked of `schema`, and whether that is less than all.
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
        // It has grown past the limit on nesting.
        Err(_) => (parse_strict("true").unwrap_or_else(|_| unreachable!("this is JSON")), true),
    }
}
