//! Wraps a bare list when the schema wants an object whose only key holds that list.

use super::reshape::has_declared_key;
use super::{Change, Cost, Fitted, Fitter, Task};
use crate::json::{Kind, Value, quoted};
use crate::repair::Strategy;
use crate::schema::{Branch, ShapeId, Types};

impl Fitted {
    /// Whether the root is a list that was wrapped in an object. If there is another candidate, such a list may be only
    /// part of the answer.
    ///
    /// ```example
    /// schema: {"type": "object", "properties": {"trees": {"type": "array"}}}
    /// ["oak"]
    /// ["elm"]
    /// => refused
    /// ```
    pub fn wraps_root_in_object(&self) -> bool {
        self.patches.first().is_some_and(|patch| patch.tag.change == Change::WrapInObject && patch.tag.subject == 0)
    }
}

/// The key that a bare list goes under, if `branch` of the task's shape is an object with only that key.
pub fn list_key<'b>(branch: &'b Branch, task: Task) -> Option<&'b str> {
    let [only] = &branch.properties[..] else { return None };
    // A key that accepts any type is no evidence that the list belongs under it.
    let asks_for_list = |own: &Branch| own.admits(Types::ARRAY) && own.types != Types::ALL;
    let is_wrapped = task.options.allows(Strategy::CoerceTypes)
        && branch.admits(Types::OBJECT)
        && !task.schema.admits(task.shape, Types::ARRAY)
        && task.schema.branches(only.shape).iter().any(asks_for_list);
    is_wrapped.then_some(&only.name)
}

impl Fitter<'_> {
    /// Whether `value` is a list, and `branch` is an object whose only key takes a list. It is false if any item has
    /// that key itself.
    ///
    /// ```example
    /// schema: {"type": "object", "properties": {"trees": {"type": "array"}}}
    /// ["oak", "elm"]
    /// => {"trees": ["oak", "elm"]}
    /// schema: {"type": "object", "properties": {"keep": {"type": "array"}, "fell": {"type": "array"}}}
    /// ["oak", "elm"]
    /// => refused
    /// schema: {"type": "object", "properties": {"trees": {"type": "array"}}}
    /// [{"trees": ["oak"]}, {"trees": ["elm"]}]
    /// => refused
    /// ```
    pub(super) fn is_bare_list(&self, value: Value, shape: ShapeId, branch: &Branch) -> bool {
        value.kind() == Kind::Array
            && list_key(branch, Task { shape, ..self.task }).is_some()
            && !value.children().any(|item| has_declared_key(item, branch))
    }

    #[inline(never)]
    pub(super) fn put_under_only_key(&mut self, list: Value, branch: &Branch) -> Cost {
        let (property, span) = (&branch.properties[0], list.span());
        let opening = format!("{{{}:", quoted(&property.name));
        let mut cost = self.patch(span.start..span.start, &opening, Change::WrapInObject, list);
        self.task.depth += 1;
        cost += self.fit(list, property.shape);
        self.task.depth -= 1;
        cost += self.patch(span.end..span.end, "}", Change::WrapInObject, list);
        cost
    }
}
