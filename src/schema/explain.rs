//! Turns a validator's objections into field errors. The validator says where a value is wrong, and the shapes say what
//! is expected there. The validator's own words are kept for rules that the shapes do not know.

use std::collections::HashSet;

use serde::Deserialize;

use super::brief::describe;
use super::expectation::{expectation, meets, stated, takes_null};
use super::shape::{Branch, Extra, ShapeId};
use super::union::Shape;
use super::violation::MAX_VIOLATIONS;
use super::{FORBIDDEN_KEY, FieldError, Types};
use crate::json::{Kind, Number, Segment, Value, format_path, is_json_number};
use crate::sort::sort_by;

/// How many descriptions of what is expected are cached.
const REMEMBERED: usize = 32;

pub const MISSING_KEY: &str = "is required, but missing";

/// One error as a validator reports it, before it is worded as a field error.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Objection {
    /// The keys and indices that lead to the error. After a transform, they may name a place that the value lacks.
    pub steps: Vec<String>,
    /// The same path, formatted as in a field error.
    pub path: String,
    pub message: String,
    /// Whether `message` is the validator's default wording, which omits the value. A custom message is passed on as
    /// is.
    pub is_stock: bool,
    pub rule: Rule,
}

impl Objection {
    /// An objection in llmend's own default wording, which omits the value.
    pub fn stock(segments: Vec<Segment>, message: String, rule: Rule) -> Self {
        let path = format_path(&segments);
        let step = |segment| match segment {
            Segment::Key(key) => key,
            Segment::Index(index) => index.to_string(),
        };
        Self { steps: segments.into_iter().map(step).collect(), path, message, is_stock: true, rule }
    }
}

/// The kind of rule that the value breaks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BrokenRule"))]
pub enum Rule {
    /// A rule that a shape can check: a type, an enum, a bound, a pattern or a required key.
    Shape,
    /// No branch of a union matches, and the fault may lie further in.
    Union,
    /// A guide can name a format or a divisor, but only the host's validator can check it.
    Format,
    MultipleOf,
    /// A refinement, or a keyword that shapes do not express.
    Other,
}

/// The field errors for `objections` to `root`, which should have had `shape`.
pub fn explain(shapes: &[Shape], shape: ShapeId, root: Value, mut objections: Vec<Objection>) -> Vec<FieldError> {
    // Sorting by path puts the objections inside each value next to each other, so one walk finds them all.
    sort_by(&mut objections, |one, other| one.steps.cmp(&other.steps));
    let mut walk = Walk { shapes, path: Vec::new(), found: Vec::new(), last_wanted: Default::default() };
    walk.visit(root, &Place { shapes: vec![shape], ..Place::default() }, &objections, false);
    walk.found
}

/// What the schema says of one value.
#[derive(Default)]
struct Place {
    /// The value may have any one of these shapes.
    shapes: Vec<ShapeId>,
    is_optional: bool,
    is_forbidden: bool,
}

struct Walk<'s> {
    shapes: &'s [Shape],
    path: Vec<Segment>,
    found: Vec<FieldError>,
    /// Recent results of `wanted`. Errors in a long list ask about the same few shapes again and again.
    last_wanted: Vec<(Vec<ShapeId>, Option<String>)>,
}

