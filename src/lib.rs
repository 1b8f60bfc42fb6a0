//! Turns what a language model wrote into what it meant, or says exactly why it cannot.
//!
//! Each module may use only those listed before it here. `docs/architecture.md` says what each one knows.

pub mod borrowed;

mod sort;

pub mod json;

pub mod schema;

pub mod repair;

pub mod rescue;

pub mod cache;

pub mod guardrails;

#[cfg(feature = "backends")]
pub mod chat;

#[cfg(feature = "backends")]
pub mod backend;

#[cfg(feature = "backends")]
pub mod runner;

#[cfg(feature = "backends")]
pub mod proxy;

#[cfg(feature = "backends")]
pub mod middleware;
