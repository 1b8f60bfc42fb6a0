//! Finds the value to follow in a growing text, one value at a time, skipping reasoning, prose and fences.

use super::follower::Follower;
use super::open_value::{Claim, OpenValue};
use crate::json::{Peek, Progress, Source, Starved, is_space};
use crate::repair::task::Task;
use crate::text::{Mark, Scanner, is_quoted_bracket, may_start_mark};

#[derive(Default)]
pub struct Search<F> {
    pub follower: F,
    /// Where the answer starts: after the reasoning, if there is any.
    pub region: usize,
    /// A value has ended since this was last reset.
    pub has_ended: bool,
    at: usize,
    state: State,
    scanner: Scanner,
    /// A list or object that looks like data has been shown.
    has_answer: bool,
}

#[derive(Default)]
enum State {
    #[default]
    Prose,
    Reasoning,
    Value(Box<OpenValue>),
    /// After a scalar at the root. Any further text shows that it was the start of a sentence.
    AfterScalar,
}

impl<F: Follower> Search<F> {
    /// Reads `text`, which is all that has arrived. What is new starts at `fresh`.
    pub fn read_on(&mut self, text: &str, fresh: usize, task: Task) {
        while self.step(text, fresh, task) {}
    }

    pub fn open_value(&mut self) -> Option<&mut OpenValue> {
        if let State::Value(value) = &mut self.state { Some(value) } else { None }
    }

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
                    self.follower.clear();
                }
                self.state = State::Prose;
                true
            }
            State::Value(value) => {
                let had_ended = value.balance.end.is_some();
                let progress = value.read_on(text, fresh, &mut self.follower, task);
                let (is_granted, is_scalar) = (value.claim == Claim::Granted, !opens_container(&text[value.start..]));
                self.has_answer |= is_granted && value.has_substance && !is_scalar && self.follower.has_root();
                let has_ended = match progress {
                    Progress::NeedsMore => !had_ended && value.balance.end.is_some(),
                    _ => progress == Progress::Done,
                };
                self.has_ended |= has_ended;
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

    /// Whether the value at `self.at` may replace what is shown. Once there is an answer, that is limited to a value
    /// that starts a line outside a program, or that continues a run of objects.
    fn claim(&self, text: &str) -> Claim {
        let before = &text[self.region..self.at];
        let starts_line = (before.is_empty() || before.ends_with('\n')) && !self.scanner.is_amid_code(text, self.at);
        let continues_run = self.follower.has_run() && ["}", "} ", ",", ", "].iter().any(|gap| before.ends_with(gap));
        match self.has_answer {
            false if starts_line => Claim::Granted,
            true if !starts_line && !continues_run => Claim::Denied,
            _ => Claim::NeedsSubstance,
        }
    }

    fn begin(&mut self, claim: Claim, task: Task) {
        if claim == Claim::Granted {
            self.follower.restart(self.at);
        }
        self.state = State::Value(Box::new(OpenValue::new(self.at, claim, task)));
    }

    fn end_reasoning(&mut self, end: usize) {
        (self.at, self.region, self.state) = (end, end, State::Prose);
    }

    fn retract(&mut self) {
        self.follower.clear();
        (self.state, self.has_answer, self.has_ended) = (State::Prose, false, false);
    }
}

fn opens_container(text: &str) -> bool {
    text.starts_with(['{', '[', '｛', '［'])
}
