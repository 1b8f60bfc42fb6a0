//! From JSON Schema to shapes. A shape stands for a set of schemas that all apply to one value.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};

use super::references::References;
use super::shape::{Branch, Check, Extra, Property, Revival, Shape, ShapeId, Types, normal_key};
use crate::json::{Tree, parse_strict};

/// Unions within intersections multiply. Past these bounds, the rest of a schema validates but does not guide.
const MAX_BRANCHES: usize = 1024;
const MAX_WORK: usize = 200_000;

const LIMITS: [&str; 9] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
];

/// Schemas that all apply.
type Conjunction<'s> = Vec<&'s Value>;

struct Compiler<'s> {
    references: References<'s>,
    /// Up to draft 7, keywords beside a `$ref` do not count.
    ref_hides_siblings: bool,
    ids: HashMap<Vec<*const Value>, ShapeId>,
    pending: Vec<Conjunction<'s>>,
    work: usize,
}

pub fn shapes(schema: &Value) -> (Vec<Shape>, ShapeId) {
    let mut compiler = Compiler {
        references: References::new(schema),
        ref_hides_siblings: schema["$schema"].as_str().is_some_and(|draft| draft.contains("draft-0")),
        ids: HashMap::new(),
        pending: vec![Vec::new(), vec![&Value::Bool(false)]],
        work: 0,
    };
    let root = compiler.id(vec![schema]);
    let mut shapes = Vec::new();
    while let Some(conjunction) = compiler.pending.get_mut(shapes.len()).map(std::mem::take) {
        let alternatives = compiler.alternatives(conjunction);
        shapes.push(Shape { branches: alternatives.iter().filter_map(|parts| compiler.branch(parts)).collect() });
    }
    (shapes, root)
}

