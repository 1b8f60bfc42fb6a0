//! Takes credentials out of what a server says, since servers quote a key that they refuse.

use super::Config;
use crate::json::quoted;

const REDACTED: &str = "[redacted]";
/// A shorter key, such as `none`, may well be a part of an ordinary word.
const SHORTEST_DISTINCT: usize = 7;

impl Config {
    /// For an error. A short key is taken out wherever it stands as a word.
    pub fn redact(&self, text: &str) -> String {
        self.spellings_of_secrets().iter().fold(text.to_owned(), |text, secret| match secret.len() {
            SHORTEST_DISTINCT.. => text.replace(secret, REDACTED),
            _ => without_word(&text, secret),
        })
    }

    /// For an answer that is no error. A short key stays, since there the same word is more likely a model's name.
    pub fn redact_distinct(&self, text: &str) -> String {
        let distinct = self.spellings_of_secrets().into_iter().filter(|secret| secret.len() >= SHORTEST_DISTINCT);
        distinct.fold(text.to_owned(), |text, secret| text.replace(&secret, REDACTED))
    }

    /// Each credential as it is sent, as a URL's query means it, and as JSON writes it. The longest come first, since one
    /// may hold another.
    fn spellings_of_secrets(&self) -> Vec<String> {
        let headers = self.headers.iter().map(|(name, value)| (&**name, &**value));
        let named = headers.chain(self.query.split('&').filter_map(|pair| pair.split_once('=')));
        let is_credential = |name: &str| ["auth", "key", "token"].iter().any(|word| name.to_lowercase().contains(word));
        let passed_on = named.filter(|(name, _)| is_credential(name)).filter_map(|(_, value)| value.rsplit(' ').next());
        let secrets = passed_on.chain(self.api_key.as_deref()).filter(|secret| !secret.is_empty());
        let mut spellings = Vec::from_iter(secrets.flat_map(|secret| {
            let decoded = percent_encoding::percent_decode_str(secret).decode_utf8_lossy().into_owned();
            let json = quoted(secret);
            let escaped = json[1..json.len() - 1].to_owned();
            [secret.to_owned(), decoded, escaped.replace('/', "\\/"), escaped]
        }));
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        spellings
    }
}

fn without_word(text: &str, word: &str) -> String {
    // In JSON, the letter of an escape such as `\n` is no part of the next word.
    let ends_in_word = |before: &str| before.strip_suffix(char::is_alphanumeric).is_some_and(|it| !it.ends_with('\\'));
    let (mut redacted, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !ends_in_word(&text[..start]) && !text[end..].starts_with(char::is_alphanumeric) {
            redacted.extend([&text[copied..start], REDACTED]);
            copied = end;
        }
    }
    redacted + &text[copied..]
}
