//! Rewrites a schema in the *standard form* that both validators get: draft 2020-12, with only the keywords that affect
//! validation, and every `$ref` pointing into one `$defs`. Harmless flaws, such as a repeated name or an odd
//! annotation, never reach a validator, and the two validators cannot read a draft differently.

mod draft;
mod keywords;
mod own;
mod spelling;

pub use draft::Draft;
pub use keywords::{Flaw, Keywords, Operand, Reader, is_list_of_dependencies, pointer};
pub use own::{OwnKeyword, has_unique_items};
pub use spelling::strict_spelling;

use super::references::References;
use crate::json::{Lookup, Object, Raw, ToJson, Value, object};

pub struct Standard {
    pub json: String,
    /// The checks that the indices under `$own` refer to.
    pub own: Vec<OwnKeyword>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Inline,
    /// A `$ref` points to the subschema, so it is written once, under `$defs`, if anything uses it.
    Target,
    UsedTarget,
}

struct Writer<'s, 'r> {
    reader: Reader<'r>,
    /// The role of each subschema, indexed by its id.
    roles: Vec<Role>,
    unwritten: Vec<Value<'s>>,
    own: Vec<OwnKeyword>,
    flaw: Option<Flaw<'s>>,
}

/// The standard form of `root`. `is_pattern` says whether the validator can compile a pattern. Unused definitions are
/// ignored.
pub fn standard<'s>(root: Value<'s>, is_pattern: &dyn Fn(&str) -> bool) -> Result<Standard, Flaw<'s>> {
    let references = &References::new(root);
    let takes = &|source: &str| is_pattern(&strict_spelling(source));
    let reader = Reader {
        draft: Draft::of(root),
        references,
        keeps_refs_to_drafts: cfg!(feature = "full"),
        takes_pattern: takes,
        takes_key_pattern: takes,
    };
    let mut roles = vec![Role::Inline; root.tree().values().count()];
    for target in root.values().filter_map(|schema| references.target(schema)) {
        roles[target.id() as usize] = Role::Target;
    }
    let mut writer = Writer { reader, roles, unwritten: Vec::new(), own: Vec::new(), flaw: None };
    let (whole, mut definitions) = (writer.keywords_of(root), Object::default());
    while let Some(target) = writer.unwritten.pop() {
        definitions = definitions.with(&target.id().to_string(), Raw(&writer.written(target)));
    }
    let json = if root.flag().is_some() { root.to_json() } else { whole.with("$defs", definitions).to_json() };
    writer.flaw.map_or(Ok(Standard { json, own: writer.own }), Err)
}

impl<'s> Writer<'s, '_> {
    fn pointer_to(&mut self, target: Value<'s>) -> String {
        if std::mem::replace(&mut self.roles[target.id() as usize], Role::UsedTarget) != Role::UsedTarget {
            self.unwritten.push(target);
        }
        pointer(target)
    }

    /// The JSON to write where `schema` is used: a `$ref` if it lives under `$defs`, or else the schema itself.
    fn mention(&mut self, schema: Value<'s>) -> String {
        match self.roles[schema.id() as usize] {
            Role::Inline => self.written(schema),
            _ => object! { "$ref": self.pointer_to(schema) }.to_json(),
        }
    }

    fn written(&mut self, schema: Value<'s>) -> String {
        if schema.flag().is_some() { schema.to_json() } else { self.keywords_of(schema).to_json() }
    }

    fn keywords_of(&mut self, schema: Value<'s>) -> Object {
        let Keywords { kept, flaw } = self.reader.read(schema);
        self.flaw = self.flaw.or(flaw);
        let (mut object, mut places) = (Object::default(), Vec::new());
        for (keyword, operand) in kept {
            let json = match operand {
                Operand::Target(target) => self.pointer_to(target).to_json(),
                Operand::Json(json) => match OwnKeyword::of(&keyword, &json) {
                    Some(own) => {
                        places.push(self.own.len() as u64);
                        self.own.push(own);
                        continue;
                    }
                    None => json,
                },
                operand => operand.written(&keyword, &mut |inner| self.mention(inner)),
            };
            object = object.with(&keyword, Raw(&json));
        }
        object.with("$own", (!places.is_empty()).then_some(places))
    }
}
