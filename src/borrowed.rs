//! Routines that `llmend/lite` borrows from JavaScript, because Rust's own would be a fifth of its size.
//! Every other build uses the standard library's.

use std::sync::OnceLock;

pub struct Routines {
    pub parse_double: fn(&str) -> f64,
    pub shortest_form: fn(f64) -> String,
    pub exact_digits: fn(f64) -> String,
    /// Takes a pattern, and then the text.
    pub matches: fn(&str, &str) -> bool,
}

static LENT: OnceLock<Routines> = OnceLock::new();

/// The host of a build that borrows calls this before anything else.
pub fn lend(routines: Routines) {
    LENT.get_or_init(|| routines);
}

/// Whether there are any is known when compiling, so the linker drops the routines that are not used.
#[inline(always)]
fn lent() -> Option<&'static Routines> {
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

/// Only a schema from a JavaScript library gets this far with a pattern, so there is a host to ask.
#[cfg(not(feature = "full"))]
pub fn matches(pattern: &str, text: &str) -> bool {
    lent().is_none_or(|host| (host.matches)(pattern, text))
}
