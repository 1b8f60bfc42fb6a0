//! Turns the parser's events into changes to the displayed value. What does not fit the schema is not shown.

use super::changes::{Changes, Slot};
use super::expected::{OpenBranches, Shapes, fit_scalar, takes_any_text, text_of};
use super::follower::Follower;
use crate::json::{Event, Kind, OpenString, Parser};
use crate::repair::Strategy;
use crate::repair::task::Task;
use crate::schema::Revival;

/// Where the next value goes.
#[derive(Clone)]
struct Place {
    slot: Slot,
    shapes: Shapes,
}

enum Frame {
    Hidden,
    List(List),
    Object(Object),
    /// An object whose first key will show whether it is a wrapper, or an item of the list that belongs here.
    Undecided(Place),
    /// A container wrapped around the wanted value. Its first value is shown in the container's place.
    Wrapper(Option<Place>),
}

struct List {
    slot: Slot,
    depth: u32,
    branches: OpenBranches,
    len: usize,
}

#[derive(Default)]
struct Object {
    depth: u32,
    branches: OpenBranches,
    /// The declared names that have been written, as JSON.
    names: Vec<String>,
    /// Where the value of the last key goes.
    next: Option<Place>,
    /// In a union, the last key as JSON. It is kept because its value may rule out branches.
    tag: String,
    /// The object has no declared key so far, so it may be a wrapper around the real object.
    may_be_wrapper: bool,
    /// For an object inside a possible wrapper: where it goes if its first key shows it to be an ordinary member.
    inner: Option<Place>,
    /// For an object that is shown in its wrapper's place: the keys that it has added there.
    lent: Option<Vec<String>>,
    /// For a possible wrapper: the keys that its inner object added. They are removed if it proves not to be a wrapper.
    borrowed: Vec<String>,
}

#[derive(Default)]
pub struct View {
    pub changes: Changes,
    frames: Vec<Frame>,
    /// The list that collects consecutive root objects, as in JSON Lines.
    run: Option<List>,
    /// A scalar that was shown before it was certain.
    provisional: Option<Slot>,
}

impl Follower for View {
    fn restart(&mut self, _start: usize) {
        self.frames.clear();
        self.provisional = None;
    }

    fn has_root(&self) -> bool {
        self.changes.has_root
    }

    fn has_run(&self) -> bool {
        self.run.is_some()
    }

    fn clear(&mut self) {
        self.restart(0);
        self.run = None;
        self.changes.remove(Slot::ROOT);
    }

    fn take(&mut self, event: Event, task: Task) {
        if !matches!(event, Event::Scalar { .. }) {
            self.withdraw();
        }
        match event {
            Event::Open(kind) => self.open(kind, task),
            Event::Reopen => self.reopen(task),
            Event::Key(key) => self.key(&key, task),
            Event::Scalar { json, .. } => {
                self.show_scalar(&json, task);
                let is_shown = self.provisional.take().is_some();
                self.passed(is_shown, Some(&json), task);
            }
            Event::Close => self.close(task),
        }
    }

    fn show_scalar(&mut self, json: &str, task: Task) {
        match self.place(task).and_then(|place| Some((fit_scalar(json, &place.shapes, task)?, place.slot))) {
            Some((scalar, slot)) => {
                self.show(slot, &scalar.json, scalar.revival);
            }
            None => self.withdraw(),
        }
    }

    fn show_string(&mut self, task: Task) -> bool {
        match self.place(task).filter(|place| takes_any_text(&place.shapes, task)) {
            Some(place) => self.show(place.slot, r#""""#, None),
            None => self.withdraw(),
        }
        self.provisional.is_some()
    }

    fn extend_string(&mut self, string: &mut OpenString, text: &str, _parser: &Parser, _task: Task) {
        let fresh = string.take(text);
        if !fresh.is_empty() {
            self.changes.append(&fresh);
        }
    }
}

impl View {
    fn show(&mut self, slot: Slot, json: &str, revival: Option<Revival>) {
        self.replace(slot);
        self.changes.set(slot, json, revival);
        self.provisional = Some(slot);
    }

    /// Returns the new container's depth.
    fn show_container(&mut self, slot: Slot, kind: Kind) -> u32 {
        self.replace(slot);
        self.changes.open(slot, kind == Kind::Array)
    }

    /// Call before writing to `slot`. Replacing the root ends the run of objects.
    fn replace(&mut self, slot: Slot) {
        if slot == Slot::ROOT {
            self.run = None;
        }
    }

    fn withdraw(&mut self) {
        self.provisional.take().into_iter().for_each(|slot| self.changes.remove(slot));
    }

    fn place(&self, task: Task) -> Option<Place> {
        match self.frames.last() {
            None => Some(Place { slot: Slot::ROOT, shapes: Shapes::One(task.shape) }),
            Some(Frame::List(list)) => Some(list.next_place(task)),
            Some(Frame::Object(Object { next, .. }) | Frame::Wrapper(next)) => next.clone(),
            Some(Frame::Hidden | Frame::Undecided(_)) => None,
        }
    }

    /// Advances the innermost container past a value that has been read.
    fn passed(&mut self, is_shown: bool, scalar: Option<&str>, task: Task) {
        match self.frames.last_mut() {
            Some(Frame::List(list)) => list.len += usize::from(is_shown),
            Some(Frame::Object(object)) => {
                object.may_be_wrapper = false;
                if let Some(json) = object.next.take().and(scalar) {
                    object.branches.narrow(&object.tag, json, task);
                }
            }
            Some(Frame::Wrapper(place)) => *place = None,
            _ => {}
        }
    }

