use serde::{Deserialize, Serialize};

use super::{Packable, Splices};

/// How likely an edit is to have changed what the model meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Risk {
    /// Nothing was edited.
    #[default]
    None,
    /// The text could only mean one thing.
    Safe,
    /// One of several readings was chosen.
    Guess,
    /// Data was dropped, or output that was cut off was closed.
    Lossy,
}

impl Risk {
    /// The risk's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Safe => "safe",
            Self::Guess => "guess",
            Self::Lossy => "lossy",
        }
    }
}

pub type Fixes = Splices<Fix>;

impl Packable for Fix {}

macro_rules! fixes {
    ($($variant:ident: $risk:ident, $kind:literal, $message:literal;)*) => {
        /// A change to the text that makes it JSON.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fix { $($variant),* }

        impl Fix {
            pub fn risk(self) -> Risk {
                match self { $(Self::$variant => Risk::$risk),* }
            }

            pub fn kind(self) -> &'static str {
                match self { $(Self::$variant => $kind),* }
            }

            pub fn message(self) -> &'static str {
                match self { $(Self::$variant => $message),* }
            }
        }
    };
}

fixes! {
    Comment:         Safe,  "comment",           "Removed a comment.";
    Space:           Safe,  "invisible-space",   "Removed a space or invisible character that JSON does not allow.";
    Punctuation:     Safe,  "punctuation",       "Replaced punctuation with JSON's.";
    TrailingComma:   Safe,  "trailing-comma",    "Removed a trailing comma.";
    ExtraComma:      Safe,  "extra-comma",       "Removed an extra comma.";
    MissingComma:    Safe,  "missing-comma",     "Inserted a missing comma.";
    MissingColon:    Guess, "missing-colon",     "Inserted a missing colon.";
    SingleQuotes:    Safe,  "single-quote",      "Replaced single quotes with double quotes.";
    OtherQuotes:     Safe,  "other-quote",       "Replaced these quotes with double quotes.";
    DoubtfulQuotes:  Guess, "doubtful-quote",    "Put this string in double quotes, reading the quotes or backslashes inside it as text.";
    InnerQuote:      Guess, "inner-quote",       "Escaped a quote, reading it as part of the string.";
    MissingQuote:    Guess, "missing-quote",     "Ended a string whose closing quote was missing, doubled or of another kind.";
    StrayQuote:      Guess, "stray-quote",       "Removed a quote that has no partner.";
    JoinedStrings:   Guess, "joined-strings",    "Joined two strings that had a plus between them.";
    RepeatedKey:     Guess, "repeated-key",      "Removed a key that was written twice before its value.";
    ControlChar:     Safe,  "control-character", "Escaped a raw line break or control character.";
    InvalidEscape:   Safe,  "invalid-escape",    "Kept the backslash of an invalid escape as text.";
    NeedlessEscape:  Safe,  "needless-escape",   "Removed the backslash before an apostrophe.";
    TextBackslash:   Guess, "literal-backslash", "Kept a backslash as text, as in a Windows path, LaTeX or a pattern.";
    MarkdownEscape:  Guess, "markdown-escape",   "Removed a backslash that was an escape for Markdown.";
    CodeEscape:      Guess, "code-escape",       "Read an escape that Python has and JSON lacks.";
    BareKey:         Safe,  "unquoted-key",      "Quoted a key.";
    BareWord:        Guess, "unquoted-string",   "Read bare text as a string.";
    Literal:         Safe,  "literal",           "Replaced a literal with JSON's spelling.";
    Undefined:       Safe,  "invalid-value",     "Replaced undefined with null.";
    NotFinite:       Lossy, "invalid-value",     "Replaced a number that JSON cannot hold with null.";
    NumberForm:      Safe,  "number-form",       "Rewrote a number in JSON's form.";
    Separators:      Guess, "lenient-number",    "Read digits with separators between them as one number.";
    Ellipsis:        Lossy, "ellipsis",          "Removed an ellipsis that stood for data left out.";
    Tuple:           Safe,  "tuple",             "Read a tuple as an array.";
    DoubledBrace:    Safe,  "doubled-brace",     "Removed a doubled brace.";
    MissingOpener:   Guess, "missing-opener",    "Inserted a missing opener.";
    MissingBrace:    Guess, "missing-brace",     "Inserted a missing closing brace.";
    MissingBracket:  Guess, "missing-bracket",   "Inserted a missing closing bracket.";
    WrongBracket:    Guess, "wrong-bracket",     "Replaced a bracket of the wrong kind.";
    PrematureCloser: Guess, "premature-closer",  "Removed a closer that came too early.";
    SurplusCloser:   Safe,  "surplus-closer",    "Removed a surplus closer.";
    Sequence:        Safe,  "sequence",          "Joined consecutive values into one list.";
    Notation:        None,  "notation",          "Wrote another notation as JSON.";
    CutString:       Lossy, "truncated",         "Closed a string that was cut off.";
    CutMember:       Lossy, "truncated",         "Dropped what was unfinished when the text was cut off.";
    CutObject:       Lossy, "truncated",         "Closed an object that was cut off.";
    CutArray:        Lossy, "truncated",         "Closed an array that was cut off.";
}
