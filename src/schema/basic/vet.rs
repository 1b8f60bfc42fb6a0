//! Whether every keyword of a schema is one that is checked here, and has a value that makes sense.

use crate::json::{Kind, Lookup, Paths, Value, format_path};
use crate::schema::SchemaError;
use crate::schema::references::{References, is_old_draft};
use crate::schema::types::{count_of, types_named};
use crate::schema::violation::{Limit, Measure};
use crate::words::is_among;

/// The keywords of any draft that assert something, or change how others are read, and are not checked here.
const UNCHECKED: &str = "pattern patternProperties propertyNames format multipleOf uniqueItems contains not if \
    dependencies dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef";
/// They assert up to draft 7.
const CONTENT: [&str; 2] = ["contentMediaType", "contentEncoding"];
const DRAFTS: [&str; 4] = [
    "://json-schema.org/draft/2020-12/schema",
    "://json-schema.org/draft/2019-09/schema",
    "://json-schema.org/draft-07/schema",
    "://json-schema.org/draft-06/schema",
];

enum Objection {
    Unchecked,
    Malformed,
    Unresolved,
}

struct Vetting<'s> {
    root: Value<'s>,
    references: &'s References,
    /// Those that can apply to a value. An unused definition may say what it likes.
    unvetted: Vec<Value<'s>>,
}

pub fn vet(root: Value, references: &References) -> Result<(), SchemaError> {
    let mut vetting = Vetting { root, references, unvetted: vec![root] };
    let mut is_vetted = vec![false; root.tree().values().count()];
    while let Some(schema) = vetting.unvetted.pop() {
        if std::mem::replace(&mut is_vetted[schema.id() as usize], true) {
            continue;
        }
        if !matches!(schema.kind(), Kind::Object | Kind::True | Kind::False) {
            return Err(refusal(Objection::Malformed, "", schema));
        }
        for member in schema.entries() {
            let keyword = member.key.text();
            vetting.keyword(schema, &keyword, member.value).map_err(|why| refusal(why, &keyword, member.value))?;
        }
    }
    // An `$id` below the root changes what a `$ref` inside it means, in ways that only the full validator follows.
    match root.tree().values().skip(1).find_map(|value| value.get("$id").filter(|id| has_path(*id))) {
        Some(id) => Err(refusal(Objection::Unchecked, "$id", id)),
        None => Ok(()),
    }
}

/// Anything but a bare name, such as TypeBox gives its recursive types.
fn has_path(id: Value) -> bool {
    id.string().is_some_and(|id| id.contains(['/', ':', '#']))
}

impl<'s> Vetting<'s> {
    fn keyword(&mut self, schema: Value<'s>, keyword: &str, value: Value<'s>) -> Result<(), Objection> {
        let (kind, draft) = (value.kind(), self.root.get("$schema").string());
        let has_prefix_items = draft.as_ref().is_none_or(|draft| draft.contains("2020-12"));
        let is_sound = match keyword {
            "$schema" => match value.string() {
                Some(own) if Some(&own) == draft.as_ref() && is_known_draft(&own) => true,
                _ => return Err(Objection::Unchecked),
            },
            "$ref" => {
                self.unvetted.push(self.references.target(schema).ok_or(Objection::Unresolved)?);
                true
            }
            "type" if kind == Kind::Array => !value.is_empty() && value.children().all(is_json_type),
            "type" => types_named(value).is_some(),
            "enum" => kind == Kind::Array,
            "required" => kind == Kind::Array && value.children().all(|name| name.kind() == Kind::String),
            "properties" => {
                self.unvetted.extend(value.entries().map(|member| member.value));
                kind == Kind::Object
            }
            "prefixItems" if !has_prefix_items || schema.get("items").of_kind(Kind::Array).is_some() => {
                return Err(Objection::Unchecked);
            }
            "items" if kind == Kind::Array && draft.is_some() && has_prefix_items => false,
            "items" | "additionalItems" | "additionalProperties" if kind != Kind::Array => {
                self.unvetted.push(value);
                true
            }
            "allOf" | "anyOf" | "oneOf" | "prefixItems" | "items" => {
                self.unvetted.extend(value.items());
                kind == Kind::Array && !value.is_empty()
            }
            "additionalItems" | "additionalProperties" => false,
            _ if is_among(keyword, UNCHECKED) => return Err(Objection::Unchecked),
            _ if CONTENT.contains(&keyword) && is_old_draft(self.root) => return Err(Objection::Unchecked),
            _ => Limit::named(keyword).is_none_or(|limit| match limit.measure {
                Measure::Number => kind == Kind::Number,
                _ => count_of(value).is_some(),
            }),
        };
        is_sound.then_some(()).ok_or(Objection::Malformed)
    }
}

fn is_known_draft(uri: &str) -> bool {
    DRAFTS.contains(&uri.trim_start_matches(['h', 't', 'p', 's']).trim_end_matches('#'))
}

fn is_json_type(name: Value) -> bool {
    types_named(name).is_some() && !name.is("bigint") && !name.is("Date")
}

fn refusal(objection: Objection, keyword: &str, value: Value) -> SchemaError {
    let place = format_path(&Paths::new(value.tree()).of(value.id()));
    SchemaError(match objection {
        Objection::Unchecked => format!(
            "llmend/lite cannot check the keyword \"{keyword}\" (at {place}). Import from \"llmend\", which checks \
             every keyword, or use a schema library such as Zod"
        ),
        Objection::Malformed => format!("the schema is unusable at {place}: JSON Schema allows no such value there"),
        Objection::Unresolved => format!(
            "llmend/lite cannot resolve the \"$ref\" at {place}. Import from \"llmend\", which follows more forms \
             of it, though never to a remote schema"
        ),
    })
}
