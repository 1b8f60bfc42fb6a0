//! Objects: which keys are renamed, which are removed, and which stay.

use std::collections::{HashMap, HashSet};

use super::scalar::means_null;
use super::{Change, Cost, Fitter};
use crate::json::{Kind, Member, Value, quoted};
use crate::repair::Strategy;
use crate::schema::{Branch, Extra, Property, ShapeId, Types};

enum Fate {
    Kept { cost: Cost, is_required: bool },
    Dropped(Change),
}

/// Facts about an object as a whole. Few objects need them, so each is computed on first use.
#[derive(Default)]
struct Survey<'t, 'b> {
    /// The result of [`repeats`], without the entries that the walk has already used.
    repeats: Option<Vec<bool>>,
    /// The result of [`claims`], without the properties that a key has already been renamed to.
    claims: Option<HashMap<&'b str, Option<Value<'t>>>>,
    /// The properties that a key was renamed to.
    filled: Vec<&'b str>,
    /// The optional properties that were dropped because their value was `"N/A"` or the like.
    emptied: Vec<&'b str>,
}

impl Fitter<'_> {
    pub(super) fn fit_object(&mut self, object: Value, branch: &Branch) -> Cost {
        let start = self.checkpoint();
        let mut survey = Survey::default();
        let mut total = Cost::default();
        let (mut kept, mut required, mut previous_end) = (0, 0, 0);
        let mut removed = Vec::new();
        let mut members = object.written_members();
        while let Some(member) = members.next() {
            match self.fit_member(member, object, branch, &mut survey) {
                Fate::Kept { cost, is_required } => {
                    total += cost;
                    kept += 1;
                    required += usize::from(is_required);
                }
                Fate::Dropped(change) => {
                    // Remove the comma before the member too, or the one after it if no earlier member was kept.
                    let end = member.value.span().end;
                    let up_to_next =
                        || member.key.span().start..members.clone().next().map_or(end, |next| next.key.span().start);
                    total +=
                        self.patch(if kept > 0 { previous_end..end } else { up_to_next() }, "", change, member.key);
                    removed.extend((change == Change::RemoveKey).then_some(member));
                }
            }
            previous_end = member.value.span().end;
        }
        if branch.extra == Extra::Stripped {
            total.strips += removed.len() as u32;
        } else if !removed.is_empty() && removed.len() == object.len() && !branch.properties.is_empty() {
            // With every key gone, this would be an empty object that the model never wrote.
            self.rewind(start);
            return Cost::misfit(object);
        }
        // A trial records no lost answers, because the validator ignores them when it picks a union's branch.
        if !removed.is_empty() && !self.on_trial {
            match kept {
                0 if self.task.depth == 1 => self.note_emptied_root(&removed, branch),
                _ if branch.required_count == branch.properties.len() => {}
                _ => self.note_misnamed_answers(&removed, branch, &self.present_keys(object, branch, &survey)),
            }
        }
        if self.task.fills_keys && self.task.lenient.nulls && !branch.properties.is_empty() {
            let nulls = self.fill_missing(object, branch, &survey.filled, kept, required);
            total += nulls;
            (kept, required) = (kept + nulls.edits as usize, required + nulls.edits as usize);
        }
        if required < branch.required_count || !branch.key_count.contains(&kept) {
            total += Cost::misfit(object);
        }
        total
    }

    /// The properties that the fitted object has.
    fn present_keys<'b>(&self, object: Value, branch: &'b Branch, survey: &Survey<'_, 'b>) -> HashSet<&'b str> {
        let staying = object.members().filter_map(|Member { key, value }| {
            let property = branch.property(&key.text())?;
            let stays = !means_null(value) || self.task.schema.admits(property.shape, Types::of(value.kind()));
            stays.then_some(&*property.name)
        });
        let mut present: HashSet<&str> = staying.collect();
        survey.emptied.iter().for_each(|name| _ = present.remove(name));
        present.extend(&survey.filled);
        present
    }

    #[inline]
    fn fit_member<'t, 'b>(
        &mut self,
        member: Member<'t>,
        object: Value<'t>,
        branch: &'b Branch,
        survey: &mut Survey<'t, 'b>,
    ) -> Fate {
        if member.key.is_overridden() {
            let is_equal = survey.repeats.get_or_insert_with(|| repeats(object)).pop() == Some(true);
            return Fate::Dropped(if is_equal { Change::EqualDuplicate } else { Change::Duplicate });
        }
        let key = member.key.text();
        match branch.property(&key) {
            Some(property) if property.shape == ShapeId::NEVER && !means_null(member.value) => self.remove(member),
            Some(property) => {
                let fate = self.fit_property(member.value, property);
                survey.emptied.extend(matches!(fate, Fate::Dropped(Change::LenientAbsence)).then_some(&*property.name));
                fate
            }
            None => self.rename(member, object, branch, survey).unwrap_or_else(|| self.fit_undeclared(member, branch)),
        }
    }

    /// Fits the value of a declared key. Under an optional key, `false` may mean "none", so it is not made a string.
    ///
    /// ```example
    /// schema: {"properties": {"middle_name": {"type": "string"}}}
    /// {"middle_name": false}
    /// => refused
    /// ```
    #[inline]
    fn fit_property(&mut self, value: Value, property: &Property) -> Fate {
        if value.kind() == Kind::False && !property.required && self.may_stand_for_none(value, property.shape) {
            return Fate::Kept { cost: Cost::misfit(value), is_required: false };
        }
        if !property.required && self.stands_for_absence(value, property.shape) {
            return Fate::Dropped(Change::LenientAbsence);
        }
        self.fit_value(value, property.shape, property.required)
    }

    #[inline]
    fn fit_value(&mut self, value: Value, shape: ShapeId, is_required: bool) -> Fate {
        let checkpoint = self.checkpoint();
        let cost = self.fit(value, shape);
        let change = match cost {
            _ if cost.fits() || is_required => return Fate::Kept { cost, is_required },
            _ if cost.is_only_unfinished() => Change::DropCut,
            _ if means_null(value) && self.allows(Strategy::CoerceTypes) => Change::DropNull,
            _ => return Fate::Kept { cost, is_required },
        };
        self.rewind(checkpoint);
        Fate::Dropped(change)
    }

    fn fit_undeclared(&mut self, member: Member, branch: &Branch) -> Fate {
        match (branch.pattern_shape(member.key), branch.extra) {
            (None, Extra::Forbidden) => self.remove(member),
            (None, Extra::Stripped) if self.allows(Strategy::RemoveExtraFields) => self.remove(member),
            (shape, _) => match self.fit_value(member.value, shape.unwrap_or(branch.extra_values), false) {
                // In a record, a null is a real entry and not an omitted optional key, so it cannot be dropped.
                Fate::Dropped(Change::DropNull) => Fate::Kept { cost: Cost::misfit(member.value), is_required: false },
                fate => fate,
            },
        }
    }

    fn remove(&mut self, member: Member) -> Fate {
        match self.allows(Strategy::RemoveExtraFields) {
            true => Fate::Dropped(Change::RemoveKey),
            false => Fate::Kept { cost: Cost::misfit(member.key), is_required: false },
        }
    }

    #[inline(never)]
    fn rename<'t, 'b>(
        &mut self,
        member: Member,
        object: Value<'t>,
        branch: &'b Branch,
        survey: &mut Survey<'t, 'b>,
    ) -> Option<Fate> {
        if branch.properties.is_empty() || !self.allows(Strategy::FuzzyMatchKeys) {
            return None;
        }
        let target = rename_target(member.key, branch)?;
        let claims = survey.claims.get_or_insert_with(|| claims(object, branch));
        match claims.get(&*target.name) {
            Some(Some(_)) => {}
            Some(None) => return None,
            None => return Some(Fate::Dropped(Change::MergeKey)),
        }
        let checkpoint = self.checkpoint();
        let mut fate = self.fit_property(member.value, target);
        // The key was allowed under its own name, so rename it only if its value fits the target too.
        if !target.required
            && branch.extra == Extra::Tolerated
            && !matches!(fate, Fate::Kept { cost, .. } if cost.fits())
        {
            self.rewind(checkpoint);
            return None;
        }
        if let Fate::Kept { cost, .. } = &mut fate {
            *cost += self.patch(member.key.span(), &quoted(&target.name), Change::Rename, member.key);
            survey.filled.push(&target.name);
            claims.remove(&*target.name);
        }
        Some(fate)
    }
}

