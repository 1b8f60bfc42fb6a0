//! Queries about an object's properties that depend on their shapes. Results are cached, so that a schema with many
//! keys is not walked for each value.

use super::index::FEW;
use super::names::words_of;
use super::{Branch, Property, Schema, ShapeId, Types};
use crate::json::Tree;
use crate::sort::sort_by;

impl Schema {
    /// Whether `property` has an `enum` or a `const`, so that its value can rule out a branch of a union.
    pub(crate) fn is_tag(&self, property: &Property) -> bool {
        matches!(self.branches(property.shape), [only] if only.allowed.is_some())
    }

    pub(crate) fn has_required_tag(&self, branch: &Branch) -> bool {
        *branch.lookups.has_required_tag.get_or_init(|| branch.required().any(|property| self.is_tag(property)))
    }

    /// The required properties that are declared nullable. A property that accepts any value does not count.
    pub(crate) fn required_nullables<'b>(&self, branch: &'b Branch) -> impl Iterator<Item = &'b Property> + use<'b> {
        let is_wanted = |property: &Property| {
            let takes_anything = self.branches(property.shape).iter().any(|it| it.types == Types::ALL);
            property.required && self.admits(property.shape, Types::NULL) && !takes_anything
        };
        branch.properties_at(branch.lookups.nullable.get_or_init(|| branch.places_of(&is_wanted)))
    }

    /// The indices of the optional properties that have `word` among their [`words_of`], grouped so that the properties
    /// in a group accept the same values.
    pub(crate) fn options_with_word<'b>(&self, branch: &'b Branch, word: &str) -> &'b [Vec<usize>] {
        let words = branch.lookups.words.get_or_init(|| self.options_by_word(branch));
        words.binary_search_by(|(own, _)| own.as_str().cmp(word)).map_or(&[], |found| &words[found].1)
    }

    fn options_by_word(&self, branch: &Branch) -> Vec<(String, Vec<Vec<usize>>)> {
        let mut uses = Vec::new();
        for place in branch.places_of(&|property| !property.required && property.shape != ShapeId::NEVER) {
            let Property { name, shape, .. } = &branch.properties[place];
            let signature = self.signature(*shape);
            uses.extend(words_of(name).into_iter().map(|word| (word, signature.clone(), place)));
        }
        sort_by(&mut uses, Ord::cmp);
        let groups = |uses: &[(String, String, usize)]| {
            uses.chunk_by(|one, other| one.1 == other.1).map(|alike| alike.iter().map(|it| it.2).collect()).collect()
        };
        uses.chunk_by(|one, other| one.0 == other.0).map(|uses| (uses[0].0.clone(), groups(uses))).collect()
    }

    /// A key that is equal only for shapes that accept the same values. A complex shape just gets its own id.
    fn signature(&self, shape: ShapeId) -> String {
        let (branches, mut signature) = (self.branches(shape), String::new());
        let size = |branch: &Branch| 1 + branch.allowed.as_ref().map_or(0, Vec::len);
        let is_long = branches.len() > FEW || branches.iter().map(size).sum::<usize>() > FEW;
        if is_long || self.admits(shape, Types::CONTAINER) || branches.iter().any(|it| it.revival.is_some()) {
            return shape.0.to_string();
        }
        for branch in branches {
            signature.extend(['|', char::from(branch.types.bits())]);
            let values = branch.allowed.iter().flatten().map(Tree::text);
            let parts = values.chain(branch.limits.iter().map(|check| &*check.keywords));
            signature.extend(parts.flat_map(|part| [",", part]));
        }
        signature
    }
}
