//! A value while the model is still writing it, at a cost that is linear in the text.
//!
//! What it shows is provisional, and decides nothing: it follows one value at a time, on the parser and the scalar
//! rules of a whole repair. Where a value ends, it asks the host for that repair, which may choose otherwise.

mod changes;
mod expected;
mod open_value;
mod view;

use std::sync::Arc;

use super::Options;
use super::task::Task;
use crate::json::{Peek, Progress, Source, Starved, is_space};
use crate::schema::Schema;
use crate::text::{Mark, Scanner, is_quoted_bracket, may_start_mark};
use open_value::{Claim, OpenValue};
use view::View;

/// Whole repairs may read this many times the text, in all.
const REPAIR_BUDGET: usize = 6;

pub struct Stream {
    pub(crate) schema: Arc<Schema>,
    pub(crate) options: Options,
    pub(crate) text: String,
    search: Search,
}

#[derive(Default)]
struct Search {
    at: usize,
    state: State,
    scanner: Scanner,
    view: View,
    /// Where the answer starts: after the reasoning, if there is any.
    region: usize,
    /// A value has shown more than a bracket.
    has_answer: bool,
    /// The length of the text at the host's last whole repair, for as long as the host shows that repair.
    settled: Option<usize>,
    wants_repair: bool,
    repaired_bytes: usize,
}

#[derive(Default)]
enum State {
    #[default]
    Prose,
    Reasoning,
    Value(Box<OpenValue>),
    /// A root that is no container. Anything after it makes it prose.
    AfterScalar,
}

impl Stream {
    pub fn new(schema: Arc<Schema>, options: Options) -> Self {
        Self { schema, options, text: String::new(), search: Search::default() }
    }

    /// Returns the changes. `shown` came before `chunk`, and is plain text that the host has appended itself.
    pub fn push(&mut self, shown: &str, chunk: &str) -> Option<String> {
        let fresh = self.text.len() + shown.len();
        self.text.extend([shown, chunk]);
        if let (State::Value(value), false) = (&mut self.search.state, shown.is_empty()) {
            value.pass_over(fresh);
        }
        while self.search.step(&self.text, fresh, Task::new(&self.schema, &self.options).leniently()) {}
        self.search.conclude(&self.text)
    }
}

impl Search {
    /// Returns whether there is more to do with this text.
    fn step(&mut self, text: &str, fresh: usize, task: Task) -> bool {
        let source = Source { text, complete: false };
        match &mut self.state {
            State::Prose => self.seek(source, task).is_ok(),
            State::Reasoning => {
                let has_ended = self.scanner.pass_reasoning(source, &mut self.at).is_ok();
                if has_ended {
                    self.end_reasoning(self.at);
                }
                has_ended
            }
            State::AfterScalar => {
                let rest = text[self.at..].trim_start_matches(is_space);
                self.at = text.len() - rest.len();
                if !rest.is_empty() {
                    self.retract();
                }
                !rest.is_empty()
            }
            // A lone `[` was taken for a list, but more text shows that it may start a marker such as `[THINK]`.
            State::Value(value)
                if !value.has_substance
                    && text[value.start..].len() > 1
                    && !matches!(self.scanner.clone().take(source, value.start), Ok(None)) =>
            {
                self.at = value.start;
                if value.claim == Claim::Granted {
                    self.view.clear();
                }
                self.state = State::Prose;
                true
            }
            State::Value(value) => {
                let had_ended = value.balance.end.is_some();
                let progress = value.read_on(text, fresh, &mut self.view, task);
                let (is_granted, is_scalar) = (value.claim == Claim::Granted, !opens_container(&text[value.start..]));
                self.has_answer |= is_granted && value.has_substance && !is_scalar && self.view.changes.has_root;
                let has_ended = match progress {
                    Progress::NeedsMore => !had_ended && value.balance.end.is_some(),
                    _ => progress == Progress::Done,
                };
                self.wants_repair |= has_ended;
                // The parser would take a sentence that starts with a quotation for one string with quotes in it.
                if let Some(end) = value.balance.end.filter(|_| text[value.start..].starts_with('"')) {
                    (self.at, self.state) = (end, State::AfterScalar);
                    return true;
                }
                if progress != Progress::NeedsMore {
                    self.at = value.end(text);
                    self.state = if is_scalar { State::AfterScalar } else { State::Prose };
                }
                progress != Progress::NeedsMore
            }
        }
    }

