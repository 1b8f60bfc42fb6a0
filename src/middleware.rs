//! Repairs one reply in place, for a framework that runs the agent loop itself. The model is not asked again: whatever
//! cannot be repaired is left for the framework to refuse.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::chat::{Chat, demand_of};
use crate::json::{Lookup, Object, Raw, ToJson, Value};
use crate::repair::{CallSigns, Change, Draft};
use crate::reply::{
    BLAMELESS, Demand, FaultKind, Fitting, Json, Note, OwnSchema, Policy, ReadCall, Reading, Reply, read,
};
use crate::rescue::{LiveProse, is_envelope_key};
use crate::schema::Schema;

const WRAP: Change = Change::WrapInObject;

/// The changes to make to a reply. The default changes nothing.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Review {
    /// A replacement for the reply's whole text.
    pub text: Option<String>,
    /// Reasoning that was found in the text, unless it was already streamed as text along with prose before the calls.
    pub reasoning: Option<String>,
    /// The native calls in the reply's order, and then the calls in the text.
    pub calls: Vec<ReviewedCall>,
    pub notes: Vec<Note>,
    /// The host asks its own schemas about these values, and has the reply reviewed again with the answers.
    pub fittings: Vec<Fitting>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ReviewedCall {
    pub tool: String,
    /// The arguments to use, or `None` to leave a native call as it came. For a call that must not run, this is a
    /// sentence that says why. The framework cannot parse that as arguments, so it gives the model an error that quotes
    /// it.
    pub input: Option<String>,
}

/// The host's answer for one of a review's `fittings`.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FittingAnswer {
    pub tool: Option<String>,
    pub written: String,
    pub answer: OwnSchema,
}

pub struct Reviewer {
    demand: Demand,
    policy: Policy,
    /// If the framework wraps its user's schema in an object: the key that it is under, and that inner schema.
    wrapped: Option<(String, String)>,
    /// The user's schema for the JSON answer has a preprocess step, which may want values as the model wrote them.
    has_preprocess: bool,
}

impl Reviewer {
    /// `request` is in OpenAI's format. Its `response_format` may also have a `wrapper_key` and `has_preprocess`.
    pub fn new(request: Value, policy: Policy) -> Result<Self, &'static str> {
        let demand = demand_of(&Chat::read_settings(request))?;
        let policy = Policy { accepts_refusal: true, can_ask_again: false, host_has_last_word: true, ..policy };
        let format = request.at("response_format");
        let with_schema = |key: String| Some((format.at("schema").at("properties").at(&key)?.json().to_owned(), key));
        let wrapped = format.at("wrapper_key").word().and_then(with_schema).map(|(schema, key)| (key, schema));
        Ok(Self { demand, policy, wrapped, has_preprocess: format.at("has_preprocess").flag() == Some(true) })
    }

    pub fn review(mut self, reply: &Reply, answers: Vec<FittingAnswer>) -> Review {
        for FittingAnswer { tool, written, answer } in answers {
            self.demand.own_schemas.insert(tool, written, answer);
        }
        let mut notes = Vec::new();
        let mut reading = self.demand.noting_unchecked(&mut notes, || read(reply, &self.demand, &self.policy));
        if let Some(json) = self.json_without_wrapper(reply, &reading) {
            notes.push(Note { risk: Some(WRAP.risk()), ..Note::new("repaired", WRAP.kind(), None) });
            reading = Reading { json: Some(json), fault: None, ..reading };
        }
        let faults = reading.calls.iter().filter_map(|call| Some((call.fault.as_ref()?, Some(&*call.tool))));
        let own = reading.fault.as_ref().filter(|_| reading.calls.is_empty());
        let faults = faults.chain(own.map(|fault| (fault, None)));
        notes.extend(faults.map(|(fault, tool)| Note::of_fault("refused", fault, tool).quoting(&fault.message)));
        if reading.fault.is_none() {
            notes.extend(reading.notes(None));
        }
        let calls =
            reading.calls.iter().map(|call| ReviewedCall { tool: call.tool.clone(), input: input_of(call, &reading) });
        // A call that is left to the host reaches its schema as it came, so there is nothing to ask.
        let of_calls = reading.calls.iter().filter(|call| !call.is_left_to_host).map(|call| &call.fitting);
        let fittings = of_calls.chain(reading.json.as_ref().map(|json| &json.fitting)).flatten().cloned().collect();
        let mut review = Review { calls: calls.collect(), notes, fittings, ..Review::default() };
        let Reading { prose, json, is_rescued, hides_loss, fault, .. } = reading;
        if is_rescued {
            review.text = Some([&reply.content[..prose.lead_start], &prose.text].concat());
            // If there was prose before the calls, the reasoning before it has already gone out as text.
            review.reasoning = Some(prose.reasoning).filter(|reasoning| prose.lead_len == 0 && !reasoning.is_empty());
        } else if let Some(fault) = fault.filter(|_| hides_loss) {
            // The framework would accept this JSON and lose data. Appending the reason makes it fail to parse.
            review.text = Some(format!("{}\n\n{}", reply.content, fault.message));
        } else {
            review.text = json.map(|json| json.text).filter(|text| *text != reply.content);
        }
        review
    }

    /// A model that is asked to choose may write only its choice, without the object that the framework wraps it in.
    /// This repairs the bare value, and adds the wrapper.
    fn json_without_wrapper(&self, reply: &Reply, reading: &Reading) -> Option<Json> {
        let is_refused = reading.fault.as_ref().is_some_and(|fault| fault.kind == FaultKind::InvalidJson);
        let may_wrap = || self.policy.for_json().allows_risk(WRAP.risk());
        let (key, schema) = self.wrapped.as_ref().filter(|_| is_refused && may_wrap())?;
        let demand = Demand { format: Some(Arc::new(Schema::from_request(schema))), ..self.demand.clone() };
        let json = read(reply, &demand, &self.policy).json?;
        Some(Json { text: Object::default().with(key, Raw(&json.text)).to_json(), fitting: None, ..json })
    }

    /// Starts a draft of the JSON answer, which can be streamed before the reply ends. `None` if no JSON was asked for.
    pub fn draft(&self) -> Option<Draft> {
        let tool_names = self.demand.tools.names().into_iter().map(str::to_owned).collect();
        let calls = self.demand.allows_calls().then_some(CallSigns { tool_names, is_envelope_key });
        // Only the whole reply can be shown to a preprocess step, so the draft stops where a value would be fitted.
        let mut options = self.policy.for_json();
        options.strategies.retain(|strategy| strategy.edits_text() || !self.has_preprocess);
        Some(Draft::new(self.demand.format.clone()?, options, calls))
    }

    /// How many bytes of `text`, the reply so far, can be streamed because no review will change them.
    pub fn settled(&self, text: &str, prose: &mut LiveProse) -> usize {
        match (&self.demand.format, self.policy.rescue_enabled && self.demand.allows_calls()) {
            (Some(_), _) => 0,
            (None, true) => {
                prose.advance(text, &self.demand.tools);
                prose.end()
            }
            (None, false) => text.len(),
        }
    }
}

fn input_of(call: &ReadCall, reading: &Reading) -> Option<String> {
    match (&reading.fault, &call.fault) {
        (Some(_), fault) => Some(fault.as_ref().map_or(BLAMELESS, |fault| &fault.message).to_owned()),
        (None, None) if call.is_rescued || call.fitted.is_some() || !call.edits.is_empty() => Some(call.args.clone()),
        (None, _) => None,
    }
}
