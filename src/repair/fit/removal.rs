//! Records *lost answers*: removed keys that may have held the answer. A validator would strip such a key and accept
//! the rest, so a candidate that has one is a mismatch whatever the validator says.

use std::collections::{HashMap, HashSet};

use super::{Fitted, Fitter};
use crate::json::{Kind, Member, Paths, Tree, Value, quoted};
use crate::repair::candidate::{Candidate, LostAnswer, join_paths};
use crate::schema::{Branch, FORBIDDEN_KEY, FieldError, ShapeId, Types, words_of};
use crate::sort::sort_by;

/// A result lists no more field errors than this.
const MAX_LOST_ANSWERS: usize = 1000;

/// Words that do not make two keys related. `created_at` and `updated_at` share `at`, but mean different things.
const GRAMMAR_WORDS: [&str; 8] = ["at", "by", "has", "in", "is", "of", "on", "the"];

impl Fitted {
    /// A field error for each removed key that may have held the answer.
    pub fn lost_answer_errors(&self, tree: &Tree) -> Vec<FieldError> {
        if self.lost_answers.is_empty() {
            return Vec::new();
        }
        let paths = Paths::new(tree);
        let placed = |LostAnswer { subject, error, .. }: &LostAnswer| FieldError {
            path: join_paths(paths.shown(*subject), Some(&error.path)),
            message: error.message.clone(),
        };
        self.lost_answers.iter().map(placed).collect()
    }
}

impl Fitter<'_> {
    /// Records that the root lost every key. What is left would be an empty object that the model never wrote.
    ///
    /// ```example
    /// schema: {"properties": {"total": {"type": "number"}}, "x-llmend-strip": true}
    /// {"total": null, "error": "The scan is unreadable"}
    /// => refused
    /// ```
    #[inline(never)]
    pub(super) fn note_emptied_root(&mut self, removed: &[Member], branch: &Branch) {
        if !branch.properties.is_empty() {
            let names = Vec::from_iter(branch.properties.iter().take(10).map(|property| quoted(&property.name)));
            let message =
                format!("{FORBIDDEN_KEY}, and nothing is left without it (expected keys such as {})", names.join(", "));
            removed.iter().for_each(|member| self.note_lost(member.key, String::new(), message.clone()));
        }
    }

    /// Records each removed key that shares a word with an absent key, and whose value would fit that key.
    ///
    /// ```example
    /// schema: {"properties": {"vendor": {}, "currency": {"type": "string"}}, "additionalProperties": false}
    /// {"vendor": "Ek", "currency_code": "EUR"}
    /// => refused
    /// schema: {"properties": {"vendor": {}, "currency": {"type": "string"}}, "additionalProperties": false}
    /// {"vendor": "Ek", "language": "sv"}
    /// => {"vendor": "Ek"}
    /// ```
    #[inline(never)]
    pub(super) fn note_misnamed_answers(&mut self, removed: &[Member], branch: &Branch, present: &HashSet<&str>) {
        let schema = self.task.schema;
        let is_absent = |place: &&usize| !present.contains(&*branch.properties[**place].name);
        // The keys that contain a word come in groups that accept the same values, so the first absent key of each
        // group is enough. This caches those keys, by the address of the word's groups.
        let mut absent = HashMap::new();
        for member in removed {
            if self.fitted.lost_answers.len() == MAX_LOST_ANSWERS {
                return;
            }
            let mut related = Vec::<usize>::new();
            for word in words_of(&member.key.text()).iter().filter(|word| !GRAMMAR_WORDS.contains(&&***word)) {
                let groups = schema.options_with_word(branch, word);
                let firsts = || Vec::from_iter(groups.iter().filter_map(|alike| alike.iter().find(is_absent)));
                related.extend(absent.entry(groups.as_ptr()).or_insert_with(firsts).iter().copied());
            }
            sort_by(&mut related, usize::cmp);
            related.dedup();
            let mut related = related.into_iter().map(|place| &branch.properties[place]);
            if let Some(home) = related.find(|property| self.could_be_value_of(member.value, property.shape)) {
                let message = format!("{FORBIDDEN_KEY}, but its value may belong under {}", quoted(&home.name));
                self.note_lost(member.key, String::new(), message);
            }
        }
    }

    /// Whether `value` fits `shape`, or is refused only because it can be read in two ways there.
    fn could_be_value_of(&mut self, value: Value, shape: ShapeId) -> bool {
        let admits = |types| self.task.schema.admits(shape, types);
        match value.kind() {
            // `currency_known: true` and `currency_confidence: 0.9` describe the currency, and are not its value.
            Kind::True | Kind::False if !admits(Types::BOOLEAN) => false,
            Kind::Number if value.json().starts_with("0.") && !admits(Types::NUMBER) => false,
            // "oak, elm" for a list and "1,200" for a number are ambiguous, but may well be the value.
            Kind::String if admits(Types::ARRAY) => true,
            Kind::String if admits(Types::NUMBER) && is_figure(&value.text()) => true,
            _ => self.trial(|fitter| fitter.fit(value, shape)).misfits == 0,
        }
    }

    /// Records the lost answers of `inner`, the JSON inside `string`, as belonging to `string`.
    pub(super) fn note_lost_inside(&mut self, string: Value, inner: &Candidate) {
        for FieldError { path, message } in inner.fitted.lost_answer_errors(&inner.parsed.tree) {
            self.note_lost(string, path, message);
        }
    }

    pub(super) fn note_lost(&mut self, subject: Value, path: String, message: String) {
        if self.fitted.lost_answers.len() < MAX_LOST_ANSWERS {
            let (checkpoint, error) = (self.checkpoint(), FieldError { path, message });
            self.fitted.lost_answers.push(LostAnswer { checkpoint, subject: subject.id(), error });
        }
    }
}

fn is_figure(text: &str) -> bool {
    text.contains(char::is_numeric) && !text.contains(char::is_alphabetic)
}
