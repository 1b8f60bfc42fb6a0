//! Finds a bare label, such as `Category: billing`, when the whole reply is one value of the schema's enum.

use super::{Found, Locator, Standing};
use crate::json::Parsed;
use crate::repair::fit::has_lenient_reading;
use crate::repair::phrases::is_listed;
use crate::schema::Types;

const MAX_BARE_ANSWER: usize = 200;
/// How many line breaks, backticks and angle brackets are tried as the end of the label.
const MAX_STOPS: usize = 8;

/// The words allowed before the label, as in "Final answer: billing". There are too many ways to deny or doubt a label
/// to list them, so the harmless words are listed instead.
const LEAD_WORDS: &str = "the my is final correct best predicted detected overall answer response output result \
    prediction verdict decision choice option label tag class classification category type kind topic intent sentiment \
    emotion tone language status state priority severity urgency level rating grade score department team queue route \
    action ticket antwort kategorie ergebnis réponse catégorie résultat respuesta categoría etiqueta resultado resposta \
    categoria risposta antwoord categorie svar kategori ответ категория 答案 类别 分类 标签 结果 回答 分類 カテゴリ 답변 분류";

impl<'a> Locator<'a, '_> {
    /// Offers the text at `at` as a string, if it fills the input or a fence. Fitting later strips marks such as `**`.
    ///
    /// ```example
    /// schema: {"enum": ["billing", "shipping"]}
    /// **Billing.**
    /// => "billing"
    /// schema: {"enum": ["billing", "shipping"]}
    /// Not billing.
    /// => refused
    /// lenient: booleans
    /// schema: {"type": "boolean"}
    /// Yes.
    /// => true
    /// ```
    pub(super) fn bare_answer(&mut self, at: usize) {
        // If the schema accepts no string or container, `Yes` or `$1,200.50` may be the answer rather than prose.
        let may_be_lenient = self.task.lenient.is_on()
            && !self.task.schema.admits(self.task.shape, Types::STRING)
            && !self.task.schema.admits(self.task.shape, Types::CONTAINER);
        if !self.task.is_enumeration() && !may_be_lenient {
            return;
        }
        let Some(line) = self.short_answer(at) else { return };
        let unmarked = without_line_marker(line);
        let label = if self.task.lists(line) { line } else { self.after_lead(unmarked).unwrap_or(unmarked) };
        let is_wanted = self.task.is_enumeration() || (!label.is_empty() && has_lenient_reading(label, self.task));
        if is_wanted && !label.contains('\n') {
            let start = at + line.rfind(label).expect("the label is a part of the line");
            (self.found)(Found::Value(Parsed::bare_string(self.text, start..start + label.len()), Standing::Tentative));
        }
    }

    /// The text from `at` to the end of the input or the fence, if that is short.
    fn short_answer(&self, at: usize) -> Option<&'a str> {
        let rest = &self.text[at..];
        let stops =
            rest.bytes().take(MAX_BARE_ANSWER).enumerate().filter(|(_, byte)| matches!(byte, b'\n' | b'`' | b'<'));
        let ends = stops.map(|(len, _)| len).chain((rest.len() <= MAX_BARE_ANSWER).then_some(rest.len()));
        // A lead may have a line of its own, and a label may stand in backticks.
        ends.take(MAX_STOPS).find(|&len| self.ends_region(at + len)).map(|len| rest[..len].trim_end())
    }

    /// The label after a lead such as `Category:`, provided that each word of the lead is in `LEAD_WORDS`.
    ///
    /// ```example
    /// schema: {"enum": ["billing", "shipping"]}
    /// **Category:** billing
    /// => "billing"
    /// schema: {"enum": ["billing", "shipping"]}
    /// Wrong answer: billing
    /// => refused
    /// schema: {"enum": ["question", "answer"]}
    /// Answer: question
    /// => refused
    /// ```
    fn after_lead<'t>(&self, line: &'t str) -> Option<&'t str> {
        let (marked_lead, rest) = line.split_once([':', '：'])?;
        let lead = marked_lead.trim_start_matches(['*', '_']);
        let emphasis = &marked_lead[..marked_lead.len() - lead.len()];
        // The emphasis ends before the colon, after it, or after the label.
        let (lead, label) = match lead.trim_end().strip_suffix(emphasis) {
            Some(lead) => (lead, rest),
            None => (lead, rest.strip_prefix(emphasis).or_else(|| rest.trim_end_matches('.').strip_suffix(emphasis))?),
        };
        let is_harmless = |word: &str| is_listed(word, LEAD_WORDS) && !self.task.lists(word);
        let lead = lead.trim();
        (lead.split([' ', '_']).all(is_harmless) && !self.task.lists(lead)).then_some(label.trim())
    }
}

/// `line` without a leading Markdown heading mark or bullet. Before a digit the mark stays, since it may be a minus.
///
/// ```example
/// schema: {"enum": ["billing", "shipping"]}
/// - Billing
/// => "billing"
/// schema: {"enum": [1, 2]}
/// - 1
/// => refused
/// ```
fn without_line_marker(line: &str) -> &str {
    let is_marker = |mark: &str| matches!(mark, "-" | "*" | "•") || mark.bytes().all(|byte| byte == b'#');
    let marked =
        line.split_once(' ').filter(|(mark, rest)| is_marker(mark) && !rest.trim_start().starts_with(char::is_numeric));
    marked.map_or(line, |(_, rest)| rest.trim_start())
}