    fn open(&mut self, kind: Kind, task: Task) {
        let frame = match (self.frames.last(), self.place(task)) {
            (Some(Frame::Object(outer)), Some(place)) if outer.may_be_wrapper && kind == Kind::Object => {
                let same = Object::new(outer.depth, outer.branches.clone(), task);
                Frame::Object(Object { inner: Some(place), lent: Some(Vec::new()), ..same })
            }
            (_, Some(place)) => self.frame_for(kind, place, task),
            (_, None) => Frame::Hidden,
        };
        self.passed(!matches!(frame, Frame::Hidden), None, task);
        self.frames.push(frame);
    }

    fn frame_for(&mut self, kind: Kind, place: Place, task: Task) -> Frame {
        let branches = OpenBranches::of(&place.shapes, kind, task);
        if branches.is_empty() {
            let other = if kind == Kind::Object { Kind::Array } else { Kind::Object };
            return match kind {
                _ if OpenBranches::of(&place.shapes, other, task).is_empty() => Frame::Hidden,
                Kind::Object => Frame::Undecided(place),
                _ if task.options.allows(Strategy::CoerceTypes) => Frame::Wrapper(Some(place)),
                _ => Frame::Hidden,
            };
        }
        let depth = self.show_container(place.slot, kind);
        match kind {
            Kind::Array => Frame::List(List { slot: place.slot, depth, branches, len: 0 }),
            _ => Frame::Object(Object::new(depth, branches, task)),
        }
    }

    fn reopen(&mut self, task: Task) {
        let place = match self.frames.pop() {
            Some(Frame::List(list)) => Some(Place { slot: list.slot, shapes: list.branches.shapes() }),
            Some(Frame::Wrapper(place)) => place,
            _ => None,
        };
        let frame = place.map_or(Frame::Hidden, |place| self.frame_for(Kind::Object, place, task));
        self.frames.push(frame);
    }

    fn key(&mut self, key: &str, task: Task) {
        let text = text_of(key);
        self.decide(Some(&text), task);
        if let Some(Frame::Object(object)) = self.frames.last_mut() {
            let (name, shapes) = object.branches.member(key, |name| object.names.iter().any(|it| it == name), task);
            let is_declared = object.branches.declares(&text, task);
            object.may_be_wrapper &= !is_declared;
            if is_declared {
                for key in object.borrowed.drain(..) {
                    let slot = self.changes.name(object.depth, &key);
                    self.changes.remove(slot);
                }
            }
            object.lent.iter_mut().for_each(|lent| lent.push(name.to_string()));
            if is_declared && !object.names.iter().any(|it| *it == name) {
                object.names.push(name.to_string());
            }
            object.next = Some(Place { slot: self.changes.name(object.depth, &name), shapes });
            if object.branches.is_union() {
                object.tag = name.into_owned();
            }
        }
    }

    /// Decides whether the innermost object is a wrapper, a list item or a member. `key` is its first key, if it has
    /// one.
    fn decide(&mut self, key: Option<&str>, task: Task) {
        let frame = match self.frames.last_mut() {
            Some(Frame::Undecided(place)) => {
                let place = place.clone();
                self.item_or_wrapper(place, key, task)
            }
            Some(Frame::Object(object)) => match object.inner.take() {
                Some(place) if !key.is_some_and(|key| object.branches.declares(key, task)) => {
                    self.frame_for(Kind::Object, place, task)
                }
                _ => return,
            },
            _ => return,
        };
        self.frames.pop();
        self.frames.push(frame);
    }

    /// Decides whether an object found where a list belongs is an item of that list, or a wrapper around it.
    fn item_or_wrapper(&mut self, place: Place, key: Option<&str>, task: Task) -> Frame {
        let branches = OpenBranches::of(&place.shapes, Kind::Array, task);
        let item = OpenBranches::of(&branches.item(0, task), Kind::Object, task);
        let is_item = key.is_some_and(|key| item.declares(key, task) || (!item.is_empty() && !item.declares_any(task)));
        if !is_item {
            return Frame::Wrapper(Some(place));
        }
        let is_root = self.frames.len() == 1;
        let run = self.run.take_if(|_| is_root);
        let mut list = run.unwrap_or_else(|| List {
            depth: self.show_container(place.slot, Kind::Array),
            slot: place.slot,
            branches,
            len: 0,
        });
        let depth = self.show_container(list.next_place(task).slot, Kind::Object);
        list.len += 1;
        if is_root {
            self.run = Some(list);
        }
        Frame::Object(Object::new(depth, item, task))
    }

    fn close(&mut self, task: Task) {
        self.decide(None, task);
        if let Some(Frame::Object(Object { lent: Some(lent), borrowed, .. })) = self.frames.pop()
            && let Some(Frame::Object(outer)) = self.frames.last_mut()
        {
            outer.borrowed = [lent, borrowed].concat();
        }
    }
}

impl List {
    fn next_place(&self, task: Task) -> Place {
        Place { slot: Slot { depth: self.depth, index: self.len as u32 }, shapes: self.branches.item(self.len, task) }
    }
}

impl Object {
    fn new(depth: u32, branches: OpenBranches, task: Task) -> Self {
        let may_be_wrapper = branches.declares_any(task) && task.options.allows(Strategy::FuzzyMatchKeys);
        Self { depth, branches, may_be_wrapper, ..Self::default() }
    }
}
