//! Compiles a JSON Schema into shapes. Each shape stands for a set of subschemas (*parts*) that all apply to one value.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::check::Check;
use super::exact::is_held;
use super::names::normal_key;
use super::references::References;
use super::shape::{Branch, Extra, Property, Revival, ShapeId, sorted_canonical};
use super::types::{Types, count_of, prefix_of, rest_of, types_of};
use super::union::Shape;
use crate::json::{Kind, Lookup, Tree, Value, canonical, parse_strict};
use crate::sort::sort_by;

/// Unions inside `allOf` multiply. Past these limits, the rest of a schema is still validated, but does not guide
/// repair.
const MAX_BRANCHES: usize = 1024;
const MAX_PARTS: usize = 512;
const MAX_WORK: usize = 200_000;

pub struct Shapes {
    /// Indexed by `ShapeId`.
    pub all: Vec<Shape>,
    pub root: ShapeId,
    /// Whether the shapes accept exactly the values that the schema does, so that no validator is needed.
    pub are_exact: bool,
}

/// Subschemas that all apply to the same value.
type Conjunction<'s> = Vec<Value<'s>>;

struct Compiler<'s> {
    references: References,
    /// The shape for each conjunction, keyed by the sorted ids of its subschemas.
    ids: HashMap<Vec<u32>, ShapeId>,
    pending: Vec<Conjunction<'s>>,
    /// The patterns of `patternProperties`, sorted. Branches share them, so that each is compiled once.
    patterns: Vec<(String, Arc<Check>)>,
    work: usize,
    is_exact: bool,
}

pub fn shapes(schema: Value) -> Shapes {
    let mut compiler = Compiler {
        references: References::new(schema),
        ids: HashMap::new(),
        pending: vec![Vec::new(), Vec::new()],
        patterns: Vec::new(),
        work: 0,
        is_exact: schema.kind() == Kind::Object || schema.flag().is_some(),
    };
    let root = compiler.id(vec![schema]);
    let mut shapes = Vec::new();
    while let Some(conjunction) = compiler.pending.get_mut(shapes.len()).map(std::mem::take) {
        let alternatives = compiler.alternatives(conjunction);
        shapes.push(Shape::from_iter(alternatives.iter().filter_map(|parts| compiler.branch(parts))));
    }
    shapes[ShapeId::NEVER.0 as usize] = Shape::from_iter([]);
    Shapes { all: shapes, root, are_exact: compiler.is_exact && compiler.work <= MAX_WORK }
}

/// Whether a guide marks `schema` as a preprocess step. The step accepts any value, so the schema behind it must not
/// guide a repair.
pub fn is_hidden(schema: Value) -> bool {
    schema.get("x-llmend-behind").is_some()
}

fn identity(conjunction: &[Value]) -> Vec<u32> {
    let mut ids = Vec::from_iter(conjunction.iter().map(|schema| schema.id()));
    sort_by(&mut ids, u32::cmp);
    ids.dedup();
    ids
}

/// What `pick` finds in each of `parts`.
fn each<'s>(parts: &[Value<'s>], pick: &dyn Fn(Value<'s>) -> Option<Value<'s>>) -> Vec<Value<'s>> {
    parts.iter().filter_map(|&part| pick(part)).collect()
}

fn stated<'s>(parts: &[Value<'s>], keyword: &str) -> Vec<Value<'s>> {
    each(parts, &|part| part.get(keyword))
}

/// An estimate of the work that is repeated for each branch when a union is combined with `parts`.
fn weight(parts: &[Value]) -> usize {
    let listed = ["properties", "enum"].into_iter().flat_map(|keyword| stated(parts, keyword));
    parts.len() + listed.map(Value::len).sum::<usize>()
}

impl<'s> Compiler<'s> {
    fn id(&mut self, mut conjunction: Conjunction<'s>) -> ShapeId {
        if conjunction.iter().any(|schema| schema.kind() == Kind::False) {
            return ShapeId::NEVER;
        }
        self.is_exact &= !conjunction.iter().any(|&schema| is_hidden(schema));
        conjunction.retain(|schema| schema.kind() == Kind::Object && !schema.is_empty() && !is_hidden(*schema));
        if conjunction.is_empty() || self.work > MAX_WORK {
            return ShapeId::ANY;
        }
        *self.ids.entry(identity(&conjunction)).or_insert_with(|| {
            self.pending.push(conjunction);
            ShapeId(self.pending.len() as u32 - 1)
        })
    }

