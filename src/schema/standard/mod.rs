//! The standard form of a schema, which both validators are given: draft 2020-12, with only the keywords that assert
//! something, and every `$ref` pointing into one `$defs`. So what is harmless in a schema as it was written, such as a
//! repeated name or an odd annotation, never reaches a validator, and the two cannot read a draft differently.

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
    /// Those that `$own` stands for.
    pub own: Vec<OwnKeyword>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Inline,
    /// A `$ref` points to it, so it is written once, under `$defs`, if anything uses it.
    Target,
    UsedTarget,
}

struct Writer<'s, 'r> {
    reader: Reader<'r>,
    /// By the ids of subschemas.
    roles: Vec<Role>,
    unwritten: Vec<Value<'s>>,
    own: Vec<OwnKeyword>,
    flaw: Option<Flaw<'s>>,
}

/// `is_pattern` says whether the validator can compile a pattern. A definition that nothing uses is not looked at.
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

    /// What stands in the place of `schema`.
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
