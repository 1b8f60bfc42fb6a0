//! Decides whether an object that was cut off might have gone on to another declared key.

use std::collections::HashSet;

use super::reshape::is_wrapper_for;
use super::{Fitter, rename_target};
use crate::json::{Kind, Value};
use crate::schema::{Branch, ShapeId, Types};

impl Fitter<'_> {
    /// Whether `object` lacks a key that `shape` declares. In a union, the model may have meant any branch that the
    /// object's tag has not ruled out, so each of those is checked.
    #[cold]
    #[inline(never)]
    pub(super) fn may_lack_key(&mut self, object: Value, shape: ShapeId) -> bool {
        let schema = self.task.schema;
        if object.kind() != Kind::Object {
            return false;
        }
        if shape == ShapeId::ANY {
            return schema.hides_parts();
        }
        schema.branches(shape).iter().any(|branch| {
            branch.admits(Types::OBJECT)
                && !is_wrapper_for(object, branch, schema)
                && lacks_declared_key(object, branch)
                && !self.is_ruled_out_by_tag(object, branch)
        })
    }
}

fn lacks_declared_key(object: Value, branch: &Branch) -> bool {
    let property_of = |key: Value| branch.property(&key.text()).or_else(|| rename_target(key, branch));
    let present: HashSet<&str> = object.members().filter_map(|member| Some(&*property_of(member.key)?.name)).collect();
    branch.properties.iter().any(|property| property.shape != ShapeId::NEVER && !present.contains(&*property.name))
}
