#![cfg_attr(any(doc, doctest), doc = include_str!("../docs/rust.md"))]
#![cfg_attr(doc, warn(missing_docs))]
// The lower modules hold a few helpers that only one of these features uses.
#![cfg_attr(not(all(feature = "full", feature = "backends")), allow(dead_code, unused_imports))]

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
        ($($module:ident::$names:tt),+) => { $(pub mod $module { pub use $crate::$module::$names; })+ };
    }
    // The compiler reports dead code only in what is not exposed, so the three largest modules list their names.
    expose! {
        json::{
            Lookup, Object, Parser, Problem, Progress, Risk, ToJson, Value, from_json, parse_object, parse_owned,
            parse_strict
        },
        schema::{FieldError, Objection, Recent, Schema, SchemaError},
        repair::{
            Action, Analysis, Complaint, Draft, Edit, Failure, Handover, Issue, Options, Outcome, Output, Piece, Reason, Report,
            Revived, Strategy, Stream, Truncation, Unused, ViewChange, analyze, is_valid, needs_no_repair, repair, repair_after, retry_prompt
        }
    }
    expose!(borrowed::*, rescue::*, cache::*, reply::*, guardrails::*);
    #[cfg(feature = "backends")]
    expose!(chat::*, backend::*, runner::*, proxy::*, middleware::*);
}
