//! Rewrites a schema with only the keywords that can be checked, so that it accepts every value that the original
//! would.
//!
//! A subschema is _loose_ if a check was dropped from it, or from anything that it contains or refers to. It may then
//! accept too much. That is harmless under most keywords, but `not`, `oneOf`, `if` and `maxContains` could turn it into
//! a wrong rejection, so they are dropped or weakened.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::json::{Kind, Object, Raw, ToJson, Value, object};
use crate::schema::standard::{Flaw, Keywords, Operand, Reader, is_list_of_dependencies, pointer};
use crate::words::is_among;

/// Keywords whose subschemas apply to the same value as their parent schema.
const IN_PLACE: &str = "$ref allOf anyOf oneOf not if then else dependentSchemas dependencies";
/// A `$ref` is dropped if it applies more than `MAX_REACH` subschemas to one value, or is more than `MAX_CHAIN` deep
/// among them. Both limits are well below the validator's own.
const MAX_REACH: usize = 2500;
const MAX_CHAIN: usize = 128;

pub struct Rewritten {
    pub json: String,
    pub is_loose: bool,
}

/// Every `u32` here is the id of a subschema.
struct Rewriter<'s> {
    /// The keywords of each subschema that can apply to a value.
    keywords: BTreeMap<u32, Keywords<'s>>,
    /// How many subschemas each one applies to a single value, itself included.
    reaches: HashMap<u32, usize>,
    loose: BTreeSet<u32>,
    /// The subschemas that a `$ref` points to. They are written once, under `$defs`.
    targets: BTreeSet<u32>,
}

/// Rewrites `root`. With `doubts_patterns`, each `pattern` is kept but makes its subschema count as loose.
pub fn rewritten(root: Value, reader: &Reader, doubts_patterns: bool) -> Rewritten {
    let mut rewriter = Rewriter::reading(root, reader);
    for id in Vec::from_iter(rewriter.keywords.keys().copied()) {
        rewriter.reach(id, 0);
    }
    rewriter.find_loose(doubts_patterns);
    let is_loose = rewriter.loose.contains(&root.id());
    let tree = root.tree();
    let definitions = rewriter
        .targets
        .clone()
        .into_iter()
        .fold(Object::default(), |all, id| all.with(&id.to_string(), Raw(&rewriter.written(tree.value(id)))));
    let json = object! { "allOf": vec![Raw(&rewriter.mention(root))], "$defs": definitions }.to_json();
    Rewritten { json, is_loose }
}

impl<'s> Rewriter<'s> {
    fn reading(root: Value<'s>, reader: &Reader) -> Self {
        let (mut keywords, mut targets, mut unread) = (BTreeMap::new(), BTreeSet::new(), vec![root]);
        while let Some(schema) = unread.pop() {
            keywords.entry(schema.id()).or_insert_with(|| {
                let own = reader.read(schema);
                for (keyword, operand) in &own.kept {
                    let inner = operand.schemas().into_iter();
                    unread.extend(inner.filter(|&inner| !is_list_of_dependencies(keyword, inner)));
                }
                targets.extend(own.get("$ref").iter().flat_map(|it| it.schemas()).map(Value::id));
                own
            });
        }
        Self { keywords, reaches: HashMap::new(), loose: BTreeSet::new(), targets }
    }

    /// Returns how many subschemas `id` applies to one value, after dropping each `$ref` that loops or expands too far.
    fn reach(&mut self, id: u32, depth: usize) -> usize {
        if let Some(&known) = self.reaches.get(&id) {
            return known;
        }
        let Some(own) = self.keywords.get(&id) else { return 0 };
        let in_place = own.kept.iter().filter(|(keyword, _)| is_among(keyword, IN_PLACE));
        let in_place = Vec::from_iter(in_place.map(|(keyword, operand)| (keyword == "$ref", operand.schemas())));
        // Use the maximum until the count is known, so that a `$ref` back to this subschema is dropped.
        self.reaches.insert(id, usize::MAX);
        let mut total = 1;
        for (is_reference, schemas) in in_place {
            let schemas = schemas.into_iter().map(|inner| match is_reference && depth > MAX_CHAIN {
                true => usize::MAX,
                false => self.reach(inner.id(), depth + 1),
            });
            let reach = schemas.fold(0, usize::saturating_add);
            match self.keywords.get_mut(&id).filter(|_| is_reference && reach > MAX_REACH) {
                Some(own) => {
                    let target = own.take("$ref").and_then(|it| it.schemas().pop());
                    own.flaw = own.flaw.or(target.map(Flaw::Beyond));
                }
                None => total = reach.saturating_add(total),
            }
        }
        self.reaches.insert(id, total);
        total
    }

