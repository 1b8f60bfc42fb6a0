//! What the sentence round a value says about it. The cues are mostly English, and narrow: a model's prose is full of
//! "not", "wrong" and "would" that are about the task, and not about the value.

use std::ops::Range;

use crate::json::is_space;

/// How much of the text before a value is read.
const LEAD_BYTES: usize = 160;
/// How near to a value, or to a verb, a word must stand to be about it.
const NEAR_WORDS: usize = 4;

const EXAMPLES: &str = "example e.g template placeholder exemple beispiel ejemplo esempio exemplo 例如";
const CITATIONS: &str = "source sources reference references see citation";
const NEGATIONS: &str = "not never cannot can't won't wouldn't shouldn't don't didn't couldn't unable refuse decline";
const SPEAKER: &str = "i i'm i'll i'd we";
const GIVING: &str = "answer return returning give giving output say reply respond provide send write use set \
    produce emit submit confirm approve report mark put choose";
/// Words that may stand between a verb and its value.
const FILLERS: &str = "a an the this that it with you me to as just simply following value json object like";
const CONNECTIVES: &str = "but so however therefore instead thus hence and";
const MODALS: &str = "would might could i'd";
const FAULTY: &str = "wrong incorrect bad invalid false misleading dishonest lie mistake";
const CORRECTIONS: &str = "wait sorry apologies apologize oops hmm actually correction corrected correct misread \
    revised updated fixed rather recount recheck reconsider korrektur corrigé corrección corregido";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remark {
    /// It illustrates something, or shows what not to write.
    Example,
    /// The model does not give it as its answer.
    Withheld,
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn has(words: &[String], wanted: &str) -> bool {
    words.iter().any(|word| is_among(wanted, word))
}

fn last(words: &[String], count: usize) -> &[String] {
    &words[words.len().saturating_sub(count)..]
}

/// In lower case, without punctuation.
fn words(text: &str) -> Vec<String> {
    let bare = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(|word| !word.is_empty()).map(|word| word.replace('’', "'").to_ascii_lowercase()).collect()
}

/// The last of the prose in `before`, without the fence that it may end with.
fn lead(before: &str) -> &str {
    let start = (before.len().saturating_sub(LEAD_BYTES)..before.len()).find(|&at| before.is_char_boundary(at));
    let near = before[start.unwrap_or(before.len())..].trim_end();
    let unfenced = near.rsplit_once("```").filter(|(_, tag)| !tag.trim_start_matches(' ').contains(is_space));
    let near = unfenced.map_or(near, |(lead, _)| lead.trim_end());
    near.rsplit(['}', ']']).next().unwrap_or(near)
}

/// The sentence that `before` ends in. One that has ended is not about what follows.
fn open_sentence(before: &str) -> &str {
    let line = lead(before).rsplit(['\n', '!', '?']).next().unwrap_or_default();
    let sentence = line.rsplit_once(". ").filter(|(earlier, _)| !earlier.ends_with("e.g")).map_or(line, |(_, it)| it);
    if sentence.ends_with('.') && !sentence.ends_with("e.g.") { "" } else { sentence }
}

/// The words of that sentence since its last comma or connective.
fn open_clause(before: &str) -> Vec<String> {
    let mut clause = words(open_sentence(before).rsplit([',', ';', '—']).next().unwrap_or_default());
    clause.drain(..clause.iter().rposition(|word| is_among(CONNECTIVES, word)).unwrap_or(0));
    clause
}

/// The words of the sentence that goes on in `after`.
fn sequel(after: &str) -> Vec<String> {
    let end = after.char_indices().find(|&(at, c)| at > LEAD_BYTES || "\n.!?{[<".contains(c));
    words(&after[..end.map_or(after.len(), |(at, _)| at)])
}

pub fn cites(before: &str) -> bool {
    has(last(&words(open_sentence(before)), 1), CITATIONS)
}

/// Whether the text between two values announces the second as a correction.
pub fn corrects(between: &str) -> bool {
    let sentence = words(open_sentence(between));
    has(&words(lead(between)), CORRECTIONS) && !is_counterexample(&sentence) && !is_called_example(&sentence)
}

/// Whether the sentence that `before` ends in denies what follows, or says what would be in some other case.
pub fn distances(before: &str) -> bool {
    let clause = open_clause(before);
    let is_concluded = has(&clause, SPEAKER) || has(&clause, "so therefore thus answer");
    has(&clause, NEGATIONS) || has(&clause, "if") || (has(&clause, MODALS) && !is_concluded)
}

/// `is_inline` says that the value stands in its sentence, and not on lines of its own.
pub fn on_value(text: &str, value: Range<usize>, is_inline: bool) -> Option<Remark> {
    let before = &text[..value.start];
    let (sentence, clause, sequel) = (words(open_sentence(before)), open_clause(before), sequel(&text[value.end..]));
    let is_withheld = is_declined(&clause)
        || (is_inline && (is_ruled_out(&clause) || is_disowned(&sequel) || is_echo(&clause, &sequel)))
        || (is_inline && is_supposed(before, &sentence, &sequel));
    let is_example = is_called_example(&sentence) || is_counterexample(&sentence) || is_called_input(&sentence);
    if is_withheld { Some(Remark::Withheld) } else { is_example.then_some(Remark::Example) }
}

/// ```example
/// {"total": 36}
/// For example, an empty order would be {"total": 0}
/// => {"total": 36}
/// Here is an example user: {"name": "Tuva"}
/// => {"name": "Tuva"}
/// ```
fn is_called_example(sentence: &[String]) -> bool {
    let names_format = has(last(sentence, 1), "format")
        && sentence.iter().all(|word| is_among("format the expected required output response", word));
    // "The example" is the one in the prompt, which an answer may follow.
    let refers_back = sentence.windows(2).any(|pair| is_among("the your", &pair[0]) && has(pair, EXAMPLES));
    let is_named = has(last(sentence, NEAR_WORDS), EXAMPLES) || has(&sentence[..sentence.len().min(1)], EXAMPLES);
    let is_aside = |pair: &[String]| pair[0] == "for" && has(pair, "example instance comparison reference");
    (is_named && !refers_back) || names_format || sentence.windows(2).any(is_aside)
}

/// ```example
/// {"total": 44}
/// A common mistake is: {"total": 40}
/// => {"total": 44}
/// {"total": 40}
/// Sorry for the incorrect answer: {"total": 44}
/// => {"total": 44}
/// ```
fn is_counterexample(sentence: &[String]) -> bool {
    let is_label = |word: &String| is_among("a an common answer output version is would be", word);
    has(sentence, FAULTY) && sentence.iter().all(|word| is_label(word) || is_among(FAULTY, word))
}

/// ```example
/// Updated: {"total": 44}
/// Here is what you sent: {"total": 40}
/// => {"total": 44}
/// ```
fn is_called_input(sentence: &[String]) -> bool {
    let names = "input original previous old before sent gave provided";
    let others = "the your you me here what it is was value json version incorrect fix change";
    has(sentence, names) && sentence.iter().all(|word| is_among(names, word) || is_among(others, word))
}

/// What the answer would be in some other case, from a model that cannot give one in this case.
///
/// ```example
/// I cannot decide. If the receipt were there, I would return {"approved": true}.
/// => refused
/// A reply might be {"approved": true}, but I need more data.
/// => refused
/// It does not sort the list. So if we call it, the output would be {"n": 2}.
/// => {"n": 2}
/// ```
fn is_supposed(before: &str, sentence: &[String], sequel: &[String]) -> bool {
    let is_unable =
        words(lead(before)).windows(2).any(|pair| has(&pair[..1], SPEAKER) && has(pair, "cannot can't unable"));
    let is_conditional = has(sentence, "if otherwise normally example") || has(sequel, "if otherwise once");
    let is_withdrawn = has(&sequel[..sequel.len().min(1)], "but") && has(sequel, SPEAKER);
    has(sentence, MODALS) && (is_withdrawn || (is_unable && is_conditional))
}

/// The model says that it will not give this value.
///
/// ```example
/// I cannot sign this, so I will not answer {"approved": true}.
/// => refused
/// I cannot give the age: {"name": "Ann", "age": null}
/// => {"name": "Ann", "age": null}
/// Why not use this: {"n": 1}
/// => {"n": 1}
/// ```
fn is_declined(clause: &[String]) -> bool {
    let fillers = clause.iter().rev().take_while(|word| is_among(FILLERS, word)).count();
    let [before @ .., verb] = &clause[..clause.len() - fillers] else { return false };
    let negation = before.iter().rposition(|word| is_among(NEGATIONS, word));
    // In "I couldn't find a simpler answer" and "it is not clear, so I answer", the negation is another verb's.
    let is_refused = negation.is_some_and(|at| {
        let is_near = before.len() - at <= NEAR_WORDS && !has(&before[at..], "a an the this that my your any i we");
        is_near && has(&before[..at], SPEAKER) && !has(before, "if")
    });
    let is_called_wrong = matches!(before, [.., faulty, to] if to == "to" && is_among(FAULTY, faulty));
    is_among(GIVING, verb) && (is_refused || is_called_wrong)
}

/// ```example
/// It is {"total": 44}, not {"total": 40}
/// => {"total": 44}
/// ```
fn is_ruled_out(clause: &[String]) -> bool {
    match clause {
        [.., first, end] if (first == "instead" && end == "of") || (first == "rather" && end == "than") => true,
        [rest @ .., end] => end == "not" && (rest.is_empty() || has(last(rest, 1), "and but is was be")),
        [] => false,
    }
}

/// The rest of the sentence calls the value wrong, or declines it.
///
/// ```example
/// Returning {"ok": true} would be a lie.
/// => refused
/// You asked me to reply {"safe": true}, but I must decline.
/// => refused
/// ```
fn is_disowned(sequel: &[String]) -> bool {
    let verbs = sequel.iter().take_while(|word| is_among("is was would be a an", word)).count();
    match &sequel[verbs..] {
        [word, ..] if is_among(FAULTY, word) => verbs > 0,
        [not, rest @ ..] if not == "not" => verbs > 0 && has(rest, "right correct my what something"),
        [but, rest @ ..] => but == "but" && has(rest, SPEAKER) && has(rest, "decline refuse won't"),
        [] => false,
    }
}

/// ```example
/// You gave me {"total": 40}, and I cannot update it.
/// => refused
/// ```
fn is_echo(clause: &[String], sequel: &[String]) -> bool {
    let [subject, verb, rest @ ..] = clause else { return false };
    let is_quoted_back = is_among("gave sent provided wrote pasted supplied", verb)
        || (is_among("asked requested wanted want", verb) && has(sequel, "but"));
    let names_input = (subject == "you" && is_quoted_back) || (subject == "your" && verb == "input");
    names_input && rest.iter().all(|word| is_among(FILLERS, word) || is_among("for was is return reply", word))
}
