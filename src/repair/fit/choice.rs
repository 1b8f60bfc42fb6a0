//! Choosing among a union's branches, and among the ways to reshape a value.

use std::collections::HashSet;

use super::fitter::{Answer, Way};
use super::reshape::{is_wrapper_for, may_hold_json};
use super::scalar::means_null;
use super::{Cost, Fitter, Task, has_lenient_reading};
use crate::json::{Kind, Value};
use crate::schema::{Branch, Property, ShapeId, Types, normal_key};

impl<'s> Fitter<'s> {
    /// Whether `value` can only be fitted to `branch` as it is, so that no reshaping needs to be tried.
    #[inline]
    pub(super) fn is_only_way(&self, value: Value, branch: &Branch) -> bool {
        let is_admitted = branch.admits(Types::of(value.kind()));
        match value.kind() {
            Kind::Object => is_admitted && (value.len() != 1 || !is_wrapper_for(value, branch, self.task.schema)),
            Kind::Array => is_admitted,
            _ => is_admitted || !branch.admits(Types::CONTAINER),
        }
    }

    pub(super) fn choose(&mut self, value: Value, shape: ShapeId, may_wrap: bool) -> Cost {
        if !value.is_container() {
            let is_untouched = |cost: Cost| cost.fits() && cost.edits == 0;
            let branches = self.task.schema.contenders(shape, value).map(|(_, branch)| branch);
            let mut admitting = branches.filter(|branch| branch.types.admit(value) && branch.allows(value));
            if admitting.any(|branch| is_untouched(self.trial(|fitter| fitter.fit_scalar(value, branch)))) {
                return Cost::default();
            }
            if self.task.schema.admits(shape, Types::NULL) && self.may_stand_for_none(value, shape) {
                return Cost::misfit(value);
            }
        }
        let question = (value.id(), shape, may_wrap, self.task.lenient.is_on());
        let (way, cost) = match self.choices.get(question, value) {
            Some(answer) => answer,
            None => match self.ways(value, shape, may_wrap)[..] {
                // A large union's index narrows a scalar to one branch without checking its bounds, so that needs a
                // trial.
                [only] if value.is_container() || self.task.schema.telling_scalar(shape, value).is_none() => {
                    return self.follow(only, value, shape);
                }
                ref ways => {
                    let answer = self.best_way(ways, value, shape);
                    if value.is_container() || ways.contains(&Way::Unstringify) {
                        self.choices.insert(question, value, answer);
                    }
                    answer
                }
            },
        };
        match way {
            _ if self.on_trial => cost,
            Some(way) => {
                // The trial checked bounds and patterns, which this walk may skip, so keep the trial's count of
                // misfits.
                let emitted = self.follow(way, value, shape);
                Cost { misfits: cost.misfits, unfinished: cost.unfinished, ..emitted }
            }
            None => self.give_up(value, cost),
        }
    }

    /// The ways that are worth trying, ordered by stage.
    #[inline(never)]
    fn ways(&mut self, value: Value, shape: ShapeId, may_wrap: bool) -> Vec<Way> {
        let schema = self.task.schema;
        let branches = schema.branches(shape);
        let unwraps = self.can_unwrap(value, shape);
        let (mut ways, mut wrapping, mut holding) = (Vec::new(), Vec::new(), Vec::new());
        for (index, branch) in self.contenders(value, shape) {
            let is_open = match value.kind() {
                // Fitting the object as it is would remove the wrapper key as undeclared, and the answer with it.
                Kind::Object if unwraps && branch.is_closed() && is_wrapper_for(value, branch, schema) => false,
                Kind::Object => {
                    branch.types.admit(value) && (branches.len() == 1 || !self.is_ruled_out_by_tag(value, branch))
                }
                Kind::Array => branch.types.admit(value),
                _ => branch.admits(Types::SCALAR),
            };
            ways.extend(is_open.then_some(Way::AsIs(index)));
            wrapping.extend((may_wrap && self.can_wrap(value, branch)).then_some(Way::Wrap(index)));
            holding.extend((!unwraps && self.is_bare_list(value, shape, branch)).then_some(Way::WrapInObject(index)));
        }
        ways.extend((self.can_unstringify(shape) && may_hold_json(value)).then_some(Way::Unstringify));
        ways.extend(unwraps.then_some(Way::Unwrap));
        ways.append(&mut wrapping);
        ways.append(&mut holding);
        ways
    }

