//! Checks in advance which patterns of `patternProperties` are safe to use. The validator compiles them all at once and
//! runs them without a limit, so a costly one has to be left out beforehand.

use std::collections::HashSet;

use crate::json::{Lookup, Tree};
use crate::schema::full::{Pattern, may_backtrack};
use crate::schema::standard::strict_spelling;

/// The budget for one schema, in the unit of [`Pattern::cost`]. It covers about forty ordinary patterns.
const ALLOWANCE: usize = 1 << 20;

pub struct KeyPatterns {
    usable: HashSet<String>,
    pub are_all_usable: bool,
}

impl KeyPatterns {
    pub fn of(schema: &Tree) -> Self {
        let (mut usable, mut are_all_usable, mut spent) = (HashSet::new(), true, 0);
        for member in schema.values().flat_map(|value| value.get("patternProperties").entries()) {
            let source = member.key.characters();
            let is_usable = usable.contains(&*source) || is_affordable(&source, &mut spent);
            are_all_usable &= is_usable;
            usable.extend(is_usable.then(|| source.into_owned()));
        }
        Self { usable, are_all_usable }
    }

    pub fn is_usable(&self, source: &str) -> bool {
        self.usable.contains(source)
    }
}

fn is_affordable(source: &str, spent: &mut usize) -> bool {
    let Some(size_limit) = Pattern::size_limit(ALLOWANCE.saturating_sub(*spent)) else { return false };
    let pattern = Pattern::new(source, size_limit);
    *spent += pattern.cost;
    pattern.is_usable() && !may_backtrack(&strict_spelling(source))
}
