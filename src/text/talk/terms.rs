//! What is known of a call, and what is found out about it.

/// How a call is written, as far as that decides how much prose it can bear round it.
#[derive(Clone, Copy)]
pub struct Form {
    /// It has tokens or tags that only a call has.
    pub has_markup: bool,
    /// It counts only where nothing follows on its line.
    pub needs_own_line: bool,
    /// It has markup, and stands in a fence all the same, as markup does that is being shown.
    pub is_displayed: bool,
}

/// What the prose before a call makes of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intro {
    /// Nothing, or a finished sentence.
    None,
    /// A sentence leads up to the call with a colon or a line break, and may go on after it.
    Leading,
    /// The call stands inside a sentence. `is_intent` says that the sentence announces it: "I will call".
    Sentence { is_intent: bool },
    /// The call is quoted, in a program, declined, offered, asked about or an example.
    Disowning,
}

/// What a call comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Made,
    Mentioned,
    /// The model takes back something that it wrote.
    Retracted,
    /// It has second thoughts, and does not say what comes of them.
    Doubted,
}
