//! What a server can mean by an error.

use super::Need;

/// A meaning, and a pattern that is tried on an error's message and on its codes, in any case.
pub type Wording = (Meaning, &'static str);

/// An error that quotes the model or a template can match several. The one that is listed first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// The server could not parse the model's call, and quotes it after the first colon.
    CallAfterColon,
    /// The same, but it quotes no whole call.
    BadCall,
    /// The same, with the model's text in `failed_generation`.
    CallInGeneration,
    /// The model's JSON, in `failed_generation`, is not what was asked for.
    JsonInGeneration,
    /// The request would do in another form.
    Needs(Need),
    /// The server could not parse the model's call, which is somewhere in the message.
    CallWithin,
    Overflow,
    NoTools,
    Loading,
}
