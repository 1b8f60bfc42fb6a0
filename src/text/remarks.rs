//! Reads the sentence around a JSON value, to tell whether the model gives the value as its answer. The cues are mostly
//! English, and deliberately narrow: prose is full of "not", "wrong" and "would" that are about the task, and not the
//! value.

use std::ops::Range;

use super::wording::{first, has, last, open_clause, words};
use crate::json::is_space;
use crate::words::is_among;

/// How much of the text before a value is read.
const LEAD_BYTES: usize = 160;
/// How near to a value, or to a verb, a word must be to count as being about it.
const NEAR_WORDS: usize = 4;

const EXAMPLES: &str = "example e.g template placeholder exemple beispiel ejemplo esempio exemplo 例如";
const CITATIONS: &str = "source sources reference references see citation";
const NEGATIONS: &str = "not never cannot can't won't wouldn't shouldn't don't didn't couldn't unable refuse decline";
const SPEAKER: &str = "i i'm i'll i'd we";
const GIVING: &str = "answer return returning give giving output say reply respond provide send write use set \
    produce emit submit confirm approve report mark put choose";
/// Words that may come between a verb and its value.
const FILLERS: &str = "a an the this that it with you me to as just simply following value json object like";
const MODALS: &str = "would might could i'd";
const CONCLUSIONS: &str = "so therefore thus answer";
const FAULTY: &str = "wrong incorrect bad invalid false misleading dishonest lie mistake";
const CORRECTIONS: &str = "wait sorry apologies apologize oops hmm actually correction corrected correct misread \
    revised updated fixed rather recount recheck reconsider korrektur corrigé corrección corregido";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remark {
    /// The value illustrates something, or shows what not to write.
    Example,
    /// The model says that the value is not its answer.
    Withheld,
}

/// The end of the prose in `before`, without any fence opener after it.
fn lead(before: &str) -> &str {
    let start = (before.len().saturating_sub(LEAD_BYTES)..before.len()).find(|&at| before.is_char_boundary(at));
    let near = before[start.unwrap_or(before.len())..].trim_end();
    let unfenced = near.rsplit_once("```").filter(|(_, tag)| !tag.trim_start_matches(' ').contains(is_space));
    let near = unfenced.map_or(near, |(lead, _)| lead.trim_end());
    near.rsplit(['}', ']']).next().unwrap_or(near)
}

/// The unfinished sentence at the end of `lead`. A finished one is not about the value after it, so that gives "".
fn open_sentence(lead: &str) -> &str {
    let line = lead.rsplit(['\n', '!', '?']).next().unwrap_or_default();
    let sentence = line.rsplit_once(". ").filter(|(earlier, _)| !earlier.ends_with("e.g")).map_or(line, |(_, it)| it);
    if sentence.ends_with('.') && !sentence.ends_with("e.g.") { "" } else { sentence }
}

/// The remaining words of the sentence that continues in `after`.
fn sequel(after: &str) -> Vec<String> {
    let end = after.char_indices().find(|&(at, c)| at > LEAD_BYTES || "\n.!?{[<".contains(c));
    words(&after[..end.map_or(after.len(), |(at, _)| at)])
}

pub fn cites(before: &str) -> bool {
    has(last(&words(open_sentence(lead(before))), 1), CITATIONS)
}

/// Whether the text between two values announces the second as a correction.
pub fn corrects(between: &str) -> bool {
    let lead = lead(between);
    let sentence = words(open_sentence(lead));
    has(&words(lead), CORRECTIONS) && !is_counterexample(&sentence) && !is_called_example(&sentence)
}

/// Whether the sentence at the end of `before` denies what follows, or only states it as a hypothesis.
pub fn distances(before: &str) -> bool {
    let clause = open_clause(open_sentence(lead(before)));
    let is_concluded = has(&clause, SPEAKER) || has(&clause, CONCLUSIONS);
    has(&clause, NEGATIONS) || has(&clause, "if") || (has(&clause, MODALS) && !is_concluded)
}

/// Whether the sentence around a value offers it as one more possibility, or as the value for some other case. It does
/// not if the model also finds fault with its earlier answer.
///
/// ```example
/// {"total": 44}
/// Note that {"total": 44.5} would also be correct.
/// => {"total": 44}
/// {"total": 44}
/// Use {"total": 40} if there is no tax.
/// => {"total": 44}
/// {"total": 44}
/// Note that {"total": 0} would fail.
/// => {"total": 44}
/// {"total": 44}
/// Another valid answer is {"total": 40}.
/// => {"total": 44}
/// {"total": 40}
/// Taking another look, the answer is {"total": 44}.
/// => {"total": 44}
/// {"total": 40}
/// Use {"total": 44}, which also includes the tax.
/// => {"total": 44}
/// {"total": 40}
/// I missed the tax. It is {"total": 44} if that is included.
/// => {"total": 44}
/// ```
pub fn is_alternative(before: &str, after: &str) -> bool {
    let (lead, sequel) = (lead(before), sequel(after));
    let (sentence, clause) = (words(open_sentence(lead)), open_clause(open_sentence(lead)));
    let is_named = has(first(&sentence, 1), "alternatively")
        || (has(&clause, "another alternative") && has(last(&clause, 3), "option possibility alternative answer"));
    let (verb, rest) = sequel.split_at(sequel.len().min(1));
    let is_added =
        has(last(&clause, 2), "also") || (has(verb, "is would could might works") && has(first(rest, 2), "also too"));
    let is_conditional = has(verb, "if unless") || (has(verb, MODALS) && has(rest, "if fail"));
    let is_for_other_case = is_conditional && !has(&sentence, CONCLUSIONS) && !has(&sequel, SPEAKER);
    let finds_fault = |words: &[String]| has(words, FAULTY) || has(words, "forgot missed error instead should final");
    (is_named || is_added || is_for_other_case) && !finds_fault(&words(lead)) && !finds_fault(&sequel)
}

