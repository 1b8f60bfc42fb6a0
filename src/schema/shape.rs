//! The parts of a shape, which is what repair needs to know of a schema. A shape may accept more than its schema does,
//! but never less.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::Types;
use super::check::Check;
use super::index::{FEW, Index};
use super::names::{lower_case, normal_key};
use crate::json::{Kind, Tree, Value, canonical, parse_strict};
use crate::sort::sort_by;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(super) u32);

impl ShapeId {
    pub const ANY: Self = Self(0);
    pub const NEVER: Self = Self(1);
}

/// A type that JSON lacks, which the host makes from text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Revival {
    BigInt,
    Date,
}

/// What an object does with a key that it does not declare. A tuple that drops surplus items is `Stripped` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// The schema does not say.
    Tolerated,
    /// The schema explicitly allows other keys, as with `additionalProperties: true`.
    Welcomed,
    Forbidden,
    /// The host's validator would silently drop the key.
    Stripped,
}

pub struct Property {
    pub name: String,
    pub normal_name: String,
    pub shape: ShapeId,
    pub required: bool,
}

/// One alternative of a shape. A shape that is not a union has a single branch.
pub struct Branch {
    pub types: Types,
    pub revival: Option<Revival>,
    /// The host's validator makes a date from any text, as `z.coerce.date()` does.
    pub coerces: bool,
    /// The values that `enum` and `const` allow, if either is present.
    pub allowed: Option<Vec<Tree<'static>>>,
    /// Sorted by name.
    pub properties: Vec<Property>,
    pub required_count: usize,
    pub(super) patterns: Vec<(Arc<Check>, ShapeId)>,
    pub extra: Extra,
    pub extra_values: ShapeId,
    pub prefix: Vec<ShapeId>,
    pub items: ShapeId,
    pub item_count: RangeInclusive<usize>,
    pub key_count: RangeInclusive<usize>,
    pub(super) limits: Vec<Check>,
    /// Keywords that only the host's validator checks, as JSON. They do not guide repair, but messages mention them.
    pub(super) left_to_host: Vec<String>,
    pub(super) lookups: Lookups,
}

/// Indexes that avoid a walk over all of a branch's keys or enum values for each input value. Each is built on first
/// use.
#[derive(Default)]
pub(super) struct Lookups {
    /// The allowed strings, by their [`normal_key`].
    normal_allowed: OnceLock<Index>,
    /// The allowed values, by their [`canonical`] form.
    canonical_allowed: OnceLock<Index>,
    /// The properties, by their `normal_name`.
    normal_names: OnceLock<Index>,
    /// The indices of the required properties.
    required: OnceLock<Vec<usize>>,
    /// The indices of the required properties that are nullable.
    pub nullable: OnceLock<Vec<usize>>,
    pub has_required_tag: OnceLock<bool>,
    /// Each word in the optional properties' names, sorted, with the indices that `Schema::options_with_word` returns.
    pub words: OnceLock<Vec<(String, Vec<Vec<usize>>)>>,
    /// `left_to_host` and then `limits`, parsed.
    keywords: OnceLock<Vec<Tree<'static>>>,
}

pub(super) fn sorted_canonical(values: Vec<Value>) -> Vec<String> {
    let mut forms = Vec::from_iter(values.into_iter().map(canonical));
    sort_by(&mut forms, String::cmp);
    forms
}

