//! Adds null for a required key that the model left out, unless something suggests that the model had a value for it.

use std::collections::HashSet;

use crate::json::{Value, quoted};
use crate::repair::Strategy;
use crate::repair::fit::{Change, Cost, Fitter};
use crate::schema::{Branch, normal_key};

impl Fitter<'_> {
    /// Adds each missing key that is required and nullable, after the last member. The cost counts one edit for each.
    /// `renamed` lists the properties that misspelt keys were renamed to. `kept` is the number of members that stay,
    /// and `required` is how many of those the schema requires.
    ///
    /// Nothing is added if the object has an undeclared key, which may be the missing one under another name. An empty
    /// object is filled only at the root, since a nested `{}` may mean "no object".
    ///
    /// ```example
    /// lenient: nulls
    /// schema: {"properties": {"name": {}, "email": {"type": ["string", "null"]}}, "required": ["email"]}
    /// {"name": "Bo"}
    /// => {"name": "Bo", "email": null}
    /// lenient: nulls
    /// schema: {"properties": {"name": {}, "email": {"type": ["string", "null"]}}, "required": ["email"]}
    /// {"name": "Bo", "contact": "bo@example.com"}
    /// => refused
    /// lenient: nulls
    /// schema: {"properties": {"name": {}, "email": {"type": ["string", "null"]}}, "required": ["email"]}
    /// {"name": "Bo",
    /// => refused
    /// lenient: nulls
    /// schema: {"properties": {"email": {"type": ["string", "null"]}}, "required": ["email"]}
    /// {}
    /// => {"email": null}
    /// lenient: nulls
    /// schema: {"items": {"properties": {"email": {"type": ["string", "null"]}}, "required": ["email"]}}
    /// [{}]
    /// => refused
    /// lenient: nulls
    /// schema: {"properties": {"age": {"type": "integer"}, "email": {"type": ["string", "null"]}}, "required": ["email"]}
    /// {"age": "N/A"}
    /// => {"email": null}
    /// ```
    #[cold]
    #[inline(never)]
    pub(in crate::repair::fit) fn fill_missing(
        &mut self,
        object: Value,
        branch: &Branch,
        renamed: &[&str],
        kept: usize,
        required: usize,
    ) -> Cost {
        let mut cost = Cost::default();
        let undeclared = object.members().filter(|member| branch.property(&member.key.text()).is_none());
        let undeclared = Vec::from_iter(undeclared);
        if undeclared.len() > renamed.len() {
            let strays = undeclared.iter().filter(|member| !self.on_trial && !branch.declares(&member.key.text()));
            self.keys.undeclared.extend(strays.map(|member| normal_key(&member.key.text())));
            return cost;
        }
        // Limit the growth: many small objects under a schema with many keys would make the output quadratic.
        let has_room = self.fitted.patches.growth() <= self.task.options.max_input_bytes as isize;
        let is_root = self.task.encodings == 0 && object.id() == object.tree().root().id();
        let may_fill = has_room && self.allows(Strategy::CoerceTypes) && (is_root || !object.is_empty());
        if !may_fill || required >= branch.required_count {
            return cost;
        }
        let end = object.children().last().map_or(object.span().start + 1, |last| last.span().end);
        let mut present = HashSet::<String>::from_iter(object.members().map(|member| member.key.text().into_owned()));
        present.extend(renamed.iter().map(|&name| name.to_owned()));
        for property in self.task.schema.required_nullables(branch) {
            if !present.contains(&property.name) && self.takes("null", property.shape) {
                let comma = if kept > 0 || cost.edits > 0 { ", " } else { "" };
                let member = format!("{comma}{}: null", quoted(&property.name));
                cost += self.patch(end..end, &member, Change::MissingNull, object);
                self.keys.filled.extend((!self.on_trial).then(|| property.normal_name.clone()));
            }
        }
        cost
    }
}
