//! Changing the nesting of a value: unwrapping it, putting it in a list, or reading the JSON inside a string.

use super::scalar::is_flag;
use super::{Change, Cost, Fitter, Patch};
use crate::json::{Kind, Risk, Value};
use crate::repair::Strategy;
use crate::repair::candidate::{Candidate, InnerRepair};
use crate::repair::phrases::{may_be_several, may_mean_none};
use crate::schema::{Branch, Schema, ShapeId, Types};

/// How many levels of JSON inside a string are decoded.
const MAX_ENCODINGS: usize = 4;

pub fn may_hold_json(value: Value) -> bool {
    let is_bracketless = |json: &str| ["(", "'", "\\\""].iter().any(|opening| json[1..].starts_with(opening));
    value.kind() == Kind::String && (value.json().contains(['{', '[']) || is_bracketless(value.json()))
}

/// The only value in a container.
fn content(container: Value) -> Option<Value> {
    match container.kind() {
        _ if container.len() != 1 => None,
        Kind::Object => container.members().next().map(|member| member.value),
        _ => container.children().next(),
    }
}

/// `value`, and then each value nested in it, for as long as the container holds exactly one.
pub fn layers(value: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(value), |&layer| content(layer))
}

fn opens_with(string: Value, bracket: char) -> bool {
    string.kind() == Kind::String && string.json()[1..].trim_start().starts_with(bracket)
}

pub fn has_declared_key(value: Value, branch: &Branch) -> bool {
    value.kind() == Kind::Object && value.members().any(|member| branch.declares(&member.key.text()))
}

/// Whether `object` has a single key, and under it what looks like an object of `branch`.
pub fn is_wrapper_for(object: Value, branch: &Branch, schema: &Schema) -> bool {
    let Some(member) = object.members().next().filter(|_| object.len() == 1 && !branch.properties.is_empty()) else {
        return false;
    };
    if !member.value.is_container() && !opens_with(member.value, '{') {
        return false;
    }
    let key = member.key.text();
    let is_own_key = match branch.property(&key).or_else(|| branch.similar_property(&key)) {
        // In `{"answer": {"answer": "Oslo"}}`, a declared key is still a wrapper, since it cannot hold an object.
        Some(property) => !member.value.is_container() || schema.admits(property.shape, Types::CONTAINER),
        None => branch.pattern_shape(member.key).is_some(),
    };
    !is_own_key && layers(member.value).any(|layer| has_declared_key(layer, branch) || opens_with(layer, '{'))
}

/// Whether `value` looks like an attempt at `shape`, rather than at something else.
pub fn resembles(value: Value, shape: ShapeId, schema: &Schema) -> bool {
    let resembles_object = |branch: &Branch| {
        let accepts_any_keys = branch.properties.is_empty() && value.kind() == Kind::Object;
        branch.admits(Types::OBJECT)
            && (accepts_any_keys
                || layers(value).any(|layer| has_declared_key(layer, branch) || opens_with(layer, '{')))
    };
    schema.branches(shape).iter().any(|branch| {
        let resembles_list = || {
            layers(value).any(|layer| layer.kind() == Kind::Array)
                || schema.branches(branch.item(0)).iter().any(resembles_object)
        };
        resembles_object(branch) || (branch.admits(Types::ARRAY) && resembles_list())
    })
}

