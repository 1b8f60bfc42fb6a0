//! Rescues tool calls that a model wrote as text. The scanner finds them in any dialect (a model family's format for
//! calls), and their arguments are then fitted to the tool's schema as in any repair. This module knows nothing of
//! steps, budgets or wire protocols.

mod cursor;
mod dialects;
mod lead;
mod mention;
mod options;
mod piece;
mod prose;
mod readers;
mod repeats;
mod roles;
mod scanner;
mod text_values;
mod tool;
mod verify;
mod wrapping;

pub use mention::Mention;
pub use options::RescueOptions;
pub use prose::{LiveProse, Prose};
pub(crate) use readers::is_envelope_key;
pub use scanner::Scanner;
pub use tool::{Tool, Toolbox};
pub use verify::{Attempt, Call, Refusal, Rejection, Verdicts, verify_native};

use crate::json::is_space;
use crate::repair::DEFAULT_MAX_INPUT_BYTES;
pub use crate::repair::Finish;
use crate::text::starts_line;
pub use crate::text::talk::MentionReason;
use crate::text::talk::is_joiner;
use piece::{MAX_CALLS, Piece};
use repeats::Placed;

/// No more attempts are reported after this many rejections. One already stops every call from running, and each can be
/// large, since it may list a thousand errors or every tool.
const MAX_REJECTIONS: usize = 100;

/// A reply, split into its tool calls, its prose and its reasoning.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rescue {
    /// Each call or rejection, in the order of the text. Run only those that [`Self::calls`] gives.
    pub attempts: Vec<Attempt>,
    /// The first hundred calls that the model only talked about. They stay in `content`, or in `reasoning`.
    pub mentions: Vec<Mention>,
    /// The text outside calls and reasoning.
    pub content: String,
    /// What the model thought before it answered.
    pub reasoning: Option<String>,
    /// The attempts were found in the separate reasoning field, so their offsets refer to that field.
    pub is_from_reasoning_field: bool,
}

impl Rescue {
    /// The attempts that must not run. Each one's message is written for the model.
    pub fn rejected(&self) -> Vec<&Rejection> {
        self.attempts.iter().filter_map(|attempt| attempt.as_ref().err()).collect()
    }

    /// The calls that are safe to run: none, if any attempt was rejected.
    pub fn calls(&self) -> Vec<&Call> {
        self.attempts.iter().map(|attempt| attempt.as_ref().ok()).collect::<Option<_>>().unwrap_or_default()
    }
}

pub fn rescue(text: &str, tools: &Toolbox, options: &RescueOptions) -> Rescue {
    too_large(text, options).unwrap_or_else(|| Scanner::default().finish(text, tools, options))
}

/// Like `rescue`, but the same scan also gives the text to show the user. That text is given whatever its size.
pub fn rescue_with_prose(text: &str, tools: &Toolbox, options: &RescueOptions) -> (Rescue, Prose) {
    let mut scanner = Scanner::default();
    scanner.complete(text, tools, options.finish_reason);
    let prose = Prose::of(&scanner, text, tools, options.finish_reason);
    (too_large(text, options).unwrap_or_else(|| scanner.check(text, tools, options)), prose)
}

fn too_large(text: &str, options: &RescueOptions) -> Option<Rescue> {
    if text.len().max(options.reasoning.as_ref().map_or(0, String::len)) <= DEFAULT_MAX_INPUT_BYTES {
        return None;
    }
    Some(refused_as_too_large(format!("The text is larger than the limit of {DEFAULT_MAX_INPUT_BYTES} bytes.")))
}

fn refused_as_too_large(message: String) -> Rescue {
    let rejection = Rejection { reason: Refusal::TooLarge, message, ..Rejection::of(None, None, 0..0) };
    Rescue { attempts: vec![Err(rejection)], ..Rescue::default() }
}

impl Scanner {
    /// Reads the rest of `text`, which is now complete, and checks the calls.
    pub fn finish(mut self, text: &str, tools: &Toolbox, options: &RescueOptions) -> Rescue {
        self.complete(text, tools, options.finish_reason);
        self.check(text, tools, options)
    }

