//! The signs that count against a hypothesis (one guess at where a string ends), and their weights. The hypothesis with
//! the lowest total wins. Each example is an input that its sign helps to decide.

/// A hypothesis is chosen only if every other one weighs at least this much more.
pub const CLEAR_LEAD: u32 = 2;

/// The mistakes that this reply has already made. Repeating one counts less against a hypothesis.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub leaves_inner_quotes: bool,
    /// The reply has a literal `\n` in place of the line breaks between its members.
    pub escapes_its_layout: bool,
}

#[derive(Clone, Copy)]
pub enum Sign {
    /// The first quote that is read as part of the text. Later ones add no weight, as long as they pair up.
    ///
    /// ```example
    /// {"code": "print("a", "b")", "n": 1}
    /// => {"code": "print(\"a\", \"b\")", "n": 1}
    /// ```
    InnerQuote,
    /// Like `InnerQuote`, but with a likely cause: the quote is an apostrophe, it pairs with a typographic or escaped
    /// quote, or the reply has left quotes unescaped before.
    ///
    /// ```example
    /// ["Drücke „Start", dann warte"]
    /// => ["Drücke „Start\", dann warte"]
    /// {'note': 'it's late'}
    /// => {"note": "it's late"}
    /// ```
    ExpectedInnerQuote,
    /// An inner quote that is placed like a closing quote, although no quotation is open.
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
    /// A quote that is placed like an opening quote, although a quotation is already open.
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
    /// A string that has inner quotes ends while a bracket in its text is still open.
    ///
    /// ```example
    /// ["a("x").join(", ")", "b"]
    /// => ["a(\"x\").join(\", \")", "b"]
    /// ```
    OpenBracket,
    /// An unpaired quote is read as text, or left in the prose after the value, although JSON continues after it.
    ///
    /// ```example
    /// {"code": "count(b"}]") > 1"}
    /// => {"code": "count(b\"}]\") > 1"}
    /// ```
    SkippedEnd,
    /// In a string that has a stray quote, each further quote after which JSON could have continued. Those quotes may
    /// pair up, but so would the quotes of items that the string has wrongly swallowed.
    ///
    /// ```example
    /// ['O'Brien', 'O'Hara', 'O'Neill']
    /// => ["O'Brien", "O'Hara", "O'Neill"]
    /// ```
    SkippedEndAgain,
    /// A line is read as part of the string, although it is laid out as the next member or item.
    ///
    /// ```example
    /// {
    ///   "why": "It gives `"Ab"`,
    ///   "answer": "\"Ab\""
    /// }
    /// => {"why": "It gives `\"Ab\"`", "answer": "\"Ab\""}
    /// ```
    SwallowedItem,
    /// The closing quote was written twice.
    ///
    /// ```example
    /// {"note": "Bring a coat!"", "day": 2}
    /// => {"note": "Bring a coat!", "day": 2}
    /// {"a": "x"", "b": 1}
    /// => refused
    /// ```
    DoubledCloser,
    /// A curly quote closes a string that a straight quote opened.
    ///
    /// ```example
    /// {"a": "Take the train”}
    /// => {"a": "Take the train"}
    /// ```
    CurlyCloser,
    /// A `'` closes a `"` string, or the reverse. Code is full of both, so this weighs more than a curly quote.
    ///
    /// ```example
    /// {"a": "x', "b": 1}
    /// => {"a": "x", "b": 1}
    /// ```
    OtherCloser,
    /// The closing quote is missing at the end of a line, and the next line is laid out as a member, item or closer.
    ///
    /// ```example
    /// [
    ///   "flour,
    ///   "sugar"
    /// ]
    /// => ["flour", "sugar"]
    /// ```
    CloserMissingAtLineEnd,
    /// The closing quote is missing before what looks like the next member, but the layout does not confirm it.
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
    /// The text ends inside a string that holds what looks like the value's closer. If this wins, the end is unclear.
    ///
    /// ```example
    /// {"a": "x}
    /// => refused
    /// ```
    SwallowedEnd,
    /// A common mistake between strings: a trailing comma, a bare key, a comment after a space, a comma missing at the
    /// end of a line, or a `+` that joins two strings.
    ///
    /// ```example
    /// {"mode": "fast", # the "usual" choice
    /// done: true}
    /// => {"mode": "fast", "done": true}
    /// ```
    CommonSlip,
    /// A rarer mistake between strings: a wrong bracket, a bare word, `;` for a comma, or a comma missing within a
    /// line.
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
