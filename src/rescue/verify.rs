//! Decides whether a call may run: its tool has to be known, and its arguments have to fit the schema without loss.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dialects::NATIVE;
use super::piece::{Body, RawCall};
use super::readers::TWO_SETS;
use super::text_values::transcribe;
use super::wrapping::{unwrap, unwrapping, wrapped_arguments};
use super::{RescueOptions, Tool, Toolbox};
use crate::json::{Fix, Fixes, Parsed, Risk, is_space, parse_object};
use crate::repair::{
    Cause, Change, Edit, MAX_LISTED_EDITS, Options, Outcome, Outside, Reason, Revived, Strategy, repair, repair_parsed,
};
use crate::schema::{FieldError, shorten};
use crate::sort::sort_by;

pub type Attempt = Result<Call, Rejection>;

/// A call to a known tool, whose arguments fit its schema.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The tool's declared name, however the model spelt it.
    pub tool: String,
    /// The arguments, as a JSON object.
    pub args: String,
    /// The arguments before they were fitted to the schema, if that changed them.
    pub(crate) unfitted: Option<String>,
    #[doc(hidden)]
    pub revived: Vec<Revived>,
    /// The id that the model gave the call.
    pub id: Option<String>,
    /// The format that the call was written in, such as `hermes`.
    pub dialect: &'static str,
    #[doc(hidden)]
    pub is_edited: bool,
    /// The arguments do not fit the schema. That schema is only a guide to the host's own validator, so the call is
    /// passed on, but the validator will probably refuse it.
    #[doc(hidden)]
    pub is_misfit: bool,
    /// The repairs that were made: the first 10,000, plus one of the riskiest if none of those is among them.
    pub edits: Vec<Edit>,
    /// The call's byte range in the text.
    pub span: Range<usize>,
    /// The byte range of the arguments, or of the whole call if they are spread over it.
    pub(crate) written: Range<usize>,
}

/// Why a call must not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Refusal {
    /// No tool has that name.
    UnknownTool,
    /// The arguments do not fit the tool's schema.
    InvalidArguments,
    /// The call is cut off.
    Truncated,
    /// The call cannot be read with certainty.
    Malformed,
    /// The text is longer than 16 MiB, or has more than 10,000 calls.
    TooLarge,
}

/// An attempt at a call that must not run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// The tool's declared name, or what the model wrote if there is no such tool.
    pub tool: Option<String>,
    /// The cause, for a program.
    pub reason: Refusal,
    /// The cause, in words for the model. `Display` writes this.
    pub message: String,
    /// Each argument that does not fit.
    pub field_errors: Vec<FieldError>,
    /// The attempt's byte range in the text.
    pub span: Range<usize>,
    /// As in [`Call`].
    pub(crate) written: Range<usize>,
    /// The id that the model gave the call.
    pub id: Option<String>,
    /// The arguments as JSON, if they could be read. They are not always an object.
    pub args: Option<String>,
    /// Repairing the arguments would lose part of them, such as an undeclared key.
    pub(crate) is_lossy: bool,
}

/// How many field errors a message spells out.
const FIELDS_IN_MESSAGE: usize = 10;

impl Rejection {
    /// A rejection that identifies the call, but has no message yet.
    pub(crate) fn of(tool: Option<String>, id: Option<String>, span: Range<usize>) -> Self {
        let (reason, written, (message, field_errors)) = (Refusal::Malformed, span.clone(), Default::default());
        Self { tool, reason, message, field_errors, span, written, id, args: None, is_lossy: false }
    }

    fn because(self, reason: Refusal, why: &str) -> Self {
        let call =
            self.tool.as_deref().map_or("A tool call".to_owned(), |tool| format!("The call to {}", shorten(tool, 80)));
        let message = match reason {
            Refusal::Truncated => format!("{call} was cut off before its arguments ended."),
            Refusal::InvalidArguments => format!("{call} has invalid arguments: {why}."),
            _ => format!("{call} is malformed: {why}."),
        };
        Self { reason, message, ..self }
    }

    pub(crate) fn with_field_errors(self, field_errors: Vec<FieldError>) -> Self {
        let lines: Vec<_> = field_errors.iter().take(FIELDS_IN_MESSAGE).map(FieldError::to_string).collect();
        Self { field_errors, ..self.because(Refusal::InvalidArguments, lines.join("; ").trim_end_matches('.')) }
    }

    /// Rejects a mention that may have been meant as a call, in a reply that makes other calls.
    pub(super) fn unclear(call: Call) -> Self {
        let why = "the text around it leaves unclear whether you make it, so send only the calls that you mean";
        Self::of(Some(call.tool), call.id, call.span).because(Refusal::Malformed, why)
    }

    fn unknown(self, tools: &Toolbox) -> Self {
        let name = shorten(self.tool.as_deref().unwrap_or(""), 80);
        let message = format!("There is no tool named \"{name}\". The tools are: {}.", tools.names().join(", "));
        Self { reason: Refusal::UnknownTool, message, ..self }
    }
}

