//! A batch is a run of adjacent calls. It is either made or only mentioned as a whole, so that no part of it runs
//! alone.

use crate::rescue::dialects::Dialect;
use crate::text::talk::{Form, Intro, Place, Sign, Standing, is_joiner, is_short_label};

/// The state that is needed to turn calls back into prose, if later text shows that they were only mentioned. It is
/// reset wherever reasoning starts or ends.
#[derive(Clone, Copy, Default)]
pub struct Talk {
    pub calls_read: usize,
    pub batch: Option<Batch>,
    /// The state before the first call.
    pub before_all: Option<Checkpoint>,
    /// The state before the latest run of calls that have no markup.
    pub before_unmarked: Option<Checkpoint>,
    /// Set inside a tag that a prompt asked the model to reason in, such as `<scratchpad>`.
    pub aside: Option<Aside>,
    /// Where the last fence closed. The text in that fence is not used to judge a call after it.
    pub fence_end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aside {
    /// The tag starts its line.
    Block,
    /// The tag is inside a sentence, which may only be naming it.
    Inline,
}

#[derive(Clone, Copy)]
pub struct Batch {
    pub dialect: Dialect,
    pub form: Form,
    pub intro: Intro,
    pub standing: Standing,
    pub start: usize,
    /// Where the batch's last call ends.
    pub end: usize,
    pub before: Checkpoint,
}

/// The scanner's state before a batch.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub pieces: usize,
    pub prose_start: usize,
    pub lead_end: Option<usize>,
    pub calls_read: usize,
    pub has_read_call: bool,
}

impl Batch {
    pub fn is_mention(&self) -> bool {
        self.standing.mention_reason().is_some()
    }

    /// Whether a call in `dialect` joins this batch, given the `gap` of text between them.
    pub fn takes(&self, dialect: Dialect, gap: &str) -> bool {
        if !self.is_mention() {
            return dialect.name == self.dialect.name && is_joiner(gap);
        }
        // The next item in a list of mentions is a mention too, and so is the next step of a ReAct trace.
        let item = gap.rsplit_once('\n').filter(|(rest_of_line, _)| !rest_of_line.contains('\n')).map(|(_, item)| item);
        let is_next_item = item.is_some_and(|item| !item.trim().is_empty() && is_joiner(item));
        let is_disowned_too = self.intro.sign == Sign::Disowned && is_short_label(gap);
        let goes_on =
            is_joiner(gap) || is_next_item || is_disowned_too || gap.trim() == "or" || self.dialect.ends_reply;
        // After a passing mention in plain text, a call in markup starts a new batch.
        let is_set_apart = self.intro.sign == Sign::Disowned && self.intro.place == Place::Labelled;
        goes_on && (is_set_apart || dialect.has_markup == self.dialect.has_markup)
    }
}
