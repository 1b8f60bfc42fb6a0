//! Finds values written without brackets: a lone scalar, list items, or an object's members.

use super::{Found, Locator, Parse, Standing, broken, standing};
use crate::json::{Bracket, Fix, Kind, Parser, Problem, SyntaxError, leading_key};

impl<'a> Locator<'a, '_> {
    /// Parses text that may turn out to be prose, and charges it to the budget for reading text twice.
    fn try_read(&mut self, parser: Parser, at: usize) -> Result<Parse<'a>, SyntaxError> {
        let parse = self.read(parser)?;
        self.reread(match &parse {
            Parse::Value(parsed) => parsed.span.clone(),
            Parse::Failed(_, parser) => at..parser.reach(),
        });
        Ok(parse)
    }

    pub(super) fn scalar(&mut self, at: usize) -> Result<Option<usize>, SyntaxError> {
        if self.text[at..].starts_with(['｛', '［']) {
            return Ok(None);
        }
        let Parse::Value(parsed) = self.try_read(Parser::new(at), at)? else { return Ok(None) };
        let (root, end) = (parsed.tree.root(), parsed.span.end);
        // 'Tis is not a string that was cut off.
        let is_prose = root.is_cut() && !self.text[at..].starts_with('"');
        if is_prose
            || !self.ends_region(end)
            || root.kind() == Kind::Object
            || (root.is_container() && parsed.has_fix(Fix::BareWord))
        {
            return Ok(None);
        }
        // `'{"a": 1}'` could be a single-quoted string, or an object quoted in prose.
        let is_plain = root.kind() != Kind::String
            || parsed.fixes.iter().all(|fix| matches!(fix.tag, Fix::ControlChar | Fix::InvalidEscape));
        (self.found)(Found::Value(parsed, if is_plain { Standing::Firm } else { Standing::Tentative }));
        Ok(is_plain.then_some(end))
    }

    /// Finds list items without brackets, such as `"a", "b"`, if the schema wants a list.
    pub(super) fn elements(&mut self, at: usize) -> Result<(), SyntaxError> {
        if !self.task.wants_list() || !self.text[at..].starts_with(|c: char| c.is_ascii_digit() || "\"'-".contains(c)) {
            return Ok(());
        }
        let Parse::Value(parsed) = self.try_read(Parser::without_opener(at, Bracket::Array), at)? else {
            return Ok(());
        };
        let root = parsed.tree.root();
        // 1,234 is one number, and "1. {" is a numbered line.
        let has_thousands = self.text[parsed.span.clone()]
            .split(',')
            .skip(1)
            .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        let is_one_number = has_thousands && !parsed.has_fix(Fix::MissingComma);
        let is_doubtful = parsed.fixes.iter().any(|fix| matches!(fix.tag, Fix::BareWord | Fix::NumberForm));
        if root.len() > 1
            && !is_one_number
            && !is_doubtful
            && !root.children().any(|child| child.is_container())
            && self.ends_region(parsed.span.end)
        {
            (self.found)(Found::Value(parsed, Standing::Tentative));
        }
        Ok(())
    }

    /// Finds members that lack their opening brace, and perhaps the closing one. Returns the offset to resume at, if
    /// any.
    pub(super) fn members(&mut self, at: usize) -> Result<Option<usize>, SyntaxError> {
        if at < self.members_from || self.rereading == 0 {
            return Ok(None);
        }
        let Some(key) = leading_key(&self.text[at..]) else { return Ok(None) };
        let is_quoted = !key.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_declared = self.task.declares(key);
        if !is_quoted && !is_declared && (at != self.region || self.task.declares_keys()) {
            return Ok(None);
        }
        let parsed = match self.try_read(Parser::without_opener(at, Bracket::Object), at)? {
            Parse::Value(parsed) => parsed,
            Parse::Failed(error, parser) => {
                self.members_from =
                    if is_quoted || is_declared { broken::end_of_broken(self.text, error.at, 1, false).0 } else { 0 };
                let is_json = is_quoted && (parser.items_read() > 2 || error.problem != Problem::ExpectedComma);
                return if is_json { self.pass_broken(at, error, *parser).map(Some) } else { Ok(None) };
            }
        };
        let (root, end) = (parsed.tree.root(), parsed.span.end);
        let looks_like_data = root.len() > 1
            && !parsed.has_fix(Fix::BareWord)
            && !parsed.has_fix(Fix::MissingComma)
            && self.ends_region(end);
        if standing::has_only_bare_values(&parsed) || !(is_quoted || is_declared || looks_like_data) {
            return Ok(None);
        }
        // In `Answer: {"answer": 1}`, the first word may be a label.
        let may_be_label = !is_quoted && !looks_like_data && root.members().any(|member| member.value.is_container());
        (self.found)(Found::Value(parsed, if may_be_label { Standing::Tentative } else { Standing::Firm }));
        self.members_from = end;
        Ok((!may_be_label).then_some(end))
    }
}
