//! Lists what is wrong with a text, without a schema and without repairing it.

use std::ops::Range;

use serde::Serialize;

use super::locate::{Found, locate};
use super::select::select;
use super::surround::{Outside, fence_around};
use super::task::Task;
use super::{Failure, Options, Output, Reason};
use crate::json::{Fix, Fixes, is_space, parse_strict};
use crate::schema::Schema;
use crate::sort::sort_by;
use crate::text::{opening_fence, without_closing_fences, without_opening_fences};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Analysis {
    pub is_valid_json: bool,
    pub has_fences: bool,
    pub issues: Vec<Issue>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Issue {
    pub r#type: &'static str,
    pub description: String,
    /// The byte offset at which the issue's first occurrence starts.
    pub start: usize,
    pub end: usize,
}

/// These come first, in this order. Any others follow in the order of the text.
const MAIN_ISSUES: [(&str, &str); 8] = [
    ("fence-wrapper", "The JSON is inside a code fence."),
    ("trailing-comma", "A comma has nothing after it."),
    ("single-quote", "A string is in single quotes."),
    ("unquoted-key", "A key has no quotes."),
    ("missing-comma", "A comma is missing between two values."),
    ("missing-brace", "An object is never closed."),
    ("missing-bracket", "An array is never closed."),
    ("invalid-value", "JSON has no NaN, Infinity or undefined."),
];

pub fn analyze(input: &str) -> Analysis {
    let options = Options { output: Output::Text, ..Options::default() };
    let trimmed = input.trim_start_matches(is_space);
    let opening =
        opening_fence(trimmed).map(|fence| input.len() - trimmed.len()..input.len() - trimmed.len() + fence.end);
    let is_fenced = opening.is_some();
    let mut issues = Issues(Vec::new());
    opening.into_iter().for_each(|span| issues.add("fence-wrapper", "", span));

    let content = if is_fenced { without_closing_fences(without_opening_fences(input)) } else { input };
    let is_too_large = input.len() > options.max_input_bytes;
    let is_valid_json = !is_too_large && parse_strict(content).is_ok();
    if is_too_large {
        let description = format!("The input is larger than the limit of {} bytes.", options.max_input_bytes);
        issues.add("too-large", &description, 0..0);
    } else if !is_valid_json {
        issues.find(input, Task::new(&Schema::any(), &options));
    }
    let has_fences = issues.has("fence-wrapper");
    let Issues(mut issues) = issues;
    let rank = |issue: &Issue| (MAIN_ISSUES.iter().take_while(|(name, _)| *name != issue.r#type).count(), issue.start);
    sort_by(&mut issues, |one, other| rank(one).cmp(&rank(other)));
    Analysis { is_valid_json, has_fences, issues }
}

struct Issues(Vec<Issue>);

impl Issues {
    fn find(&mut self, input: &str, task: Task) {
        match select(input, task).map(|mut candidates| candidates.swap_remove(0)) {
            Ok(candidate) => {
                self.add_fixes(input, &candidate.parsed.fixes);
                for trim in candidate.trims {
                    match trim.what {
                        Outside::Fence => self.add("fence-wrapper", "", trim.span),
                        Outside::Syntax(fix) => self.add_fix(input, fix, trim.span),
                        _ => self.add("surrounding-text", "There is text outside the JSON.", trim.span),
                    }
                }
            }
            Err(failure) => self.add_failure(input, task, &failure),
        }
    }

    fn add_failure(&mut self, input: &str, task: Task, failure: &Failure) {
        let (name, span) = match (failure.reason, failure.position) {
            (Reason::TooDeep, Some(at)) => ("too-deep", at..at),
            (_, Some(at)) => ("syntax-error", at..at + input[at..].chars().next().map_or(0, char::len_utf8)),
            _ => ("no-json", 0..input.len()),
        };
        self.add(name, &format!("No value can be read: {}.", failure.message), span);
        // The only possible error is nesting past the limit, which has just been reported.
        let _ = locate(input, task, &mut |found| {
            if let Found::Broken(broken) = found {
                self.add_fixes(input, &broken.fixes);
                if let Some(start) = fence_around(input, broken.span.clone()) {
                    self.add("fence-wrapper", "", start..broken.span.start);
                }
            }
        });
    }

    fn add_fixes(&mut self, input: &str, fixes: &Fixes) {
        for fix in fixes.iter() {
            self.add_fix(input, fix.tag, fix.span());
        }
    }

    fn add_fix(&mut self, input: &str, fix: Fix, span: Range<usize>) {
        let name = match fix {
            Fix::CutObject => "missing-brace",
            Fix::CutArray => "missing-bracket",
            Fix::CutMember if input[span.clone()].trim() == "," => "trailing-comma",
            Fix::DoubtfulQuotes if input[span.clone()].starts_with('\'') => "single-quote",
            _ => fix.kind(),
        };
        if !self.has(name) {
            self.add(name, &format!("A repair would report: {}", fix.message()), span);
        }
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|issue| issue.r#type == name)
    }

    fn add(&mut self, name: &'static str, description: &str, span: Range<usize>) {
        let description = MAIN_ISSUES.iter().find(|(main, _)| *main == name).map_or(description, |(_, fixed)| fixed);
        if !self.has(name) {
            self.0.push(Issue { r#type: name, description: description.to_owned(), start: span.start, end: span.end });
        }
    }
}
