//! Checks a reply against what was asked for. The text is scanned once, and each call is checked once.

use super::beside::data_beside_calls;
use super::call::ReadCall;
use super::demand::{Demand, ToolChoice};
use super::fault::{Fault, FaultKind};
use super::message::{Loss, Reply};
use super::own_schema::Fitting;
use super::policy::Policy;
use super::reading::{Json, Reading};
use crate::json::{Kind, Risk, Tree, parse_strict};
use crate::repair::{Complaint, DEFAULT_MAX_INPUT_BYTES, Finish, Options, repair, retry_prompt};
use crate::rescue::{Attempt, Prose, Refusal, Rejection, Rescue, RescueOptions, rescue, rescue_with_prose};
use crate::schema::{FieldError, Schema, shorten};
use crate::text::split_reasoning;

/// How many characters the history keeps of a text that was too large to read.
const KEPT_OF_TOO_LARGE: usize = 1000;

pub fn read(reply: &Reply, demand: &Demand, policy: &Policy) -> Reading {
    let reader = Reader { reply, demand, policy };
    let mut reading = reader.calls();
    if reader.is_only_data(&reading) {
        let text = reading.prose.as_written.take().filter(|_| reading.prose.may_be_data);
        let text = text.unwrap_or_else(|| reply.content.clone());
        reading = reader.without_calls(Prose { text, has_call: false, ..reading.prose });
    } else if reading.fault.as_ref().map_or(reading.calls.is_empty(), |_| reader.is_final()) {
        // Either the model attempted no call, or its call is faulty and the provider has ended the conversation.
        reading = reader.without_calls(reading.prose);
    }
    reading.loss = reading.loss.or(reader.breaks_choice(&reading).then_some(Loss::IgnoredToolChoice));
    reading.fill_empty_turn(reply);
    reading
}

struct Reader<'a> {
    reply: &'a Reply,
    demand: &'a Demand,
    policy: &'a Policy,
}