/// The property that an undeclared `key` may be a misspelling of.
pub fn rename_target<'b>(key: Value, branch: &'b Branch) -> Option<&'b Property> {
    let target = branch.similar_property(&key.text()).filter(|target| target.shape != ShapeId::NEVER)?;
    let is_welcome = || branch.extra == Extra::Welcomed || branch.pattern_shape(key).is_some();
    (target.required || !is_welcome()).then_some(target)
}

/// Maps each property to the value that its misspelt keys agree on. The entry is `None`, which prevents a rename, if
/// their values differ or the property is also present under its correct name.
fn claims<'t, 'b>(object: Value<'t>, branch: &'b Branch) -> HashMap<&'b str, Option<Value<'t>>> {
    let mut claims: HashMap<&str, Option<Value>> = HashMap::new();
    for member in object.members() {
        if let Some(present) = branch.property(&member.key.text()) {
            claims.insert(&present.name, None);
        } else if let Some(target) = rename_target(member.key, branch) {
            let agree = |claim: &mut Option<Value>| *claim = claim.filter(|claimed| member.value.equals(*claimed));
            claims.entry(&target.name).and_modify(agree).or_insert(Some(member.value));
        }
    }
    claims
}

/// For each overridden key, from last to first, whether its next occurrence has an equal value.
fn repeats(object: Value) -> Vec<bool> {
    let (mut last_values, mut are_equal) = (HashMap::new(), Vec::new());
    for Member { key, value } in object.written_members() {
        let earlier = match key.is_overridden() {
            true => last_values.insert(key.text(), (are_equal.len(), value)),
            false => last_values.remove(&key.text()),
        };
        are_equal.extend(key.is_overridden().then_some(false));
        earlier.into_iter().for_each(|(place, earlier)| are_equal[place] = earlier.equals(value));
    }
    are_equal.reverse();
    are_equal
}
