//! Judges from a reply whether the server enforced the schema that it was sent, and whether that got in the model's
//! way.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::json::{Kind, Value, parse_strict};
use crate::reply::Reply;
use crate::text::split_reasoning;

/// llama.cpp's grammar allows a number at most 16 digits. A token holds up to three, so a longer number is cut off at
/// one of these lengths.
const DIGITS_OF_A_CUT: RangeInclusive<usize> = 14..=16;
/// This much trailing whitespace is more than any indentation.
const RUNAWAY_BLANKS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Held {
    /// No schema was sent, or the server refused it, or the reply shows that it was ignored.
    No,
    Yes,
    /// The grammar may have kept the model from giving its answer, so it is worth asking again without one.
    Hindered,
}

impl Held {
    /// Judges the reply to a request that had a grammar.
    pub fn of(reply: &Reply) -> Self {
        let (_, text) = split_reasoning(&reply.content);
        let is_interrupted = reply.finish().is_interrupted();
        match parse_strict(text) {
            Ok(tree) if tree.values().any(may_be_cut) => Self::Hindered,
            Ok(_) => Self::Yes,
            // A model that is denied the token it wants may write whitespace instead, until its tokens run out.
            Err(_) if is_interrupted && text.len() - text.trim_end().len() >= RUNAWAY_BLANKS => Self::Hindered,
            Err(_) if is_interrupted => Self::Yes,
            // If the template opens the reasoning and the grammar never lets it close, the JSON is mistaken for
            // reasoning.
            Err(_) if text.trim().is_empty() => Self::Hindered,
            Err(_) => Self::No,
        }
    }
}

fn may_be_cut(value: Value) -> bool {
    let digits = || value.json().trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count();
    value.kind() == Kind::Number && DIGITS_OF_A_CUT.contains(&digits())
}
