//! Letting the schema choose among the values in a model's output.

use std::cmp::Reverse;
use std::ops::Range;

use super::candidate::{Candidate, Fitted};
use super::echo::{is_echo, is_partial_echo};
use super::failure::{Failure, Reason};
use super::fit::{fit, resembles};
use super::locate::{Broken, Found, Standing, locate};
use super::lost_closer::with_closers_placed;
use super::run::Run;
use super::surround::trims;
use super::task::Task;
use super::{Lenient, Options, Strategy, attempts};
use crate::json::{Fix, Kind, Parsed, Risk, SyntaxError, is_space};
use crate::schema::{Schema, ShapeId, Types};

/// Only this many candidates are kept, so memory does not grow with the number of values in the input.
const SHORTLIST: usize = 8;

struct Ranked<'a> {
    parsed: Parsed<'a>,
    fitted: Fitted,
    /// The value is an attempt at the answer, rather than a mention or something unrelated.
    is_attempt: bool,
    rank: Rank,
}

/// A sort key for candidates. Lower is better, and the fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_aside: bool,
    misfits: u32,
    /// The value has no brackets of its own, or is only part of a remark about an earlier answer.
    is_minor: bool,
    /// A model corrects itself, so the last attempt wins, however many edits it needs.
    attempt: Reverse<usize>,
    losses: u32,
    edits: usize,
    end: Reverse<usize>,
}

struct Selector<'a, 's> {
    input: &'a str,
    task: Task<'s>,
    shortlist: Vec<Ranked<'a>>,
    run: Option<Run<'a>>,
    broken: Option<Broken>,
    broken_line: Option<SyntaxError>,
    /// The offset and kind of a fix that a value needed while `fix-json-syntax` was not allowed.
    unpermitted: Option<(usize, Fix)>,
    /// How many attempts there have been, and where the last one ends. Candidates from the same text are one attempt.
    attempts: usize,
    attempt_end: usize,
    /// An earlier answer was dropped in favour of a later one, which may itself not fit.
    has_withdrawn: bool,
    saw_withheld: bool,
    saw_echo: bool,
    saw_reasoning: bool,
}

/// The candidates in `input`, best first. There is at least one.
pub fn select<'a>(input: &'a str, task: Task) -> Result<Vec<Candidate<'a>>, Failure> {
    let mut selector = Selector::new(input, task);
    locate(input, task, &mut |found| selector.take(found)).map_err(|error| Failure::syntax(input, error))?;
    selector.finish()
}

