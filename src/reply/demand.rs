//! What the request asked of the model, which determines what counts as a valid reply.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::message::Reply;
use super::note::Note;
use super::own_schema::OwnSchemas;
use super::reading::Reading;
use crate::repair::{Finish, Interruption};
use crate::rescue::Toolbox;
use crate::schema::{Schema, Skipped};

#[derive(Clone)]
pub struct Demand {
    pub tools: Arc<Toolbox>,
    /// The reply has to be a tool call, so plain prose is a fault.
    pub needs_call: bool,
    /// Prose is returned as the final answer, so it must not be empty or cut off.
    pub needs_whole_answer: bool,
    /// A reply with no call has to be JSON that fits this schema.
    pub format: Option<Arc<Schema>>,
    /// A user will see the prose, so keep it even if the text is too large to search for calls.
    pub shows_prose: bool,
    /// If false, at most one call may be passed on.
    pub allows_parallel_calls: bool,
    pub terms: Terms,
    /// What the host's own schemas said of an earlier reading of this reply. See `Policy::host_has_last_word`.
    pub own_schemas: OwnSchemas,
}

/// The part of a demand that only the sender of the request knows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Terms {
    pub choice: ToolChoice,
    /// The prompt or a grammar asked the model to write its call as plain JSON in the text.
    pub wants_text_call: bool,
    /// The request has stop strings. One can end a reply anywhere, and the server still reports a normal stop.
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
    /// The demand of an agent loop that needs a tool call in every reply.
    pub fn for_call(tools: Arc<Toolbox>, terms: Terms) -> Self {
        Self::for_turn(tools, terms, false)
    }

    /// The demand of an agent loop that, if `takes_answer`, also accepts prose as the end of the turn.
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
            own_schemas: OwnSchemas::default(),
        }
    }

    /// Runs `read` with a limit on the work spent on regex patterns. If the reading has no fault, adds a note for each
    /// schema that it could only partly be checked against.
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

    /// Whether any reply is valid, because neither a call nor JSON is expected.
    pub fn takes_anything(&self) -> bool {
        self.takes_prose() && !self.allows_calls()
    }

    /// Whether plain prose is a valid answer. If so, it can be streamed before the reply ends.
    pub fn takes_prose(&self) -> bool {
        !self.needs_call && self.format.is_none()
    }
}

impl Terms {
    /// The finish reason to use for calls in the text. If a stop string may have ended the reply, it is treated as cut
    /// off, so a call is accepted only if it is visibly complete.
    pub fn finish_of_calls(&self, reply: &Reply) -> Finish {
        let may_be_cut = self.has_stop_strings && reply.calls.is_empty() && !reply.finish().is_interrupted();
        if may_be_cut { Finish::Interrupted(Interruption::Limit) } else { reply.finish() }
    }

    /// The finish reason to use for JSON. A normal stop means that nothing was cut off, so it is withheld if a stop
    /// string may have caused it.
    pub fn finish_of_json<'r>(&self, reply: &'r Reply) -> Option<&'r str> {
        reply.finish_name().filter(|_| !(self.has_stop_strings && reply.finish().is_stopped()))
    }
}