    fn find_loose(&mut self, doubts_patterns: bool) {
        let (mut users, mut found) = (HashMap::<u32, Vec<u32>>::new(), Vec::new());
        for (&id, own) in &self.keywords {
            found.extend((own.flaw.is_some() || (doubts_patterns && own.get("pattern").is_some())).then_some(id));
            for inner in own.kept.iter().flat_map(|(_, operand)| operand.schemas()) {
                users.entry(inner.id()).or_default().push(id);
            }
        }
        while let Some(id) = found.pop() {
            self.loose.insert(id);
            found.extend(users.remove(&id).unwrap_or_default());
        }
    }

    /// The JSON to write where `schema` is used: a `$ref` if it lives under `$defs`, or else the schema itself.
    fn mention(&mut self, schema: Value<'s>) -> String {
        if self.targets.contains(&schema.id()) {
            object! { "$ref": pointer(schema) }.to_json()
        } else {
            self.written(schema)
        }
    }

    fn written(&mut self, schema: Value<'s>) -> String {
        let Some(mut own) = self.keywords.remove(&schema.id()).filter(|_| schema.kind() == Kind::Object) else {
            return (schema.kind() != Kind::False).to_json();
        };
        let unions = self.give_way(&mut own);
        let mut all_of = Vec::from_iter(own.take("allOf").iter().flat_map(Operand::schemas).map(|it| self.mention(it)));
        for union in unions {
            all_of.push(object! { "anyOf": Raw(&self.operand("anyOf", Operand::List(union))) }.to_json());
        }
        let object = object! { "allOf": (!all_of.is_empty()).then(|| Vec::from_iter(all_of.iter().map(|it| Raw(it)))) };
        let add = |object: Object, (keyword, operand): (String, _)| {
            object.with(&keyword, Raw(&self.operand(&keyword, operand)))
        };
        own.kept.into_iter().fold(object, add).to_json()
    }

    /// Removes the keywords that could wrongly reject a value because a subschema is loose. Returns the weaker `anyOf`
    /// lists that replace `oneOf` and `if`.
    fn give_way(&self, own: &mut Keywords<'s>) -> Vec<Vec<Value<'s>>> {
        let has_loose = |operand: &Operand| operand.schemas().iter().any(|it| self.loose.contains(&it.id()));
        let is_loose = |keyword, own: &Keywords| own.get(keyword).is_some_and(has_loose);
        // A dropped keyword may have been the one that evaluates a key or an item.
        if own.flaw.is_some() || own.kept.iter().any(|(keyword, it)| is_among(keyword, IN_PLACE) && has_loose(it)) {
            own.take("unevaluatedProperties");
            own.take("unevaluatedItems");
        }
        if is_loose("not", own) {
            own.take("not");
        }
        if is_loose("contains", own) {
            own.take("maxContains");
        }
        let mut unions = Vec::new();
        if is_loose("oneOf", own) {
            unions.extend(own.take("oneOf").map(|it| it.schemas()));
        }
        if is_loose("if", own) {
            own.take("if");
            let branches = own.take("then").zip(own.take("else"));
            unions.extend(branches.map(|(then, otherwise)| [then.schemas(), otherwise.schemas()].concat()));
        }
        unions
    }

    fn operand(&mut self, keyword: &str, operand: Operand<'s>) -> String {
        operand.written(keyword, &mut |inner| self.mention(inner))
    }
}
