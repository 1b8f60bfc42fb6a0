//! The result of checking a reply: its calls, prose or JSON, or else a fault.

use serde::{Deserialize, Serialize};

use super::call::ReadCall;
use super::fault::{Fault, FaultKind};
use super::message::{Loss, Reply};
use super::own_schema::Fitting;
use crate::json::Risk;
use crate::repair::Edit;
use crate::rescue::{Prose, Verdicts};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Reading {
    /// The native calls in the reply's order, and then the calls in the text. None of them may run if there is a
    /// `fault`.
    pub calls: Vec<ReadCall>,
    /// What is wrong with the reply. If there are calls, this is the fault of one of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// The text to put in the history, if the reply's own text cannot be used as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The reasoning that was found beside rescued calls, or before the answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    /// The prose that ends the turn, if the demand accepts prose as the final answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// Calls were taken out of the text, even if they were only duplicates of native calls.
    pub is_rescued: bool,
    /// The reply has native calls, and its text attempts a call that is not a duplicate of one.
    #[serde(skip)]
    pub is_mixed: bool,
    /// The tool names of the calls in the text that were dropped as duplicates of native calls.
    #[serde(skip)]
    pub repeated: Vec<String>,
    /// The provider refused or paused, and the model is not to be asked again.
    pub is_final: bool,
    /// The calls were found in the reply's `reasoning` field.
    #[serde(skip)]
    pub is_from_reasoning: bool,
    /// The text as a user should see it.
    #[serde(skip)]
    pub prose: Prose,
    /// The JSON answer, if a format was asked for and the reply fits it.
    #[serde(skip)]
    pub json: Option<Json>,
    /// The JSON was refused for a loss that the host would not notice if it parsed the text itself.
    #[serde(skip)]
    pub hides_loss: bool,
    /// What the server lost or ignored, if anything.
    #[serde(skip)]
    pub loss: Option<Loss>,
}

#[derive(Clone, Debug)]
pub struct Json {
    pub text: String,
    pub edits: Vec<Edit>,
    pub risk: Risk,
    /// What the host should ask its own schema, if it has the last word and fitting changed the value.
    pub fitting: Option<Fitting>,
}

impl Reading {
    /// Applies the verdicts of the host's own validators, one for each call.
    pub fn apply(&mut self, Verdicts(verdicts): Verdicts) {
        for (call, verdict) in self.calls.iter_mut().zip(verdicts) {
            verdict.into_iter().for_each(|field_errors| call.refuse(field_errors));
        }
        self.block_batch();
    }

    /// Makes one call's fault the fault of the whole reply, so that no call runs. A wrong name is reported in
    /// preference to wrong arguments.
    pub(super) fn block_batch(&mut self) {
        let faults = self.calls.iter().filter(|call| !call.is_left_to_host).filter_map(|call| call.fault.as_ref());
        self.fault = faults.min_by_key(|fault| !fault.kind.is_about_name()).cloned().or(self.fault.take());
    }

    /// Replaces the calls with a fault of the whole reply, for when too little of a call is left to give it a result.
    pub fn lose_calls(&mut self, reply: &Reply) {
        let fault = Some(Fault::unreadable(None, reply.finish().is_interrupted()));
        *self = Self { fault, loss: reply.loss, prose: std::mem::take(&mut self.prose), ..Self::default() };
        self.fill_empty_turn(reply);
    }

    /// Gives an empty reply some text for the history, because servers refuse an empty assistant message, and templates
    /// may refuse a missing one.
    pub(super) fn fill_empty_turn(&mut self, reply: &Reply) {
        if self.calls.is_empty() && reply.content.trim().is_empty() {
            self.text = Some("(empty reply)".to_owned());
        }
    }

    pub fn text_for_history<'a>(&'a self, reply: &'a Reply) -> &'a str {
        self.text.as_deref().unwrap_or(&reply.content)
    }

    /// The text that the offsets in the edits of rescued calls refer to.
    pub fn rescued_from<'r>(&self, reply: &'r Reply) -> &'r str {
        reply.quoted.as_ref().unwrap_or(if self.is_from_reasoning { &reply.reasoning } else { &reply.content })
    }

    pub fn is_bare_text(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.kind == FaultKind::BareText)
    }
}
