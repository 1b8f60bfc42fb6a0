//! Letting the schema choose among the values in a model's output.

use std::cmp::Reverse;

use super::Strategy;
use super::echo::{is_echo, is_partial_echo};
use super::failure::{Failure, Reason};
use super::fit::{Fitted, Task, fit, resembles};
use super::locate::{Broken, Expectation, Found, Standing, locate};
use super::reading::Reading;
use super::run::Run;
use crate::json::{Fix, Kind, Parsed, Risk, is_space};
use crate::schema::{ShapeId, Types};

/// Only this many are kept, so memory does not grow with the number of candidates.
const SHORTLIST: usize = 8;

struct Candidate<'a> {
    parsed: Parsed<'a>,
    fitted: Fitted,
    /// It tries to be the answer, rather than being mentioned or being about something else.
    is_attempt: bool,
    rank: Rank,
}

/// Lower is better, and an earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_aside: bool,
    misfits: u32,
    losses: u32,
    edits: usize,
    end: Reverse<usize>,
}

struct Selector<'a, 's> {
    input: &'a str,
    task: Task<'s>,
    shortlist: Vec<Candidate<'a>>,
    run: Option<Run<'a>>,
    broken: Option<Broken>,
    /// Where the first edit would be that `fix-json-syntax` was not listed to make.
    unpermitted: Option<(usize, Fix)>,
    saw_echo: bool,
    saw_reasoning: bool,
}

/// The readings of `input`, best first. There is at least one.
pub fn select<'a>(input: &'a str, task: Task) -> Result<Vec<Reading<'a>>, Failure> {
    let mut selector = Selector::new(input, task);
    locate(input, &task, &mut |found| selector.take(found)).map_err(|error| Failure::syntax(input, error))?;
    selector.finish()
}

impl Expectation for Task<'_> {
    fn wants_list(&self) -> bool {
        self.schema.admits(self.shape, Types::ARRAY) && !self.schema.admits(self.shape, Types::OBJECT)
    }

    fn declares_keys(&self) -> bool {
        self.schema.declares_any(self.shape)
    }

    fn declares(&self, key: &str) -> bool {
        self.schema.declares(self.shape, key)
    }

    fn is_enumeration(&self) -> bool {
        self.branches().iter().all(|branch| branch.allowed.is_some() || branch.types == Types::NULL)
    }

    fn lists(&self, text: &str) -> bool {
        self.schema.lists(self.shape, text)
    }

    fn lists_item(&self, text: &str) -> bool {
        self.branches().iter().any(|branch| self.schema.lists(branch.items, text))
    }
}

impl<'a, 's> Selector<'a, 's> {
    fn new(input: &'a str, task: Task<'s>) -> Self {
        Self {
            input,
            task,
            shortlist: Vec::new(),
            run: None,
            broken: None,
            unpermitted: None,
            saw_echo: false,
            saw_reasoning: false,
        }
    }

    fn take(&mut self, found: Found<'a>) {
        match found {
            Found::Retraction => *self = Self { saw_reasoning: true, ..Self::new(self.input, self.task) },
            Found::Reasoning => self.saw_reasoning = true,
            Found::Broken(broken) => self.broken = Some(broken),
            Found::Value(parsed, _) if is_echo(parsed.tree.root(), self.task) => self.saw_echo = true,
            Found::Value(parsed, standing) => {
                match parsed.fixes.first().filter(|_| !self.task.options.allows(Strategy::FixJsonSyntax)) {
                    Some(_) if standing == Standing::Tentative => {}
                    Some(fix) => self.unpermitted = Some((fix.span().start, fix.tag)),
                    None if self.forms_runs()
                        && standing != Standing::Tentative
                        && parsed.tree.root().is_container() =>
                    {
                        self.extend_run(parsed, standing)
                    }
                    None => self.offer(parsed, standing),
                }
            }
        }
    }

    /// Whether the schema asks for a list in so many words, if only as one of its options.
    fn forms_runs(&self) -> bool {
        self.task.wants_list() || self.task.branches().iter().any(|branch| branch.types == Types::ARRAY)
    }

    fn extend_run(&mut self, parsed: Parsed<'a>, standing: Standing) {
        match &mut self.run {
            Some(run) if run.adjoins(self.input, &parsed) => run.push(self.input, (parsed, standing), self.task),
            _ => {
                self.end_run();
                self.run = Some(Run::new((parsed, standing)));
            }
        }
    }

