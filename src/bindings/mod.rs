//! The only code that knows its host.

mod cache;
#[cfg(target_os = "wasi")]
mod component;
#[cfg(not(target_os = "wasi"))]
mod js;