    /// Follows `$ref` and `allOf`, and multiplies out `anyOf` and `oneOf`, in the schema's order.
    fn alternatives(&mut self, conjunction: Conjunction<'s>) -> Vec<Conjunction<'s>> {
        let mut finished = Vec::new();
        let mut unfinished = vec![(Conjunction::new(), conjunction, Vec::<Value>::new())];
        while let Some((mut parts, mut unread, mut unions)) = unfinished.pop() {
            while let Some(schema) = unread.pop() {
                self.work += 1;
                self.is_exact &= parts.len() < MAX_PARTS;
                if parts.len() == MAX_PARTS || parts.iter().any(|part| part.id() == schema.id()) {
                    continue;
                }
                parts.push(schema);
                self.is_exact = self.is_exact && is_held(schema, &self.references);
                unread.extend(self.references.target(schema));
                if self.counts(schema) {
                    unread.extend(schema.get("allOf").items());
                    unions.extend(schema.get("anyOf").of_kind(Kind::Array));
                    unions.extend(schema.get("oneOf").of_kind(Kind::Array));
                }
            }
            // The limit on branches applies only when unions multiply, so a single union is exempt.
            let others = finished.len() + unfinished.len();
            let room = if others == 0 { usize::MAX } else { MAX_BRANCHES.saturating_sub(others) };
            let fits = |union: &Value| union.len() <= room && union.len().saturating_mul(weight(&parts)) <= MAX_WORK;
            let union = unions.pop();
            if let Some(union) = union.filter(|union| self.work <= MAX_WORK && fits(union)) {
                let first = unfinished.len();
                union.children().for_each(|option| unfinished.push((parts.clone(), vec![option], unions.clone())));
                unfinished[first..].reverse();
            } else {
                self.is_exact &= union.is_none();
                finished.push(each(&parts, &|part| self.counts(part).then_some(part)));
            }
        }
        finished
    }

    /// Whether the other keywords of `schema` apply. Up to draft 7, those beside a `$ref` do not.
    fn counts(&self, schema: Value) -> bool {
        !(self.references.hide_siblings && schema.get("$ref").string().is_some())
    }

    /// Merges `parts` into one branch. Returns `None` if no value can satisfy them all.
    fn branch(&mut self, parts: &[Value<'s>]) -> Option<Branch> {
        let allowed = allowed_values(parts);
        let mut types = parts.iter().map(|&part| types_of(part)).fold(Types::ALL, Types::and);
        if let Some(allowed) = &allowed {
            types =
                types.and(allowed.iter().map(|option| Types::of(option.root().kind())).fold(Types::NONE, Types::or));
        }
        if types == Types::NONE {
            return None;
        }
        let patterns = Vec::from_iter(parts.iter().map(|&part| self.patterns_of(part)));
        let properties = self.properties(parts, &patterns);
        let extra_schemas = each(parts, &|part| extra_schema(part, parts));
        let (prefix, items) = self.items(parts);
        let patterns = patterns.into_iter().flatten();
        Some(Branch {
            types,
            revival: stated(parts, "type").into_iter().find_map(|name| match &*name.string()? {
                "bigint" => Some(Revival::BigInt),
                "Date" => Some(Revival::Date),
                _ => None,
            }),
            coerces: !stated(parts, "x-llmend-coerce").is_empty(),
            allowed,
            lookups: Default::default(),
            prefix,
            items,
            required_count: properties.iter().filter(|property| property.required).count(),
            properties,
            patterns: patterns.map(|(pattern, schema)| (pattern, self.id(vec![schema]))).collect(),
            extra: extra_of(parts, &extra_schemas),
            extra_values: self.id(extra_schemas),
            item_count: count_range(parts, "minItems", "maxItems"),
            key_count: count_range(parts, "minProperties", "maxProperties"),
            limits: parts.iter().filter_map(|&part| Check::of(part)).collect(),
            left_to_host: stated(parts, "x-llmend-unchecked").iter().map(|it| it.json().to_owned()).collect(),
        })
    }

    /// The shapes of a tuple's leading items, and the shape of every item after them.
    fn items(&mut self, parts: &[Value<'s>]) -> (Vec<ShapeId>, ShapeId) {
        let mut prefixes = Vec::from_iter(parts.iter().map(|&part| prefix_of(part).items()));
        let mut shapes = Vec::new();
        loop {
            let (mut applying, mut is_in_prefix) = (Vec::new(), false);
            for (&part, prefix) in parts.iter().zip(&mut prefixes) {
                let own = prefix.next();
                is_in_prefix |= own.is_some();
                applying.extend(own.or_else(|| rest_of(part)));
            }
            let shape = self.id(applying);
            if !is_in_prefix {
                return (shapes, shape);
            }
            shapes.push(shape);
        }
    }

    /// The properties that `parts` declare or require. `patterns` holds the `patternProperties` of each part.
    fn properties(&mut self, parts: &[Value<'s>], patterns: &[Vec<(Arc<Check>, Value<'s>)>]) -> Vec<Property> {
        let mut properties = Vec::new();
        let mut add = |name: Value, required| {
            let name = name.text().into_owned();
            properties.push(Property { normal_name: normal_key(&name), name, shape: ShapeId::ANY, required });
        };
        for list in stated(parts, "required") {
            list.items().filter(|name| name.kind() == Kind::String).for_each(|name| add(name, true));
        }
        for named in stated(parts, "properties") {
            named.entries().for_each(|member| add(member.key, false));
        }
        sort_by(&mut properties, |one, other| one.name.cmp(&other.name));
        properties.dedup_by(|one, other| one.name == other.name);
        self.work += properties.len();
        let lookups = parts.len() + patterns.iter().map(Vec::len).sum::<usize>();
        if properties.len().saturating_mul(lookups) > MAX_WORK {
            self.is_exact = false;
            return properties;
        }
        for Property { name, shape, .. } in &mut properties {
            let mut applying = Vec::new();
            for (part, patterns) in parts.iter().zip(patterns) {
                let before = applying.len();
                applying.extend(part.get("properties").and_then(|named| self.references.member(named, name)));
                for (pattern, schema) in patterns {
                    applying.extend(pattern.passes_key(name).then_some(*schema));
                }
                applying.extend(part.get("additionalProperties").filter(|_| applying.len() == before));
            }
            *shape = self.id(applying);
        }
        properties
    }

    fn patterns_of(&mut self, schema: Value<'s>) -> Vec<(Arc<Check>, Value<'s>)> {
        let mut check_of = |key: Value| {
            let found = self.patterns.binary_search_by(|(known, _)| known.as_str().cmp(key.json()));
            let place = found.unwrap_or_else(|place| {
                self.patterns.insert(place, (key.json().to_owned(), Arc::new(Check::of_pattern(key))));
                place
            });
            Arc::clone(&self.patterns[place].1)
        };
        let patterns = schema.get("patternProperties").entries().map(|member| (check_of(member.key), member.value));
        // A pattern that does not compile matches every key. In a loose record that would change valid values, so drop
        // it.
        let is_loose = schema.get("additionalProperties").flag() == Some(true);
        patterns.filter(|(pattern, _)| !is_loose || pattern.compiled().is_some()).collect()
    }
}

fn allowed_values(parts: &[Value]) -> Option<Vec<Tree<'static>>> {
    let mut allowed: Option<Vec<Value>> = None;
    for part in parts {
        let listed = part.get("enum").of_kind(Kind::Array).map(|list| list.children().collect());
        for list in [listed, part.get("const").map(|value| vec![value])].into_iter().flatten() {
            match &mut allowed {
                Some(kept) => {
                    let forms = sorted_canonical(list);
                    kept.retain(|&option| forms.binary_search(&canonical(option)).is_ok());
                }
                None => allowed = Some(list),
            }
        }
    }
    Some(allowed?.iter().filter_map(|option| parse_strict(&option.compact()).ok().map(Tree::into_owned)).collect())
}

/// The schema for undeclared keys. `unevaluatedProperties` serves as one, unless a condition could declare more keys.
fn extra_schema<'s>(part: Value<'s>, parts: &[Value]) -> Option<Value<'s>> {
    let evaluators = ["if", "dependentSchemas", "anyOf", "$dynamicRef", "additionalProperties"];
    let is_last_word = |_: &Value| evaluators.iter().all(|keyword| stated(parts, keyword).is_empty());
    part.at("unevaluatedProperties").filter(is_last_word).or(part.at("additionalProperties"))
}

fn extra_of(parts: &[Value], extra_schemas: &[Value]) -> Extra {
    if extra_schemas.iter().any(|schema| schema.kind() == Kind::False) {
        Extra::Forbidden
    } else if !extra_schemas.is_empty() {
        Extra::Welcomed
    } else if stated(parts, "x-llmend-strip").iter().any(|flag| flag.kind() == Kind::True) {
        Extra::Stripped
    } else {
        Extra::Tolerated
    }
}

fn count_range(parts: &[Value], min: &str, max: &str) -> RangeInclusive<usize> {
    let counts = |keyword| stated(parts, keyword).into_iter().filter_map(count_of);
    counts(min).max().unwrap_or(0)..=counts(max).min().unwrap_or(usize::MAX)
}
