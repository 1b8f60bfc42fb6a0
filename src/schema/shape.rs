//! What repair needs to know of a schema. A shape may accept more than its schema does, but never less.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::names::{lower_case, normal_key, words_of};
use super::{Types, Validator};
use crate::json::{Kind, Object, ToJson, Tree, Value, canonical};
use crate::sort::sort_by;

/// Up to this many names or values, a plain search is quicker than a binary one.
const FEW: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(super) u32);

impl ShapeId {
    pub const ANY: Self = Self(0);
    pub const NEVER: Self = Self(1);
}

/// A union of branches, with `$ref` and `allOf` already worked in.
pub type Shape = Vec<Branch>;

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
    Welcomed,
    Forbidden,
    /// The host's validator would drop it in silence.
    Stripped,
}

pub struct Property {
    pub name: String,
    pub normal_name: String,
    pub shape: ShapeId,
    pub required: bool,
    pub(super) words: OnceLock<Vec<String>>,
}

impl Property {
    /// The [`words_of`] its name.
    pub fn words(&self) -> &[String] {
        self.words.get_or_init(|| words_of(&self.name))
    }
}

pub struct Branch {
    pub types: Types,
    pub revival: Option<Revival>,
    /// The host's validator makes a date from any text, as `z.coerce.date()` does.
    pub coerces: bool,
    /// From `enum` and `const`.
    pub allowed: Option<Vec<Tree<'static>>>,
    /// The [`normal_key`] of each allowed value, made when first needed. It is empty for one that is no string.
    pub(super) normal_allowed: OnceLock<Vec<String>>,
    /// The [`canonical`] form of each, sorted, and made when first needed.
    pub(super) canonical_allowed: OnceLock<Vec<String>>,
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
    /// Keywords that the host's validator checks in its own way, as JSON. They guide nothing, but messages name them.
    pub(super) left_to_host: Vec<String>,
}

/// Keywords that look at one value and not inside it, compiled when first needed.
pub(super) struct Check {
    /// As a JSON Schema.
    pub keywords: String,
    /// See `Validator::with_late_patterns`.
    pub has_late_patterns: bool,
    validator: OnceLock<Option<Validator>>,
}

impl Check {
    pub fn new(keywords: &Object) -> Self {
        Self { keywords: keywords.to_json(), has_late_patterns: false, validator: OnceLock::new() }
    }

    /// Keywords that do not compile pass: they come from a guide, whose own validator will check them.
    pub fn passes(&self, value: Value) -> bool {
        self.compiled().is_none_or(|validator| validator.accepts(value))
    }

    pub fn compiled(&self) -> Option<&Validator> {
        self.validator.get_or_init(|| Validator::of_limits(&self.keywords, self.has_late_patterns)).as_ref()
    }

    pub fn passes_key(&self, key: &str) -> bool {
        self.passes(Tree::of_string(key).root())
    }
}

pub(super) fn sorted_canonical(values: Vec<Value>) -> Vec<String> {
    let mut forms = Vec::from_iter(values.into_iter().map(canonical));
    sort_by(&mut forms, String::cmp);
    forms
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl Branch {
    #[inline]
    pub fn admits(&self, types: Types) -> bool {
        self.types.intersects(types)
    }

    /// Whether a key that it does not declare is forbidden or stripped.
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
        let normal = normal_key(key);
        only(self.properties.iter().filter(|property| !normal.is_empty() && property.normal_name == normal))
    }

    /// The one allowed string that `text` names. Of several, the one that differs in case alone is meant.
    /// A question mark or an ellipsis shows that the model was not sure, so it is not ignored.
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
        let options = self.allowed.as_ref()?.iter().map(Tree::root);
        let normal_of =
            |option: Value| if option.kind() == Kind::String { normal_key(&option.text()) } else { String::new() };
        let normals = self.normal_allowed.get_or_init(|| options.clone().map(normal_of).collect());
        let normal = normal_key(text);
        let is_unsure = |text: &str| text.contains(['?', '？']) || text.contains("..");
        let similar = options.zip(normals).filter_map(|(option, own)| {
            (!normal.is_empty() && *own == normal && is_unsure(&option.text()) == is_unsure(text)).then_some(option)
        });
        only(similar.clone())
            .or_else(|| only(similar.filter(|option| lower_case(&option.text()).eq(lower_case(text.trim())))))
    }

    pub fn declares(&self, key: &str) -> bool {
        self.property(key).is_some() || self.similar_property(key).is_some()
    }

    /// What may stand under `key`, however that is spelt.
    pub fn shape_under(&self, key: &str) -> ShapeId {
        let declared = self.property(key).or_else(|| self.similar_property(key));
        declared.map_or_else(|| self.shape_of_undeclared(key), |property| property.shape)
    }

    pub(super) fn shape_of_undeclared(&self, key: &str) -> ShapeId {
        let by_pattern = self.patterns.iter().find(|(pattern, _)| pattern.passes_key(key));
        by_pattern.map_or(self.extra_values, |(_, shape)| *shape)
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
        let options = allowed.iter().map(Tree::root);
        if allowed.len() <= FEW || value.is_container() {
            return options.into_iter().any(|option| option.equals(value));
        }
        self.canonical_allowed
            .get_or_init(|| sorted_canonical(options.collect()))
            .binary_search(&canonical(value))
            .is_ok()
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// A scalar's bounds, length, `pattern` and `format`.
    pub fn is_within_limits(&self, value: Value) -> bool {
        self.limits.iter().all(|check| check.passes(value))
    }
}
