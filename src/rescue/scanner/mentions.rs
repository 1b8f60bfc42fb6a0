//! Decides from the surrounding prose whether a batch of calls is made or only mentioned. A mention is turned back into
//! prose, and the scan continues.

use super::batch::{Aside, Batch, Checkpoint, Talk};
use super::state::Scanner;
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::{Dialect, END_OF_TURN};
use crate::rescue::piece::{Body, MAX_CALLS, Piece, RawCall, add_calls};
use crate::text::tag::tag_at;
use crate::text::talk::MentionReason::{InReasoning, InSentence, Question, Quoted, Shown};
use crate::text::talk::{Form, Intro, MentionReason, Place, Sign, Standing, asks_question, intro, standing};
use crate::text::{is_aside, is_between_words, opens_reply};

const DOUBTED: &str = "the text after it casts doubt on it, so send only the calls that you mean";

impl Scanner {
    /// Returns the batch that `calls` start or join, extended to `end`, with its standing decided.
    pub(super) fn weigh(&self, cursor: Cursor, calls: &[RawCall], end: usize, is_fenced: bool) -> Peek<Batch> {
        let (text, start) = (cursor.text(), calls[0].span.start.max(self.prose_start));
        let mut batch = Batch { end, ..self.batch_of(text, start, calls[0].dialect, is_fenced) };
        if !batch.is_mention() {
            batch.standing = self.standing_of(&batch, cursor.moved_to(end))?;
        }
        // Unreadable markup may have swallowed a real call, so it is safer to reject it than to treat it as prose.
        let may_hide_call =
            batch.dialect.has_markup && !calls.iter().all(RawCall::is_complete) && text[start..end].contains('\n');
        batch.standing = match batch.standing {
            Standing::Mentioned(_) | Standing::Unclear(_) if may_hide_call && batch.intro.sign < Sign::Disowned => {
                Standing::Made
            }
            // With several calls, there is no way to tell which one is retracted.
            Standing::Retracted if self.talk.calls_read + calls.len() > 1 => Standing::Doubted,
            standing => standing,
        };
        Ok(batch)
    }

    fn batch_of(&self, text: &str, start: usize, dialect: Dialect, is_fenced: bool) -> Batch {
        if let Some(last) = self.talk.batch.filter(|it| it.takes(dialect, text.get(it.end..start).unwrap_or_default()))
        {
            return last;
        }
        let form = match () {
            _ if dialect.has_markup && is_fenced => Form::FencedMarkup,
            _ if dialect.has_markup => Form::Markup,
            _ if dialect.looks_like_code => Form::Code,
            _ => Form::Plain,
        };
        let from = self.prose_start.max(self.elements.last_end()).max(self.talk.fence_end).min(start);
        let intro = intro(&text[from..start], form, self.talk.calls_read > 0);
        Batch { dialect, form, intro, standing: Standing::Made, start, end: start, before: self.checkpoint() }
    }

    fn standing_of(&self, batch: &Batch, mut after: Cursor) -> Peek<Standing> {
        let Batch { form, intro, .. } = *batch;
        // A fence that holds calls and nothing else has been read as a whole.
        let is_in_program = form == Form::Code && self.layout.is_in_fence() && !self.is_in_call_fence;
        let is_in_aside = form != Form::Markup && self.talk.aside == Some(Aside::Block);
        if is_in_program || is_in_aside {
            return Ok(Standing::Mentioned(if is_in_program { Quoted } else { InReasoning }));
        }
        // A bare `ping()` may just be an entry in a list of tools. Only a new batch is searched for values, since
        // searching a growing one would take quadratic time.
        let written = &after.text()[batch.start..after.at];
        let has_values = || written.contains(['=', '{', '"', '\'']) || written.starts_with("```");
        let is_new = batch.before.calls_read == self.talk.calls_read;
        let is_first = || batch.before.calls_read == 0 && opens_reply(after.text(), batch.start);
        if form == Form::Code && is_new && !has_values() && !is_first() {
            return Ok(if intro.place != Place::InSentence && after.ends_line()? {
                Standing::Unclear(Shown)
            } else {
                Standing::Mentioned(InSentence)
            });
        }
        if batch.dialect.ends_reply {
            return standing_of_action(after, intro, form);
        }
        // A sentence that quotes a call may quote the token after it too.
        while intro.place == Place::InSentence && after.eat_any(END_OF_TURN)? {}
        standing(after.source, after.at, intro, form)
    }

