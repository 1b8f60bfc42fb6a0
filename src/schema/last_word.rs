use super::Validator;

/// What decides whether a value is valid.
pub enum LastWord {
    /// The schema only guides repair.
    Host,
    Shapes,
    Validator(Validator),
}
