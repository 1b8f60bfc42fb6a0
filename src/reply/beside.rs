//! Handles a reply that has native calls and also calls written in its text. Together they form one batch: either all
//! of them run, or none does.

use std::collections::BTreeSet;

use super::call::ReadCall;
use super::demand::Demand;
use super::fault::Fault;
use super::message::Reply;
use super::reading::Reading;
use crate::json::{canonical, parse_object, parse_strict};
use crate::rescue::{Attempt, Prose, Refusal, Rescue};
use crate::text::{split_reasoning, without_closing_fences, without_opening_fences};

/// Returns the text to show the user, if everything in it that looks like a call is plain JSON that names no declared
/// tool. A model that makes native calls would not write a call that way, so the JSON is only data.
pub(super) fn data_beside_calls(text: &str, found: &Rescue, prose: &Prose) -> Option<String> {
    let names_no_tool = |attempt: &Attempt| attempt.as_ref().is_err_and(|it| it.reason == Refusal::UnknownTool);
    prose.as_written.clone().filter(|_| prose.may_be_data).or_else(|| {
        let said = split_reasoning(text).1.trim();
        let is_only_json = parse_strict(without_closing_fences(without_opening_fences(said))).is_ok();
        (is_only_json && found.attempts.iter().all(names_no_tool)).then(|| said.to_owned())
    })
}

impl Reading {
    /// Merges the calls found in the text into this reading of the native calls. Duplicates of a native call are
    /// dropped.
    pub(super) fn join(&mut self, of_text: Self, reply: &Reply, demand: &Demand) {
        if let Some(fault) = of_text.fault {
            self.is_mixed = true;
            self.text = of_text.text;
            return self.refuse_all(&fault.of_text_beside());
        }
        // A faulty call in the text may hold more than its fitted arguments show. So it can only be a duplicate of a
        // native call that did not fit either.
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
        // The server reports native calls apart from the text, so there is no way to tell which call came first.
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

/// A key that is equal for two calls to the same tool with equal arguments, after fitting. It is `None` if the
/// arguments could not be read as a whole, so that such a call is never a duplicate.
fn identity(call: &ReadCall) -> Option<String> {
    let args = call.fitted.as_ref().or(call.fault.is_none().then_some(&call.args))?;
    Some(canonical(parse_object(args)?.root()) + &call.tool)
}
