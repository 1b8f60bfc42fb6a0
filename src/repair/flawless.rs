//! The fast path for replies that are already valid. One pass that builds no tree recognises most of them, and anything
//! doubtful goes to the full repair.

use super::Options;
use crate::json::PlainScan;
use crate::schema::{Branch, Schema, ShapeId, Types};

/// Quickly checks that a repair would succeed and leave `input` unchanged. `false` means only that it could not tell.
pub fn needs_no_repair(input: &str, schema: &Schema, options: &Options) -> bool {
    input.len() <= options.max_input_bytes
        && !options.finish_reason.is_interrupted()
        && !schema.needs_validator()
        && input.trim_ascii_start().starts_with(['[', '{'])
        && is_flawless(&mut PlainScan::new(input), schema).is_some()
}

fn is_flawless(scan: &mut PlainScan, schema: &Schema) -> Option<()> {
    let opener = scan.peek()?;
    let walk = Walk { schema, checks_limits: schema.validates() };
    let count = walk.container(scan, opener, schema.root())?;
    (scan.peek().is_none() && !may_be_echo(opener, count, schema)).then_some(())
}

/// Whether the value might be the schema written back, which can be valid and which only `is_echo` can detect. That is
/// possible if the schema allows any keys or declares its own keywords as keys, or if the value is a list of one.
fn may_be_echo(opener: u8, count: usize, schema: &Schema) -> bool {
    let is_free = |branch: &Branch| branch.admits(Types::OBJECT) && branch.properties.is_empty();
    match opener {
        _ if schema.root() == ShapeId::ANY => false,
        b'[' => count == 1,
        _ => schema.branches(schema.root()).iter().any(is_free) || schema.declares_own_keywords(),
    }
}

#[derive(Clone, Copy)]
struct Walk<'s> {
    schema: &'s Schema,
    /// A guide's bounds and patterns are left to the host, unless the choice of a branch depends on them.
    checks_limits: bool,
}

impl Walk<'_> {
    #[inline(always)]
    fn value(self, scan: &mut PlainScan, shape: ShapeId) -> Option<()> {
        if let opener @ (b'[' | b'{') = scan.peek()? {
            return self.container(scan, opener, shape).map(drop);
        }
        let scalar = scan.scalar()?;
        let fits = |branch: &Branch, checks_limits: bool| {
            branch.revival.is_none()
                && branch.types.admit(scalar)
                && branch.allows(scalar)
                && (!checks_limits || branch.is_within_limits(scalar))
        };
        match self.schema.branches(shape) {
            _ if shape == ShapeId::ANY => true,
            [only] => fits(only, self.checks_limits),
            _ => self.schema.contenders(shape, scalar).any(|(_, branch)| fits(branch, true)),
        }
        .then_some(())
    }

    /// Checks a list or an object, and returns its number of items or keys.
    fn container(mut self, scan: &mut PlainScan, opener: u8, shape: ShapeId) -> Option<usize> {
        let types = if opener == b'[' { Types::ARRAY } else { Types::OBJECT };
        let branch = self.schema.only_branch_for(shape, types).filter(|branch| branch.allowed.is_none())?;
        self.checks_limits |= self.schema.branches(shape).len() > 1;
        if opener == b'[' {
            let count = scan.list(|scan, index| self.value(scan, branch.item(index)))?;
            return branch.item_count.contains(&count).then_some(count);
        }
        let mut required = 0;
        let count = scan.object(|scan, key| {
            let property = branch.property(key);
            required += usize::from(property.is_some_and(|property| property.required));
            // Beside declared keys, an undeclared one may be a misspelling.
            self.value(scan, property.map(|property| property.shape).or_else(|| branch.shape_of_every_key())?)
        })?;
        (required == branch.required_count && branch.key_count.contains(&count)).then_some(count)
    }
}