impl Fitter<'_> {
    pub(super) fn can_unwrap(&self, value: Value, shape: ShapeId) -> bool {
        let schema = self.task.schema;
        let may_be_wrapped = |inner: &Value| inner.is_container() || opens_with(*inner, '{') || opens_with(*inner, '[');
        let Some(inner) = content(value).filter(may_be_wrapped) else { return false };
        if value.kind() == Kind::Array {
            let holds_object = inner.kind() == Kind::Object || opens_with(inner, '{');
            return holds_object
                && self.allows(Strategy::CoerceTypes)
                && resembles(inner, shape, schema)
                && schema.admits(shape, Types::OBJECT);
        }
        let holds_list = || layers(inner).any(|layer| layer.kind() == Kind::Array || opens_with(layer, '['));
        let is_an_item =
            |branch: &Branch| schema.branches(branch.item(0)).iter().any(|item| has_declared_key(value, item));
        let wraps = |branch: &Branch| {
            (branch.admits(Types::OBJECT) && is_wrapper_for(value, branch, schema))
                || (branch.admits(Types::ARRAY) && !is_an_item(branch) && holds_list())
        };
        self.allows(Strategy::FuzzyMatchKeys) && schema.branches(shape).iter().any(wraps)
    }

    #[inline(never)]
    pub(super) fn unwrap(&mut self, wrapper: Value, shape: ShapeId) -> Cost {
        let inner = content(wrapper).expect("only a container with one value is unwrapped");
        let (change, subject) = match wrapper.kind() {
            Kind::Object => (Change::UnwrapKey, wrapper.members().next().map_or(wrapper, |member| member.key)),
            _ => (Change::UnwrapList, wrapper),
        };
        // If the wrapper repeats its key, the earlier member is dropped too, which is a loss.
        let risk = if wrapper.children().nth(2).is_some() { Risk::Lossy } else { change.risk() };
        let patch = Patch { change, risk, subject: subject.id() };
        let mut cost = self.patch_at_risk(wrapper.span().start..inner.span().start, "", patch);
        cost += match inner.is_container() {
            true => self.fit(inner, shape),
            false if self.can_unstringify(shape) => self.unstringify(inner, shape),
            false => Cost::misfit(inner),
        };
        cost += self.patch_at_risk(inner.span().end..wrapper.span().end, "", patch);
        cost
    }

    /// Whether `value` may be put in a list. Not if the branch accepts its type already: then it has failed a bound,
    /// and wrapping it would only evade that.
    ///
    /// ```example
    /// schema: {"properties": {"n": {"anyOf": [{"maximum": 5}, {"minimum": 10}]}}}
    /// {"n": 7}
    /// => refused
    /// ```
    pub(super) fn can_wrap(&self, value: Value, branch: &Branch) -> bool {
        if !branch.admits(Types::ARRAY) || !branch.item_count.contains(&1) || !self.allows(Strategy::CoerceTypes) {
            return false;
        }
        match value.kind() {
            _ if branch.types.admit(value) => false,
            Kind::Array | Kind::Null => false,
            Kind::Object => !value.is_empty() && resembles(value, branch.item(0), self.task.schema),
            Kind::String => self.is_one_item(&value.text(), branch.item(0)),
            _ if branch.item(0) == ShapeId::ANY => !is_flag(value),
            _ => !self.may_stand_for_none(value, branch.item(0)),
        }
    }

    /// Whether `text` is surely one item: the schema lists it, or it is neither several items nor a way to say none.
    ///
    /// ```example
    /// schema: {"properties": {"to": {"type": "array", "items": {"type": "string"}}}}
    /// {"to": "ana, bo"}
    /// => refused
    /// schema: {"properties": {"diet": {"type": "array", "items": {"enum": ["none", "vegan"]}}}}
    /// {"diet": "none"}
    /// => {"diet": ["none"]}
    /// ```
    fn is_one_item(&self, text: &str, item: ShapeId) -> bool {
        let is_broken_list = text
            .trim()
            .strip_prefix('[')
            .is_some_and(|inside| inside.ends_with(']') || inside.trim_start().starts_with(['"', '\'', '{', '[']));
        !is_broken_list && (self.task.schema.lists(item, text) || !(may_be_several(text) || may_mean_none(text)))
    }

    /// Puts `value` in a list. Text that may be several items is fitted strictly, since a lenient reading would join
    /// them.
    ///
    /// ```example
    /// lenient: numbers
    /// schema: {"properties": {"ids": {"type": "array", "items": {"type": "number"}}}}
    /// {"ids": "100 200"}
    /// => refused
    /// ```
    #[inline(never)]
    pub(super) fn wrap(&mut self, value: Value, branch: &Branch) -> Cost {
        let checkpoint = self.checkpoint();
        // "New York" is one item, but "red green" and "red/green" may have been meant as two.
        let has_parts = value.kind() == Kind::String && value.text().trim().contains([' ', '/']);
        let risk = if has_parts { Risk::Guess } else { Risk::Safe };
        let patch = Patch { change: Change::Wrap, risk, subject: value.id() };
        let span = value.span();
        let mut cost = self.patch_at_risk(span.start..span.start, "[", patch);
        let fit_item = |fitter: &mut Self| fitter.fit_or_reshape(value, branch.item(0), false);
        cost += if has_parts { self.strictly(fit_item) } else { fit_item(self) };
        cost += self.patch_at_risk(span.end..span.end, "]", patch);
        if !cost.fits() && !value.is_container() {
            self.rewind(checkpoint);
            return Cost::misfit(value);
        }
        cost
    }

    pub(super) fn can_unstringify(&self, shape: ShapeId) -> bool {
        self.allows(Strategy::CoerceTypes)
            && self.task.encodings < MAX_ENCODINGS
            && self.task.schema.admits(shape, Types::CONTAINER)
    }

    /// Repairs the JSON inside `string` as if it were a new input.
    #[inline(never)]
    pub(super) fn unstringify(&mut self, string: Value, shape: ShapeId) -> Cost {
        let text = string.text();
        let circumstances = self.task.circumstances(shape);
        let task = self.task.inside_string(circumstances);
        let best = (task.select)(&text, task).ok().and_then(|candidates| candidates.into_iter().next());
        let Some(candidate) = best.filter(Candidate::holds_container) else { return Cost::misfit(string) };
        // In "see [1] or [2, 3] below", the brackets are part of the text. The whole string should be the list's item.
        let wants_list = self.task.schema.admits(shape, Types::ARRAY)
            || candidate.fitted.patches.iter().any(|patch| patch.tag.change == Change::WrapInObject);
        if candidate.drops_prose() && wants_list {
            return Cost::misfit(string);
        }
        let summary = candidate.summary();
        if summary.strategies.iter().any(|strategy| !self.allows(strategy)) {
            return Cost::misfit(string);
        }
        let edits = summary.edit_count as u32;
        let change = Change::Unstringify;
        // Prose inside a string value is data, so dropping it is a loss.
        let risk = if candidate.drops_prose() { Risk::Lossy } else { change.risk() };
        let patch = Patch { change, risk, subject: string.id() };
        let mut cost = self.patch_at_risk(string.span(), &candidate.json(), patch);
        let inner = candidate.fitted.cost;
        // JSON that stops early inside a closed string was not cut off, so it is a plain misfit.
        let (misfits, unfinished) =
            if string.is_cut() { (inner.misfits, inner.unfinished) } else { (inner.misfits + inner.unfinished, 0) };
        cost += Cost { misfits, unfinished, losses: candidate.losses(), edits, ..Cost::default() };
        if self.on_trial {
            return cost;
        }
        // Drop the records at or after this string. They belong to patches that have since been rewound.
        let repairs = &mut self.fitted.inner_repairs;
        repairs.truncate(repairs.iter().rposition(|inner| inner.subject < string.id()).map_or(0, |last| last + 1));
        if edits > 0 {
            repairs.push(InnerRepair { subject: string.id(), summary, circumstances });
            self.note_lost_inside(string, &candidate);
        }
        cost
    }
}