impl<'s> Task<'s> {
    pub fn new(schema: &'s Schema, options: &'s Options) -> Self {
        let (shape, lenient) = (schema.root(), Lenient::default());
        Self { schema, shape, options, lenient, fills_keys: false, writes_utc: false, depth: 0, encodings: 0, select }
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
            broken_line: None,
            unpermitted: None,
            attempts: 0,
            attempt_end: 0,
            has_withdrawn: false,
            saw_withheld: false,
            saw_echo: false,
            saw_reasoning: false,
        }
    }

    fn take(&mut self, found: Found<'a>) {
        match found {
            Found::Retraction => *self = Self { saw_reasoning: true, ..Self::new(self.input, self.task) },
            Found::Reasoning => self.saw_reasoning = true,
            Found::Broken(broken) => self.take_broken(broken),
            Found::Value(parsed, _) if is_echo(parsed.tree.root(), self.task) => self.saw_echo = true,
            Found::Value(parsed, standing) => {
                let parsed = with_closers_placed(self.input, parsed, self.task);
                let may_join_run = standing != Standing::Tentative && parsed.tree.root().is_container();
                match parsed.fixes.first().filter(|_| !self.task.options.allows(Strategy::FixJsonSyntax)) {
                    Some(_) if matches!(standing, Standing::Tentative | Standing::Withheld) => {}
                    Some(fix) => {
                        self.unpermitted = Some((fix.span().start, fix.tag));
                        self.withdraw_drafts_of(parsed.span.clone(), standing != Standing::Aside);
                    }
                    None if may_join_run && self.forms_runs() => self.extend_run(parsed, standing),
                    None => {
                        self.end_run();
                        self.offer(parsed, standing);
                    }
                }
            }
        }
    }

    /// Records a value that cannot be parsed. If it is a line of JSON Lines, the whole input fails.
    ///
    /// ```example
    /// {"id": 1}
    /// {"sum": 2 + 3}
    /// {"id": 3}
    /// => refused
    /// ```
    fn take_broken(&mut self, broken: Broken) {
        if self.task.shape == ShapeId::ANY
            && self.run.as_ref().is_some_and(|run| run.is_above(self.input, &broken.span))
        {
            self.broken_line.get_or_insert(broken.error);
        }
        self.withdraw_drafts_of(broken.span.clone(), broken.is_offered);
        self.broken = Some(broken);
    }

    /// Drops the earlier versions of the unparsable value at `span`, so that an outdated answer is not returned.
    ///
    /// ```example
    /// {"total": 90} That counts one wall only: {"total": 90 * 4}
    /// => refused
    /// {"total": 90} The form is {"total": <number>}
    /// => {"total": 90}
    /// ```
    fn withdraw_drafts_of(&mut self, span: Range<usize>, is_offered: bool) {
        self.end_run();
        let later = &self.input[span.clone()];
        let is_draft = |earlier: &Ranked| {
            is_offered && earlier.parsed.span.end <= span.start && attempts::is_written_again(&earlier.parsed, later)
        };
        self.shortlist.retain(|earlier| !is_draft(earlier));
    }

    /// Whether adjacent values may be joined into a list: there is no schema, or some branch of it asks for a list.
    fn forms_runs(&self) -> bool {
        self.task.shape == ShapeId::ANY
            || self.task.wants_list()
            || self.task.branches().iter().any(|branch| branch.types == Types::ARRAY)
    }

    fn extend_run(&mut self, parsed: Parsed<'a>, standing: Standing) {
        match &mut self.run {
            Some(run) if run.adjoins(self.input, &parsed, self.task) => {
                let above = self.broken.as_ref().filter(|broken| run.is_below(self.input, &broken.span));
                self.broken_line = self.broken_line.or(above.map(|broken| broken.error));
                run.push(self.input, (parsed, standing), self.task);
            }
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
        if standing == Standing::Withheld {
            self.saw_withheld = true;
            return;
        }
        let parsed = if self.task.options.finish_reason.is_stopped() { parsed.known_complete() } else { parsed };
        let root = parsed.tree.root();
        let fitted = fit(&parsed.tree, self.task, None);
        let cost = fitted.cost;
        if !cost.fits() && is_partial_echo(root, self.task) {
            self.saw_echo = true;
        }
        let earlier =
            self.shortlist.first().filter(|best| best.is_attempt && best.parsed.span.end <= parsed.span.start);
        let relates = |relation: fn(&str, &Parsed, &Parsed) -> bool| {
            earlier.is_some_and(|best| relation(self.input, &best.parsed, &parsed))
        };
        let is_correction = relates(attempts::corrects);
        let is_attempt = match standing {
            Standing::Tentative if !cost.fits() => return,
            _ if relates(attempts::is_cut_restart) => true,
            Standing::Aside => is_correction && root.kind() == Kind::Object,
            _ if self.task.shape == ShapeId::ANY => true,
            _ if !root.is_container() || root.is_empty() => cost.fits(),
            _ => resembles(root, self.task.shape, self.task.schema),
        };
        let is_minor = standing == Standing::Tentative
            || attempts::lacks_opener(&parsed)
            || (standing == Standing::Inline && relates(attempts::only_remarks_on));
        if is_attempt
            && !is_minor
            && (root.is_cut() || is_correction || (!cost.fits() && relates(attempts::is_whole_again)))
        {
            self.withdraw_before(parsed.span.start);
        }
        let loses_text = parsed.fixes.iter().any(|fix| fix.tag.risk() == Risk::Lossy);
        // The commas and brackets that join a run do not count as edits, so the run beats any one of its lists.
        let fixes = parsed.fixes.iter().filter(|fix| fix.tag != Fix::Sequence).count();
        self.attempts += usize::from(parsed.span.start >= self.attempt_end);
        self.attempt_end = self.attempt_end.max(parsed.span.end);
        let rank = Rank {
            is_aside: !is_attempt,
            misfits: cost.misfits + cost.unfinished,
            is_minor,
            attempt: Reverse(self.attempts),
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
        self.shortlist.insert(place, Ranked { parsed, fitted, is_attempt, rank });
        self.shortlist.truncate(SHORTLIST);
    }

    /// Drops the candidates before offset `later`, where a correction or a cut-off attempt starts, even if that does
    /// not fit.
    ///
    /// ```example
    /// schema: {"properties": {"total": {"maximum": 10}}}
    /// {"total": 5} Sorry, corrected: {"total": 50}
    /// => refused
    /// schema: {"properties": {"a": {}, "b": {}}, "required": ["a", "b"]}
    /// {"a": 1, "b": 2} Or: {"a": 3, "b
    /// => refused
    /// ```
    fn withdraw_before(&mut self, later: usize) {
        let is_earlier = |candidate: &Ranked| candidate.parsed.span.end <= later;
        self.has_withdrawn |= self.shortlist.iter().any(|candidate| is_earlier(candidate) && candidate.is_attempt);
        self.shortlist.retain(|candidate| !is_earlier(candidate));
    }

    fn finish(mut self) -> Result<Vec<Candidate<'a>>, Failure> {
        self.end_run();
        if let Some(error) = self.broken_line {
            return Err(Failure::syntax(self.input, error));
        }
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
            let is_apart = |span: &Range<usize>| span.end <= own.span.start || span.start >= own.span.end;
            has_unread_attempt || self.has_withdrawn || spans.iter().any(is_apart)
        };
        // Refuse records with prose between them: taking one would lose the rest, and joining all might include an
        // example.
        let is_written_list = best.parsed.tree.root().kind() == Kind::Array
            && best.parsed.fixes.first().is_none_or(|fix| fix.tag != Fix::Sequence);
        let may_be_part = (self.task.wants_list() && !is_written_list) || best.fitted.wraps_root_in_object();
        if may_be_part && best.fitted.cost.fits() && has_rival(&best.parsed) {
            return Err(if has_unread_attempt { self.failure() } else { Failure::of(Reason::Ambiguous) });
        }
        let candidates = self.shortlist.into_iter().map(|Ranked { parsed, fitted, .. }| {
            let trims = trims(self.input, parsed.span.clone(), has_rival(&parsed), self.task.options);
            Candidate::new(self.input, parsed, fitted, trims)
        });
        Ok(candidates.collect())
    }

    fn failure(&self) -> Failure {
        match (&self.broken, self.unpermitted) {
            (Some(broken), _) => Failure::syntax(self.input, broken.error),
            (_, Some((at, fix))) => Failure::unlisted(self.input, Strategy::FixJsonSyntax, at, fix.message()),
            _ if self.saw_echo => Failure::of(Reason::SchemaEcho),
            _ if self.saw_withheld => Failure::of(Reason::NoAnswer),
            _ if self.saw_reasoning => Failure::of(Reason::OnlyReasoning),
            _ if self.input.chars().all(is_space) => Failure::of(Reason::Empty),
            _ => Failure::of(Reason::NoJson),
        }
    }
}
