//! What the prose round a batch makes of it. A mention goes back to being prose, and the scanner reads on.

use super::batch::{Batch, Checkpoint};
use super::state::Scanner;
use crate::json::Peek;
use crate::rescue::cursor::Cursor;
use crate::rescue::piece::{Body, RawCall};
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
            match self.batch.filter(|last| last.takes(dialect, text.get(last.end..start).unwrap_or_default())) {
                Some(last) => Batch { end, ..last },
                None => {
                    let intro = intro(&text[self.prose_start..start], form);
                    Batch { dialect, form, intro, is_mention: false, end, before: self.checkpoint() }
                }
            };
        // A fence that holds calls and nothing else has been read as a whole.
        batch.is_mention |= dialect.needs_own_line && self.layout.is_in_fence() && !self.is_in_call_fence;
        let standing = match () {
            _ if batch.is_mention => Standing::Mentioned,
            _ if dialect.ends_reply => standing_of_action(cursor.moved_to(end), batch.intro, form)?,
            _ => standing(cursor.source, end, batch.intro, form)?,
        };
        let is_only_call = self.calls_read + calls.len() == 1;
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
        self.batch = Some(batch);
        if batch.is_mention {
            self.restore(batch.before);
        } else if batch.form.has_markup {
            self.before_unmarked = None;
        } else {
            self.before_unmarked.get_or_insert(batch.before);
        }
        !batch.is_mention
    }

    /// A model that makes a call waits for its result. One that asks a question waits for the user.
    pub(super) fn take_question(&mut self) {
        if let Some(before) = self.before_unmarked {
            self.restore(before);
            self.batch = None;
        }
    }

    fn checkpoint(&self) -> Checkpoint {
        let Self { prose_start, calls_read, has_read_call, .. } = *self;
        Checkpoint { pieces: self.pieces.len(), prose_start, lead_end: self.lead.end, calls_read, has_read_call }
    }

    fn restore(&mut self, to: Checkpoint) {
        self.pieces.truncate(to.pieces);
        (self.prose_start, self.lead.end, self.calls_read) = (to.prose_start, to.lead_end, to.calls_read);
        self.has_read_call = to.has_read_call;
        self.before_unmarked.take_if(|earlier| earlier.pieces >= to.pieces);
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
