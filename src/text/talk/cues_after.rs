//! The words after a call that show whether the model means it, takes it back or only mentions it.

use super::question::QUESTION_MARKS;
use super::terms::{Form, MentionReason, Standing};
use super::vocabulary::{
    NEGATIONS, OTHER_RUNNING, PRONOUNS, RUNNING, SPEAKER, awaits_consent, declines_it, has_other_negation, has_pair,
    has_stem,
};
use crate::text::wording::{first, has, last, words};
use crate::words::is_among;

// Each list starts with English. Double spaces then separate German, French, Spanish, Italian, Portuguese, Russian and
// Turkish, as far as the list has them.
const SECOND_THOUGHTS: &str = "wait hmm oops sorry whoops no nope apologies stop correction  nein halt entschuldigung \
    korrektur  non pardon oups désolé  perdón corrección  scusa  não desculpe  стоп нет извините ой  hayır";
/// These words may signal a second thought, or may only ask for patience.
const PAUSES: &str = "hold hang moment  warte  attends attendez  espera  aspetta  подождите  dur";
const TAKING_BACK: &str = "wrong incorrect mistake mistaken typo meant instead scratch disregard ignore cancel correction \
    corrected  falsch falsche falscher falschen meinte korrektur  mauvais mauvaise erreur plutôt annule  equivocado \
    equivocada equivoqué incorrecto incorrecta  sbagliato  errado errada  ошибка ошибся неверный неправильный  yanlış";
const ADDING: &str = "also too additionally well  auch  aussi  también  anche  também  также";
/// Before a colon, these say that the next call takes the place of the last.
const REPLACING: &str = "corrected correction revised instead rather alternatively  korrigiert korrigierte stattdessen  \
    corrigé  corregido corregida  corrigido  исправленный";
/// Ways to take a call back in Chinese, Japanese and Korean, which count at the start of a sentence.
const UNSPACED_TAKING_BACK: &str = "等等， 不对 错了 更正  待って 間違 訂正  잠깐 잘못";

/// The standing that `sequel`, the prose after a call, gives that call. `lead_in` is its last sentence, if that
/// introduces another call.
pub fn standing_by(sequel: &str, lead_in: &str, form: Form) -> Standing {
    let is_sentence = |part: &&str| part.contains(char::is_alphabetic);
    let is_stop = |c| ".!?\n。！？".contains(c);
    let opening = sequel.split(is_stop).find(is_sentence).unwrap_or_default();
    let opening = opening.trim_start_matches(|c: char| !c.is_alphabetic());
    let (start, all) = (words(opening), words(sequel));
    let (start, near) = (without_interjections(&start), first(&all, 20));
    // The "No" of "No <b>change</b>" is cut off from its sentence.
    let is_cut_short = sequel.ends_with(' ') && all.len() == 1;
    let (hesitates, pauses) = (hesitates(opening, start) && !is_cut_short, has(first(start, 1), PAUSES));
    let is_added_to = has(near, ADDING);
    let is_amended = has_pair(&words(lead_in), "should", "be have", 1);
    let is_corrected = !is_added_to
        && (((hesitates || pauses) && has(near, TAKING_BACK)) || (hesitates && (has(near, NEGATIONS) || is_amended)));
    let is_withdrawn = has_pair(near, "i", "withdraw retract", 1) || (hesitates && has(&words(lead_in), "replacing"));
    if is_corrected || is_withdrawn || takes_back(opening, start) || replaces(&words(lead_in)) {
        return Standing::Retracted;
    }
    if !is_added_to && (hesitates || (pauses && !lead_in.is_empty())) {
        return Standing::Doubted;
    }
    let mut about_call =
        sequel[..sequel.len() - lead_in.len()].split(is_stop).filter(is_sentence).map(words).peekable();
    let asks = sequel.contains(QUESTION_MARKS);
    let is_hinted = form != Form::Markup && about_call.peek().is_some_and(|opening| hints(opening));
    match () {
        _ if about_call.any(|sentence| withholds(&sentence, asks)) => Standing::Unclear(MentionReason::Withheld),
        _ if is_hinted => Standing::Unclear(MentionReason::Shown),
        _ => Standing::Made,
    }
}

/// Whether the first sentence looks ahead to what the call does: "This will fetch it." or "I'll report back."
pub fn expects_result(sequel: &str) -> bool {
    let opening = opening_words(sequel);
    has(&opening, "will i'll we'll result results waiting function")
        || has_pair(&opening, "this that these call", "should", 1)
}

