//! What `wit-bindgen` makes of the world.

#![allow(clippy::too_many_arguments, reason = "the canonical ABI passes each field as one")]

wit_bindgen::generate!({ world: "llmend", path: "../../wit" });

pub use self::llmend::llmend::types as wit;

pub struct Component;

export!(Component);
