//! The changes that fitting makes to a parsed value, and what they cost.

use std::ops::AddAssign;

use crate::json::{Packable, Risk, Value};
use crate::repair::Strategy::{self, CoerceTypes, FixJsonSyntax, FuzzyMatchKeys, RemoveExtraFields};
use crate::schema::{Revival, describe, shorten};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    ToNumber,
    ToBoolean,
    ToNull,
    ToString,
    EnumCase,
    Revive(Revival),
    Round,
    Unstringify,
    Wrap,
    WrapInObject,
    UnwrapList,
    DropNull,
    Rename,
    MergeKey,
    UnwrapKey,
    RemoveKey,
    /// A key that the host's validator drops after a preprocess step. It is reported, but stays in the text.
    UnusedKey,
    /// An item past the end of a tuple whose validator would drop it.
    RemoveItem,
    Duplicate,
    EqualDuplicate,
    DropCut,
    LenientBoolean,
    LenientNumber,
    LenientNull,
    LenientAbsence,
    LenientDate,
    MissingNull,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub change: Change,
    pub risk: Risk,
    /// The id of the value or key that the patch changes.
    pub subject: u32,
}

impl Packable for Patch {
    fn subject(self) -> u32 {
        self.subject
    }

    fn about(self, subject: u32) -> Self {
        Self { subject, ..self }
    }
}

impl Change {
    /// The change's name in reports, the strategy that allows it, and its usual risk.
    #[inline]
    fn row(self) -> (&'static str, Strategy, Risk) {
        match self {
            Self::ToNumber => ("to-number", CoerceTypes, Risk::Safe),
            Self::ToBoolean => ("to-boolean", CoerceTypes, Risk::Safe),
            Self::ToNull => ("to-null", CoerceTypes, Risk::Safe),
            Self::ToString => ("to-string", CoerceTypes, Risk::Safe),
            Self::EnumCase => ("enum-case", CoerceTypes, Risk::Safe),
            Self::Revive(Revival::BigInt) => ("to-bigint", CoerceTypes, Risk::Safe),
            Self::Revive(Revival::Date) => ("to-date", CoerceTypes, Risk::Safe),
            Self::Round => ("unsafe-number", CoerceTypes, Risk::Lossy),
            Self::Unstringify => ("stringified-json", CoerceTypes, Risk::Safe),
            Self::Wrap => ("wrap-in-list", CoerceTypes, Risk::Safe),
            Self::WrapInObject => ("wrap-in-object", CoerceTypes, Risk::Guess),
            Self::UnwrapList => ("unwrap-list", CoerceTypes, Risk::Safe),
            Self::DropNull => ("optional-null", CoerceTypes, Risk::Safe),
            Self::Rename => ("rename-key", FuzzyMatchKeys, Risk::Safe),
            Self::MergeKey => ("merge-key", FuzzyMatchKeys, Risk::Safe),
            Self::UnwrapKey => ("unwrap-key", FuzzyMatchKeys, Risk::Guess),
            Self::RemoveKey | Self::UnusedKey => ("extra-key", RemoveExtraFields, Risk::Lossy),
            Self::RemoveItem => ("extra-item", RemoveExtraFields, Risk::Lossy),
            Self::Duplicate => ("duplicate-key", FixJsonSyntax, Risk::Lossy),
            Self::EqualDuplicate => ("duplicate-key", FixJsonSyntax, Risk::Safe),
            Self::DropCut => ("truncated", FixJsonSyntax, Risk::Lossy),
            Self::LenientBoolean => ("lenient-boolean", CoerceTypes, Risk::Guess),
            Self::LenientNumber => ("lenient-number", CoerceTypes, Risk::Guess),
            Self::LenientNull | Self::LenientAbsence | Self::MissingNull => ("lenient-null", CoerceTypes, Risk::Guess),
            Self::LenientDate => ("lenient-date", CoerceTypes, Risk::Guess),
        }
    }

