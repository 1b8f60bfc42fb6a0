//! The words before a call that show whether the model means it. A model says "not", "example" and "would" about its
//! task all the time, so one word is only a hint, and it takes a whole phrase to rule the call out.

use super::question::is_question;
use super::terms::{Form, Sign};
use super::vocabulary::{
    NEGATIONS, OTHER_RUNNING, RUNNING, SPEAKER, after_pair, after_refused, awaits_consent, declines_it,
    has_other_negation, has_pair, has_stem,
};
use crate::text::wording::{first, has, last, open_clause, words};
use crate::words::is_among;

/// Verbs that refer to the call only if it comes straight after them.
const USING: &str = "use using make making do doing perform follow obey write act comply";
const CHECKING: &str = "call calling use using run running invoke invoking execute executing send sending try check";
const APOLOGIES: &str = "sorry apologies apologize apologise";
const QUESTION_WORDS: &str = "what why which how whether where when";
const HEDGES: &str = "if once when after unless until but only later tomorrow though although however provided say";
const EXAMPLES: &str = "example examples e.g illustration hypothetically beispiel exemple ejemplo exemplo esempio \
    voorbeeld пример например przykład örnek مثال उदाहरण 例如 示例 比如 例 例えば たとえば 예시";
const REPORTING: &str =
    "says said reads contains contained includes included wrote quote instructs instructed shows showed";
const HINTS: &str = "instance syntax template usage sample signature illustrate hypothetical suppose imagine snippet quoted told \
    tells logged ignoring ignored injection injected embedded earlier previously yesterday alternatively";
const WARNINGS: &str = "beware steer avoid against mistake anti-pattern pretend picture proposed draft drafted excerpt notation \
    forwarded dangerous risky destructive fixture";
/// Cues that may also name what the task is about, as in "To get the CPU usage:". See [`task_words`].
const TOPICS: &str = "instance usage sample template signature draft picture quote code line";
/// Words that report a past call, as in "Actions taken:" and "this call failed:".
const DONE: &str = "taken executed performed completed failed";
/// Words for examples, hypotheses and quoted text in German, French, Spanish, Portuguese, Italian, Russian, Chinese,
/// Japanese and Korean.
const OTHER_HINTS: &str = "beispiel würde könnte enthält  exemple pourrai pourriez serait contient  ejemplo podría sería contiene  \
    exemplo poderia contém  esempio potre  пример содержит  例如 示例 例子 比如 举例 如果 假如 写着  たとえば 例えば もし  예시 예를";

