//! Removes credentials from a server's responses, since servers often quote a key that they refuse.

use std::borrow::Cow;

use regex::bytes::RegexBuilder;

use super::Config;

const REDACTED: &str = "[redacted]";
/// A key shorter than this, such as `none`, could also be part of an ordinary word.
const SHORTEST_DISTINCT: usize = 7;

impl Config {
    /// Removes credentials from an error. A short key is removed only where it is a whole word.
    pub fn redact(&self, text: &str) -> String {
        let short = self.secrets().into_iter().filter(|secret| secret.len() < SHORTEST_DISTINCT);
        short.fold(self.redact_distinct(text), |text, secret| without_word(&text, &secret))
    }

    /// Removes credentials from a successful response. A short key stays, since the word is more likely a model's name.
    pub fn redact_distinct(&self, text: &str) -> String {
        let distinct = self.secrets().into_iter().filter(|secret| secret.len() >= SHORTEST_DISTINCT);
        distinct.fold(text.to_owned(), |text, secret| {
            without_start(&without_escaped(text.replace(&secret, REDACTED), &secret), &secret)
        })
    }

    /// Every credential in the config. The longest come first, since one may contain another.
    fn secrets(&self) -> Vec<String> {
        let decoded = |value| percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned();
        let in_query = self.query.split('&').filter_map(|pair| pair.split_once('='));
        let in_query = in_query.flat_map(|(name, value)| [(name, value.to_owned()), (name, decoded(value))]);
        let named = self.headers.iter().map(|(name, value)| (&**name, value.clone())).chain(in_query);
        let is_credential = |name: &str| ["auth", "key", "token"].iter().any(|word| name.to_lowercase().contains(word));
        let tokens =
            named.filter(|(name, _)| is_credential(name)).filter_map(|(_, it)| Some(it.rsplit(' ').next()?.to_owned()));
        let mut secrets = Vec::from_iter(tokens.chain(self.api_key.clone()).filter(|secret| !secret.is_empty()));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets
    }
}

/// Removes escaped spellings of `secret`. Each encoder of JSON, URLs or HTML escapes different symbols, so `a+b/c` may
/// come back as `a\u002Bb/c` or `a%2Bb%2Fc`.
fn without_escaped(text: String, secret: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if secret.bytes().all(is_plain) || !text.contains(['\\', '%', '&']) {
        return text;
    }
    let spellings = |byte: u8| match is_plain(byte) {
        true => format!(r"\x{byte:02x}"),
        false => format!(r"(\\*\x{byte:02x}|(?i:(\\+u00|%){byte:02x}|&(#x0*{byte:02x}|#0*{byte}|amp|lt|gt|quot);))"),
    };
    // Only a key of many kilobytes is too large to compile.
    let Ok(pattern) = RegexBuilder::new(&String::from_iter(secret.bytes().map(spellings))).unicode(false).build()
    else {
        return text;
    };
    String::from_utf8_lossy(&pattern.replace_all(text.as_bytes(), REDACTED.as_bytes())).into_owned()
}

/// Removes the start of `secret` from before an ellipsis, where shortening a text has cut the secret in two.
fn without_start(text: &str, secret: &str) -> String {
    let opening = &secret.as_bytes()[..SHORTEST_DISTINCT];
    let redacted = |piece: &str| {
        let kept = piece.strip_suffix('…')?;
        let start = memchr::memmem::rfind(kept.as_bytes(), opening)?;
        secret.starts_with(kept.get(start..)?).then(|| format!("{}{REDACTED}…", &kept[..start]))
    };
    text.split_inclusive('…').map(|piece| redacted(piece).map_or(Cow::Borrowed(piece), Cow::Owned)).collect()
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
