//! Matches an error against the wordings in the profiles.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::meaning::Meaning;
use super::profile::{PROFILES, Profile};
use crate::chat::ServerError;

struct Table {
    patterns: RegexSet,
    /// The meaning of each pattern, with the profile's name if the pattern applies only to that server.
    meanings: Vec<(Meaning, Option<&'static str>)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rows = PROFILES.into_iter().flat_map(|profile| {
        let vague = profile.vague_wordings.iter().map(|wording| (wording, Some(profile.name)));
        profile.wordings.iter().map(|wording| (wording, None)).chain(vague)
    });
    let (patterns, meanings): (Vec<_>, _) = rows.map(|(&(meaning, pattern), only)| (pattern, (meaning, only))).unzip();
    let patterns = RegexSetBuilder::new(patterns).unicode(false).case_insensitive(true).build();
    Table { patterns: patterns.expect("the patterns are fixed, and every test of an error compiles them"), meanings }
});

/// How much of a message is searched. The server's own words come before what it quotes.
const SEARCHED_BYTES: usize = 64 * 1024;

impl Profile {
    /// Everything that `error` may mean when it comes from this server, the likeliest first.
    pub(super) fn meanings_of(&self, error: &ServerError) -> Vec<Meaning> {
        let texts = [&error.message].into_iter().chain(&error.details).map(String::as_bytes);
        let matches = texts.flat_map(|text| TABLE.patterns.matches(&text[..text.len().min(SEARCHED_BYTES)]));
        let rows = matches.map(|row| TABLE.meanings[row]).filter(|(_, only)| only.is_none_or(|name| name == self.name));
        let mut meanings = Vec::from_iter(rows.map(|(meaning, _)| meaning));
        meanings.sort();
        meanings
    }
}
