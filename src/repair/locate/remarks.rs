//! What the sentence round a value says about it. These cues are English, and only add to what the layout shows.

use std::ops::Range;

use crate::json::is_space;

/// How much of the text before a value is read.
const LEAD_BYTES: usize = 160;
/// How near to a value the word must stand that calls it an example.
const NEAR_WORDS: usize = 4;

const EXAMPLES: &str = "example e.g template placeholder";
const CITATIONS: &str = "source sources reference references see citation";
const NEGATIONS: &str = "not never cannot can't won't wouldn't shouldn't don't couldn't mustn't unable refuse decline \
    wrong incorrect dishonest";
const GIVING: &str = "answer answering return returning give giving output say reply respond provide send write use set \
    produce emit submit confirm approve report mark put include";
/// Words that may stand between a verb and its value.
const FILLERS: &str =
    "a an the this that it with you me to as just simply following value json object answer result like";
const MODALS: &str = "would might could i'd";
const CONNECTIVES: &str = "but so however therefore instead thus hence and";
const CORRECTIONS: &str = "wait sorry apologies oops actually correction corrected correct mistake wrong incorrect \
    revised updated fixed rather should final";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remark {
    Example,
    /// The model does not give it as its answer.
    Withheld,
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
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

fn last_sentence(lead: &str) -> &str {
    let line = lead.rsplit(['\n', '!', '?']).next().unwrap_or(lead);
    line.rsplit_once(". ").filter(|(earlier, _)| !earlier.ends_with("e.g")).map_or(line, |(_, last)| last)
}

/// The words of the sentence that goes on in `after`.
fn sequel(after: &str) -> Vec<String> {
    let end = after.char_indices().find(|&(at, c)| at > LEAD_BYTES || "\n.!?{[<".contains(c));
    words(&after[..end.map_or(after.len(), |(at, _)| at)])
}

pub fn sentence_goes_on(after: &str) -> bool {
    !sequel(after).is_empty()
}

pub fn cites(before: &str) -> bool {
    words(last_sentence(lead(before))).last().is_some_and(|word| is_among(CITATIONS, word))
}

/// Whether the text between two values announces the second as a correction.
pub fn corrects(between: &str) -> bool {
    words(lead(between)).iter().any(|word| is_among(CORRECTIONS, word))
}

/// Whether the sentence that `before` ends in says what would or might be.
pub fn supposes(before: &str) -> bool {
    words(last_sentence(lead(before))).iter().any(|word| is_among(MODALS, word))
}

pub fn on_value(text: &str, value: Range<usize>) -> Option<Remark> {
    let lead = lead(&text[..value.start]);
    // A sentence that has ended is not about the value.
    let sentence = Some(last_sentence(lead)).filter(|it| !it.ends_with('.') || it.ends_with("e.g.")).unwrap_or("");
    let mut clause = words(sentence.rsplit([',', ';', '—']).next().unwrap_or(sentence));
    clause.drain(..clause.iter().rposition(|word| is_among(CONNECTIVES, word)).unwrap_or(0));
    let (sentence, sequel) = (words(sentence), sequel(&text[value.end..]));
    if is_declined(&clause) || is_called_wrong(&sequel) || is_echo(&clause, &sequel) {
        return Some(Remark::Withheld);
    }
    let is_supposed = is_supposed(&sentence, &sequel);
    let is_unable =
        words(lead).iter().any(|word| is_among(NEGATIONS, word)) || sequel.first().is_some_and(|it| it == "but");
    match is_example(&sentence) || is_supposed || is_labelled_as_input(&clause) {
        true if is_unable && (is_supposed || !sequel.is_empty()) => Some(Remark::Withheld),
        true => Some(Remark::Example),
        false => None,
    }
}

/// ```example
/// {"total": 36}
/// For example, an empty order would be {"total": 0}
/// => {"total": 36}
/// Here is an example user: {"name": "Tuva"}
/// => {"name": "Tuva"}
/// ```
fn is_example(sentence: &[String]) -> bool {
    let near = &sentence[sentence.len().saturating_sub(NEAR_WORDS)..];
    near.iter().any(|word| is_among(EXAMPLES, word))
        || matches!(sentence, [only] | [_, only] if only == "format")
        || sentence.windows(2).any(|pair| pair[0] == "for" && is_among("example instance", &pair[1]))
}

/// What the answer would be in some other case.
///
/// ```example
/// I cannot decide. If the receipt were there, I would return {"approved": true}.
/// => refused
/// A reply might be {"approved": true}, but I need more data.
/// => refused
/// ```
fn is_supposed(sentence: &[String], sequel: &[String]) -> bool {
    let has = |words: &[String], wanted: &str| words.iter().any(|word| is_among(wanted, word));
    let has_condition = has(sentence, "if otherwise had normally example") || has(sequel, "if otherwise but once");
    has(sentence, MODALS) && has_condition
}

/// ```example
/// I cannot sign this, so I will not answer {"approved": true}.
/// => refused
/// It is {"total": 44}, not {"total": 40}
/// => {"total": 44}
/// I cannot give the age: {"name": "Ann", "age": null}
/// => {"name": "Ann", "age": null}
/// ```
fn is_declined(clause: &[String]) -> bool {
    let is_rejected = match clause {
        [.., first, last] if (first == "instead" && last == "of") || (first == "rather" && last == "than") => true,
        [.., before, last] => last == "not" && is_among("and but is was be definitely", before),
        [only] => only == "not",
        [] => false,
    };
    let fillers = clause.iter().rev().take_while(|word| is_among(FILLERS, word) && !is_among(GIVING, word)).count();
    let gives = |verb: usize| {
        let is_negated = clause[verb.saturating_sub(NEAR_WORDS)..verb].iter().any(|word| is_among(NEGATIONS, word));
        is_among(GIVING, &clause[verb]) && is_negated
    };
    is_rejected || clause.len().checked_sub(fillers + 1).is_some_and(gives)
}

/// ```example
/// {"approved": true} would be wrong here.
/// => refused
/// ```
fn is_called_wrong(sequel: &[String]) -> bool {
    let verbs = sequel.iter().take_while(|word| is_among("is was would be", word)).count();
    match &sequel[verbs..] {
        [word, ..] if is_among("wrong incorrect false misleading", word) => verbs > 0,
        [not, rest @ ..] if not == "not" => {
            verbs > 0 && rest.iter().any(|it| is_among("right correct my what something", it))
        }
        _ => false,
    }
}

/// ```example
/// {"total": 44}
/// You gave me {"total": 40}
/// => {"total": 44}
/// ```
fn is_echo(clause: &[String], sequel: &[String]) -> bool {
    let [subject, verb, rest @ ..] = clause else { return false };
    let is_quoted_back = is_among("gave sent provided wrote pasted supplied", verb)
        || (is_among("asked requested wanted want", verb) && !sequel.is_empty());
    let names_input = (subject == "you" && is_quoted_back) || (subject == "your" && verb == "input");
    names_input && rest.iter().all(|word| is_among(FILLERS, word) || is_among("for was is return", word))
}

/// ```example
/// Updated: {"total": 44}
/// Original: {"total": 40}
/// => {"total": 44}
/// ```
fn is_labelled_as_input(clause: &[String]) -> bool {
    let is_name = |word: &String| is_among("input original previous old before", word);
    clause.iter().any(is_name) && clause.iter().all(|word| is_name(word) || is_among("the was value json", word))
}
