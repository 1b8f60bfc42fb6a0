//! What is known of a call, and what is found out about it.

use serde::Serialize;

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
    Mentioned(MentionReason),
    /// It does not run, but the model may have meant it to. So no other call may run without it.
    Unclear(MentionReason),
    /// The model takes back something that it wrote.
    Retracted,
    /// It has second thoughts, and does not say what comes of them.
    Doubted,
}

impl Standing {
    /// Why the call is only a mention, if it is one.
    pub fn mention_reason(self) -> Option<MentionReason> {
        match self {
            Self::Mentioned(reason) | Self::Unclear(reason) => Some(reason),
            Self::Retracted => Some(MentionReason::Retracted),
            Self::Made | Self::Doubted => None,
        }
    }
}

/// Why a call was read as a mention, and did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum MentionReason {
    /// It is in a quotation, in code, or in a tag that is not for calls.
    Quoted,
    /// A sentence or an expression goes on around it.
    InSentence,
    /// The text before it declines it, offers it, reports it or gives it as an example.
    Disowned,
    /// The text around it shows it, and does not announce it.
    Shown,
    /// The text after it puts it off, negates it or waits for consent.
    Withheld,
    /// The reply asks a question after it.
    Question,
    /// The model takes it back.
    Retracted,
    /// It is in the model's reasoning.
    InReasoning,
}

impl MentionReason {
    /// The reason as a sentence for a person.
    pub fn message(self) -> &'static str {
        match self {
            Self::Quoted => "The call is inside a quotation, code, or a tag that is not for calls.",
            Self::InSentence => "The call is part of a sentence or an expression.",
            Self::Disowned => "The text before the call declines it, offers it, reports it or makes it an example.",
            Self::Shown => "The text around the call shows it, and does not say that it is being made.",
            Self::Withheld => "The text after the call puts it off, or waits for consent.",
            Self::Question => "The reply goes on to ask a question, so the model is waiting for the user.",
            Self::Retracted => "The model takes the call back.",
            Self::InReasoning => "The call is inside the model's reasoning.",
        }
    }
}