    pub fn kind(self) -> &'static str {
        self.row().0
    }

    pub fn strategy(self) -> Strategy {
        self.row().1
    }

    pub fn risk(self) -> Risk {
        self.row().2
    }

    /// Whether this change is made because the value does not satisfy the schema.
    pub fn mends_misfit(self) -> bool {
        !matches!(self, Self::Revive(_) | Self::Round | Self::Duplicate | Self::EqualDuplicate)
    }

    pub fn message(self, subject: Value, replacement: &str) -> String {
        let (written, replacement) = (describe(subject), shorten(replacement, 60));
        match self {
            Self::ToNumber => format!("Read {written} as a number."),
            Self::ToBoolean => format!("Read {written} as a boolean."),
            Self::ToNull => format!("Read {written} as null."),
            Self::ToString => format!("Read {written} as a string."),
            Self::EnumCase => format!("Read {written} as the allowed value {replacement}."),
            Self::Revive(Revival::BigInt) => format!("Read {written} as a bigint."),
            Self::Revive(Revival::Date) => format!("Read {written} as a date."),
            Self::Round => format!("A JavaScript number cannot hold {written} as it was written."),
            Self::Unstringify => "Read the JSON inside this string.".to_owned(),
            Self::Wrap => format!("Put {written} in a list."),
            Self::WrapInObject => "Put the list under the only key that the schema declares.".to_owned(),
            Self::UnwrapList => "Took the only element out of its list.".to_owned(),
            Self::DropNull => format!("Removed the optional key {written}, whose value was null."),
            Self::Rename => format!("Renamed the key {written} to {replacement}."),
            Self::MergeKey => format!("Removed {written}, which repeats another key's value under another spelling."),
            Self::UnwrapKey => format!("Took the value out of the wrapper key {written}."),
            Self::RemoveKey => format!("Removed the key {written}, which the schema does not declare."),
            Self::UnusedKey if replacement.is_empty() => format!("The schema drops an undeclared key in {written}."),
            Self::UnusedKey => format!("The schema drops the key {written}, which it does not declare."),
            Self::RemoveItem => "Dropped an item that the schema's tuple has no place for.".to_owned(),
            Self::Duplicate => format!("Removed the key {written}, which comes again with another value."),
            Self::EqualDuplicate => format!("Removed the key {written}, which comes again with the same value."),
            Self::DropCut => "Dropped a value that was cut off before it could satisfy the schema.".to_owned(),
            Self::LenientBoolean | Self::LenientNumber | Self::LenientNull | Self::LenientDate => {
                format!("Read {written} as {replacement}.")
            }
            Self::LenientAbsence => format!("Removed the optional key {written}, whose value says that there is none."),
            Self::MissingNull => {
                format!(
                    "Added {}, since that key was missing and takes null.",
                    replacement.trim_start_matches([',', ' '])
                )
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Complete values that do not fit.
    pub misfits: u32,
    /// Values that do not fit, but might have if they had not been cut off.
    pub unfinished: u32,
    pub losses: u32,
    pub edits: u32,
    /// How many of the losses the host's validator would also cause, by stripping undeclared keys or items.
    pub strips: u32,
    /// A hash of the patches. Two branches that make the same patches give the same value, so they do not count as a tie.
    pub digest: u32,
    /// The text ended inside an object that lacks a declared key.
    pub may_lack_keys: bool,
}

impl Cost {
    pub fn misfit(value: Value) -> Self {
        Self { misfits: u32::from(!value.is_cut()), unfinished: u32::from(value.is_cut()), ..Self::default() }
    }

    #[inline]
    pub fn fits(self) -> bool {
        self.misfits + self.unfinished == 0
    }

    pub fn is_only_unfinished(self) -> bool {
        self.misfits == 0 && self.unfinished > 0
    }

    /// Only the counts of values that do not fit, without the edits that were tried.
    pub fn faults(self) -> Self {
        Self { misfits: self.misfits, unfinished: self.unfinished, ..Self::default() }
    }

    /// A sort key for comparing costs. Lower is better.
    pub fn rank(self) -> (u32, u32, u32, u32) {
        (self.misfits, self.unfinished, self.losses, self.edits)
    }
}

impl AddAssign for Cost {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.misfits += other.misfits;
        self.unfinished += other.unfinished;
        self.losses += other.losses;
        self.edits += other.edits;
        self.strips += other.strips;
        self.digest = self.digest.wrapping_add(other.digest);
        self.may_lack_keys |= other.may_lack_keys;
    }
}
