//! The types that describe a call's form, the prose before it, and the final decision on it.

use serde::Serialize;

/// How a call is written. The further down this list, the less it takes for nearby prose to make it a mention.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// In tokens or tags that only calls use.
    Markup,
    /// In such markup, but inside a fence, which is also how a model displays markup.
    FencedMarkup,
    /// As JSON, or as a list of Python calls.
    Plain,
    /// Like a line of a program: `note(text="hi")`.
    Code,
}

/// What the prose before a call shows about it.
#[derive(Clone, Copy, Default)]
pub struct Intro {
    pub place: Place,
    pub sign: Sign,
    /// The prose is English, in which the cues would recognise an announcement of a call, and it has none.
    pub is_noncommittal: bool,
    /// The prose only acknowledges, thanks or apologises, so it does not present the call as an example.
    pub is_pleasantry: bool,
}

/// Where a call is, relative to the sentence before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    /// At the start of the text, or after a finished sentence.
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

/// How strongly the prose suggests that a call is not meant to run, from weakest to strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    #[default]
    None,
    /// The prose has a cue that could just as well be about the task, as in "Now run the example:".
    Hint,
    /// The model declines the call, offers it, asks about it, reports it or gives it as an example.
    Disowned,
    /// The call is inside a quotation or a program.
    Quoted,
}

/// The decision on a call: whether the model makes it, or only mentions it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Made,
    Mentioned(MentionReason),
    /// The call does not run, but the model may have meant it to. So no other call may run without it.
    Unclear(MentionReason),
    /// The model takes back something that it wrote.
    Retracted,
    /// The model has second thoughts after the call, but does not say whether it takes the call back.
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
