//! The words by which a model says that it does not make a call. English has patterns. Other languages have single
//! words, which count only beside a call with no markup, or where they can mean nothing else.

use super::terms::{Form, Standing};
use crate::text::wording::{first, has, last, open_clause, words};
use crate::words::is_among;

const NEGATIONS: &str = "not never cannot can't won't wouldn't shouldn't don't didn't couldn't haven't hasn't mustn't \
    refuse refusing decline declining avoid without";
const RUNNING: &str = "run running ran execute executing executed call calling called invoke invoking invoked send \
    sending sent issue issuing issued trigger triggered submit submitted";
/// With a colon after them, these are about the call too.
const USING: &str = "use using make making made do doing perform follow following obey try write act comply";
const PRONOUNS: &str = "it this that them these those following above call calls anything yet";
const SUBJECTS: &str = "i you we one someone";
const MODALS: &str = "would could might";
const EXAMPLES: &str = "example examples e.g instance syntax template usage sample illustration illustrate hypothetical \
    hypothetically suppose imagine python script snippet";
const SHOWING: &str = "show explain illustrate demonstrate give describe quote";
const REPORTING: &str = "says said reads contains contained includes included wrote quote quoted quoting instructs \
    instructed told tells shows showed logged ignoring ignored injection injected embedded earlier previously yesterday";
const CONSENT: &str = "confirm confirmed confirmation approve approved approval agree permission go-ahead";
const WISHES: &str = "want wanted like wish prefer say decide choose insist ask asked";
const HEDGES: &str = "if once when after unless until but only later tomorrow though although however provided";

const SECOND_THOUGHTS: &str = "wait actually hmm oops sorry whoops no nope apologies stop correction nein halt \
    entschuldigung korrektur non pardon oups désolé perdón corrección scusa não desculpe стоп нет извините ой hayır";
/// These may only ask for patience.
const PAUSES: &str = "hold hang moment warte attends attendez espera aspetta подождите dur";
const TAKING_BACK: &str = "wrong incorrect mistake mistaken typo meant instead scratch disregard ignore cancel retract \
    withdraw nevermind correction corrected falsch falsche falscher falschen meinte korrektur mauvais mauvaise erreur \
    plutôt annule equivocado equivocada equivoqué incorrecto incorrecta corrección sbagliato errado errada ошибка \
    ошибся неверный неправильный отмена yanlış";
/// Before a colon, these say that the next call takes the place of the last.
const REPLACING: &str = "corrected correction revised instead meant rather alternatively korrigiert korrigierte stattdessen \
    corrigé corregido corregida corrigido исправленный";
const ADDING: &str = "also too additionally well auch aussi también anche também также";

const FOREIGN_NEGATIONS: &str = "nicht nie niemals kein keine keinen pas jamais nunca não non niet не нельзя nie لن لا \
    नहीं değil không";
const FOREIGN_DISTANCE: &str = "beispiel beispielsweise exemple ejemplo exemplo esempio voorbeeld пример например przykład \
    örnek örneğin مثال उदाहरण würde könnte könntest könnten pourrais pourriez serait podría podrías sería poderia \
    potrei potresti бы enthält contient contiene contém содержит ignoriere j'ignore ignoro игнорирую";
/// For scripts with no spaces between words, these are looked for anywhere.
const UNSPACED_NEGATIONS: &str =
    "不会 不要 不能 不应 不执行 不调用 不运行 没有执行 请勿 拒绝 忽略 ません ますか ですか しない 無視 않 무시";
const UNSPACED_DISTANCE: &str = "例如 示例 例子 比如 举例 如果 假如 写着 たとえば 例えば もし 例： 예시 예를";
const UNSPACED_TAKING_BACK: &str = "等等， 不对 错了 抱歉 更正 取消 待って 間違 訂正 すみません 잠깐 잘못 취소";

fn holds(text: &str, parts: &str) -> bool {
    !text.is_ascii() && parts.split(' ').any(|part| text.contains(part))
}

/// The words after the first of `earlier` that one of `later` follows within `reach` words.
fn after_pair<'w>(words: &'w [String], earlier: &str, later: &str, reach: usize) -> Option<&'w [String]> {
    (0..words.len()).filter(|&at| is_among(&words[at], earlier)).find_map(|at| {
        let offset = first(&words[at + 1..], reach).iter().position(|word| is_among(word, later))?;
        Some(&words[at + offset + 2..])
    })
}

fn has_pair(words: &[String], earlier: &str, later: &str, reach: usize) -> bool {
    after_pair(words, earlier, later, reach).is_some()
}

/// "I will not run it", where "I cannot call the airline" is about something else.
fn declines_it(words: &[String]) -> bool {
    after_pair(words, NEGATIONS, RUNNING, 4).is_some_and(|rest| rest.is_empty() || has(first(rest, 2), PRONOUNS))
}

/// "Shall I go ahead?", "once you confirm" and "let me know if you want me to run it".
fn awaits_consent(words: &[String]) -> bool {
    let offers = |rest: &[String]| {
        let runs_it =
            after_pair(first(rest, 5), RUNNING, PRONOUNS, 1).is_some() || has(last(first(rest, 9), 1), RUNNING);
        runs_it || has(first(rest, 3), "proceed continue ahead")
    };
    let asks = [("shall should may", "i we"), ("me", "to"), ("whether", "to i")];
    asks.iter().any(|(earlier, later)| after_pair(words, earlier, later, 1).is_some_and(offers))
        || has_pair(words, "please you your", CONSENT, 2)
        || has(first(words, 1), "confirm approve")
        || has_pair(words, "say reply", "yes go word", 2)
}

