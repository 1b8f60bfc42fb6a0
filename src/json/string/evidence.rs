//! What counts against a hypothesis, and how much. Each example is one that the sign helps to decide.

/// A hypothesis is chosen only if every other one weighs at least this much more.
pub const CLEAR_LEAD: u32 = 2;

/// What the reply has shown of how it is written. A fault that it has made before is no surprise.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub leaves_inner_quotes: bool,
    /// It has `\n` in place of the line breaks between its members.
    pub escapes_its_layout: bool,
}

#[derive(Clone, Copy)]
pub enum Sign {
    /// The first quote that is read as text. Later ones weigh nothing, as long as they pair up.
    ///
    /// ```example
    /// {"code": "print("a", "b")", "n": 1}
    /// => {"code": "print(\"a\", \"b\")", "n": 1}
    /// ```
    InnerQuote,
    /// The same, where there is a reason for it: an apostrophe, the partner of a typographic or escaped quote, or a
    /// reply that has left quotes unescaped before.
    ///
    /// ```example
    /// ["Drücke „Start", dann warte"]
    /// => ["Drücke „Start\", dann warte"]
    /// {'note': 'it's late'}
    /// => {"note": "it's late"}
    /// ```
    ExpectedInnerQuote,
    /// An inner quote that closes no quotation.
    ///
    /// ```example
    /// ["red", green", "blue"]
    /// => ["red", "green", "blue"]
    /// {"code": "f(x) == ??" is open", "n": 1}
    /// => {"code": "f(x) == ??\" is open", "n": 1}
    /// ```
    StrayQuote,
    /// A stray quote after a digit, or an apostrophe after a plural.
    ///
    /// ```example
    /// {"item": "pot, 9" across", "n": 1}
    /// => {"item": "pot, 9\" across", "n": 1}
    /// ["TV 55", black", "Radio"]
    /// => refused
    /// ```
    UnitMark,
    /// A quote that stands like an opening one, inside a quotation.
    ///
    /// ```example
    /// ["if (a == "x") {", "go();"]
    /// => ["if (a == \"x\") {", "go();"]
    /// ```
    QuotationInQuotation,
    /// One quote would have to close both a quotation and the string. Such a hypothesis is never returned.
    ///
    /// ```example
    /// {"command": "git commit -m "fix"}
    /// => refused
    /// {"a": "x" (about), "b": "y"}
    /// => refused
    /// ```
    SharedCloser,
    /// A string with inner quotes that ends inside a bracket of its own.
    ///
    /// ```example
    /// ["a("x").join(", ")", "b"]
    /// => ["a(\"x\").join(\", \")", "b"]
    /// ```
    OpenBracket,
    /// Passing a stray quote at which JSON would have gone on, or leaving one behind in the prose after the value.
    ///
    /// ```example
    /// {"code": "count(b"}]") > 1"}
    /// => {"code": "count(b\"}]\") > 1"}
    /// ```
    SkippedEnd,
    /// Each further such place in a string that has a stray quote. Its quotes may pair up, but so do those of the
    /// items that it has swallowed.
    ///
    /// ```example
    /// ['O'Brien', 'O'Hara', 'O'Neill']
    /// => ["O'Brien", "O'Hara", "O'Neill"]
    /// ```
    SkippedEndAgain,
    /// Taking a line for text although it is laid out as the next member or item.
    ///
    /// ```example
    /// {
    ///   "why": "It gives `"Ab"`,
    ///   "answer": "\"Ab\""
    /// }
    /// => {"why": "It gives `\"Ab\"`", "answer": "\"Ab\""}
    /// ```
    SwallowedItem,
    /// ```example
    /// {"note": "Bring a coat!"", "day": 2}
    /// => {"note": "Bring a coat!", "day": 2}
    /// {"a": "x"", "b": 1}
    /// => refused
    /// ```
    DoubledCloser,
    /// ```example
    /// {"a": "Take the train”}
    /// => {"a": "Take the train"}
    /// ```
    CurlyCloser,
    /// A straight quote of the other kind closes the string. Programs are full of those, so it weighs more.
    ///
    /// ```example
    /// {"a": "x', "b": 1}
    /// => {"a": "x", "b": 1}
    /// ```
    OtherCloser,
    /// The string ends with its line, since the next line is indented as the next member, item or closer.
    ///
    /// ```example
    /// [
    ///   "flour,
    ///   "sugar"
    /// ]
    /// => ["flour", "sugar"]
    /// ```
    CloserMissingAtLineEnd,
    /// The string ends before what reads as the next member, with no help from the layout.
    ///
    /// ```example
    /// {"a": "one, "b": 2}
    /// => {"a": "one", "b": 2}
    /// ["a, "b"]
    /// => refused
    /// ```
    CloserMissing,
    /// The text ends inside the value.
    ///
    /// ```example
    /// {"a": "say "hi" and
    /// => {"a": "say \"hi\" and"}
    /// ```
    Cut,
    /// The text ends inside a string that holds what looks like the end of the value. The search never returns this.
    ///
    /// ```example
    /// {"a": "x}
    /// => refused
    /// ```
    SwallowedEnd,
    /// Between strings, a fault that models often make: a trailing comma, a bare key, a comment after a space, a line
    /// that lacks its comma, or a `+` that joins two strings.
    ///
    /// ```example
    /// {"mode": "fast", # the "usual" choice
    /// done: true}
    /// => {"mode": "fast", "done": true}
    /// ```
    CommonSlip,
    /// A rarer one: a wrong bracket, a bare word, `;` for a comma, or a comma missing within a line.
    ///
    /// ```example
    /// ["a" "b" "c" "d" "e" "f"; "g"]
    /// => ["a", "b", "c", "d", "e", "f", "g"]
    /// ```
    RareSlip,
    /// A hypothesis that makes structure of what looks like text: a comment that touches its string or holds half a
    /// quotation, a key made of code, two strings with nothing between them, or closers missing before prose.
    ///
    /// ```example
    /// {
    ///   "tip": "Post it in `"#releases"` today.",
    ///   "done": true
    /// }
    /// => {"tip": "Post it in `\"#releases\"` today.", "done": true}
    /// {"code": "row("", ":");"}
    /// => {"code": "row(\"\", \":\");"}
    /// ```
    TextAsStructure,
}

impl Sign {
    pub fn weight(self) -> u32 {
        match self {
            Self::ExpectedInnerQuote | Self::UnitMark | Self::SkippedEndAgain | Self::CommonSlip => 1,
            Self::OpenBracket | Self::DoubledCloser | Self::CurlyCloser | Self::CloserMissingAtLineEnd | Self::Cut => 2,
            Self::InnerQuote | Self::OtherCloser | Self::RareSlip => 3,
            Self::StrayQuote
            | Self::QuotationInQuotation
            | Self::SkippedEnd
            | Self::CloserMissing
            | Self::SwallowedEnd => 4,
            Self::SharedCloser | Self::SwallowedItem | Self::TextAsStructure => 6,
        }
    }
}