    fn check(self, text: &str, tools: &Toolbox, options: &RescueOptions) -> Rescue {
        if options.finish_reason.is_refusal() {
            return Rescue { content: text.to_owned(), reasoning: options.reasoning.clone(), ..Rescue::default() };
        }
        let mut rescue = assemble(text, self, tools, options);
        let Some(field) = options.reasoning.as_deref().filter(|field| !field.trim().is_empty()) else { return rescue };
        if rescue.attempts.is_empty() && rescue.content.chars().all(is_space) {
            let mut scanner = Scanner::in_reasoning();
            scanner.complete(field, tools, options.finish_reason);
            rescue.attempts = assemble(field, scanner, tools, options).attempts;
            rescue.is_from_reasoning_field = true;
        }
        rescue.reasoning =
            Some(rescue.reasoning.map_or_else(|| field.to_owned(), |inline| format!("{field}\n\n{inline}")));
        rescue
    }
}

fn assemble(text: &str, scanner: Scanner, tools: &Toolbox, options: &RescueOptions) -> Rescue {
    let Scanner { mut pieces, mut unclear, demoted, .. } = scanner;
    let is_all_prose = pieces.iter().all(|piece| matches!(piece, Piece::Prose(_)));
    // A model that was interrupted might still have changed its mind about calls in its reasoning.
    if !options.finish_reason.is_interrupted() {
        promote_final_calls(text, &mut pieces);
    }
    let count = pieces.iter().filter(|piece| matches!(piece, Piece::Call(_))).count();
    if count > 0 && count + unclear.len() > MAX_CALLS {
        return refused_as_too_large(format!("The text has more than the limit of {MAX_CALLS} calls."));
    }
    let mentions = if options.lists_mentions { mention::mentions(text, &pieces, &demoted, tools) } else { Vec::new() };
    let (mut content, mut thoughts, mut calls) = (String::new(), Vec::new(), Vec::with_capacity(count));
    let (mut batch, mut dialect, mut rejections) = (0, "", 0);
    for piece in pieces {
        match piece {
            Piece::Prose(span) => {
                batch += usize::from(!is_joiner(&text[span.clone()]));
                content.push_str(&text[span]);
            }
            Piece::Call(_) if rejections == MAX_REJECTIONS => {}
            Piece::Call(call) => {
                batch += usize::from(std::mem::replace(&mut dialect, call.dialect.name) != call.dialect.name);
                let has_markup = call.dialect.has_markup;
                let attempt = verify::verify(text, call, tools, options);
                rejections += usize::from(attempt.is_err());
                calls.push(Placed { attempt, batch, has_markup });
            }
            Piece::Reasoning { span, .. } => thoughts.push(text[span].trim()),
            Piece::Markup => {}
        }
    }
    // If the model made its calls in markup, a plain one in the middle of a sentence was only a mention.
    let uses_markup = calls.iter().any(|call| call.has_markup);
    unclear
        .retain(|it| !calls.is_empty() && (!uses_markup || it.dialect.has_markup || starts_line(text, it.span.start)));
    let unclear = unclear.into_iter().filter_map(|call| verify::verify(text, call, tools, options).ok()).collect();
    thoughts.retain(|thought| !thought.is_empty());
    Rescue {
        attempts: repeats::settle(calls, unclear),
        mentions,
        content: if is_all_prose { content } else { content.trim_matches(is_space).to_owned() },
        reasoning: (!thoughts.is_empty()).then(|| thoughts.join("\n\n")),
        is_from_reasoning_field: false,
    }
}

/// If the whole reply is reasoning that ends in calls, treats those as real: the model only forgot to end its
/// reasoning.
fn promote_final_calls(text: &str, pieces: &mut Vec<Piece>) {
    let is_answer = |piece: &Piece| match piece {
        Piece::Prose(span) => !text[span.clone()].chars().all(is_space),
        Piece::Call(_) => true,
        _ => false,
    };
    if pieces.iter().any(is_answer) {
        return;
    }
    if let Some(Piece::Reasoning { span, final_calls }) =
        pieces.iter_mut().rfind(|piece| matches!(piece, Piece::Reasoning { .. }))
    {
        let calls = std::mem::take(final_calls);
        span.end = calls.first().map_or(span.end, |first| first.span.start);
        pieces.extend(calls.into_iter().map(Piece::Call));
    }
}
