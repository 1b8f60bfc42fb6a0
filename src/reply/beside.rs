//! Calls in the text beside native ones. They are one batch, so none is left out while the others run.

use std::collections::BTreeSet;

use super::call::ReadCall;
use super::demand::Demand;
use super::fault::Fault;
use super::message::Reply;
use super::reading::Reading;
use crate::json::{canonical, parse_object, parse_strict};
use crate::rescue::{Attempt, Prose, Refusal, Rescue};
use crate::text::{split_reasoning, without_closing_fences, without_opening_fences};

/// The text as a user should see it, if all that reads as calls in it is plain JSON that names no declared tool. A model
/// that makes native calls has no need to write one like that.
pub(super) fn data_beside_calls(text: &str, found: &Rescue, prose: &Prose) -> Option<String> {
    let names_no_tool = |attempt: &Attempt| attempt.as_ref().is_err_and(|it| it.reason == Refusal::UnknownTool);
    prose.as_written.clone().filter(|_| prose.may_be_data).or_else(|| {
        let said = split_reasoning(text).1.trim();
        let is_only_json = parse_strict(without_closing_fences(without_opening_fences(said))).is_ok();
        (is_only_json && found.attempts.iter().all(names_no_tool)).then(|| said.to_owned())
    })
}

impl Reading {
    /// Adds the reading of the text to this one, which has the native calls.
    pub(super) fn join(&mut self, of_text: Self, reply: &Reply, demand: &Demand) {
        if let Some(fault) = of_text.fault {
            self.is_mixed = true;
            self.text = of_text.text;
            return self.refuse_all(&fault.of_text_beside());
        }
        // A faulty call may have had more to it than could be fitted, so it repeats no call that fits as a whole.
        let (mut all, mut misfits) = (BTreeSet::new(), BTreeSet::new());
        for (native, identity) in self.calls.iter().filter_map(|native| Some((native, identity(native)?))) {
            if native.fitted.is_some() {
                misfits.insert(identity.clone());
            }
            all.insert(identity);
        }
        for call in of_text.calls {
            let natives = if call.fault.is_none() { &all } else { &misfits };
            match identity(&call).is_some_and(|identity| natives.contains(&identity)) {
                true => self.repeated.push(call.tool),
                false => self.calls.push(call),
            }
        }
        (self.text, self.is_rescued, self.is_mixed) = (of_text.text, true, self.calls.len() > reply.calls.len());
        self.reasoning = of_text.reasoning.map(|inline| format!("{}\n\n{inline}", reply.reasoning).trim().to_owned());
        // A server sets the native calls apart from the text, so the order in which the model made them is lost.
        if self.is_mixed && !demand.allows_parallel_calls {
            self.refuse_all(&Fault::several_calls());
        }
    }

    fn refuse_all(&mut self, fault: &Fault) {
        for ReadCall { fault: own, is_left_to_host, .. } in &mut self.calls {
            own.get_or_insert_with(|| fault.clone());
            *is_left_to_host = false;
        }
    }
}

/// The same for two calls to one tool whose arguments are equal once they are fitted. Arguments that could not be read
/// as a whole are equal to no others.
fn identity(call: &ReadCall) -> Option<String> {
    let args = call.fitted.as_ref().or(call.fault.is_none().then_some(&call.args))?;
    Some(canonical(parse_object(args)?.root()) + &call.tool)
}
