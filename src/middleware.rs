//! One reply, mended where it stands, for a framework that runs the loop itself. It is held to the same [`Demand`] as
//! the proxy's, but the model is not asked again: what cannot be mended is left for the framework to refuse.

use serde::Serialize;

use crate::guardrails::{BLAMELESS, Response, Turn, TurnCall, ValidateOptions, validate};
use crate::json::{Risk, Value};
use crate::proxy::{Demand, Failure, Mended, Note, Settings, mend};
use crate::repair::{Edit, Options};
use crate::rescue::{LiveProse, Prose, Verdicts};
use crate::schema::FieldError;

/// What is to change in a reply. By default, nothing.
#[derive(Debug, Default, Serialize)]
pub struct Review {
    /// In place of all the text.
    pub text: Option<String>,
    /// What the text had of it, before calls alone.
    pub reasoning: Option<String>,
    /// In place of the arguments of each native call.
    pub inputs: Vec<Option<String>>,
    pub rescued: Vec<Rescued>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Rescued {
    pub tool: String,
    /// For a call that must not run, a sentence that says why. No framework takes that for arguments, so it answers the
    /// model with an error that quotes it.
    pub input: String,
}

pub struct Reviewer {
    demand: Demand,
    rescues: bool,
    max_risk: Option<Risk>,
    notes: Vec<Note>,
}

impl Reviewer {
    /// `request` is in OpenAI's form.
    pub fn new(request: Value, rescues: bool, max_risk: Option<Risk>) -> Result<Self, Failure> {
        let mut notes = Vec::new();
        let demand = Demand::of(request, &Settings::default(), &mut notes)?;
        Ok(Self { rescues: rescues && demand.has_tools(), demand, max_risk, notes })
    }

    pub fn review(self, response: &Response) -> Review {
        let mut review = match response.calls.is_empty() {
            true => self.calls_in_text(response).unwrap_or_else(|| self.json(response)),
            false => self.native_calls(response),
        };
        review.notes.splice(..0, self.notes);
        review
    }

    fn is_too_risky(&self, risk: Risk) -> bool {
        self.max_risk.is_some_and(|max_risk| risk > max_risk)
    }

    fn turn(&self, response: &Response) -> Turn {
        let read =
            |verdicts| validate(response, &self.demand.tools, ValidateOptions { verdicts, ..Default::default() });
        let turn = read(Verdicts::default());
        let objection = |call: &TurnCall| {
            let Edit { path, message, .. } = call.edits.iter().find(|edit| self.is_too_risky(edit.risk))?.clone();
            Some(vec![FieldError { path: path.unwrap_or_default(), message: format!("needs a guess: {message}") }])
        };
        let verdicts = Vec::from_iter(turn.calls.iter().map(objection));
        if verdicts.iter().any(Option::is_some) { read(Verdicts(verdicts)) } else { turn }
    }

    /// The tool's own validator has the last word on a call that stays as it came.
    fn native_calls(&self, response: &Response) -> Review {
        let calls = self.turn(response).calls;
        let notes = calls.iter().filter_map(note_on).collect();
        let input = |call: TurnCall| (call.fault.is_none() && !call.edits.is_empty()).then_some(call.args);
        Review { inputs: calls.into_iter().map(input).collect(), notes, ..Review::default() }
    }

    fn calls_in_text(&self, response: &Response) -> Option<Review> {
        let turn = self.rescues.then(|| self.turn(response)).filter(|turn| !turn.is_bare_text)?;
        let prose = Prose::of(&response.text, &self.demand.tools, response.finish_reason);
        // With no retry to tell, JSON that names no tool is taken for data.
        let is_data = self.demand.takes_prose() && prose.as_written.is_some();
        if is_data || self.demand.is_the_json(&turn, &response.text) {
            return None;
        }
        if let (Some(nudge), []) = (&turn.nudge, &turn.calls[..]) {
            let note = Note::new("refused", "unreadable-call", None).quoting(&nudge.content);
            return self.demand.format.is_none().then(|| Review { notes: vec![note], ..Review::default() });
        }

        let is_refused = turn.nudge.is_some();
        let notes = turn.calls.iter().flat_map(|call| match is_refused {
            true => [note_on(call).filter(|_| call.fault.is_some()), None],
            false => [Some(Note::new("rescued", call.dialect, Some(&call.tool))), note_on(call)],
        });
        let notes = notes.flatten().collect();
        let rescued = |call: TurnCall| match call.fault {
            Some(fault) => Rescued { tool: call.tool, input: fault.content },
            None => Rescued { tool: call.tool, input: if is_refused { BLAMELESS.to_owned() } else { call.args } },
        };
        // Whatever stands before prose has gone out with it.
        let has_lead = prose.lead_len > 0;
        Some(Review {
            text: Some([&response.text[..prose.lead_start], &prose.text].concat()),
            reasoning: Some(prose.reasoning).filter(|reasoning| !has_lead && !reasoning.is_empty()),
            rescued: turn.calls.into_iter().map(rescued).collect(),
            notes,
            ..Review::default()
        })
    }

    fn json(&self, response: &Response) -> Review {
        let Some(schema) = &self.demand.format else { return Review::default() };
        // A lower limit is applied below, where it gets a note of its own.
        let max_risk = self.max_risk.filter(|&risk| risk == Risk::Lossy);
        let options =
            Options { max_risk, finish_reason: self.demand.trusted(response.finish_reason), ..Options::default() };
        let (text, note) = match mend(&response.text, schema, options) {
            Ok(Mended { note: Some(note), .. }) if note.risk.is_some_and(|risk| self.is_too_risky(risk)) => {
                (None, Some(Note::new("refused", "too-risky", None)))
            }
            Ok(Mended { json, note }) => (note.is_some().then_some(json), note),
            Err(why) => (None, Some(Note::new("refused", "invalid-json", None).quoting(&why))),
        };
        Review { text, notes: Vec::from_iter(note), ..Review::default() }
    }

    /// How much of `text`, which is all that has arrived, no review will change.
    pub fn settled(&self, text: &str, prose: &mut LiveProse) -> usize {
        match (&self.demand.format, self.rescues) {
            (Some(_), _) => 0,
            (None, true) => {
                prose.advance(text, &self.demand.tools);
                prose.end()
            }
            (None, false) => text.len(),
        }
    }
}

fn note_on(call: &TurnCall) -> Option<Note> {
    match &call.fault {
        Some(fault) => Some(Note::new("refused", "invalid-call", Some(&call.tool)).quoting(&fault.content)),
        None => Note::repaired(&call.edits, Some(&call.tool)),
    }
}
