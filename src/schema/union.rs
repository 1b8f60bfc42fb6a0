//! A shape's branches, and which of them a value could belong to. A union of thousands is never walked for one value.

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
    /// What any of its branches admits.
    pub types: Types,
    by_value: OnceLock<Sieve>,
    by_tag: OnceLock<Option<Tag>>,
}

/// Sorts branches by the scalars that they list.
struct Sieve {
    /// By the [`loose_form`] of each such scalar.
    listing: Index,
    /// The branches that no scalar rules out.
    others: Vec<usize>,
}

/// The key that tells the most branches apart.
struct Tag {
    name: String,
    /// Its [`normal_key`], if every branch requires it. Only then does a misspelt key count as the tag.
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
    /// The branches that `value` may belong to, with their places, in order. One is left out only if it lists scalars,
    /// for the value or for its tag, and no change of type or spelling would make it one of them.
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

    /// Whether some branch lists a string that `text` names, however that is spelt.
    pub fn lists(&self, text: &str) -> bool {
        let lists = |branch: &Branch| branch.listed_string(text).is_some();
        if self.len() <= FEW {
            return self.iter().any(lists);
        }
        self.contenders(Tree::of_string(text).root(), &[]).any(|(_, branch)| lists(branch))
    }

    /// The scalar by which [`Self::contenders`] leaves branches out, if it does.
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
        // Each key that lists scalars, once for each first value that it has in some branch.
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

    /// A tag that is cut off, or that may be left out for being null, rules nothing out.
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
    /// `deciding` gives the branch that the scalar has to fit, for each of `branches`.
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