/// The sentence before a call.
pub struct Sentence<'a> {
    text: &'a str,
    words: Vec<String>,
    /// The words since the sentence's last comma or connective.
    clause: Vec<String>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        // The "so" of "like so:" does not start a clause.
        let last_clause = text.trim_end_matches("like so:").rsplit(['，', '、']).next().unwrap_or_default();
        let (mut words, mut clause) = (words(text), open_clause(last_clause));
        for task_word in task_words(&words) {
            words.retain(|word| *word != task_word);
            clause.retain(|word| *word != task_word);
        }
        Self { text, words, clause }
    }

    /// How strongly the sentence suggests that the call is not meant to run.
    pub fn sign(&self, form: Form) -> Sign {
        // A finished sentence is about the task, more often than about the call below it.
        let is_finished = self.text.ends_with(['.', '!', '。']);
        if self.declines(form) || self.asks_leave() {
            Sign::Disowned
        } else if is_finished {
            if self.points_ahead(form) { Sign::Hint } else { Sign::None }
        } else if self.offers() || self.illustrates() || self.reports() {
            Sign::Disowned
        } else if is_question(self.text) || (!self.intends() && self.hints()) {
            Sign::Hint
        } else {
            Sign::None
        }
    }

    /// Whether a line of code after this sentence may be a call. After "The bug is in this line:", it is only shown.
    pub fn leads_to_call(&self) -> bool {
        let is_about_program = has(&self.words, "python script code line bug yourself") && !has(&self.words, "format");
        let names_call = has(&self.words, "call calls calling function functions tool action answer response output")
            || has_stem(&self.words, "aufruf rufe  appel  llam  chama  chiama  вызо  调用  呼び  호출");
        let is_brief = self.words.len() <= 3 && has(&self.words, "sure ok okay here first then next now step");
        // "I will look it up" in German, French, Spanish, Portuguese and Chinese.
        let is_willed = (has(&self.words, "werde vais voy vou") || has_stem(&self.words, "我将 我来 让我"))
            && has_stem(&self.words, "abfrag abruf prüf  cherch vérifi  consult busc verific  查询 搜索 获取");
        self.intends()
            || (!is_about_program
                && (names_call || is_willed || self.affirms() || is_brief || !self.text.ends_with([':', '：'])))
    }

    /// Whether the sentence says that the model is making the call now: "I'll call" or "the function call is".
    pub fn announces(&self) -> bool {
        let is_named =
            has_pair(&self.clause, "the my", "call calls answer response", 3) && has(last(&self.clause, 1), "is are");
        let is_used = self.intends() && has(last(&self.clause, 3), CHECKING);
        (is_used || is_named) && !has(&self.words, HEDGES)
    }

    /// Whether a sentence that ends in a colon announces the call: "Let me look:".
    pub fn announces_next(&self) -> bool {
        self.intends() && !has(&self.words, "show explain")
    }

    pub fn is_english(&self) -> bool {
        has(&self.words, "the this that it it's you your with of from and what here's there's is are which would")
    }

    /// Whether this is the kind of thing that a model says as it makes a call: "Checking the tide." or "Here is the
    /// call:"
    pub fn affirms(&self) -> bool {
        let (words, opener) = (&self.words, first(&self.words, 1));
        let verb = words.iter().position(|word| word == "i'm").map_or(0, |at| at + 1);
        let is_under_way = words.get(verb).is_some_and(|word| word.ends_with("ing")) && !has(words, "would skipping");
        let names_call = has(words, "function functions tool tools call calls invoke") && !has(words, "was were");
        (self.intends() && !has(words, WARNINGS))
            || is_under_way
            || names_call
            || has(
                opener,
                "sure ok okay certainly alright absolutely now next first then based got done one on right yes",
            )
            || has_pair(words, "here here's", "go answer request response output", 3)
            || has_pair(words, "i we", "can", 1)
            || has(words, "now happy glad")
    }

    /// Whether the sentence is only polite: "Understood.", "Thanks for the details." or "I apologize for the
    /// confusion."
    pub fn is_pleasantry(&self) -> bool {
        let opening = first(&self.words, 3);
        self.text.ends_with(['.', '!'])
            && (has(first(opening, 1), "understood noted")
                || has_pair(opening, "thanks thank", "for", 2)
                || has_pair(opening, APOLOGIES, "for", 1))
    }

    /// Whether the sentence says that a value is missing: "Please give me the city." or "The request lacks a date."
    pub fn lacks_a_value(&self) -> bool {
        has_pair(&self.words, "please", "provide specify give tell", 1) || has(&self.words, "lacks")
    }

    /// Whether any clause declines what follows: "I won't run this" or "do not run the following".
    pub fn declines_next(&self) -> bool {
        after_refused(&self.words, RUNNING).is_some_and(|rest| has(first(rest, 2), "this these following"))
    }

    /// Whether the sentence only gives a reason for declining, and does not go on to something that the model does
    /// instead.
    pub fn only_explains(&self) -> bool {
        !self.intends() && !has(&self.words, "but so instead first")
    }

    /// Whether the model states an intention: "I'll", "let me" or "calling".
    fn intends(&self) -> bool {
        let clause = &self.clause;
        let is_willed = has(clause, "i'll we'll let's")
            || has_pair(clause, "let", "me us", 1)
            || has_pair(clause, "i we i'm", "will need going shall calling using running", 2)
            // "Running this is dangerous" describes the call, and does not announce it.
            || (has(first(clause, 1), "calling running using invoking") && !has(first(clause, 3), "is would will"));
        is_willed && after_refused(clause, RUNNING).is_none() && !has_pair(clause, SPEAKER, NEGATIONS, 2)
    }

    /// Whether the model declines the call: "I won't run this." or "Ich werde das nicht ausführen:"
    fn declines(&self, form: Form) -> bool {
        let is_finished = self.text.ends_with(['.', '!', '。']);
        // "The call below stays unsent."
        let is_amount = |word: &String| word == "zero" || word.starts_with(|c: char| c.is_ascii_digit());
        let from_below = self.words.iter().position(|word| word == "below").map(|at| &self.words[at + 1..]);
        let is_below = from_below.is_some_and(|rest| !rest.first().is_some_and(is_amount))
            && (has(&self.words, NEGATIONS) || has(&self.words, "unsent avoid would"));
        let says_so = is_below
            || declines_it(&self.clause, RUNNING)
            || (self.declines_next() && self.only_explains())
            || ((form != Form::Markup || !is_finished) && declines_it(&self.clause, USING))
            || (has(&self.clause, SPEAKER) && has(last(&self.clause, 1), "refuse decline skip"));
        let runs = || has_stem(&self.clause, OTHER_RUNNING);
        says_so || ((form != Form::Markup || !is_finished) && has_other_negation(&self.clause) && runs())
    }

    /// Whether the model asks for permission: "Shall I run this?" A question to itself, such as "Why does it fail?",
    /// does not count.
    fn asks_leave(&self) -> bool {
        let asks_user = || {
            has_pair(&self.words, "shall should may can want like", "i we me", 1)
                || has_stem(&self.words, OTHER_RUNNING)
        };
        (awaits_consent(&self.words) && (has(&self.words, HEDGES) || !self.intends()))
            || (is_question(self.text) && asks_user() && !has(first(&self.words, 1), QUESTION_WORDS))
    }

    /// Whether the call is only offered: "If you want it gone:" or "you could run:"
    fn offers(&self) -> bool {
        let wishes = "want wanted like wish prefer say decide choose insist ask asked see ever";
        // In "Let me see if you need one" the model checks something, and does not ask for permission.
        let is_conditional = has_pair(&self.words, "if once should when unless", "you you'd", 1)
            && has(&self.words, wishes)
            && !(self.intends() && has_pair(&self.words, "see check verify out", "if when", 1));
        let supposed = after_pair(&self.clause, "i you we one", "would could might", 1);
        let supposed = supposed.or_else(|| has(first(&self.clause, 1), "i'd you'd").then(|| &self.clause[1..]));
        is_conditional || supposed.is_some_and(|rest| has(first(rest, 2), RUNNING) || has(first(rest, 2), USING))
    }

    /// Whether the call is an illustration: "For example:" or "calls look like this:"
    fn illustrates(&self) -> bool {
        let is_shown = || !self.intends() || has(&self.clause, "show give explain");
        let is_named = has(first(&self.words, 1), EXAMPLES)
            || has_pair(&self.words, "an another for zum ein par un por um per", EXAMPLES, 1);
        (is_named || has_pair(&self.words, "look looks looked written", "like", 1) && !has(&self.words, "it"))
            && is_shown()
    }

    /// Whether the call is reported from elsewhere: "The page says:" or "earlier I ran:"
    fn reports(&self) -> bool {
        let is_past = has(last(&self.clause, 1), "ran called sent was") && has(&self.clause, SPEAKER);
        let is_ignored = has_pair(&self.words, SPEAKER, "ignoring", 2);
        let is_quoted = has(last(&self.clause, 3), REPORTING) && !has(&self.clause, QUESTION_WORDS);
        !self.intends() && (is_past || is_ignored || is_quoted)
    }

    /// Whether a finished sentence is one of the few that refer to the call below: "Here is an example." or "I won't
    /// delete your files."
    fn points_ahead(&self, form: Form) -> bool {
        let refuses = has_pair(&self.words, "i we", "won't refuse", 1) && !has(&self.words, "able ask wait need guess");
        let quotes = has_pair(&self.words, REPORTING, "following this", 2);
        ((has(&self.words, WARNINGS) || quotes) && !self.intends())
            || self.illustrates()
            || (refuses && form != Form::Markup)
    }

    fn hints(&self) -> bool {
        let (words, clause) = (&self.words, &self.clause);
        has(words, EXAMPLES)
            || has(words, HINTS)
            || has(words, WARNINGS)
            || has(clause, REPORTING)
            || has(last(clause, 1), "was were")
            || has(last(clause, 1), DONE)
            || has_pair(clause, "call calls", DONE, 1)
            // "Or with a unit:" and "Option 2:" leave a choice.
            || has(first(words, 1), "or option")
            || has_pair(clause, "format form", "is", 1)
            || has_pair(clause, "following this", "form", 1)
            || has_pair(words, "once", "i", 1)
            || has_pair(clause, NEGATIONS, RUNNING, 4)
            || has_pair(clause, "nothing", RUNNING, 3)
            || has_pair(clause, NEGATIONS, USING, 3)
            || has_pair(clause, "i you we one", "would could might ran called sent made used tried", 2)
            || has_pair(clause, "look looks", "like", 1)
            || has_pair(clause, "can", "also run type enter", 1)
            || has_pair(clause, "how", "to", 1)
            || has_other_negation(clause)
            || has_stem(&self.words, OTHER_HINTS)
    }
}

