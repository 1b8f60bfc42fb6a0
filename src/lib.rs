//! Turns what a language model wrote into what it meant, or says exactly why it cannot.
//!
//! Each module may use only those listed before it here. `docs/architecture.md` says what each one knows.

pub mod json;

pub mod schema;

pub mod repair;

pub mod rescue;

pub mod guardrails;

pub mod chat;

pub mod backend;

pub mod runner;

pub mod proxy;

#[cfg(target_arch = "wasm32")]
mod bindings;