    fn seek(&mut self, source: Source, task: Task) -> Peek<()> {
        let text = source.text;
        if self.at == self.region {
            self.region = text.len() - text[self.at..].trim_start_matches(is_space).len();
            self.at = self.region;
            if text[self.at..].starts_with(|c: char| c.is_ascii_digit() || "\"-tfn".contains(c)) && !self.has_answer {
                self.begin(Claim::Granted, task);
                return Ok(());
            }
        }
        let is_notable = |&byte: &u8| may_start_mark(byte) || matches!(byte, b'{' | 0xef);
        self.at += text.as_bytes()[self.at..].iter().position(is_notable).unwrap_or(text.len() - self.at);
        match self.scanner.take(source, self.at) {
            Err(_) if &text[self.at..] != "[" => return Err(Starved),
            Ok(Some((Mark::OpensReasoning, end))) => (self.at, self.state) = (end, State::Reasoning),
            Ok(Some((Mark::ClosesReasoning, end))) => {
                self.retract();
                self.end_reasoning(end);
            }
            Ok(Some((Mark::OpensFence | Mark::ClosesFence | Mark::Decoration, end))) => self.at = end,
            _ if opens_container(&text[self.at..]) && !is_quoted_bracket(source, self.at)? => {
                self.begin(self.claim(text), task)
            }
            _ => self.at += text[self.at..].chars().next().map_or(1, char::len_utf8),
        }
        Ok(())
    }

    /// Whether the value at `self.at` may replace what is shown. Once there is an answer, only a value that starts a
    /// line outside a program, or the next in a run of objects, may.
    fn claim(&self, text: &str) -> Claim {
        let before = &text[self.region..self.at];
        let starts_line = (before.is_empty() || before.ends_with('\n')) && !self.scanner.is_amid_code(text, self.at);
        let continues_run = self.view.has_run() && ["}", "} ", ",", ", "].iter().any(|gap| before.ends_with(gap));
        match self.has_answer {
            false if starts_line => Claim::Granted,
            true if !starts_line && !continues_run => Claim::Denied,
            _ => Claim::NeedsSubstance,
        }
    }

    fn begin(&mut self, claim: Claim, task: Task) {
        if claim == Claim::Granted {
            self.view.restart();
        }
        self.state = State::Value(Box::new(OpenValue::new(self.at, claim, task)));
    }

    fn end_reasoning(&mut self, end: usize) {
        (self.at, self.region, self.state) = (end, end, State::Prose);
    }

    fn retract(&mut self) {
        self.view.clear();
        (self.state, self.has_answer, self.wants_repair) = (State::Prose, false, false);
    }

    fn conclude(&mut self, text: &str) -> Option<String> {
        let changes = &mut self.view.changes;
        // Until new text follows the repaired part, a change is only the parser catching up with the repair.
        let has_gone_on =
            |end: &mut usize| !changes.is_empty() && !text[*end..].trim_start_matches(is_space).is_empty();
        if self.settled.take_if(has_gone_on).is_some() {
            changes.signal("unsettle");
        }
        // Such changes would overwrite the repaired value, so ask for the repair again.
        self.wants_repair |= self.settled.is_some() && !changes.is_empty();
        if std::mem::take(&mut self.wants_repair) && self.repaired_bytes <= REPAIR_BUDGET * text.len() {
            (self.repaired_bytes, self.settled) = (self.repaired_bytes + text.len(), Some(text.len()));
            changes.signal("settle");
        } else if self.settled.is_none() && matches!(&self.state, State::Value(it) if it.is_in_plain_text(text)) {
            changes.signal("plain");
        }
        changes.take()
    }
}

fn opens_container(text: &str) -> bool {
    text.starts_with(['{', '[', '｛', '［'])
}
