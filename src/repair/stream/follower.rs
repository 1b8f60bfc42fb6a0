//! The receiver of a value's parts as they are parsed: a `View` for display, or a draft's `Writer`.

use crate::json::{Event, OpenString, Parser};
use crate::repair::task::Task;

pub trait Follower {
    /// The next events are those of another value, which starts at `start` in the text.
    fn restart(&mut self, start: usize);

    /// Discards everything received so far, because it was not the answer.
    fn clear(&mut self);

    fn take(&mut self, event: Event, task: Task);

    /// Receives an unfinished number or literal, which later text may still change.
    fn show_scalar(&mut self, json: &str, task: Task);

    /// Called when a string value begins. Returns whether the follower wants its text.
    fn show_string(&mut self, task: Task) -> bool;

    /// Called when more of that string may have arrived.
    fn extend_string(&mut self, string: &mut OpenString, text: &str, parser: &Parser, task: Task);

    /// Whether the user has been shown a list or an object.
    fn has_root(&self) -> bool;

    /// Whether the follower is collecting consecutive objects, such as JSON Lines, as the items of one list (a *run*).
    fn has_run(&self) -> bool;
}
