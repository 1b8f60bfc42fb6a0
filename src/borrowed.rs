//! Routines that `llmend/lite` borrows from its JavaScript host, because Rust's own would make it much larger. Every
//! other build uses Rust's.

use std::sync::OnceLock;

pub struct Routines {
    pub parse_double: fn(&str) -> f64,
    pub shortest_form: fn(f64) -> String,
    pub exact_digits: fn(f64) -> String,
    /// Whether a regular expression compiles with the `u` flag.
    pub is_pattern: fn(&str) -> bool,
    /// Compiles a validator from a JSON Schema in its standard form (see `schema/standard`).
    pub checker: fn(&str) -> Box<dyn Checker>,
}

/// The host's validator for one schema. Dropping it frees what the host holds.
pub trait Checker: Send + Sync {
    /// Whether the value is valid. It is also `false` if the host ran out of stack.
    fn accepts(&self, subject: &Subject) -> bool;
    /// The value's violations as JSON, stopping at about `budget`. Returns `None` if the host ran out of stack.
    fn violations(&self, subject: &Subject, budget: usize) -> Option<String>;
}

/// A value for the host to validate. The host reads it one level at a time, and refers to each value by its id.
pub struct Subject<'a> {
    pub root: u32,
    /// Returns one level of a value as JSON. An object has ids in place of its values, and a list is `[length]`.
    pub read: &'a dyn Fn(u32) -> String,
    /// Given a list item's id, returns that of the next item. The first item's id is the list's plus one.
    pub after: &'a dyn Fn(u32) -> u32,
    /// Given a value's id and an index from a `$own` keyword, returns whether the value passes that check made in Rust.
    pub passes: &'a dyn Fn(u32, u32) -> bool,
}

static LENT: OnceLock<Routines> = OnceLock::new();

/// Installs the host's routines. In a build that borrows them, the host must call this before anything else.
pub fn lend(routines: Routines) {
    LENT.get_or_init(|| routines);
}

/// The host's routines, if this build borrows them. That is known at compile time, so the linker drops Rust's own.
#[inline(always)]
pub(crate) fn lent() -> Option<&'static Routines> {
    cfg!(all(feature = "borrowed", not(feature = "full"), target_arch = "wasm32"))
        .then(|| LENT.get().unwrap_or_else(|| unreachable!("the host lends them as it starts")))
}

pub fn parse_double(number: &str) -> f64 {
    lent().map_or_else(|| number.parse().unwrap_or(f64::NAN), |host| (host.parse_double)(number))
}

pub fn shortest_form(double: f64) -> String {
    lent().map_or_else(|| double.to_string(), |host| (host.shortest_form)(double))
}

pub fn exact_digits(whole: f64) -> String {
    lent().map_or_else(|| format!("{whole:.0}"), |host| (host.exact_digits)(whole))
}
