//! What was asked of the model, and so what its reply has to be.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::message::Reply;
use super::note::Note;
use super::reading::Reading;
use crate::repair::{Finish, Interruption};
use crate::rescue::Toolbox;
use crate::schema::{Schema, Skipped};

#[derive(Clone)]
pub struct Demand {
    pub tools: Arc<Toolbox>,
    /// Prose is a fault.
    pub needs_call: bool,
    /// Prose is handed over as the answer, so it has to be there, and whole.
    pub needs_whole_answer: bool,
    /// A reply with no call has to be JSON that fits this.
    pub format: Option<Arc<Schema>>,
    /// A user will see the prose, so it is wanted even from a text that can give no call.
    pub shows_prose: bool,
    /// Without it, only one call can be handed on.
    pub allows_parallel_calls: bool,
    pub terms: Terms,
}

/// The part of a demand that only the sender of the request knows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Terms {
    pub choice: ToolChoice,
    /// The prompt or a grammar asked for a call as plain JSON in the text.
    pub wants_text_call: bool,
    /// A stop string can end a reply anywhere, and the server still reports a normal stop.
    pub has_stop_strings: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ToolChoice {
    #[default]
    Auto,
    None,
    Required,
    Named(String),
}

impl Demand {
    /// For an agent loop, which only a call can move on.
    pub fn for_call(tools: Arc<Toolbox>, terms: Terms) -> Self {
        Self::for_turn(tools, terms, false)
    }

    /// For an agent loop, which prose can end if it `takes_answer`.
    pub fn for_turn(tools: Arc<Toolbox>, terms: Terms, takes_answer: bool) -> Self {
        let (needs_call, needs_whole_answer) = (!takes_answer, takes_answer);
        Self {
            tools,
            needs_call,
            needs_whole_answer,
            format: None,
            shows_prose: false,
            allows_parallel_calls: true,
            terms,
        }
    }

    /// Bounds the work on patterns in `read`, and notes each schema that a sound reading was not wholly checked against.
    pub fn noting_unchecked(&self, notes: &mut Vec<Note>, read: impl FnOnce() -> Reading) -> Reading {
        let (reading, skipped) = Skipped::during(read);
        let called = BTreeSet::from_iter(reading.calls.iter().filter(|_| reading.fault.is_none()).map(|it| &*it.tool));
        let tools = called.into_iter().filter_map(|name| Some((&*self.tools.exact(name)?.parameters, Some(name))));
        let format = self.format.as_deref().filter(|_| reading.json.is_some()).map(|schema| (schema, None));
        let unchecked = tools.chain(format).filter(|(schema, _)| schema.lacked_a_check(&skipped));
        notes.extend(unchecked.map(|(_, tool)| Note::new("unchecked", "schema", tool)));
        reading
    }

    pub fn allows_calls(&self) -> bool {
        self.terms.choice != ToolChoice::None && (self.needs_call || !self.tools.is_empty())
    }

    pub fn takes_anything(&self) -> bool {
        self.takes_prose() && !self.allows_calls()
    }

    /// Prose is an answer, so it need not wait for the end of the reply.
    pub fn takes_prose(&self) -> bool {
        !self.needs_call && self.format.is_none()
    }
}

impl Terms {
    /// How the text ended, for the calls in it. One that a stop string may have cut has to show that it is whole.
    pub fn finish_of_calls(&self, reply: &Reply) -> Finish {
        let may_be_cut = self.has_stop_strings && reply.calls.is_empty() && !reply.finish().is_interrupted();
        if may_be_cut { Finish::Interrupted(Interruption::Limit) } else { reply.finish() }
    }

    /// The finish reason for JSON. A normal stop says that nothing was cut, unless a stop string may have caused it.
    pub fn finish_of_json<'r>(&self, reply: &'r Reply) -> Option<&'r str> {
        reply.finish_name().filter(|_| !(self.has_stop_strings && reply.finish().is_stopped()))
    }
}