    /// Records `batch`, and returns its latest `calls` to be added to the pieces, or none if it is only a mention.
    pub(super) fn admit(&mut self, batch: Batch, mut calls: Vec<RawCall>) -> Vec<RawCall> {
        self.talk.batch = Some(batch);
        if let Some(reason) = batch.standing.mention_reason() {
            let earlier = self.restore(batch.before, reason);
            self.note_demoted(&calls, reason);
            if matches!(batch.standing, Standing::Unclear(_)) {
                add_calls(&mut self.unclear, earlier);
                add_calls(&mut self.unclear, calls);
            }
            return Vec::new();
        }
        if let (Standing::Doubted, Some(last)) = (batch.standing, calls.last_mut()) {
            last.body = Body::Malformed(DOUBTED.to_owned());
        }
        self.talk.before_all.get_or_insert(batch.before);
        if batch.form == Form::Markup {
            self.talk.before_unmarked = None;
        } else {
            self.talk.before_unmarked.get_or_insert(batch.before);
        }
        calls
    }

    /// Looks in the prose for something that turns earlier calls into mentions: a question, or the closer of an aside
    /// such as `</scratchpad>`.
    pub(super) fn heed_prose(&mut self, cursor: Cursor) -> Peek<()> {
        if self.layout.is_in_fence() {
            return Ok(());
        }
        match tag_at(cursor.source, cursor.at)?.filter(is_aside) {
            // "No </think> was needed."
            Some(tag)
                if tag.is_closer()
                    && self.talk.aside.is_none()
                    && is_between_words(cursor.source, tag.start..tag.end)? => {}
            Some(tag) if tag.is_closer() => {
                // A closer with no opener means that the prompt had the opener, so all calls so far were in the aside.
                if let (None, Some(before)) = (self.talk.aside.take(), self.talk.before_all) {
                    self.restore(before, InReasoning);
                    self.talk.batch = None;
                    self.unclear.clear();
                }
            }
            Some(_) => self.talk.aside = Some(if cursor.starts_line() { Aside::Block } else { Aside::Inline }),
            // A model that makes a call waits for its result. If it asks a question instead, it only proposed the call.
            None => {
                if let Some(before) = self.talk.before_unmarked
                    && asks_question(cursor.source, cursor.at)?
                {
                    let asked_about = self.restore(before, Question);
                    self.talk.batch = None;
                    add_calls(&mut self.unclear, asked_about);
                }
            }
        }
        Ok(())
    }

    fn checkpoint(&self) -> Checkpoint {
        let Self { prose_start, has_read_call, talk: Talk { calls_read, .. }, .. } = *self;
        Checkpoint { pieces: self.pieces.len(), prose_start, lead_end: self.lead.end, calls_read, has_read_call }
    }

    /// Turns everything since the checkpoint back into prose, and returns the calls that were in it.
    fn restore(&mut self, to: Checkpoint, reason: MentionReason) -> Vec<RawCall> {
        (self.prose_start, self.lead.end, self.talk.calls_read) = (to.prose_start, to.lead_end, to.calls_read);
        self.has_read_call = to.has_read_call;
        for checkpoint in [&mut self.talk.before_unmarked, &mut self.talk.before_all] {
            checkpoint.take_if(|later| later.pieces >= to.pieces);
        }
        self.is_in_call_fence = false;
        let undone = self.pieces.drain(to.pieces.min(self.pieces.len())..);
        let calls =
            Vec::from_iter(undone.filter_map(|piece| if let Piece::Call(call) = piece { Some(call) } else { None }));
        self.call_count -= calls.len();
        self.note_demoted(&calls, reason);
        calls
    }

    /// Remembers why `calls` became prose, for a caller who asks for the mentions.
    fn note_demoted(&mut self, calls: &[RawCall], reason: MentionReason) {
        let room = MAX_CALLS - self.demoted.len();
        self.demoted.extend(calls.iter().take(room).map(|call| (call.span.clone(), reason)));
    }
}

/// The standing of a ReAct action. An `Observation:` after it is a result that the model made up, so the call counts,
/// unless a label introduced the trace as an explanation of ReAct.
fn standing_of_action(after: Cursor, intro: Intro, form: Form) -> Peek<Standing> {
    let mut result = after.after_blanks()?;
    if intro.sign < Sign::Disowned && result.eat("Observation:")? {
        let is_explained = intro.place == Place::Labelled && !result.after_blanks()?.is_at_end()?;
        return Ok(if is_explained { Standing::Mentioned(Shown) } else { Standing::Made });
    }
    let (standing, mut ahead) = (standing(after.source, after.at, intro, form)?, after);
    while standing == Standing::Made && !ahead.is_at_end()? && !ahead.sees_any(&["Observation", "</"])? {
        if asks_question(ahead.source, ahead.at)? {
            return Ok(Standing::Mentioned(Question));
        }
        ahead.take_while(1, |_| true)?;
    }
    Ok(standing)
}
