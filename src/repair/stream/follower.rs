//! The receiver of a value's parts as they are parsed: a `View` for display, or a draft's `Writer`.

use crate::json::{Event, OpenString, Parser};
use crate::repair::task::Task;

pub trait Follower {
    /// The next events are those of another value, which starts at `start` in the text.
    fn restart(&mut self, start: usize);

    /// What it has been told so far was not the answer.
    fn clear(&mut self);

    fn take(&mut self, event: Event, task: Task);

    /// A number or a literal that later text may still change.
    fn show_scalar(&mut self, json: &str, task: Task);

    /// A string value has begun. Returns whether its text is wanted.
    fn show_string(&mut self, task: Task) -> bool;

    /// More of that string may have come.
    fn extend_string(&mut self, string: &mut OpenString, text: &str, parser: &Parser, task: Task);

    /// Whether the user has been shown a list or an object.
    fn has_root(&self) -> bool;

    /// Whether it takes objects that follow each other for the items of a list.
    fn has_run(&self) -> bool;
}