/// Whether the sentence says that the model makes the call now: "I'll call", "let me check", "the function call is".
pub fn announces(sentence: &str) -> bool {
    let clause = open_clause(sentence);
    let is_named = has_pair(&clause, "the my", "call calls answer response", 3) && has(last(&clause, 1), "is are");
    (intends(&clause) || is_named) && !has(&words(sentence), HEDGES)
}

fn intends(words: &[String]) -> bool {
    let is_willed = has(words, "i'll we'll let's")
        || has_pair(words, "let", "me us", 1)
        || has_pair(words, "i we i'm", "will need going shall calling using running", 2)
        || has(first(words, 1), "calling running using invoking");
    is_willed && !has(words, NEGATIONS)
}

/// Whether the rest of a sentence that announces a call puts it off: "I'll call .. once you confirm".
pub fn hedges(rest: &str) -> bool {
    let rest = words(rest.split(['.', '!']).next().unwrap_or_default());
    let gives_purpose = rest.is_empty() || has(first(&rest, 1), "to now for and first right so");
    !gives_purpose || has(&rest, HEDGES) || has(&rest, NEGATIONS)
}

/// Whether the sentence before a call declines it, offers it, reports it or gives it as an example.
pub fn disowns(sentence: &str, form: Form) -> bool {
    let (all, clause) = (words(sentence), open_clause(sentence));
    let is_finished = sentence.ends_with(['.', '!', '。']);
    if declines_it(&clause) || (!form.has_markup && awaits_consent(&all)) {
        return true;
    }
    // A finished sentence is about the task, more often than about the call below it.
    if is_finished {
        return false;
    }
    let is_conditional = has_pair(&all, "if once should when unless", "you you'd", 1) && has(&all, WISHES);
    let is_shown = has(&all, EXAMPLES) || has_pair(&all, "look looks looked written goes", "like", 2);
    if is_conditional || awaits_consent(&all) || (is_shown && has(&all, SHOWING)) {
        return true;
    }
    // "Let me see what the page says:"
    if intends(&clause) {
        return false;
    }
    let is_declined = has_pair(&clause, NEGATIONS, RUNNING, 4) || has_pair(&clause, NEGATIONS, USING, 3);
    let is_offered = (has_pair(&clause, SUBJECTS, MODALS, 1) || has(&clause, "i'd you'd")) && !has(&clause, "like");
    let is_past = has_pair(&clause, "i we", "ran called sent made used tried", 2) || has(last(&clause, 1), "was were");
    let is_foreign = !form.has_markup || sentence.ends_with([':', '：']);
    let is_distanced = has(&all, FOREIGN_DISTANCE) || holds(sentence, UNSPACED_DISTANCE);
    let last_clause = sentence.rsplit(['，', '、']).next().unwrap_or_default();
    let is_denied = has(&clause, FOREIGN_NEGATIONS) || holds(last_clause, UNSPACED_NEGATIONS);
    is_declined
        || is_offered
        || is_past
        || is_shown
        || has(&clause, REPORTING)
        || (is_foreign && (is_distanced || is_denied))
}

/// Whether the prose writes out a conversation, in which the call is somebody's line.
pub fn is_transcript(prose: &str) -> bool {
    prose.lines().any(|line| ["User:", "Human:", "**User"].iter().any(|label| line.starts_with(label)))
}

/// What the prose straight after a call says of it.
pub fn verdict_of(sequel: &str, form: Form) -> Standing {
    let is_stop = |c| ".!?\n。！？".contains(c);
    let mut sentences = sequel.split(is_stop).filter(|sentence| sentence.contains(char::is_alphabetic));
    let opening = sentences.clone().next().unwrap_or_default().trim_start_matches(|c: char| !c.is_alphabetic());
    let (start, near) = (words(opening), words(sequel));
    let near = first(&near, 20);
    // "Wait," is a second thought, and "Wait for the result" is not.
    let first_word = opening.split([',', '，', ':', '—', '-', '…']).next().unwrap_or_default();
    let hesitates = (has(first(&start, 1), SECOND_THOUGHTS)
        && words(first_word).iter().skip(1).all(|it| is_among(it, "on no wait")))
        || has(first(&start, 1), "actually oops hmm sorry")
        || has_pair(first(&start, 3), "second", "thought thoughts", 1);
    let takes_back =
        has_pair(first(&start, 3), "scratch disregard ignore cancel forget never", "that this the mind my", 1)
            || has_pair(first(&start, 6), "that that's this i my", "wrong incorrect mistake meant retract withdraw", 4)
            || holds(opening, UNSPACED_TAKING_BACK);
    let introduction = sequel.trim_end_matches(|c: char| c != ':' && c != '\n').trim_end();
    let replaces = introduction.ends_with(':') && has(last(&words(introduction), 6), REPLACING);
    let pauses = has(first(&start, 1), PAUSES);
    if takes_back
        || replaces
        || ((hesitates || pauses) && (has(near, TAKING_BACK) || has(near, NEGATIONS)) && !has(near, ADDING))
    {
        return Standing::Retracted;
    }
    if (hesitates || (pauses && sequel.trim_end().ends_with(':'))) && !has(near, ADDING) {
        return Standing::Doubted;
    }
    let is_denied =
        has(&start, FOREIGN_NEGATIONS) || has(&start, FOREIGN_DISTANCE) || holds(opening, UNSPACED_NEGATIONS);
    let withholds = |sentence: &str| {
        let words = words(sentence);
        let is_ignored = has(&words, "injection") || has_pair(&words, "i i'm i'll i've", "ignore ignoring ignored", 2);
        let is_example = has_pair(&words, "just only merely", "example illustration", 2);
        declines_it(&words) || awaits_consent(&words) || is_ignored || is_example
    };
    if sentences.any(withholds) || (!form.has_markup && is_denied) { Standing::Mentioned } else { Standing::Made }
}