impl<'s> Walk<'s> {
    fn branches(&self, place: &Place) -> Vec<&'s Branch> {
        place.shapes.iter().flat_map(|shape| self.shapes[shape.0 as usize].iter()).collect()
    }

    /// Those of the place's branches that `value` may belong to.
    fn contenders(&self, value: Value, place: &Place) -> impl Iterator<Item = &'s Branch> {
        let shapes = self.shapes;
        place.shapes.iter().flat_map(move |shape| shapes[shape.0 as usize].contenders(value, shapes)).map(|it| it.1)
    }

    fn wanted(&mut self, place: &Place) -> Option<String> {
        if let Some((_, wanted)) = self.last_wanted.iter().find(|(shapes, _)| *shapes == place.shapes) {
            return wanted.clone();
        }
        let wanted = expectation(&self.branches(place));
        self.last_wanted.truncate(REMEMBERED - 1);
        self.last_wanted.insert(0, (place.shapes.clone(), wanted.clone()));
        wanted
    }

    /// Words the `objections` at and inside `value`. `is_suspect` means that `value` is inside a union that the
    /// validator rejected as a whole, so the shapes have to find what is wrong.
    fn visit(&mut self, value: Value, place: &Place, objections: &[Objection], is_suspect: bool) {
        let depth = self.path.len();
        let (here, inside) = objections.split_at(objections.partition_point(|it| it.steps.len() == depth));
        let is_checked = is_suspect || here.iter().any(|it| matches!(it.rule, Rule::Shape | Rule::Union));
        // An object whose tag no branch has is still an object, and the fault lies in its tag.
        let is_met = || match value.kind() {
            Kind::Object => {
                place.shapes.iter().flat_map(|it| &self.shapes[it.0 as usize][..]).any(|it| meets(it, value))
            }
            _ => self.contenders(value, place).any(|branch| meets(branch, value)),
        };
        let is_misfit = is_checked && !is_met();
        let searches =
            value.is_container() && !is_misfit && (is_suspect || here.iter().any(|it| it.rule == Rule::Union));
        if is_misfit || !here.is_empty() {
            self.word(value, place, here, is_misfit);
        }
        if !searches && inside.is_empty() {
            return;
        }
        let (before, candidates) = (self.found.len(), self.candidates(value, place));
        self.visit_members(value, &candidates, inside, searches);
        let union = here.iter().find(|it| searches && it.is_stock && it.rule == Rule::Union);
        if let Some(union) = union.filter(|_| self.found.len() == before) {
            let got = describe(value);
            self.say(match candidates.len() {
                0 | 1 => format!("{}, got {got}", union.message),
                count => format!("expected one of the schema's {count} alternatives, got {got} that matches none"),
            });
        }
    }

    /// Adds the errors about `value` itself. `is_misfit` means that it meets none of its branches.
    fn word(&mut self, value: Value, place: &Place, objections: &[Objection], is_misfit: bool) {
        let branches = self.branches(place);
        let got = got(value, &branches);
        let names = |keyword| branches.iter().any(|branch| !stated(branch, keyword).is_empty());
        let (mut is_explained, mut is_unexplained) = (is_misfit, false);
        for objection in objections {
            let is_known = match objection.rule {
                Rule::Shape | Rule::Union => is_misfit,
                Rule::Format => names("format"),
                Rule::MultipleOf => names("multipleOf"),
                Rule::Other => false,
            };
            let lies_inside = objection.rule == Rule::Union && value.is_container();
            is_explained |= is_known;
            is_unexplained |= !is_known && !lies_inside;
            if !objection.is_stock {
                self.keep(objection);
            } else if !is_known && !lies_inside {
                self.push(objection.path.clone(), format!("{}, got {got}", objection.message));
            }
        }
        let wanted = self.wanted(place);
        // A guide does not require a key that it knows nothing of, as behind a preprocess step, but the validator may.
        let is_unknown = |branch: &&Branch| branch.types == Types::ALL && expectation(&[branch]).is_none();
        let is_optional = place.is_optional && wanted.is_some() && !branches.iter().any(is_unknown);
        let or_absent = if is_optional { " (or leave it out)" } else { "" };
        let or_null = if takes_null(&branches) { " or null" } else { "" };
        if is_explained {
            self.say(match wanted {
                Some(wanted) => format!("expected {wanted}{or_absent}, got {got}"),
                None if place.is_forbidden => FORBIDDEN_KEY.to_owned(),
                None => format!("expected nothing here, got {got}"),
            });
        } else if is_unexplained && value.kind() != Kind::Null && (is_optional || !or_null.is_empty()) {
            // Mention null or omission too. Otherwise a model that has no real value makes one up to pass the check.
            self.say(format!("expected another value{or_null}{or_absent}, got {got}"));
        }
    }

    fn visit_members(&mut self, value: Value, candidates: &[&'s Branch], objections: &[Objection], searches: bool) {
        let depth = self.path.len();
        let under = |step: &str| {
            let start = objections.partition_point(|it| *it.steps[depth] < *step);
            start..objections.partition_point(|it| *it.steps[depth] <= *step)
        };
        let mut is_present = vec![false; objections.len()];
        // With nothing to search for, the members after the last objection are of no interest.
        let mut unmet = objections.len();
        let (mut children, mut members) = (value.children().zip(0..), value.members());
        while searches && self.found.len() < MAX_VIOLATIONS || unmet > 0 {
            let next = match value.kind() {
                Kind::Object => members.next().map(|it| (Segment::Key(it.key.characters().into_owned()), it.value)),
                _ => children.next().map(|(item, index)| (Segment::Index(index), item)),
            };
            let Some((segment, member)) = next else { break };
            let range = match &segment {
                _ if objections.is_empty() => 0..0,
                Segment::Key(key) => under(key),
                Segment::Index(index) => under(&index.to_string()),
            };
            unmet -= is_present[range.clone()].iter().filter(|is_present| !**is_present).count();
            is_present[range.clone()].fill(true);
            if (searches || !range.is_empty()) && self.found.len() < MAX_VIOLATIONS {
                let place = self.place_under(candidates, &segment);
                self.path.push(segment);
                self.visit(member, &place, &objections[range], searches);
                self.path.pop();
            }
        }

        for (objection, _) in objections.iter().zip(is_present).filter(|(_, is_present)| !is_present) {
            let key = &objection.steps[depth];
            let is_missing = objection.steps.len() == depth + 1
                && objection.rule != Rule::Other
                && value.kind() == Kind::Object
                && candidates.iter().any(|branch| branch.property(key).is_some());
            if !(is_missing && objection.is_stock) {
                self.keep(objection);
            }
            if is_missing {
                self.say_missing(candidates, key);
            }
        }
        if searches && value.kind() == Kind::Object {
            self.search_for_missing(value, candidates);
        }
    }

    /// Reports each key that `object` lacks and that every candidate branch requires.
    fn search_for_missing(&mut self, object: Value, candidates: &[&'s Branch]) {
        let Some(fewest) = candidates.iter().min_by_key(|branch| branch.required_count) else { return };
        let required = object.members().filter_map(|it| fewest.property(&it.key.text())).filter(|it| it.required);
        if required.clone().count() == fewest.required_count {
            return;
        }
        let present: HashSet<&str> = required.map(|property| &*property.name).collect();
        for key in fewest.required().map(|property| &*property.name).filter(|key| !present.contains(key)) {
            let requires = |branch: &&Branch| branch.property(key).is_some_and(|property| property.required);
            if self.found.len() < MAX_VIOLATIONS && candidates.iter().all(requires) {
                self.say_missing(candidates, key);
            }
        }
    }

    /// The branches that a container was probably meant as: those of its type, narrowed by its tags if any match.
    fn candidates(&self, value: Value, place: &Place) -> Vec<&'s Branch> {
        let is_of_type = |branch: &&Branch| value.is_container() && branch.types.admit(value);
        let mut tagged = Vec::from_iter(self.contenders(value, place).filter(is_of_type));
        if value.kind() != Kind::Object
            || (place.shapes.len() == 1 && self.shapes[place.shapes[0].0 as usize].len() == 1)
        {
            return tagged;
        }
        let is_other_tag = |shape: ShapeId, given: Value| match &self.shapes[shape.0 as usize][..] {
            [tag] => tag.allowed.as_ref().is_some_and(|values| values.len() == 1) && !tag.allows(given),
            _ => false,
        };
        for member in value.members() {
            let key = member.key.characters();
            tagged.retain(|branch| !branch.property(&key).is_some_and(|it| is_other_tag(it.shape, member.value)));
        }
        if tagged.is_empty() { self.branches(place).into_iter().filter(is_of_type).collect() } else { tagged }
    }

    fn place_under(&self, candidates: &[&'s Branch], segment: &Segment) -> Place {
        let mut place = Place { is_forbidden: matches!(segment, Segment::Key(_)), ..Place::default() };
        let mut seen = None;
        let (mut is_declared, mut is_required) = (false, false);
        for branch in candidates {
            let shape = match segment {
                Segment::Index(index) => branch.item(*index as usize),
                Segment::Key(key) => {
                    let property = branch.property(key);
                    is_declared |= property.is_some();
                    is_required |= property.is_some_and(|property| property.required);
                    place.is_forbidden &= property.is_none() && branch.extra == Extra::Forbidden;
                    property.map_or_else(|| branch.shape_of_undeclared(key), |property| property.shape)
                }
            };
            if candidates.len() == 1 || seen.get_or_insert_with(HashSet::new).insert(shape) {
                place.shapes.push(shape);
            }
        }
        place.shapes.extend(candidates.is_empty().then_some(ShapeId::ANY));
        Place { is_optional: is_declared && !is_required, ..place }
    }

    fn say_missing(&mut self, candidates: &[&'s Branch], key: &str) {
        let mut declaring = candidates.to_vec();
        declaring.retain(|branch| branch.property(key).is_some());
        let segment = Segment::Key(key.to_owned());
        let wanted = self.wanted(&self.place_under(&declaring, &segment));
        self.path.push(segment);
        self.say(wanted.map_or(MISSING_KEY.to_owned(), |wanted| format!("{MISSING_KEY}: expected {wanted}")));
        self.path.pop();
    }

    fn keep(&mut self, objection: &Objection) {
        self.push(objection.path.clone(), objection.message.clone());
    }

    fn say(&mut self, message: String) {
        self.push(format_path(&self.path), message);
    }

    fn push(&mut self, path: String, message: String) {
        let error = FieldError { path, message };
        if self.found.len() < MAX_VIOLATIONS && self.found.last() != Some(&error) {
            self.found.push(error);
        }
    }
}

/// The "got …" part of a message: the value, with its size or its excess of digits if that is what is wrong.
fn got(value: Value, branches: &[&Branch]) -> String {
    let count = if value.is_container() { value.len() } else { 0 };
    let any = |types, test: &dyn Fn(&Branch) -> bool| branches.iter().any(|it| it.admits(types) && test(it));
    let is_long_number = || is_json_number(&value.text()) && Number(&value.text()).loses_digits_as_double();
    let sized = |unit| format!("{} with {count} {unit}{}", describe(value), if count == 1 { "" } else { "s" });
    match value.kind() {
        Kind::Array if any(Types::ARRAY, &|branch| !branch.item_count.contains(&count)) => sized("item"),
        Kind::Object if any(Types::OBJECT, &|branch| !branch.key_count.contains(&count)) => sized("key"),
        Kind::String if any(Types::NUMBER, &|branch| !branch.admits(Types::STRING)) && is_long_number() => {
            describe(value) + ", which a JavaScript number cannot hold"
        }
        _ => describe(value),
    }
}