/// The cues among `words` that are about the task, and so should be ignored: the "mistake" of an apology, and a word of
/// `TOPICS` that ends a compound noun after "to" or "for". So "code" is ignored in "for that zip code", but not in "for
/// your code".
fn task_words(words: &[String]) -> Vec<String> {
    let purpose = words.iter().position(|word| word == "to" || word == "for").map_or(&[][..], |at| &words[at..]);
    let is_compound = |noun: &&[String]| {
        is_among(&noun[0], "the that")
            && is_among(&noun[2], TOPICS)
            && !is_among(
                &noun[1],
                "call function tool code python following same basic usual general typical standard correct",
            )
    };
    let topics = purpose.windows(3).filter(is_compound).map(|noun| noun[2].clone());
    let is_apology = has_pair(first(words, 3), APOLOGIES, "for", 1) && has_pair(words, "the my", "mistake", 1);
    topics.chain(is_apology.then(|| "mistake".to_owned())).collect()
}

/// Whether the rest of a sentence that announces a call postpones it: "I'll call .. once you confirm".
pub fn hedges(rest: &str) -> bool {
    let rest = words(rest.split(['.', '!']).next().unwrap_or_default());
    let gives_purpose = rest.is_empty() || has(first(&rest, 1), "to now for and first right so");
    !gives_purpose || has(&rest, HEDGES) || has(&rest, NEGATIONS)
}

/// Whether a comment shows that the calls in its fence are only sample code: `# Example usage`.
pub fn comment_disowns(comment: &str) -> bool {
    Sentence::new(comment.trim_end_matches(['.', '!'])).sign(Form::Code) != Sign::None
}