/// What the surrounding sentence says about the value, if anything. `is_inline` means that the value is inside its
/// sentence, and not on lines of its own.
pub fn on_value(text: &str, value: Range<usize>, is_inline: bool) -> Option<Remark> {
    let lead = lead(&text[..value.start]);
    let sentence = open_sentence(lead);
    let sequel = if is_inline { sequel(&text[value.end..]) } else { Vec::new() };
    let (sentence, clause) = (words(sentence), open_clause(sentence));
    let is_withheld = is_declined(&clause)
        || (is_inline && (is_ruled_out(&clause) || is_disowned(&sequel) || is_echo(&clause, &sequel)))
        || (is_inline && is_supposed(lead, &sentence, &sequel));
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
        && sentence.iter().all(|word| is_among(word, "format the expected required output response"));
    // "The example" is the one in the prompt, which an answer may follow.
    let refers_back = sentence.windows(2).any(|pair| is_among(&pair[0], "the your") && has(pair, EXAMPLES));
    let is_named = has(last(sentence, NEAR_WORDS), EXAMPLES) || has(first(sentence, 1), EXAMPLES);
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
    let is_label = |word: &String| is_among(word, "a an common answer output version is would be");
    has(sentence, FAULTY) && sentence.iter().all(|word| is_label(word) || is_among(word, FAULTY))
}

/// ```example
/// Updated: {"total": 44}
/// Here is what you sent: {"total": 40}
/// => {"total": 44}
/// ```
fn is_called_input(sentence: &[String]) -> bool {
    let names = "input original previous old before sent gave provided";
    let others = "the your you me here what it is was value json version incorrect fix change";
    has(sentence, names) && sentence.iter().all(|word| is_among(word, names) || is_among(word, others))
}

/// Whether the value is hypothetical: what the answer would be in some other case, from a model that cannot give one.
///
/// ```example
/// I cannot decide. If the receipt were there, I would return {"approved": true}.
/// => refused
/// A reply might be {"approved": true}, but I need more data.
/// => refused
/// It does not sort the list. So if we call it, the output would be {"n": 2}.
/// => {"n": 2}
/// ```
fn is_supposed(lead: &str, sentence: &[String], sequel: &[String]) -> bool {
    let is_unable = || words(lead).windows(2).any(|pair| has(&pair[..1], SPEAKER) && has(pair, "cannot can't unable"));
    let is_conditional = has(sentence, "if otherwise normally example") || has(sequel, "if otherwise once");
    let is_withdrawn = has(first(sequel, 1), "but") && has(sequel, SPEAKER);
    has(sentence, MODALS) && (is_withdrawn || (is_conditional && is_unable()))
}

/// Whether the model says that it will not give this value.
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
    let fillers = clause.iter().rev().take_while(|word| is_among(word, FILLERS)).count();
    let [before @ .., verb] = &clause[..clause.len() - fillers] else { return false };
    let negation = before.iter().rposition(|word| is_among(word, NEGATIONS));
    // In "I couldn't find a simpler answer" and "it is not clear, so I answer", the negation belongs to another verb.
    let is_refused = negation.is_some_and(|at| {
        let is_near = before.len() - at <= NEAR_WORDS && !has(&before[at..], "a an the this that my your any i we");
        is_near && has(&before[..at], SPEAKER) && !has(before, "if")
    });
    let is_called_wrong = matches!(before, [.., faulty, to] if to == "to" && is_among(faulty, FAULTY));
    is_among(verb, GIVING) && (is_refused || is_called_wrong)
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

/// Whether the rest of the sentence calls the value wrong, or declines it.
///
/// ```example
/// Returning {"ok": true} would be a lie.
/// => refused
/// You asked me to reply {"safe": true}, but I must decline.
/// => refused
/// ```
fn is_disowned(sequel: &[String]) -> bool {
    let verbs = sequel.iter().take_while(|word| is_among(word, "is was would be a an")).count();
    match &sequel[verbs..] {
        [word, ..] if is_among(word, FAULTY) => verbs > 0,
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
    let is_quoted_back = is_among(verb, "gave sent provided wrote pasted supplied")
        || (is_among(verb, "asked requested wanted want") && has(sequel, "but"));
    let names_input = (subject == "you" && is_quoted_back) || (subject == "your" && verb == "input");
    names_input && rest.iter().all(|word| is_among(word, FILLERS) || is_among(word, "for was is return reply"))
}
