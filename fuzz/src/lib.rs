//! What the targets share. `scripts/fuzz.js` writes seeds in the forms that they read.

#[path = "../../tests/properties/invariants.rs"]
pub mod invariants;

/// How long each chunk of an input is. It follows from the input, so that a seed is plain text.
pub fn step_for(input: &[u8]) -> usize {
    1 + input.len() % 7
}