fn index_by(values: &[Tree], form: &dyn Fn(Value) -> String) -> Index {
    Index::new(values.iter().map(|value| form(value.root())).zip(0..).collect())
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl Branch {
    #[inline]
    pub fn admits(&self, types: Types) -> bool {
        self.types.intersects(types)
    }

    /// Whether undeclared keys are forbidden or stripped.
    pub fn is_closed(&self) -> bool {
        matches!(self.extra, Extra::Forbidden | Extra::Stripped)
    }

    #[inline]
    pub fn property(&self, key: &str) -> Option<&Property> {
        if self.properties.len() <= FEW {
            return self.properties.iter().find(|property| property.name == key);
        }
        let found = self.properties.binary_search_by(|property| property.name.as_str().cmp(key));
        found.ok().map(|index| &self.properties[index])
    }

    /// The one property that `key` names when case and separators are ignored.
    pub fn similar_property(&self, key: &str) -> Option<&Property> {
        let normal = Some(key).filter(|_| !self.properties.is_empty()).map(normal_key).filter(|it| !it.is_empty())?;
        if self.properties.len() <= FEW {
            return only(self.properties.iter().filter(|property| property.normal_name == normal));
        }
        only(self.properties_named(&normal))
    }

    /// The properties that have this `normal_name`.
    pub fn properties_named<'b>(&'b self, normal_name: &str) -> impl Iterator<Item = &'b Property> {
        let names = || self.properties.iter().map(|property| property.normal_name.clone()).zip(0..).collect();
        let index = self.lookups.normal_names.get_or_init(|| Index::new(names()));
        index.places(normal_name).map(|place| &self.properties[place])
    }

    pub fn required(&self) -> impl Iterator<Item = &Property> {
        self.properties_at(self.lookups.required.get_or_init(|| self.places_of(&|property| property.required)))
    }

    pub(super) fn places_of(&self, is_wanted: &dyn Fn(&Property) -> bool) -> Vec<usize> {
        (0..self.properties.len()).filter(|&place| is_wanted(&self.properties[place])).collect()
    }

    pub(super) fn properties_at<'b>(&'b self, places: &'b [usize]) -> impl Iterator<Item = &'b Property> {
        places.iter().map(|&place| &self.properties[place])
    }

    /// Whether the branch is an enum of scalars only, with no `Date` or bigint.
    pub(super) fn lists_scalars(&self) -> bool {
        self.allowed.is_some() && self.revival.is_none() && !self.admits(Types::CONTAINER)
    }

    /// The branch's scalar keywords, parsed: first those left to the host, and then those checked here.
    pub(super) fn keywords(&self) -> &[Tree<'static>] {
        self.lookups.keywords.get_or_init(|| {
            let all = self.left_to_host.iter().chain(self.limits.iter().map(|check| &check.keywords));
            all.filter_map(|keywords| Some(parse_strict(keywords).ok()?.into_owned())).collect()
        })
    }

    /// The enum value that `text` is a spelling of. If several match, only one that differs in case alone is accepted.
    /// Text with a question mark or an ellipsis does not match, since those show that the model was unsure.
    ///
    /// ```example
    /// schema: {"items": {"enum": ["re-sign", "resign"]}}
    /// ["Re-Sign"]
    /// => ["re-sign"]
    /// schema: {"items": {"enum": ["re-sign", "resign"]}}
    /// ["re sign"]
    /// => refused
    /// schema: {"items": {"enum": ["billing"]}}
    /// ["billing?"]
    /// => refused
    /// ```
    pub fn listed_string(&self, text: &str) -> Option<Value<'_>> {
        let allowed = self.allowed.as_ref()?;
        let normal_of =
            |option: Value| if option.kind() == Kind::String { normal_key(&option.text()) } else { String::new() };
        let index = self.lookups.normal_allowed.get_or_init(|| index_by(allowed, &normal_of));
        let normal = Some(normal_key(text)).filter(|normal| !normal.is_empty())?;
        let is_unsure = |text: &str| text.contains(['?', '？']) || text.contains("..");
        let similar = index.places(&normal).map(|place| allowed[place].root());
        let similar = similar.filter(|option| is_unsure(&option.text()) == is_unsure(text));
        only(similar.clone())
            .or_else(|| only(similar.filter(|option| lower_case(&option.text()).eq(lower_case(text.trim())))))
    }

    pub fn declares(&self, key: &str) -> bool {
        self.property(key).is_some() || self.similar_property(key).is_some()
    }

    /// The shape of the value under `key`, which may be a misspelling of a declared key.
    pub fn shape_under(&self, key: &str) -> ShapeId {
        let declared = self.property(key).or_else(|| self.similar_property(key));
        declared.map_or_else(|| self.shape_of_undeclared(key), |property| property.shape)
    }

    pub(super) fn shape_of_undeclared(&self, key: &str) -> ShapeId {
        let by_pattern = self.patterns.iter().find(|(pattern, _)| pattern.passes_key(key));
        by_pattern.map_or(self.extra_values, |(_, shape)| *shape)
    }

    /// The shape of every value, if the branch is a plain record: it keeps all keys and treats them alike.
    pub fn shape_of_every_key(&self) -> Option<ShapeId> {
        (self.properties.is_empty() && self.patterns.is_empty() && !self.is_closed()).then_some(self.extra_values)
    }

    pub fn pattern_shape(&self, key: Value) -> Option<ShapeId> {
        self.patterns.iter().find(|(pattern, _)| pattern.passes(key)).map(|(_, shape)| *shape)
    }

    #[inline]
    pub fn item(&self, index: usize) -> ShapeId {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }

    #[inline]
    pub fn allows(&self, value: Value) -> bool {
        let Some(allowed) = &self.allowed else { return true };
        if allowed.len() <= FEW {
            return allowed.iter().any(|option| option.root().equals(value));
        }
        self.lookups.canonical_allowed.get_or_init(|| index_by(allowed, &canonical)).has(&canonical(value))
    }

    /// Whether `value` matches this branch, without looking at its items or members.
    #[inline]
    pub fn takes(&self, value: Value) -> bool {
        self.types.admit(value)
            && self.allows(value)
            && match value.kind() {
                Kind::Array => self.item_count.contains(&value.len()),
                Kind::Object => self.key_count.contains(&value.len()),
                _ => self.is_within_limits(value),
            }
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// Whether a scalar satisfies the branch's bounds, length, `pattern` and `format`.
    pub fn is_within_limits(&self, value: Value) -> bool {
        self.limits.iter().all(|check| check.passes(value))
    }
}
