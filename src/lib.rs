#![cfg_attr(any(doc, doctest), doc = include_str!("../docs/rust.md"))]
#![cfg_attr(doc, warn(missing_docs))]

// Each module may use only those listed before it here. `docs/architecture.md` says what each one knows.

mod borrowed;

mod sort;

mod words;

mod json;

mod schema;

mod text;

mod repair;

mod rescue;

mod cache;

mod reply;

mod guardrails;

#[cfg(feature = "backends")]
mod chat;

#[cfg(feature = "backends")]
mod backend;

#[cfg(feature = "backends")]
mod runner;

#[cfg(feature = "backends")]
mod proxy;

#[cfg(feature = "backends")]
mod middleware;

mod api;

pub use api::*;

/// What the binding crates, the fuzzers and the integration tests use. It has no stability promise: any release may change it.
#[doc(hidden)]
#[cfg(not(doc))] // So that `cargo doc` sees the public items alone, and can ask for docs on each.
pub mod internals {
    macro_rules! expose {
        ($($name:ident),+) => { $(pub mod $name { pub use $crate::$name::*; })+ };
    }
    expose!(borrowed, json, schema, repair, rescue, cache, reply, guardrails);
    #[cfg(feature = "backends")]
    expose!(chat, backend, runner, proxy, middleware);
}
