//! Uses the schema to find where a closing brace is missing. On its own, the parser adds the brace as late as it can,
//! which leaves the keys after the right place in the wrong object.

use std::collections::HashSet;

use super::attempts::lacks_opener;
use super::task::Task;
use crate::json::{Fix, Kind, Parsed, Parser, Progress, Value};
use crate::schema::{Branch, Property, Schema, ShapeId, Types};
use crate::sort::sort_by;

/// Each round reads the value again, and places one more closer in each record.
const MAX_ROUNDS: usize = 3;

/// Parses the value again with its missing closers where the schema implies, or else returns it unchanged.
///
/// ```example
/// schema: {"properties": {"owner": {"properties": {"name": {}}}, "plan": {}}}
/// {"owner": {"name": "Bo", "plan": "free"}
/// => {"owner": {"name": "Bo"}, "plan": "free"}
/// ```
pub fn with_closers_placed<'a>(input: &'a str, mut parsed: Parsed<'a>, task: Task) -> Parsed<'a> {
    let faults = if task.shape == ShapeId::ANY { 0 } else { bracket_faults(&parsed) };
    if faults == 0 || lacks_opener(&parsed) {
        return parsed;
    }
    let mut keys = Vec::new();
    for _ in 0..MAX_ROUNDS {
        if !find_misplaced_keys(parsed.tree.root(), task.shape, task.schema, &mut keys) {
            break;
        }
        sort_by(&mut keys, u32::cmp);
        let mut parser = Parser::new(parsed.span.start).closing_before(&keys).reading_figures(task.lenient.numbers);
        if parser.advance(input, true) != Progress::Done {
            break;
        }
        // Reject the new reading if it needs more bracket fixes than the old one, or covers less of the text.
        let placed = parser.finish(input);
        if bracket_faults(&placed) > faults || placed.span.end < parsed.span.end {
            break;
        }
        parsed = placed;
    }
    parsed
}

fn bracket_faults(parsed: &Parsed) -> usize {
    let is_fault = |fix| matches!(fix, Fix::MissingBrace | Fix::CutObject | Fix::PrematureCloser | Fix::WrongBracket);
    parsed.fixes.iter().filter(|fix| is_fault(fix.tag)).count()
}

/// The branch of `shape` that accepts this kind of container, if there is exactly one.
fn only_branch<'s>(value: Value, shape: ShapeId, schema: &'s Schema) -> Option<&'s Branch> {
    let mut branches = schema.branches(shape).iter().filter(|branch| branch.admits(Types::of(value.kind())));
    branches.next().filter(|_| value.is_container() && shape != ShapeId::ANY && branches.next().is_none())
}

/// Adds to `keys` the first key in each record that belongs to the enclosing object. Returns whether it found any.
fn find_misplaced_keys(value: Value, shape: ShapeId, schema: &Schema, keys: &mut Vec<u32>) -> bool {
    let Some(branch) = only_branch(value, shape, schema) else { return false };
    if value.kind() == Kind::Array {
        let known = keys.len();
        for (index, item) in value.children().enumerate() {
            find_misplaced_keys(item, branch.item(index), schema, keys);
        }
        return keys.len() > known;
    }
    let declared = value.members().filter_map(|member| branch.property(&member.key.text()));
    let present: HashSet<&str> = declared.map(|property| &*property.name).collect();
    value.members().any(|member| {
        let shape = branch.shape_under(&member.key.text());
        if find_misplaced_keys(member.value, shape, schema, keys) {
            return true;
        }
        let inner = only_branch(member.value, shape, schema).filter(|_| member.value.kind() == Kind::Object);
        let belongs_outside = |key: &Value| {
            let name = key.text();
            // An object that declares no keys may have any, so only a required one is taken from it.
            inner.is_some_and(|inner| {
                let may_move = |outer: &Property| outer.required || !inner.properties.is_empty();
                !present.contains(&*name) && branch.property(&name).is_some_and(may_move) && !inner.declares(&name)
            })
        };
        let misplaced = inner.and_then(|_| member.value.members().skip(1).map(|it| it.key).find(belongs_outside));
        keys.extend(misplaced.map(Value::id));
        misplaced.is_some()
    })
}
