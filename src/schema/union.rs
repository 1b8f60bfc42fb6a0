//! A shape as a union of branches. Large unions are indexed, so that a value is not tried against thousands of them.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use super::Types;
use super::index::{FEW, Index};
use super::names::{normal_key, undecorated};
use super::shape::{Branch, Property};
use crate::json::{Kind, Tree, Value, canonical, is_json_number, parse_strict};
use crate::sort::sort_by;

/// A union of branches, with `$ref` and `allOf` already worked in.
pub struct Shape {
    branches: Vec<Branch>,
    /// The types that any of the branches admits.
    pub types: Types,
    by_value: OnceLock<Sieve>,
    by_tag: OnceLock<Option<Tag>>,
}

/// An index from a scalar to the branches that could accept it.
struct Sieve {
    /// The branches that list their values, keyed by the [`loose_form`] of each value.
    listing: Index,
    /// The branches that no scalar rules out.
    others: Vec<usize>,
}

/// The key that tells the most branches apart, such as `kind` in a discriminated union.
struct Tag {
    name: String,
    /// The tag's [`normal_key`], if every branch that has it requires it. Only then does a misspelt key count as the
    /// tag.
    normal_name: Option<String>,
    sieve: Sieve,
}

impl FromIterator<Branch> for Shape {
    fn from_iter<Branches: IntoIterator<Item = Branch>>(branches: Branches) -> Self {
        let branches = Vec::from_iter(branches);
        let types = branches.iter().map(|branch| branch.types).fold(Types::NONE, Types::or);
        Self { branches, types, by_value: OnceLock::new(), by_tag: OnceLock::new() }
    }
}

impl Deref for Shape {
    type Target = [Branch];

    #[inline]
    fn deref(&self) -> &[Branch] {
        &self.branches
    }
}

impl DerefMut for Shape {
    fn deref_mut(&mut self) -> &mut [Branch] {
        &mut self.branches
    }
}

impl Shape {
    /// The branches that `value` may belong to, with their indices, in order. A branch is left out only if it has an
    /// enum, for the value or for its tag, that no change of type or spelling could satisfy.
    #[inline]
    pub fn contenders<'s>(
        &'s self,
        value: Value,
        shapes: &[Shape],
    ) -> impl Iterator<Item = (usize, &'s Branch)> + use<'s> {
        let sifted = if self.len() > FEW { self.sifted(value, shapes) } else { None };
        let all = 0..if sifted.is_some() { 0 } else { self.len() };
        all.chain(sifted.unwrap_or_default()).map(|place| (place, &self.branches[place]))
    }

    /// The branch that admits `types`, if just one does.
    #[inline]
    pub fn only_branch_for(&self, types: Types) -> Option<&Branch> {
        let mut admitting = self.iter().filter(|branch| branch.admits(types));
        admitting.next().filter(|_| admitting.next().is_none())
    }

    /// Whether some branch has `text` in its enum, ignoring case and separators.
    pub fn lists(&self, text: &str) -> bool {
        let lists = |branch: &Branch| branch.listed_string(text).is_some();
        if self.len() <= FEW {
            return self.iter().any(lists);
        }
        self.contenders(Tree::of_string(text).root(), &[]).any(|(_, branch)| lists(branch))
    }

    /// The scalar that [`Self::contenders`] narrows the branches by: the value itself, or an object's tag. Returns
    /// `None` if it does not narrow them.
    pub fn telling_scalar<'t>(&self, value: Value<'t>, shapes: &[Shape]) -> Option<Value<'t>> {
        match value.kind() {
            _ if self.len() <= FEW => None,
            Kind::Array => None,
            Kind::Object => self.tag(shapes)?.value_in(value),
            _ => Some(value),
        }
    }

    #[cold]
    fn sifted(&self, value: Value, shapes: &[Shape]) -> Option<Vec<usize>> {
        let scalar = self.telling_scalar(value, shapes)?;
        let sieve = match value.kind() {
            Kind::Object => &self.tag(shapes)?.sieve,
            _ => self.by_value.get_or_init(|| Sieve::new(self, &|branch| Some(branch))),
        };
        Some(sieve.places_for(scalar))
    }

    fn tag(&self, shapes: &[Shape]) -> Option<&Tag> {
        self.by_tag.get_or_init(|| Tag::of(self, shapes)).as_ref()
    }
}

impl Tag {
    fn of(branches: &[Branch], shapes: &[Shape]) -> Option<Self> {
        let listing = |property: &Property| match &shapes[property.shape.0 as usize][..] {
            [only] if only.lists_scalars() => Some(only),
            _ => None,
        };
        // Collect distinct pairs of a key and its first enum value. The key with the most pairs is the best tag.
        let mut uses = Vec::new();
        for property in branches.iter().flat_map(|branch| &branch.properties) {
            let first = listing(property).and_then(|listing| listing.allowed.as_ref()?.first());
            uses.extend(first.map(|first| (&property.name, first.text())));
        }
        sort_by(&mut uses, Ord::cmp);
        uses.dedup();
        let name = uses.chunk_by(|one, other| one.0 == other.0).max_by_key(|uses| uses.len())?[0].0;
        let is_required = branches.iter().all(|branch| branch.property(name).is_none_or(|tag| tag.required));
        let sieve =
            Sieve::new(branches, &|branch| listing(branch.property(name).filter(|_| branch.admits(Types::OBJECT))?));
        Some(Self { name: name.clone(), normal_name: is_required.then(|| normal_key(name)), sieve })
    }

    /// The tag's value in `object`, unless it is a container, is cut off, or means null. Those rule nothing out.
    fn value_in<'t>(&self, object: Value<'t>) -> Option<Value<'t>> {
        let misspelt = || {
            let normal = self.normal_name.as_ref()?;
            Some(object.members().find(|member| normal_key(&member.key.text()) == *normal)?.value)
        };
        let is_telling = |tag: &Value| !tag.is_container() && !tag.is_cut() && loose_form(*tag) != "null";
        object.get(&self.name).or_else(misspelt).filter(is_telling)
    }
}

impl Sieve {
    /// Indexes `branches`. For each, `deciding` gives the branch that the scalar has to fit: itself, or that of its
    /// tag.
    fn new<'b>(branches: &'b [Branch], deciding: &dyn Fn(&'b Branch) -> Option<&'b Branch>) -> Self {
        let (mut listing, mut others) = (Vec::new(), Vec::new());
        for (place, branch) in branches.iter().enumerate() {
            match deciding(branch).filter(|it| it.lists_scalars()).and_then(|it| it.allowed.as_ref()) {
                Some(values) => listing.extend(values.iter().map(|value| (loose_form(value.root()), place))),
                None => others.push(place),
            }
        }
        Self { listing: Index::new(listing), others }
    }

    fn places_for(&self, scalar: Value) -> Vec<usize> {
        let text = if scalar.kind() == Kind::String { scalar.text() } else { scalar.spelling().into() };
        let bare = undecorated(&text);
        let number = is_json_number(bare).then(|| parse_strict(bare).ok()).flatten();
        let number = number.map(|number| canonical(number.root()));
        let mut places = self.others.clone();
        for form in [loose_form(scalar), normal_key(&text), normal_key(bare)].into_iter().chain(number) {
            places.extend(self.listing.places(&form));
        }
        sort_by(&mut places, usize::cmp);
        places.dedup();
        places
    }
}

fn loose_form(scalar: Value) -> String {
    if scalar.kind() == Kind::String { normal_key(&scalar.text()) } else { canonical(scalar) }
}
