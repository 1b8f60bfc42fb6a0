//! Tracks what the schema allows at each place in an unfinished value. All of a union's branches stay possible until a
//! member rules them out.

use std::borrow::Cow;

use super::few::Few;
use crate::json::{Kind, LoneSurrogate, Risk, Tree, parse_strict, quoted, unescape};
use crate::repair::fit::{Change, fit, rename_target};
use crate::repair::task::Task;
use crate::repair::{Lenient, Strategy};
use crate::schema::{Branch, Extra, Revival, ShapeId, Types};
use crate::sort::sort_by;

/// A value may have any one of these shapes. An empty list means that no value may stand here.
pub type Shapes = Few<ShapeId>;

/// The branches that an open container may still belong to, each as a shape and the branch's index in it.
#[derive(Clone, Default)]
pub struct OpenBranches(Few<(ShapeId, usize)>);

pub struct Scalar<'t> {
    pub json: Cow<'t, str>,
    pub revival: Option<Revival>,
    pub risk: Option<Risk>,
}

fn distinct(shapes: impl Iterator<Item = ShapeId>) -> Shapes {
    let mut shapes = Shapes::from_iter(shapes);
    if let Few::Other(shapes) = &mut shapes
        && !shapes.is_empty()
    {
        sort_by(shapes, ShapeId::cmp);
        shapes.dedup();
    }
    shapes
}

/// Parses a scalar. A string without escapes skips the parser, which would search for where it ends.
fn tree_of(json: &str) -> Option<Tree<'_>> {
    let is_plain_string = json.starts_with('"') && !json.contains('\\');
    if is_plain_string { Some(Tree::of_string(&json[1..json.len() - 1])) } else { parse_strict(json).ok() }
}

/// The text of a key that is given as JSON.
pub fn text_of(key: &str) -> Cow<'_, str> {
    let content = &key[1..key.len() - 1];
    if content.bytes().any(|byte| byte == b'\\') {
        unescape(content, LoneSurrogate::KeepEscape)
    } else {
        content.into()
    }
}

impl OpenBranches {
    pub fn of(shapes: &[ShapeId], kind: Kind, task: Task) -> Self {
        let fitting = |&shape: &ShapeId| {
            let branches = task.schema.branches(shape).iter().enumerate();
            branches
                .filter(move |(_, branch)| branch.types.intersects(Types::of(kind)))
                .map(move |(index, _)| (shape, index))
        };
        Self(shapes.iter().flat_map(fitting).collect())
    }

    /// The shapes that the branches belong to.
    pub fn shapes(&self) -> Shapes {
        distinct(self.0.iter().map(|&(shape, _)| shape))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_union(&self) -> bool {
        self.0.len() > 1
    }

    pub fn each<'s>(&self, task: Task<'s>) -> impl Iterator<Item = &'s Branch> {
        self.0.iter().map(move |&(shape, index)| &task.schema.branches(shape)[index])
    }

    pub fn declares(&self, key: &str, task: Task) -> bool {
        self.each(task).any(|branch| !branch.properties.is_empty() && branch.declares(key))
    }

    pub fn declares_any(&self, task: Task) -> bool {
        self.each(task).any(|branch| !branch.properties.is_empty())
    }

    pub fn item(&self, index: usize, task: Task) -> Shapes {
        distinct(self.each(task).map(|branch| branch.item(index)))
    }

    /// For the key `json`, returns the name to show and the shapes that its value may have. A misspelt key is renamed
    /// unless `is_taken` says that the name is already used. All keys and names are JSON strings, with their quotes.
    pub fn member<'k>(&self, json: &'k str, is_taken: impl Fn(&str) -> bool, task: Task) -> (Cow<'k, str>, Shapes) {
        if let [(ShapeId::ANY, _)] = *self.0 {
            return (json.into(), Few::One(ShapeId::ANY));
        }
        let text = text_of(json);
        let declared = |name: &str| distinct(self.each(task).filter_map(|branch| Some(branch.property(name)?.shape)));
        let exact = declared(&text);
        if !exact.is_empty() {
            return (if matches!(text, Cow::Borrowed(_)) { json.into() } else { quoted(&text).into() }, exact);
        }
        let Some(tree) = tree_of(json) else { return (json.into(), Shapes::default()) };
        let key = tree.root();
        let may_rename = task.options.allows(Strategy::FuzzyMatchKeys);
        let target = self.each(task).find_map(|branch| rename_target(key, branch)).map(|target| &target.name);
        if let Some(name) = target.filter(|name| may_rename && !is_taken(&quoted(name))) {
            return (quoted(name).into(), declared(name));
        }
        let is_stripped =
            |branch: &Branch| branch.extra == Extra::Stripped && task.options.allows(Strategy::RemoveExtraFields);
        let undeclared = self.each(task).filter_map(|branch| {
            let is_open = branch.extra != Extra::Forbidden && !is_stripped(branch);
            branch.pattern_shape(key).or(is_open.then_some(branch.extra_values))
        });
        (json.into(), distinct(undeclared))
    }

    /// Rules out the branches that declare `name` and do not accept `json` under it. This is how a tag decides a union.
    pub fn narrow(&mut self, name: &str, json: &str, task: Task) {
        if !self.is_union() {
            return;
        }
        let name = text_of(name);
        let takes = |&(shape, index): &(ShapeId, usize)| {
            let property = task.schema.branches(shape)[index].property(&name);
            property.is_none_or(|property| fit_scalar(json, &[property.shape], task).is_some())
        };
        let left = Few::from_iter(self.0.iter().copied().filter(takes));
        if !left.is_empty() {
            self.0 = left;
        }
    }
}

/// Fits a scalar by the same rules as a whole repair. Returns `None` if it fits none of the shapes.
pub fn fit_scalar<'t>(json: &'t str, shapes: &[ShapeId], task: Task) -> Option<Scalar<'t>> {
    if shapes.contains(&ShapeId::ANY) {
        return Some(Scalar { json: json.into(), revival: None, risk: None });
    }
    let tree = tree_of(json)?;
    let fits = shapes.iter().map(|&shape| fit(&tree, Task { shape, ..task }, None));
    let usable = fits.filter(|fitted| fitted.cost.fits() && fitted.zoneless_dates.is_empty());
    let best = usable.min_by_key(|fitted| fitted.cost.rank())?;
    let patched = best.patches.apply(json, 0..json.len());
    // A lenient reading gives plain JSON. As in a whole repair, a second fit turns that into a `Date` or a bigint.
    if task.lenient.is_on() && task.schema.revives() && patched != json && !patched.starts_with('[') {
        let revived = fit_scalar(&patched, shapes, Task { lenient: Lenient::default(), ..task })?;
        return Some(Scalar { json: revived.json.into_owned().into(), ..revived });
    }
    let revival = best.patches.iter().find_map(|patch| match patch.tag.change {
        Change::Revive(revival) => Some(revival),
        _ => None,
    });
    // A change cannot make a `Date` or a bigint inside a list, so a value that was wrapped waits for the whole repair.
    if revival.is_some() && best.patches.len() > 1 {
        return None;
    }
    let risk = best.patches.iter().map(|patch| patch.tag.risk).max();
    Some(Scalar { json: patched, revival, risk })
}

/// Whether `shapes` accept free text, so that a string can be shown before it has ended.
pub fn takes_any_text(shapes: &[ShapeId], task: Task) -> bool {
    let is_free = |branch: &Branch| {
        branch.types.intersects(Types::STRING) && branch.allowed.is_none() && branch.revival.is_none()
    };
    shapes.iter().flat_map(|&shape| task.schema.branches(shape)).any(is_free)
}
