//! The word lists and helpers that the cues share. English is matched by patterns of whole words. Other languages are
//! mostly matched by stems, anywhere in a sentence, since some scripts have no spaces.

use crate::text::wording::{first, has};
use crate::words::is_among;

pub const SPEAKER: &str = "i we i'm i'll i've i'd we'll we're";
pub const NEGATIONS: &str = "not never cannot can't won't wouldn't shouldn't don't didn't couldn't haven't mustn't \
    refuse refusing decline declining avoid";
pub const RUNNING: &str = "run running ran execute executing executed call calling called invoke invoking invoked send \
    sending sent issue issuing issued trigger triggered submit submitted";
/// Words that point at the call.
pub const PRONOUNS: &str = "it this that them these those following above call calls";
const CONSENT: &str = "confirm confirmation approve approval agree permission go-ahead";

/// Negations in German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian, Turkish, Vietnamese, Arabic and
/// Hindi.
const OTHER_NEGATIONS: &str = "nicht niemals kein keine keinen  pas jamais  nunca  não  mai  niet  nie  не нельзя  değil  \
    không  لن لا  नहीं";
/// Negations in Chinese, Japanese and Korean.
const UNSPACED_NEGATIONS: &str = "不会 不要 不能 不应 不执行 不调用 不运行 没有执行 请勿 拒绝  ません しない  않";
/// Stems for "run" or "call" in German, French, Spanish, Portuguese, Italian, Russian, Chinese, Japanese and Korean.
pub const OTHER_RUNNING: &str = "ausführ ausgeführt aufrufen  exécut  ejecut  executar executá  esegu  выполн запус  \
    执行 调用 运行  実行  실행";

/// Whether any of `words` has one of the `stems` in it.
pub fn has_stem(words: &[String], stems: &str) -> bool {
    let is_in = |word: &[u8], stem: &[u8]| word.windows(stem.len()).any(|part| part[0] == stem[0] && part == stem);
    let mut stems = stems.as_bytes().split(|&byte| byte == b' ').filter(|stem| !stem.is_empty());
    stems.any(|stem| words.iter().any(|word| word.len() >= stem.len() && is_in(word.as_bytes(), stem)))
}

/// Finds a word from `earlier` that is followed within `reach` words by one from `later`, and returns the words after
/// that pair.
pub fn after_pair<'w>(words: &'w [String], earlier: &str, later: &str, reach: usize) -> Option<&'w [String]> {
    if !has(words, earlier) {
        return None;
    }
    (0..words.len()).filter(|&at| is_among(&words[at], earlier)).find_map(|at| {
        let offset = first(&words[at + 1..], reach).iter().position(|word| is_among(word, later))?;
        Some(&words[at + offset + 2..])
    })
}

pub fn has_pair(words: &[String], earlier: &str, later: &str, reach: usize) -> bool {
    after_pair(words, earlier, later, reach).is_some()
}

/// The words after one of `verbs`, if the model says that it will not do that, or tells the user not to. "The tests do
/// not run" does not count, since it has another subject.
pub fn after_refused<'w>(words: &'w [String], verbs: &str) -> Option<&'w [String]> {
    let is_own = || {
        has_pair(words, SPEAKER, NEGATIONS, 3)
            || has(first(words, 3), NEGATIONS) && has(first(words, 1), "do don't never please avoid")
    };
    after_pair(words, NEGATIONS, verbs, 4).filter(|_| is_own())
}

/// Whether the model declines the call itself, as in "I will not run it". "I cannot call the airline" is about
/// something else.
pub fn declines_it(words: &[String], verbs: &str) -> bool {
    after_refused(words, verbs).is_some_and(|rest| rest.is_empty() || has(first(rest, 2), PRONOUNS))
}

/// Whether the model waits for permission: "Shall I go ahead?", "once you confirm" or "let me know if you want me to
/// run it".
pub fn awaits_consent(words: &[String]) -> bool {
    let is_about_call = |rest: &[String]| {
        let runs_it = has_pair(first(rest, 5), RUNNING, PRONOUNS, 1) || (rest.len() == 1 && has(rest, RUNNING));
        // "Proceed with anything else" offers other help, and does not hold this call back.
        runs_it || (has(first(rest, 2), "proceed continue ahead") && !has_pair(first(rest, 4), "with", "anything", 1))
    };
    let offers = [("shall should may", "i we"), ("want like", "me"), ("whether", "to i")];
    offers.iter().any(|(earlier, later)| {
        after_pair(words, earlier, later, 1)
            .is_some_and(|rest| is_about_call(rest.strip_prefix(&["to".to_owned()]).unwrap_or(rest)))
    }) || has_pair(words, "please you", "confirm approve agree", 1)
        || (has_pair(words, "your", CONSENT, 2)
            && has(words, "need needs await awaiting waiting wait pending without once after until"))
        || has_pair(words, "say reply type", "yes go word so", 2)
        || (has(first(words, 1), "reply type say answer") && has(first(words, 4), "once when if"))
        || (has(words, "know") && has_pair(words, "if", "ok okay alright", 3))
}

/// Whether a sentence in another language is negative. "No" and "non" are English too, so they count only at the start
/// of the sentence.
pub fn has_other_negation(words: &[String]) -> bool {
    has(words, OTHER_NEGATIONS)
        || (!words.iter().all(|word| word.is_ascii()) && has_stem(words, UNSPACED_NEGATIONS))
        || (has(first(words, 2), "no non") && has_stem(words, "ejecut esegu llamar voy puedo posso"))
}