/// The errors that the host's own validators found in each attempt, in order. `None` means that it passed.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdicts(pub Vec<Option<Vec<FieldError>>>);

impl Verdicts {
    pub fn apply(self, attempts: Vec<Attempt>) -> Vec<Attempt> {
        let verdicts = self.0.into_iter().chain(std::iter::repeat(None));
        let judged = attempts.into_iter().zip(verdicts).map(|pair| match pair {
            (Ok(call), Some(field_errors)) => {
                Err(Rejection::of(Some(call.tool), call.id, call.span).with_field_errors(field_errors))
            }
            (attempt, _) => attempt,
        });
        judged.collect()
    }
}

pub(super) fn verify(text: &str, raw: RawCall, tools: &Toolbox, settings: &RescueOptions) -> Attempt {
    let tool = raw.name.as_deref().and_then(|name| tools.find(name));
    let mut rejection = Rejection::of(tool.map(|tool| tool.name.clone()).or(raw.name), raw.id, raw.span.clone());
    if let Body::Json(parsed) = &raw.body {
        rejection.written = parsed.span.clone();
    }
    let mut unwrappings = Vec::new();
    let (tool, arguments): (_, Result<Parsed, _>) = match (tool, raw.body) {
        (None, Body::Json(parsed)) => {
            return Err(Rejection { args: Some(parsed.tree.text().to_owned()), ..rejection.unknown(tools) });
        }
        (None, Body::Empty | Body::Text(_)) => return Err(rejection.unknown(tools)),
        (_, Body::Cut) => return Err(rejection.because(Refusal::Truncated, "")),
        (_, Body::Malformed(why)) => return Err(rejection.because(Refusal::Malformed, &why)),
        (Some(tool), Body::Json(parsed)) if settings.skips_fitting => (tool, Ok(*parsed)),
        (Some(tool), Body::Json(parsed)) => (tool, Ok(unwrap(*parsed, tool, &mut unwrappings))),
        (Some(tool), Body::Empty) => (tool, transcribe(text, raw.span.end, &[], tool)),
        (Some(tool), Body::Text(parameters)) => {
            let written = transcribe(text, raw.span.end, &parameters, tool);
            (tool, written.map(|it| if settings.skips_fitting { it } else { unwrap(it, tool, &mut unwrappings) }))
        }
    };
    let arguments = match arguments {
        Ok(arguments) => arguments,
        Err(why) => return Err(rejection.because(Refusal::Malformed, &why)),
    };
    // The finish reason is left out: arguments that lack a closer never run, even after a normal stop.
    let mut options = Options { output: settings.output, time_zone: settings.time_zone, ..Options::default() };
    options.strategies.retain(|strategy| strategy.edits_text() || !settings.skips_fitting);
    let mut outcome = repair_parsed(text, arguments, &tool.parameters, &options);
    let mut call = judge(&mut outcome, tool, raw.dialect.name, rejection)?;
    call.is_edited |= raw.fixes.is_some() || !unwrappings.is_empty();
    if !settings.omit_edits {
        call.edits = outcome.edits();
        call.edits.extend(raw.fixes.iter().flat_map(|fixes| listed_fixes(fixes)).chain(unwrappings));
        sort_by(&mut call.edits, |one, other| one.start.cmp(&other.start));
    }
    Ok(call)
}

/// Checks a native call. Its name has to match a tool exactly, and the offsets of its edits refer to `arguments`.
pub fn verify_native(name: &str, id: Option<String>, arguments: &str, tools: &Toolbox, options: &Options) -> Attempt {
    let rejection = Rejection::of(Some(name.to_owned()), id, 0..arguments.len());
    let Some(tool) = tools.exact(name) else { return Err(rejection.unknown(tools)) };
    // Servers send an empty string for a call with no arguments.
    let arguments = if arguments.chars().all(is_space) { "{}" } else { arguments };
    let blanks = arguments.len() - arguments.trim_start().len();
    let whole = parse_object(arguments).filter(|_| options.allows(Strategy::FuzzyMatchKeys));
    let inner = whole.and_then(|tree| Some(wrapped_arguments(tree.root(), tool)?.span()));
    let inner = inner.map(|span| blanks + span.start..blanks + span.end);
    let span = inner.clone().unwrap_or(0..arguments.len());
    let mut outcome = repair(&arguments[span.clone()], &tool.parameters, options);
    let call = judge(&mut outcome, tool, NATIVE, rejection.clone())?;
    let mut edits = outcome.edits();
    // This field is only for arguments, so text around the JSON that looks like data must be more arguments.
    let is_data = |edit: &Edit| {
        let marks: &[char] = if edit.start == 0 { &['{', '='] } else { &['{', '=', ':'] };
        arguments[span.clone()][edit.start..edit.end].contains(marks)
    };
    if outcome.edits_where(&|cause, _| cause == Cause::Trim(Outside::Prose)).iter().any(is_data) {
        return Err(rejection.because(Refusal::Malformed, TWO_SETS));
    }
    if inner.is_some() {
        edits.iter_mut().for_each(|edit| (edit.start, edit.end) = (edit.start + span.start, edit.end + span.start));
        edits.insert(0, unwrapping(0..span.start));
        edits.push(unwrapping(span.end..arguments.len()));
    }
    Ok(Call { is_edited: !edits.is_empty(), edits, ..call })
}