    /// The branches that `value` might be made to fit. If an object's tag has a lenient reading (`"yes"` for `true`),
    /// the union's index cannot find its branch, so all branches are returned.
    fn contenders(&self, value: Value, shape: ShapeId) -> impl Iterator<Item = (usize, &'s Branch)> + use<'s> {
        let schema = self.task.schema;
        let is_loose = self.task.lenient.is_on()
            && value.is_container()
            && schema.telling_scalar(shape, value).is_some_and(|tag| {
                let text = if tag.kind() == Kind::String { tag.text() } else { tag.json().into() };
                has_lenient_reading(&text, Task { shape: ShapeId::NEVER, ..self.task })
            });
        let all = schema.branches(shape).iter().enumerate().take(if is_loose { usize::MAX } else { 0 });
        all.chain(schema.contenders(shape, value).filter(move |_| !is_loose))
    }

    fn follow(&mut self, way: Way, value: Value, shape: ShapeId) -> Cost {
        let branches = self.task.schema.branches(shape);
        match way {
            Way::AsIs(index) => self.fit_as_is(value, &branches[index]),
            Way::Unstringify => self.unstringify(value, shape),
            Way::Unwrap => self.unwrap(value, shape),
            Way::Wrap(index) => self.wrap(value, &branches[index]),
            Way::WrapInObject(index) => self.put_under_only_key(value, &branches[index]),
        }
    }

    fn best_way(&mut self, ways: &[Way], value: Value, shape: ShapeId) -> Answer {
        if self.task.lenient.is_on() {
            let strict = self.strictly(|fitter| fitter.best_way(ways, value, shape));
            if strict.1.fits() {
                return strict;
            }
        }
        let branches = self.task.schema.branches(shape);
        let mut failed: Vec<(Way, Cost)> = Vec::new();
        for stage in ways.chunk_by(|a, b| a.stage() == b.stage()) {
            let mut fitting = Vec::new();
            for &way in stage {
                let cost = self.trial(|fitter| fitter.follow(way, value, shape));
                // A validator takes the first branch that passes, even if it strips keys, so do the same here.
                if cost.fits() && cost.edits == cost.strips {
                    return (Some(way), cost);
                }
                let is_chosen_by_loss = cost.losses > 0 && takes_a_rivals_key(way, stage, value, branches);
                if cost.fits() && !is_chosen_by_loss { fitting.push((way, cost)) } else { failed.push((way, cost)) }
            }
            if let Some(&(way, best)) = fitting.iter().min_by_key(|(_, cost)| cost.rank()) {
                let is_tied = fitting.iter().any(|(_, cost)| cost.rank() == best.rank() && cost.digest != best.digest);
                return if is_tied { (None, Cost::misfit(value)) } else { (Some(way), best) };
            }
        }
        failed_way(&failed, value)
    }

    /// Whether the object's tag contradicts `branch`, as `"kind": "cat"` does for a branch that requires `"dog"`.
    pub(super) fn is_ruled_out_by_tag(&mut self, object: Value, branch: &Branch) -> bool {
        let schema = self.task.schema;
        let mut required = 0;
        for member in object.members() {
            let Some(property) = branch.property(&member.key.text()) else { continue };
            required += usize::from(property.required);
            if self.is_other_tag(member.value, property) {
                return true;
            }
        }
        if required == branch.required_count || !schema.has_required_tag(branch) {
            return false;
        }
        // A required tag that is absent may have been misspelt.
        let declared = object.members().filter_map(|member| branch.property(&member.key.text()));
        let mut present: HashSet<&str> = declared.map(|property| &*property.name).collect();
        object.members().any(|member| {
            branch.properties_named(&normal_key(&member.key.text())).any(|property| {
                property.required && present.insert(&property.name) && self.is_other_tag(member.value, property)
            })
        })
    }

    fn is_other_tag(&mut self, value: Value, property: &Property) -> bool {
        self.task.schema.is_tag(property)
            && !(value.is_container() || value.is_cut() || means_null(value))
            && (property.required || !self.stands_for_absence(value, property.shape))
            && !self.trial(|fitter| fitter.fit(value, property.shape)).fits()
    }
}

/// The answer when no way fits. If it is still clear which was meant, following that one gives the most useful errors.
#[inline(never)]
fn failed_way(failed: &[(Way, Cost)], value: Value) -> Answer {
    let unfitting = || failed.iter().filter(|(_, cost)| !cost.fits());
    let reshaped = unfitting().find(|(way, _)| matches!(way, Way::Unwrap | Way::Unstringify));
    let as_is: Vec<_> = failed.iter().filter(|(way, _)| matches!(way, Way::AsIs(_))).collect();
    match (reshaped, &as_is[..]) {
        (Some(&(way, cost)), _) => (Some(way), cost),
        (_, &[&(way, cost)]) if !cost.fits() => (Some(way), cost),
        _ => {
            let nearest = unfitting().map(|(_, cost)| *cost).min_by_key(|cost| cost.rank());
            (None, nearest.map_or(Cost::misfit(value), Cost::faults))
        }
    }
}

/// Whether `way` fits only by dropping a key that a competing branch declares.
#[inline(never)]
fn takes_a_rivals_key(way: Way, stage: &[Way], value: Value, branches: &[Branch]) -> bool {
    let (Way::AsIs(own), Kind::Object) = (way, value.kind()) else { return false };
    let is_declared_by_rival =
        |key: &str| stage.iter().any(|rival| matches!(*rival, Way::AsIs(index) if branches[index].declares(key)));
    let mut keys = value.members().map(|member| member.key.text());
    branches[own].is_closed() && keys.any(|key| !branches[own].declares(&key) && is_declared_by_rival(&key))
}
