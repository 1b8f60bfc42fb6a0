//! The schema of a tool's arguments. A request may declare thousands of tools while its reply calls only a few, so a
//! schema that came with a request is not compiled until it is used.

use std::ops::Deref;
use std::sync::{Arc, LazyLock};
#[cfg(feature = "backends")]
use std::{collections::BTreeSet, sync::OnceLock};

#[cfg(feature = "backends")]
use crate::json::{Lookup, parse_strict};
use crate::schema::{Schema, ShapeId, normal_key};

pub enum ToolSchema {
    Compiled(Arc<Schema>),
    #[cfg(feature = "backends")]
    Late {
        json: String,
        schema: OnceLock<Arc<Schema>>,
        /// The [`normal_key`] of each property in the schema, at any depth.
        keys: OnceLock<BTreeSet<String>>,
    },
}

fn or_any_object(schema: Option<Arc<Schema>>) -> Arc<Schema> {
    static ANY_OBJECT: LazyLock<Arc<Schema>> = LazyLock::new(|| {
        Arc::new(Schema::guide(r#"{"type": "object"}"#).unwrap_or_else(|_| unreachable!("this is JSON")))
    });

    schema.filter(|schema| schema.root() != ShapeId::ANY).unwrap_or_else(|| Arc::clone(&ANY_OBJECT))
}

impl ToolSchema {
    pub(super) fn compiled(schema: Option<Arc<Schema>>) -> Self {
        Self::Compiled(or_any_object(schema))
    }

    #[cfg(feature = "backends")]
    pub(super) fn late(json: &str) -> Self {
        Self::Late { json: json.to_owned(), schema: OnceLock::new(), keys: OnceLock::new() }
    }

    /// The [`normal_key`] of each key that the schema may declare. This compiles nothing, so it is cheap for every
    /// tool.
    pub(super) fn keys(&self) -> Vec<String> {
        match self {
            Self::Compiled(schema) => {
                let properties = schema.branches(schema.root()).iter().flat_map(|branch| &branch.properties);
                properties.map(|property| property.normal_name.clone()).collect()
            }
            #[cfg(feature = "backends")]
            Self::Late { json, keys, .. } => keys.get_or_init(|| keys_of(json)).iter().cloned().collect(),
        }
    }

    /// A quick test that avoids compiling the schema. If it is false, the schema certainly does not declare `key`.
    #[cfg_attr(not(feature = "backends"), allow(unused_variables))]
    pub(super) fn may_declare(&self, key: &str) -> bool {
        match self {
            Self::Compiled(_) => true,
            #[cfg(feature = "backends")]
            Self::Late { json, keys, .. } => keys.get_or_init(|| keys_of(json)).contains(&normal_key(key)),
        }
    }
}

impl Deref for ToolSchema {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        match self {
            Self::Compiled(schema) => schema,
            #[cfg(feature = "backends")]
            Self::Late { json, schema, .. } => {
                schema.get_or_init(|| or_any_object(Some(Arc::new(Schema::from_request(json)))))
            }
        }
    }
}

#[cfg(feature = "backends")]
fn keys_of(json: &str) -> BTreeSet<String> {
    let Ok(tree) = parse_strict(json) else { return BTreeSet::new() };
    let keys =
        tree.values().flat_map(|it| it.get("properties").entries().map(|it| it.key).chain(it.get("required").items()));
    keys.filter_map(Lookup::string).map(|key| normal_key(&key)).collect()
}