impl Reader<'_> {
    /// Reads and checks the reply's calls. If the model attempted none, the reading has no calls and no fault.
    fn calls(&self) -> Reading {
        let Self { reply, demand, policy } = *self;
        if !demand.allows_calls() {
            return Reading { prose: Prose::verbatim(&reply.content), ..Reading::default() };
        }
        let (found, prose) = self.scan(&reply.content);
        let mut reading = match &reply.quoted {
            Some(quoted) => Reading { prose, ..self.quoted_calls(quoted) },
            None if reply.calls.is_empty() => Reading { prose, ..self.text_calls(found, &reply.content) },
            None => self.with_native_calls(found, prose),
        };
        // A client may report that the reply ignored `tool_choice`, without saying which tool it had asked for.
        let is_reported =
            reply.loss == Some(Loss::IgnoredToolChoice) && reading.calls.iter().all(|it| it.fault.is_none());
        for call in &mut reading.calls {
            if call.is_rescued {
                call.defer_to(&demand.own_schemas);
            }
            call.id.take_if(|id| !policy.kept_ids.keeps(id, !call.is_rescued));
            if is_reported || matches!(&demand.terms.choice, ToolChoice::Named(name) if *name != call.tool) {
                call.fault.get_or_insert_with(Fault::wrong_tool);
                (call.is_left_to_host, reading.loss) = (false, Some(Loss::IgnoredToolChoice));
            }
        }
        reading.block_batch();
        let is_lost = matches!(reply.loss, Some(Loss::SwallowedCall | Loss::MalformedCall))
            || (reading.prose.has_call && !reply.finish().is_refusal());
        // If a call in the text is faulty, llmend's client passes on only the text, and withholds the native calls.
        // What is left is then only part of a batch, and must not run.
        let lacks_a_part = reply.loss == Some(Loss::MalformedCall) && reply.quoted.is_none();
        if is_lost && (reading.calls.is_empty() || lacks_a_part) && reading.fault.is_none() {
            reading.lose_calls(reply);
        }
        reading
    }

    /// Reads the native calls and the calls in the text as one batch. `found` and `prose` come from scanning the text.
    fn with_native_calls(&self, found: Rescue, prose: Prose) -> Reading {
        let Self { reply, demand, policy } = *self;
        let is_cut = |index| index + 1 == reply.calls.len() && reply.finish().is_interrupted();
        let natives = reply.calls.iter().enumerate();
        let natives = natives
            .map(|(index, call)| ReadCall::native(call, is_cut(index), &demand.tools, &demand.own_schemas, policy));
        let mut reading = Reading { calls: natives.collect(), prose, ..Reading::default() };
        // Calls at the end of the reasoning do not count here: a model that made native calls was only considering
        // them.
        if !reading.prose.has_call || found.attempts.is_empty() {
            return reading;
        }
        if let Some(text) = data_beside_calls(&reply.content, &found, &reading.prose) {
            reading.prose = Prose { text, has_call: false, as_written: None, may_be_data: false, ..reading.prose };
        } else if self.is_json_as_asked(!found.rejected().is_empty()) {
            reading.prose = Prose::verbatim(&reply.content);
        } else {
            reading.join(self.text_calls(found, &reply.content), reply, demand);
        }
        reading
    }

    fn scan(&self, text: &str) -> (Rescue, Prose) {
        let Self { reply, demand, policy } = *self;
        let is_as_asked = demand.terms.wants_text_call && split_reasoning(text).1.trim_start().starts_with('{');
        if !policy.rescue_enabled && !is_as_asked {
            return (Rescue::default(), Prose::verbatim(text));
        }
        let options = RescueOptions {
            lists_mentions: false,
            finish_reason: demand.terms.finish_of_calls(reply),
            reasoning: reply.calls.is_empty().then(|| reply.reasoning.clone()),
            output: policy.output,
            time_zone: policy.time_zone,
            omit_edits: false,
            skips_fitting: !policy.repair_enabled,
        };
        if text.len() > DEFAULT_MAX_INPUT_BYTES && !demand.shows_prose {
            // The text is too large to search, so assume that it has a call.
            return (rescue(text, &demand.tools, &options), Prose { has_call: true, ..Prose::default() });
        }
        rescue_with_prose(text, &demand.tools, &options)
    }

    /// `found` is the result of scanning `text`.
    fn text_calls(&self, found: Rescue, text: &str) -> Reading {
        let tools = &self.demand.tools;
        // A call with no name, or only half of one, cannot be given a tool result. So the whole reply is the fault.
        let is_nameless = |rejection: &&Rejection| match &rejection.tool {
            Some(name) => rejection.reason == Refusal::Truncated && tools.exact(name).is_none(),
            None => true,
        };
        if let Some(rejection) = found.rejected().into_iter().find(is_nameless) {
            return Reading {
                fault: Some(Fault::unreadable(Some(&rejection.message), rejection.reason == Refusal::Truncated)),
                text: (rejection.reason == Refusal::TooLarge).then(|| shorten(text, KEPT_OF_TOO_LARGE)),
                ..Reading::default()
            };
        }
        if found.attempts.is_empty() {
            return Reading::default();
        }
        let source = if found.is_from_reasoning_field { &self.reply.reasoning } else { text };
        let call = |attempt: Attempt| {
            let written = attempt.as_ref().map_or_else(|rejection| &rejection.written, |call| &call.written).clone();
            ReadCall { is_rescued: true, ..ReadCall::of(attempt, &source[written], tools, self.policy) }
        };
        Reading {
            calls: found.attempts.into_iter().map(call).collect(),
            text: Some(found.content),
            reasoning: found.reasoning,
            is_rescued: true,
            is_from_reasoning: found.is_from_reasoning_field,
            ..Reading::default()
        }
    }

    /// Recovers calls from the text that a server's error quotes, without duplicates. If any is faulty, none is taken,
    /// because nothing else from an error may enter the history.
    fn quoted_calls(&self, quoted: &str) -> Reading {
        let mut calls = self.text_calls(self.scan(quoted).0, quoted).calls;
        if calls.is_empty() || calls.iter().any(|call| call.fault.is_some()) {
            return Reading::default();
        }
        let mut seen = std::collections::BTreeSet::new();
        calls.retain(|call| seen.insert([&*call.tool, &call.args].concat()));
        calls.iter_mut().for_each(|call| call.dialect = "backend-error");
        Reading { calls, is_rescued: true, ..Reading::default() }
    }

    /// Whether the text that looks like calls is really data in the prose, or the JSON answer that was asked for.
    fn is_only_data(&self, reading: &Reading) -> bool {
        if self.demand.needs_call || !self.reply.calls.is_empty() || self.reply.quoted.is_some() {
            return false;
        }
        match self.demand.format {
            // A model that calls a tool stops to wait for the result. If the prose goes on, the JSON was not a call.
            None => reading.prose.may_be_data && (reading.prose.goes_on || !self.policy.can_ask_again),
            Some(_) => reading.prose.has_call && self.is_json_as_asked(reading.fault.is_some()),
        }
    }

    /// Whether a text that also reads as calls is the JSON answer that was asked for. If the calls are valid, fitting
    /// the format's schema is not enough: the schema also has to declare every top-level key.
    fn is_json_as_asked(&self, is_faulty_as_calls: bool) -> bool {
        let Some(schema) = self.demand.format.as_ref().filter(|_| !self.demand.needs_call) else { return false };
        parse_strict(&self.reply.content).is_ok_and(|tree| {
            let (root, is_declared) = (tree.root(), |key: &str| schema.declares(schema.root(), key));
            let is_described = root.kind() == Kind::Object && root.members().all(|it| is_declared(&it.key.text()));
            schema.accepts(root) && (is_faulty_as_calls || is_described)
        })
    }

    fn is_final(&self) -> bool {
        let is_ended_by_provider = self.reply.finish().is_refusal() || self.reply.finish_name() == Some("pause_turn");
        self.policy.accepts_refusal && is_ended_by_provider && self.reply.calls.is_empty()
    }

    /// Whether the reply has a call although `tool_choice` forbids one, or lacks a call that it requires.
    fn breaks_choice(&self, reading: &Reading) -> bool {
        let has_native_call = !self.reply.calls.is_empty();
        match self.demand.terms.choice {
            ToolChoice::Auto => false,
            ToolChoice::None => has_native_call,
            _ => reading.fault.is_some() && !has_native_call && !self.demand.tools.is_empty(),
        }
    }

    fn without_calls(&self, prose: Prose) -> Reading {
        let mut reading = Reading { prose, is_final: self.is_final(), loss: self.reply.loss, ..Reading::default() };
        match &self.demand.format {
            _ if reading.is_final => {}
            _ if self.demand.needs_call && self.policy.can_ask_again => reading.fault = Some(Fault::bare_text()),
            Some(schema) => match self.json(schema) {
                Ok(json) => reading.json = Some(json),
                Err(complaint) => {
                    reading.fault = Some(Fault::new(FaultKind::InvalidJson, retry_prompt(&complaint)));
                    reading.hides_loss = self.hides_loss(&complaint);
                }
            },
            None if self.demand.needs_whole_answer => self.take_answer(&mut reading),
            None => {}
        }
        reading
    }

    fn take_answer(&self, reading: &mut Reading) {
        // If the text was not searched for calls, its reasoning has not been split off yet.
        let Prose { text, reasoning, .. } = &reading.prose;
        let (reasoning, text) = if reasoning.is_empty() { split_reasoning(text) } else { (&**reasoning, &**text) };
        // The model's own refusal is a complete answer. Text that the provider stopped or paused is only part of one.
        let finish = if self.reply.finish_name() == Some("refusal") { Finish::Stopped } else { self.reply.finish() };
        reading.fault = if finish.is_refusal() {
            Some(Fault::filtered_answer())
        } else if finish.is_interrupted() || self.reply.finish_name() == Some("pause_turn") {
            Some(Fault::cut_answer())
        } else {
            text.trim().is_empty().then(Fault::no_answer)
        };
        reading.answer = reading.fault.is_none().then(|| text.to_owned());
        if reading.answer.is_some() && !reasoning.is_empty() {
            (reading.text, reading.reasoning) = (reading.answer.clone(), Some(reasoning.to_owned()));
        }
    }

    /// Whether the host would accept the refused JSON and lose data without noticing. `JSON.parse` silently drops a
    /// repeated key and the digits of a long number, and a host's schema strips a misnamed key.
    fn hides_loss(&self, Complaint { field_errors, .. }: &Complaint) -> bool {
        let is_only_misnamed = !field_errors.is_empty() && field_errors.iter().all(FieldError::is_forbidden_key);
        let is_hidden = |tree: Tree| is_only_misnamed || tree.may_hide_loss();
        self.policy.host_has_last_word && parse_strict(&self.reply.content).is_ok_and(is_hidden)
    }

    fn json(&self, schema: &Schema) -> Result<Json, Complaint> {
        let text = &self.reply.content;
        let finish_reason = self.demand.terms.finish_of_json(self.reply).map(str::to_owned).into();
        let options = Options { finish_reason, ..self.policy.for_json() };
        let mut outcome = repair(text, schema, &options);
        let truncated = outcome.is_truncated() || (finish_reason.is_interrupted() && !outcome.has_value());
        if let Some(failure) = outcome.failure.take() {
            let (reason, message, field_errors) = (Some(failure.reason), failure.message, failure.field_errors);
            return Err(Complaint { reason, message, field_errors, truncated });
        }
        let (mut edits, mut risk) = (outcome.edits(), outcome.summary.risk);
        let mut text = outcome.value().filter(|_| !edits.is_empty()).unwrap_or(text).to_owned();
        let unfitted = outcome.unfitted().filter(|_| self.policy.host_has_last_word);
        let fitting = unfitted.and_then(|unfitted| Fitting::new(None, unfitted, Some(&text)));
        if let Some(restored) = fitting.as_ref().and_then(|it| self.demand.own_schemas.restore(it, &mut edits)) {
            (text, risk) = (restored, edits.iter().map(|edit| edit.risk).max().unwrap_or(Risk::None));
        }
        Ok(Json { text, edits, risk, fitting })
    }
}
