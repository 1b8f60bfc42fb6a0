//! Validates a value by the shapes alone, for a schema that they express exactly.

use super::Types;
use super::explain::{MISSING_KEY, Objection, Rule};
use super::memo::Memo;
use super::shape::{Branch, ShapeId};
use super::union::Shape;
use super::violation::MAX_VIOLATIONS;
use crate::json::{Kind, Segment, Value};
use crate::sort::sort_by;

pub struct Judge<'s> {
    shapes: &'s [Shape],
    /// Cached results, keyed by the ids of a container and of a union's shape.
    verdicts: Memo<(u32, u32), bool>,
    path: Vec<Segment>,
    objections: Vec<Objection>,
}

impl<'s> Judge<'s> {
    pub fn new(shapes: &'s [Shape]) -> Self {
        Self { shapes, verdicts: Memo::default(), path: Vec::new(), objections: Vec::new() }
    }

    pub fn accepts(&mut self, value: Value, shape: ShapeId) -> bool {
        let branches = self.branches(shape);
        if let [only] = &branches[..] {
            return shape == ShapeId::ANY || self.is_of(value, only);
        }
        let question = (value.id(), shape.0);
        if let Some(verdict) = self.verdicts.get(question, value) {
            return verdict;
        }
        let verdict = branches.contenders(value, self.shapes).any(|(_, branch)| self.is_of(value, branch));
        if value.is_container() && only_container_branch(value, branches).is_none() {
            self.verdicts.insert(question, value, verdict);
        }
        verdict
    }

    /// Finds the first [`MAX_VIOLATIONS`] invalid places. `explain` later says what is expected at each.
    pub fn objections(mut self, value: Value, shape: ShapeId) -> Vec<Objection> {
        self.search(value, shape);
        self.objections
    }

    fn branches(&self, shape: ShapeId) -> &'s Shape {
        &self.shapes[shape.0 as usize]
    }

    fn is_of(&mut self, value: Value, branch: &Branch) -> bool {
        if !branch.takes(value) {
            return false;
        }
        match value.kind() {
            Kind::Array => value.children().enumerate().all(|(index, item)| self.accepts(item, branch.item(index))),
            Kind::Object => {
                let mut required = 0;
                let fits = value.members().all(|member| {
                    let property = branch.property(&member.key.text());
                    required += usize::from(property.is_some_and(|property| property.required));
                    self.accepts(member.value, property.map_or(branch.extra_values, |property| property.shape))
                });
                fits && required == branch.required_count
            }
            _ => true,
        }
    }

    fn search(&mut self, value: Value, shape: ShapeId) {
        let Some(branch) = only_container_branch(value, self.branches(shape)) else {
            if !self.accepts(value, shape) {
                self.object(Rule::Union, "expected one of the schema's alternatives");
            }
            return;
        };
        if !branch.takes(value) {
            self.object(Rule::Shape, "expected another value");
        }
        if value.kind() == Kind::Array {
            for (item, index) in value.children().zip(0..) {
                self.under(Segment::Index(index), &mut |judge| judge.search(item, branch.item(index as usize)));
            }
            return;
        }
        let mut present = Vec::new();
        for member in value.members() {
            let property = branch.property(&member.key.text());
            present.extend(property.map(|property| property.name.clone()));
            let shape = property.map_or(branch.extra_values, |property| property.shape);
            let key = Segment::Key(member.key.characters().into_owned());
            self.under(key, &mut |judge| judge.search(member.value, shape));
        }
        sort_by(&mut present, String::cmp);
        for absent in branch.required().filter(|it| present.binary_search(&it.name).is_err()) {
            self.under(Segment::Key(absent.name.clone()), &mut |judge| judge.object(Rule::Shape, MISSING_KEY));
        }
    }

    fn under(&mut self, segment: Segment, look: &mut dyn FnMut(&mut Self)) {
        if self.objections.len() < MAX_VIOLATIONS {
            self.path.push(segment);
            look(self);
            self.path.pop();
        }
    }

    fn object(&mut self, rule: Rule, message: &str) {
        self.objections.push(Objection::stock(self.path.clone(), message.to_owned(), rule));
    }
}

/// The one branch that takes containers of the kind that `value` is.
fn only_container_branch<'s>(value: Value, branches: &'s Shape) -> Option<&'s Branch> {
    value.is_container().then(|| branches.only_branch_for(Types::of(value.kind())))?
}