    fn end_run(&mut self) {
        for (parsed, standing) in self.run.take().map(Run::finish).unwrap_or_default() {
            self.offer(parsed, standing);
        }
    }

    fn offer(&mut self, parsed: Parsed<'a>, standing: Standing) {
        let root = parsed.tree.root();
        let fitted = fit(&parsed.tree, self.task, None);
        let cost = fitted.cost;
        if !cost.fits() && is_partial_echo(root, self.task) {
            self.saw_echo = true;
        }
        let is_attempt = match standing {
            Standing::Tentative if !cost.fits() => return,
            Standing::Aside => false,
            _ if self.task.shape == ShapeId::ANY => true,
            _ if !root.is_container() || root.is_empty() => cost.fits(),
            _ => resembles(root, self.task.shape, self.task.schema),
        };
        let loses_text = parsed.fixes.iter().any(|fix| fix.tag.risk() == Risk::Lossy);
        // Joining values is no fault of theirs, so a run beats any one of its lists.
        let fixes = parsed.fixes.iter().filter(|fix| fix.tag != Fix::Sequence).count();
        let rank = Rank {
            is_aside: !is_attempt,
            misfits: cost.misfits + cost.unfinished,
            losses: cost.losses + u32::from(loses_text),
            edits: cost.edits as usize + fixes,
            end: Reverse(parsed.span.end),
        };
        if let Some(same) = self.shortlist.iter().position(|other| root.equals(other.parsed.tree.root())) {
            if self.shortlist[same].rank < rank {
                return;
            }
            self.shortlist.remove(same);
        }
        let place = self.shortlist.partition_point(|other| other.rank < rank);
        self.shortlist.insert(place, Candidate { parsed, fitted, is_attempt, rank });
        self.shortlist.truncate(SHORTLIST);
    }

    fn finish(mut self) -> Result<Vec<Reading<'a>>, Failure> {
        self.end_run();
        let has_unread_attempt = self.broken.is_some() || self.unpermitted.is_some();
        if has_unread_attempt || self.saw_echo || self.shortlist.first().is_some_and(|best| best.is_attempt) {
            self.shortlist.retain(|candidate| candidate.is_attempt);
        }
        if self.saw_echo {
            self.shortlist.retain(|candidate| {
                candidate.fitted.cost.fits() || !is_partial_echo(candidate.parsed.tree.root(), self.task)
            });
        }
        let Some(best) = self.shortlist.first() else { return Err(self.failure()) };

        let spans: Vec<_> = self.shortlist.iter().map(|candidate| candidate.parsed.span.clone()).collect();
        let has_rival = |own: &Parsed| {
            has_unread_attempt || spans.iter().any(|span| span.end <= own.span.start || span.start >= own.span.end)
        };
        // Records with prose between them: one alone would lose the others, and all together might take in an example.
        let is_written_list = best.parsed.tree.root().kind() == Kind::Array
            && best.parsed.fixes.first().is_none_or(|fix| fix.tag != Fix::Sequence);
        let may_be_part = (self.task.wants_list() && !is_written_list) || best.fitted.wraps_root_in_object();
        if may_be_part && best.fitted.cost.fits() && has_rival(&best.parsed) {
            return Err(if has_unread_attempt { self.failure() } else { Failure::of(Reason::Ambiguous) });
        }
        let readings = self.shortlist.into_iter().map(|Candidate { parsed, fitted, .. }| {
            let has_rival = has_rival(&parsed);
            Reading::new(self.input, parsed, fitted, has_rival, self.task.options)
        });
        Ok(readings.collect())
    }

    fn failure(&self) -> Failure {
        match (&self.broken, self.unpermitted) {
            (Some(broken), _) => Failure::syntax(self.input, broken.error),
            (_, Some((at, fix))) => Failure::unlisted(self.input, Strategy::FixJsonSyntax, at, fix.message()),
            _ if self.saw_echo => Failure::of(Reason::SchemaEcho),
            _ if self.saw_reasoning => Failure::of(Reason::OnlyReasoning),
            _ if self.input.chars().all(is_space) => Failure::of(Reason::Empty),
            _ => Failure::of(Reason::NoJson),
        }
    }
}
