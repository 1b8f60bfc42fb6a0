//! Testing this crate writes a TypeScript file for each type marked `ts(export)`, and for each type inside one.
//! `scripts/build-types.js` does that.

use llmend::internals::{guardrails, middleware, repair, reply, runner};

/// Lists the core's types that go to JavaScript on their own, so that they are exported too.
#[derive(ts_rs::TS)]
#[ts(export)]
#[expect(dead_code, reason = "only its parts are wanted")]
struct Others(
    (repair::Analysis, repair::Complaint, reply::Reading, middleware::Review, middleware::FittingAnswer),
    (guardrails::Rules, guardrails::State, guardrails::Check),
    (runner::Event, runner::Effect, runner::Plan),
);
