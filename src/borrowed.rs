//! Routines that `llmend/lite` borrows from JavaScript, because Rust's own would be several times its size.
//! Every other build uses the standard library's.

use std::sync::OnceLock;

pub struct Routines {
    pub parse_double: fn(&str) -> f64,
    pub shortest_form: fn(f64) -> String,
    pub exact_digits: fn(f64) -> String,
    /// Whether a pattern compiles with the flag `u`.
    pub is_pattern: fn(&str) -> bool,
    /// Takes a JSON Schema in its standard form.
    pub checker: fn(&str) -> Box<dyn Checker>,
}

/// The host's validator for one schema. Dropping it frees what the host holds.
pub trait Checker: Send + Sync {
    /// `false` also if the host ran out of stack.
    fn accepts(&self, subject: &Subject) -> bool;
    /// At most about `budget` of them, as JSON. `None` if the host ran out of stack.
    fn violations(&self, subject: &Subject, budget: usize) -> Option<String>;
}

/// A value to check. It and the values in it go by their ids.
pub struct Subject<'a> {
    pub root: u32,
    /// A value's JSON. An object has the id of each member in its place, and a list holds only its length.
    pub read: &'a dyn Fn(u32) -> String,
    /// The id of the next item. A list's first item has the id after the list's own.
    pub after: &'a dyn Fn(u32) -> u32,
    /// Whether a value passes one of the keywords that `$own` lists.
    pub passes: &'a dyn Fn(u32, u32) -> bool,
}

static LENT: OnceLock<Routines> = OnceLock::new();

/// The host of a build that borrows calls this before anything else.
pub fn lend(routines: Routines) {
    LENT.get_or_init(|| routines);
}

/// Whether there are any is known when compiling, so the linker drops the routines that are not used.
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
