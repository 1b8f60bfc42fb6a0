//! What the prose round a batch makes of it. A mention goes back to being prose, and the scanner reads on.

use super::batch::{Aside, Batch, Checkpoint, Talk};
use super::state::Scanner;
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::dialects::END_OF_TURN;
use crate::rescue::piece::{Body, RawCall};
use crate::text::is_aside;
use crate::text::tag::tag_at;
use crate::text::talk::{Form, Intro, Standing, asks_question, intro, standing};

const TAKEN_BACK: &str = "the text after it casts doubt on it, so send only the calls that you mean";

impl Scanner {
    /// The batch that `calls` open or join, which goes up to `end`. Calls that are in doubt are made faulty.
    pub(super) fn weigh(&self, cursor: Cursor, calls: &mut [RawCall], end: usize, is_fenced: bool) -> Peek<Batch> {
        let (text, dialect, start) = (cursor.text(), calls[0].dialect, calls[0].span.start.max(self.prose_start));
        let is_displayed = dialect.has_markup && is_fenced;
        let form =
            Form { has_markup: dialect.has_markup && !is_fenced, needs_own_line: dialect.needs_own_line, is_displayed };
        let mut batch =
            match self.talk.batch.filter(|last| last.takes(dialect, text.get(last.end..start).unwrap_or_default())) {
                Some(last) => Batch { end, ..last },
                None => {
                    let intro = intro(&text[self.prose_start.max(self.elements.last_end()).min(start)..start], form);
                    Batch { dialect, form, intro, is_mention: false, end, before: self.checkpoint() }
                }
            };
        // A fence that holds calls and nothing else has been read as a whole.
        batch.is_mention |= dialect.needs_own_line && self.layout.is_in_fence() && !self.is_in_call_fence;
        // Reasoning that is never closed may end in a call with markup, as in `<think>`.
        batch.is_mention |= self.talk.aside == Some(Aside::Block) && !form.has_markup;
        let standing = match () {
            _ if batch.is_mention => Standing::Mentioned,
            _ if dialect.ends_reply => standing_of_action(cursor.moved_to(end), batch.intro, form)?,
            _ => {
                // A sentence that quotes a call may quote the token after it too.
                let mut after = cursor.moved_to(end);
                while matches!(batch.intro, Intro::Sentence { .. }) && after.eat_any(END_OF_TURN)? {}
                standing(cursor.source, after.at, batch.intro, form)?
            }
        };
        let is_only_call = self.talk.calls_read + calls.len() == 1;
        // Unreadable markup may reach over a call that was meant, and then it is better refused.
        let may_hide_call = dialect.has_markup
            && !calls.iter().all(RawCall::is_complete)
            && batch.intro != Intro::Disowning
            && text[start..end].contains('\n');
        match standing {
            Standing::Mentioned => batch.is_mention = !may_hide_call,
            Standing::Retracted if is_only_call => batch.is_mention = true,
            Standing::Retracted | Standing::Doubted => {
                calls.iter_mut().rev().take(1).for_each(|last| last.body = Body::Malformed(TAKEN_BACK.to_owned()));
            }
            Standing::Made => {}
        }
        Ok(batch)
    }

    /// Call it before the batch's calls are added to the pieces. Says whether they should be.
    pub(super) fn admit(&mut self, batch: Batch) -> bool {
        self.talk.batch = Some(batch);
        if batch.is_mention {
            self.restore(batch.before);
            return false;
        }
        self.talk.before_all.get_or_insert(batch.before);
        if batch.form.has_markup {
            self.talk.before_unmarked = None;
        } else {
            self.talk.before_unmarked.get_or_insert(batch.before);
        }
        true
    }

    /// Looks for what makes mentions of calls that stand further back: a question, or the end of some reasoning.
    pub(super) fn heed_prose(&mut self, cursor: Cursor) -> Peek<()> {
        if self.layout.is_in_fence() {
            return Ok(());
        }
        let before = match tag_at(cursor.source, cursor.at)?.filter(is_aside) {
            // With no opener, the prompt had it.
            Some(tag) if tag.is_closer() => {
                let was_open = self.talk.aside.take().is_some();
                self.talk.before_all.filter(|_| !was_open)
            }
            Some(_) => {
                self.talk.aside = Some(if cursor.starts_line() { Aside::Block } else { Aside::Inline });
                None
            }
            // A model that makes a call waits for its result. One that asks a question waits for the user.
            None if self.talk.before_unmarked.is_some() && asks_question(cursor.source, cursor.at)? => {
                self.talk.before_unmarked
            }
            None => None,
        };
        if let Some(before) = before {
            self.restore(before);
            self.talk.batch = None;
        }
        Ok(())
    }

    fn checkpoint(&self) -> Checkpoint {
        let Self { prose_start, has_read_call, talk: Talk { calls_read, .. }, .. } = *self;
        Checkpoint { pieces: self.pieces.len(), prose_start, lead_end: self.lead.end, calls_read, has_read_call }
    }

    fn restore(&mut self, to: Checkpoint) {
        self.pieces.truncate(to.pieces);
        (self.prose_start, self.lead.end, self.talk.calls_read) = (to.prose_start, to.lead_end, to.calls_read);
        self.has_read_call = to.has_read_call;
        for checkpoint in [&mut self.talk.before_unmarked, &mut self.talk.before_all] {
            checkpoint.take_if(|later| later.pieces >= to.pieces);
        }
        self.is_in_call_fence = false;
    }
}

/// The same for ReAct, after which the scanner reads no more. What follows from its result on is made up by the model,
/// unless the trace was introduced, and so explains ReAct.
fn standing_of_action(after: Cursor, intro: Intro, form: Form) -> Peek<Standing> {
    if intro != Intro::Disowning && after.after_blanks()?.sees("Observation")? {
        return Ok(if intro == Intro::Leading { Standing::Mentioned } else { Standing::Made });
    }
    let (standing, mut ahead) = (standing(after.source, after.at, intro, form)?, after);
    while standing == Standing::Made && !ahead.is_at_end()? && !ahead.sees_any(&["Observation", "</"])? {
        if asks_question(ahead.source, ahead.at)? {
            return Ok(Standing::Mentioned);
        }
        ahead.take_while(1, |_| true)?;
    }
    Ok(standing)
}
