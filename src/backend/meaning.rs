//! The things that a server's error can mean.

use super::Need;

/// A meaning, and a regex that is matched against an error's message and its codes, ignoring case.
pub type Wording = (Meaning, &'static str);

/// An error that quotes the model or a template can match several meanings. The one that is listed first here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// The server could not parse the model's call, and quotes it after the first colon.
    CallAfterColon,
    /// The server could not parse the model's call, and does not quote all of it.
    BadCall,
    /// The server could not parse the model's call, and gives the model's text in `failed_generation`.
    CallInGeneration,
    /// The model's JSON, in `failed_generation`, is not what was asked for.
    JsonInGeneration,
    /// The server would accept the request if it were adapted in this way.
    Needs(Need),
    /// The server could not parse the model's call, which is somewhere in the message.
    CallWithin,
    Overflow,
    NoTools,
    Loading,
}