fn listed_fixes(fixes: &Fixes) -> impl Iterator<Item = Edit> {
    let (first, rest) = (fixes.iter().take(MAX_LISTED_EDITS), fixes.iter().skip(MAX_LISTED_EDITS));
    let highest = first.clone().map(|fix| fix.tag.risk()).max();
    let riskiest = rest.max_by_key(|fix| fix.tag.risk()).filter(|fix| Some(fix.tag.risk()) > highest);
    first.chain(riskiest).map(|fix| Edit::of_fix(fix.tag, fix.span(), fixes.replacement(fix)))
}

/// Turns the outcome of a repair into a call or a rejection. `rejection` identifies the call. The caller adds the
/// edits.
fn judge(outcome: &mut Outcome, tool: &Tool, dialect: &'static str, mut rejection: Rejection) -> Attempt {
    let mut doubts =
        if outcome.summary.risk >= Risk::Guess { outcome.edits_where(&is_objectionable) } else { Vec::new() };
    if outcome.is_truncated() || doubts.iter().any(|edit| edit.cause.is_cut()) {
        return Err(rejection.because(Refusal::Truncated, ""));
    }
    rejection.is_lossy = outcome.summary.risk == Risk::Lossy;
    let failure = outcome.failure.take();
    let Some(args) = outcome.value().map(str::to_owned) else {
        let failure = failure.expect("an outcome has a value or a failure");
        let is_unreadable = matches!(failure.reason, Reason::Syntax | Reason::TooDeep | Reason::TooLarge);
        let reason = if is_unreadable { Refusal::Malformed } else { Refusal::InvalidArguments };
        return Err(rejection.because(reason, &failure.message));
    };
    let mut field_errors = failure.map(|failure| failure.field_errors).unwrap_or_default();
    if !args.starts_with('{') {
        let message = format!("expected an object, got {}", shorten(&args, 60));
        field_errors = vec![FieldError { path: String::new(), message }];
    }
    // A removed key that may have held the answer already has an error, so do not add a second.
    let listed: HashSet<&str> = field_errors.iter().filter(|_| !doubts.is_empty()).map(|error| &*error.path).collect();
    let is_listed = |edit: &Edit| {
        edit.cause == Cause::Patch(Change::RemoveKey) && edit.path.as_deref().is_some_and(|path| listed.contains(path))
    };
    doubts.retain(|edit| !is_listed(edit));
    field_errors.extend(doubts.into_iter().map(objection));
    // Wrapping takes two edits, which give the same error twice.
    field_errors.dedup();
    if !field_errors.is_empty() {
        rejection.args = Some(args);
        return Err(rejection.with_field_errors(field_errors));
    }
    Ok(Call {
        tool: tool.name.clone(),
        args,
        unfitted: outcome.unfitted().map(str::to_owned),
        revived: outcome.revived(),
        id: rejection.id,
        dialect,
        is_edited: outcome.summary.edit_count > 0,
        is_misfit: outcome.is_misfit(),
        edits: Vec::new(),
        span: rejection.span,
        written: rejection.written,
    })
}

/// Whether an edit stops the call from running: it loses data, it picks one of two candidates, or it wraps a list in an
/// object. Such a list may really be positional arguments, or `[]` for no arguments.
fn is_objectionable(cause: Cause, risk: Risk) -> bool {
    risk == Risk::Lossy || matches!(cause, Cause::Trim(Outside::Rival) | Cause::Patch(Change::WrapInObject))
}

fn objection(edit: Edit) -> FieldError {
    let message = match edit.cause {
        Cause::Patch(Change::RemoveKey) => "is not an allowed key",
        Cause::Patch(Change::RemoveItem) => "is not an allowed item",
        Cause::Patch(Change::Duplicate) => "is given twice, with different values",
        Cause::Patch(Change::WrapInObject) => "expected an object, got an array",
        Cause::Trim(Outside::Rival) => "has more than one candidate value",
        Cause::Fix(Fix::Ellipsis) => "has an ellipsis in place of data",
        Cause::Fix(Fix::NotFinite) => "has a number that JSON cannot hold",
        _ => &edit.message,
    };
    FieldError { path: edit.path.unwrap_or_default(), message: message.to_owned() }
}
