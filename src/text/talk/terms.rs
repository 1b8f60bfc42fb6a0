//! What is known of a call, and what is found out about it.

/// How a call is written. The further down, the less prose it can bear round it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// In tokens or tags that only a call has.
    Markup,
    /// The same in a fence, which is also how markup is shown.
    FencedMarkup,
    /// As JSON, or as a list of Python calls.
    Plain,
    /// As a line of a program would be: `note(text="hi")`.
    Code,
}

/// What the prose before a call makes of it.
#[derive(Clone, Copy, Default)]
pub struct Intro {
    pub place: Place,
    pub sign: Sign,
    /// It is English, in which the cues know how a call is announced, and it announces none.
    pub is_noncommittal: bool,
    /// It only acknowledges, thanks or apologises, so it does not present the call as an example.
    pub is_pleasantry: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    /// After nothing, or after a finished sentence.
    #[default]
    Apart,
    /// After a colon or another label.
    Labelled,
    /// On the line below a sentence that is not finished.
    BelowSentence,
    InSentence,
    /// In or after a sentence that announces it: "I will call".
    Announced,
}

/// How much speaks against a call.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    #[default]
    None,
    /// A word that may as well be about the task, as in "Now run the example:".
    Hint,
    /// The model declines it, offers it, asks about it, reports it or gives it as an example.
    Disowned,
    /// It is in a quotation or in a program.
    Quoted,
}

/// What a call comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Made,
    Mentioned,
    /// It does not run, but the model may have meant it to. So no other call may run without it.
    Unclear,
    /// The model takes back something that it wrote.
    Retracted,
    /// It has second thoughts, and does not say what comes of them.
    Doubted,
}
