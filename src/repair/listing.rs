//! Lists a candidate's edits with their paths and messages, including the edits to JSON inside its strings.

use std::ops::Range;

use super::candidate::{Candidate, InnerRepair, RawEdit, join_paths};
use super::task::Task;
use super::{Cause, Edit, Strategy};
use crate::json::{Paths, Risk};

impl Candidate<'_> {
    /// Repeats an inner repair, and passes its candidate to `read`. `task` is the task that produced `self`.
    fn reopen(&self, inner: &InnerRepair, task: Task, read: &mut dyn FnMut(&Candidate, Task)) {
        let (text, task) = (self.parsed.tree.value(inner.subject).text(), task.inside_string(inner.circumstances));
        (task.select)(&text, task).iter().flat_map(|all| all.first()).for_each(|best| read(best, task));
    }

    /// The offset of the first string that holds cut-off JSON, at any depth, for which `is_refused` is true.
    pub fn start_of_cut_string(&self, task: Task, is_refused: &dyn Fn(&Candidate) -> bool) -> Option<usize> {
        let mut start = None;
        if !self.fitted.inner_repairs.is_empty() {
            self.each_edit(|edit| {
                let Some(inner) = self.inside(&edit).filter(|it| start.is_none() && it.summary.risk == Risk::Lossy)
                else {
                    return;
                };
                self.reopen(inner, task, &mut |inner, task| {
                    let is_cut = is_refused(inner) || inner.start_of_cut_string(task, is_refused).is_some();
                    start = is_cut.then_some(edit.span.start);
                });
            });
        }
        start
    }

    pub fn first_loss_apart_from_cuts(&self, task: Task, wanted: &dyn Fn(Cause) -> bool) -> Option<Edit> {
        self.worded_edits(task, 1, &|edit| edit.loses_more_than_a_cut && wanted(edit.cause)).pop()
    }

    /// The first `limit` of the edits that are `wanted`.
    pub fn edits(&self, task: Task, limit: usize, wanted: &dyn Fn(Strategy, Cause, Risk) -> bool) -> Vec<Edit> {
        self.worded_edits(task, limit, &|edit| wanted(edit.strategy, edit.cause, edit.risk))
    }

    fn worded_edits(&self, task: Task, limit: usize, wanted: &dyn Fn(&RawEdit) -> bool) -> Vec<Edit> {
        let tree = &self.parsed.tree;
        let mut paths = None;
        let mut path_of = |id| paths.get_or_insert_with(|| Paths::new(tree)).shown(id);
        let mut edits = Vec::new();
        self.each_edit(|raw| {
            let RawEdit { span: Range { start, end }, replacement, strategy, risk, cause, subject, .. } = raw;
            if edits.len() < limit && wanted(&raw) {
                let (path, message) = match cause {
                    Cause::Trim(what) => (None, what.message().to_owned()),
                    Cause::Fix(fix) => (None, fix.message().to_owned()),
                    Cause::Patch(change) => (Some(path_of(subject)), change.message(tree.value(subject), replacement)),
                };
                let replacement = replacement.to_owned();
                edits.push(Edit { strategy, cause, risk, start, end, replacement, path, message });
            }
            let Some(inner) = self.inside(&raw).filter(|_| edits.len() < limit) else { return };
            self.reopen(inner, task, &mut |inner, task| {
                for edit in inner.worded_edits(task, limit - edits.len(), wanted) {
                    let path = Some(join_paths(path_of(subject), edit.path.as_deref()));
                    edits.push(Edit { start, end, path, ..edit });
                }
            });
        });
        edits
    }
}