fn identity(conjunction: &[&Value]) -> Vec<*const Value> {
    conjunction.iter().map(|&schema| std::ptr::from_ref(schema)).collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'s> Compiler<'s> {
    fn id(&mut self, mut conjunction: Conjunction<'s>) -> ShapeId {
        if conjunction.iter().any(|&schema| *schema == false) {
            return ShapeId::NEVER;
        }
        conjunction.retain(|schema| schema.as_object().is_some_and(|keywords| !keywords.is_empty()));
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
        let mut unfinished = vec![(Conjunction::new(), conjunction, Vec::<&'s Vec<Value>>::new())];
        while let Some((mut parts, mut unread, mut unions)) = unfinished.pop() {
            while let Some(schema) = unread.pop() {
                self.work += 1;
                if parts.iter().any(|&part| std::ptr::eq(part, schema)) {
                    continue;
                }
                parts.push(schema);
                unread.extend(self.references.target(schema));
                if self.counts(schema) {
                    unread.extend(schema["allOf"].as_array().into_iter().flatten());
                    unions.extend(["anyOf", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array()));
                }
            }
            let room = MAX_BRANCHES.saturating_sub(finished.len() + unfinished.len());
            match unions.pop().filter(|union| union.len() <= room && self.work <= MAX_WORK) {
                Some(union) => {
                    unfinished.extend(union.iter().rev().map(|option| (parts.clone(), vec![option], unions.clone())))
                }
                None => finished.push(parts.into_iter().filter(|part| self.counts(part)).collect()),
            }
        }
        finished
    }

    fn counts(&self, schema: &Value) -> bool {
        !(self.ref_hides_siblings && schema["$ref"].is_string())
    }

    /// `None` if no value can satisfy all of `parts`.
    fn branch(&mut self, parts: &[&'s Value]) -> Option<Branch> {
        let allowed = allowed_values(parts);
        let mut types = parts.iter().map(|part| types_of(part)).fold(Types::ALL, Types::and);
        if let Some(allowed) = &allowed {
            types =
                types.and(allowed.iter().map(|option| Types::of(option.root().kind())).fold(Types::NONE, Types::or));
        }
        if types == Types::NONE {
            return None;
        }
        let patterns: Vec<_> = parts.iter().flat_map(|part| entries(&part["patternProperties"])).collect();
        let properties = self.properties(parts);
        let extra = extra_of(parts);
        let prefix_len = parts.iter().map(|part| prefix_of(part).len()).max().unwrap_or(0);
        let mut item = |index: usize| {
            self.id(parts.iter().map(|part| prefix_of(part).get(index).unwrap_or(rest_of(part))).collect())
        };
        Some(Branch {
            types,
            revival: parts.iter().find_map(|part| match part["type"].as_str()? {
                "bigint" => Some(Revival::BigInt),
                "Date" => Some(Revival::Date),
                _ => None,
            }),
            allowed,
            prefix: (0..prefix_len).map(&mut item).collect(),
            items: item(prefix_len),
            required_count: properties.iter().filter(|property| property.required).count(),
            properties,
            patterns: patterns
                .into_iter()
                .map(|(pattern, schema)| (pattern_check(pattern), self.id(vec![schema])))
                .collect(),
            extra,
            extra_values: self.id(parts.iter().map(|part| extra_schema(part, parts)).collect()),
            item_count: count_range(parts, "minItems", "maxItems"),
            key_count: count_range(parts, "minProperties", "maxProperties"),
            limits: parts.iter().filter_map(|part| limits_of(part)).collect(),
        })
    }

    fn properties(&mut self, parts: &[&'s Value]) -> Vec<Property> {
        let lists = parts.iter().filter_map(|part| part["required"].as_array());
        let required: BTreeSet<_> = lists.flatten().filter_map(Value::as_str).collect();
        let mut names = required.clone();
        names.extend(parts.iter().flat_map(|part| entries(&part["properties"])).map(|(name, _)| name.as_str()));
        self.work += names.len();
        let patterns_of = |part: &'s Value| {
            entries(&part["patternProperties"]).map(|(pattern, schema)| (pattern_check(pattern), schema))
        };
        let patterns: Vec<Vec<_>> = parts.iter().map(|part| patterns_of(part).collect()).collect();
        let property = |name: &str| {
            let applying = parts.iter().zip(&patterns).flat_map(|(part, patterns)| {
                let matching =
                    patterns.iter().filter(|(pattern, _)| pattern.passes_key(name)).map(|(_, schema)| *schema);
                let own: Vec<_> = part["properties"].get(name).into_iter().chain(matching).collect();
                if own.is_empty() { vec![&part["additionalProperties"]] } else { own }
            });
            let shape = self.id(applying.collect());
            Property { name: name.to_owned(), normal_name: normal_key(name), shape, required: required.contains(name) }
        };
        names.into_iter().map(property).collect()
    }
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn pattern_check(pattern: &str) -> Check {
    Check::new(json!({ "pattern": pattern }))
}

fn types_of(schema: &Value) -> Types {
    let named = |name: &Value| match name.as_str() {
        Some("null") => Types::NULL,
        Some("boolean") => Types::BOOLEAN,
        Some("integer" | "bigint") => Types::INTEGER,
        Some("number") => Types::NUMBER,
        Some("string" | "Date") => Types::STRING,
        Some("array") => Types::ARRAY,
        Some("object") => Types::OBJECT,
        _ => Types::ALL,
    };
    match &schema["type"] {
        _ if *schema == false => Types::NONE,
        Value::Array(names) => names.iter().map(named).fold(Types::NONE, Types::or),
        name => named(name),
    }
}

fn allowed_values(parts: &[&Value]) -> Option<Vec<Tree<'static>>> {
    let lists = parts
        .iter()
        .flat_map(|part| [part["enum"].as_array().map(Vec::as_slice), part.get("const").map(std::slice::from_ref)]);
    let as_tree = |option: &Value| parse_strict(&option.to_string()).ok().map(Tree::into_owned);
    lists.flatten().map(|list| list.iter().filter_map(as_tree).collect::<Vec<_>>()).reduce(|mut kept, others| {
        kept.retain(|option| others.iter().any(|other| other.root().equals(option.root())));
        kept
    })
}

/// `unevaluatedProperties` acts as `additionalProperties` does, if no condition can bring in further keys.
fn extra_schema<'s>(part: &'s Value, parts: &[&Value]) -> &'s Value {
    let is_conditional = |part: &&Value| {
        ["if", "dependentSchemas", "anyOf", "$dynamicRef"].iter().any(|keyword| part.get(keyword).is_some())
    };
    let is_evaluated = |part: &&Value| part.get("additionalProperties").is_some();
    match part.get("unevaluatedProperties") {
        Some(schema) if !parts.iter().any(|part| is_conditional(part) || is_evaluated(part)) => schema,
        _ => &part["additionalProperties"],
    }
}

fn extra_of(parts: &[&Value]) -> Extra {
    let stated = || parts.iter().map(|part| extra_schema(part, parts)).filter(|schema| !schema.is_null());
    if stated().any(|schema| *schema == false) {
        Extra::Forbidden
    } else if stated().next().is_some() {
        Extra::Welcomed
    } else if parts.iter().any(|part| part["x-llmend-strip"] == true) {
        Extra::Stripped
    } else {
        Extra::Tolerated
    }
}

fn prefix_of(schema: &Value) -> &[Value] {
    schema["prefixItems"].as_array().or(schema["items"].as_array()).map_or(&[], Vec::as_slice)
}

fn rest_of(schema: &Value) -> &Value {
    &schema[if schema["items"].is_array() { "additionalItems" } else { "items" }]
}

fn count_range(parts: &[&Value], min: &str, max: &str) -> RangeInclusive<usize> {
    let stated = |keyword| parts.iter().filter_map(move |part| part[keyword].as_f64()).map(|count| count as usize);
    stated(min).max().unwrap_or(0)..=stated(max).min().unwrap_or(usize::MAX)
}

fn limits_of(schema: &Value) -> Option<Check> {
    let present = LIMITS.iter().filter_map(|&keyword| Some((keyword.to_owned(), schema.get(keyword)?.clone())));
    let keywords: Map<_, _> = present.collect();
    (!keywords.is_empty()).then(|| Check::new(keywords.into()))
}