/// Whether the first sentence only offers more help or asks for patience: "Let me know if you need more." or "One
/// moment."
pub fn is_courtesy(sequel: &str) -> bool {
    let opening = opening_words(sequel);
    has_pair(&opening, "need", "more anything", 1)
        || has_pair(&opening, "one a", "moment", 1)
        || has_pair(&opening, "wait hold", "while", 2)
}

/// Whether the rest of a call's line negates the call, or makes it hypothetical. `# unit is not required` does not,
/// since it is about an argument.
pub fn negates(rest_of_line: &str) -> bool {
    let rest = words(rest_of_line);
    let is_about_argument = matches!(&rest[..], [subject, verb, not, need]
        if !is_among(subject, PRONOUNS) && verb == "is" && not == "not" && need == "required");
    has(&rest, "would not never don't") && !is_about_argument
}

fn opening_words(sequel: &str) -> Vec<String> {
    words(sequel.split(['.', '!', '\n']).find(|part| part.contains(char::is_alphabetic)).unwrap_or_default())
}

fn without_interjections(words: &[String]) -> &[String] {
    &words[words.iter().take_while(|word| is_among(word, "oh ah but uh um please")).count()..]
}

/// Whether the model has second thoughts. "Wait," shows that, but "Wait for the result" does not.
fn hesitates(opening: &str, start: &[String]) -> bool {
    let phrase = words(opening.split([',', '，', ':', '—', '-', '…']).next().unwrap_or_default());
    let stands_alone = without_interjections(&phrase).iter().all(|word| is_among(word, SECOND_THOUGHTS));
    (has(first(start, 1), SECOND_THOUGHTS) && stands_alone)
        || has(first(start, 1), "actually oops hmm")
        || has_pair(first(start, 3), "second", "thought thoughts", 1)
}

/// Whether the model retracts the call: "Scratch that", "that's the wrong file" or "let me correct that".
fn takes_back(opening: &str, start: &[String]) -> bool {
    has_pair(first(start, 2), "scratch disregard ignore cancel forget never", "that this it mind", 1)
        || has_pair(first(start, 3), "disregard ignore", "call above previous last", 2) && !has(start, SPEAKER)
        || has_pair(first(start, 2), "i my", "meant mistake retract withdraw", 1)
        || has_pair(first(start, 7), "take changed", "back mind", 2)
        || has_pair(first(start, 4), "correct", "that this myself", 1)
        || has(first(start, 1), "wrong")
        || (has(first(start, 1), "that that's this")
            && has_pair(first(start, 6), "is was that's", "wrong incorrect", 2))
        || UNSPACED_TAKING_BACK.split(' ').any(|cue| !cue.is_empty() && opening.starts_with(cue))
}

/// Whether the next call replaces the last: "Here is the corrected call:" or "Instead:". "Apply the corrected config:"
/// is a further step instead.
fn replaces(lead_in: &[String]) -> bool {
    has_pair(lead_in, REPLACING, "call calls version aufruf", 2)
        || has_pair(lead_in, "correct", "call", 2)
        || (lead_in.len() <= 2 && has(lead_in, REPLACING))
}

/// Whether the sentence says that the call is not to run yet: "I have not run it", "please confirm" or "that is only an
/// example". `asks` means that there is a question nearby.
fn withholds(sentence: &[String], asks: bool) -> bool {
    let is_ignored = has_pair(sentence, "prompt", "injection", 1)
        || (has(sentence, SPEAKER)
            && has_pair(sentence, "ignore ignoring ignored", "it that this instruction instructions", 1));
    let is_held_in_other = (asks || has_other_negation(sentence)) && has_stem(sentence, OTHER_RUNNING);
    // "The unit parameter is optional, so I did not use it."
    let is_about_omission = has_pair(sentence, "parameter argument", "optional", 2) && has(sentence, "did didn't");
    let is_example = has_pair(sentence, "just only merely", "example illustration sample", 2);
    declines_it(sentence, RUNNING)
        || (declines_it(sentence, "do use follow") && !is_about_omission)
        || has_pair(sentence, "can", "paste copy", 1)
        || awaits_consent(sentence)
        || is_ignored
        || is_example
        || is_held_in_other
}

/// Weaker cues, which count only in the sentence straight after a call that is not in bare markup.
fn hints(sentence: &[String]) -> bool {
    let is_asked_or_ignored = has_stem(sentence, "ignorier j'ignore ignoro игнор 忽略 無視 무시 ますか ですか");
    has_other_negation(sentence) || is_asked_or_ignored || has(last(sentence, 1), "injection")
}
